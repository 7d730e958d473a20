"""A study's automatic judges, held against the people who answered the same questions."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from hustings.results.figures import guarantee, promise_of, small_team_warning
from hustings.results.leaderboard_answers import has_responses, imported_answers, live_answers
from hustings.results.view import View
from hustings.results.weighting import Weighting
from hustings.schemas.agreement import Agreement, PositionBias, SourceAgreement
from hustings.schemas.results import ResultQuery
from hustings.stats.bounds import Guarantee
from hustings.stats.leaderboard.agreement import Votes, concord, position_bias
from hustings.stats.leaderboard.details import CONTEXT, LEAN, SIDE, Answers, Details
from hustings.store import imports

ASSUMES = (
    "Each question that a judge and people both answered counts once, and people are not weighted. The"
    " questions are a fair sample of those that the judge is meant for."
)


def agreement(view: View, query: ResultQuery) -> Agreement:
    with view.service.database.read() as connection:
        names = [name for name, automatic in imports.sources(connection, view.study).items() if automatic]
    theirs, *judges = _votes(view, names)
    each = guarantee(query).split(len(names))
    sources = [_source(name, theirs, judge, each) for name, judge in zip(names, judges, strict=True)]

    fields = view.preamble(
        query, len(np.unique(theirs.annotator)), len(theirs.annotator), weighting=Weighting()
    )
    fields["assumes"] = [own for own in fields["assumes"] if own not in view.design.assumes()] + [ASSUMES]
    fields["warnings"] = view.address_warnings() + small_team_warning(
        query, fields["annotators"], fields["answers"]
    )
    fields["warnings"] += [
        f"People answered none of the questions of {own.name!r}. A question is the same only if its two"
        " candidates and its context are."
        for own in sources
        if not own.shared
    ]
    return Agreement(**fields, promise=promise_of(False, each), sources=sources)


def _votes(view: View, names: list[str]) -> list[Votes]:
    """People's, and then each named judge's."""
    answers, sizes = _answers(view, names)
    votes = Votes.of(answers)
    return [votes.take(slice(*ends)) for ends in pairwise(np.cumsum([0, *sizes]))]


def _answers(view: View, names: list[str]) -> tuple[Answers, list[int]]:
    """Those behind `_votes`, end to end, and how many belong to each."""
    if not names:
        return Answers.joined([]), [0]
    live = live_answers(view, view.study.counted)
    live = live.take(live.details.number(SIDE) == 1)  # nobody is asked about two responses that read alike
    people = [_comparisons(view, live), _comparisons(view, imported_answers(view))]
    everyone = replace(view, group=())  # a judge is in no subgroup
    judges = [_comparisons(view, imported_answers(everyone, name)) for name in names]
    return Answers.joined(people + judges), [sum(map(len, people)), *map(len, judges)]


def _comparisons(view: View, answers: Answers) -> Answers:
    """Of candidates that are not retired. Where they respond to contexts, an answer must name its own."""
    labels, numbers = answers.details.labels, answers.details.numbers
    needed = Details(  # the other columns would double the memory
        len(answers),
        {name: own for name, own in labels.items() if name == CONTEXT},
        {name: own for name, own in numbers.items() if name in (SIDE, LEAN)},
    )
    answers = replace(answers, details=needed)
    scored = [*view.design.catalog.scored]
    kept = np.isin(answers.records["left"], scored) & np.isin(answers.records["right"], scored)
    return answers.take(kept & ((answers.details.label(CONTEXT).codes >= 0) | (not has_responses(view))))


def _source(name: str, people: Votes, judge: Votes, promise: Guarantee) -> SourceAgreement:
    found, bias = concord(people, judge, promise), position_bias(judge, promise)
    estimate, lower, upper = map(_rounded, found.agreement or [None] * 3)
    return SourceAgreement(
        name=name,
        answers=len(judge.question),
        shared=found.shared,
        agreement=estimate,
        lower=lower,
        upper=upper,
        agreement_without_ties=_rounded(found.without_ties),
        people_shared=found.people_shared,
        people_agreement=_rounded(found.among_people),
        position_bias=bias
        and PositionBias(
            **{field: _rounded(own) for field, own in bias.first._asdict().items()},
            questions=bias.questions,
            consistency=round(bias.consistency, 10),
        ),
    )


def _rounded(share: float | None) -> float | None:
    return share and round(share, 10)

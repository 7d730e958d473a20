"""Recommending a type of question, a number of questions and a way of sampling."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, get_args

from hustings.designs import kinds
from hustings.presentation.words import counted, people
from hustings.questions.base import question_type
from hustings.schemas import limits
from hustings.schemas.plan import Recommendation, Way
from hustings.schemas.problem import Problem
from hustings.schemas.study import AskType, Settings
from hustings.studies.prospects import Prospect

_TAPS = 5, 10, 20  # the lengths of ballot that are considered, besides the request's own
_WORTH_A_CHANGE = 0.85  # another type or sampling must take no more than this part of the taps
_WORTH_FEWER_PEOPLE = 1.25  # a longer ballot may take this many times the taps in all


def recommend(own: Prospect, budget: int | None) -> Recommendation | None:
    """None if there is nothing to decide, or no way to."""
    if own.goal.top >= own.outlook.candidates or own.typical() is None:
        return None
    ways = [each for each in _at_equal_taps(own) if each.typical()]
    if budget and own.is_decided_by(budget):  # so there is no need to give up anything
        best, why_this_way = own, ""
    else:
        best = min(ways, key=lambda each: _all_taps(each) / _WORTH_A_CHANGE ** _changes(each, own))
        why_this_way = _why_this_way(best, own) if len(ways) > 1 else ""
    sized, why_so_many = _for_budget(best, budget) if budget else _for_fewest_people(best)
    reason = f"{why_this_way} {why_so_many}".strip()
    return Recommendation(**vars(_way(sized)), reason=reason, compared=list(map(_way, ways)))


def _at_equal_taps(own: Prospect) -> Iterator[Prospect]:
    """`own` first. Only types that measure the same utility are compared, since a margin is on its scale."""
    settings, taken = own.settings, kinds.rules_of(own.settings).own_settings
    utility, taps = question_type(settings.ask).utility(settings), _ballot_taps(own)
    asks = [
        ask for ask in get_args(AskType) if "ask" in taken and question_type(ask).utility(settings) == utility
    ]
    # Focus steers by welfare, and leaves few of the ballots that the other objectives need.
    can_focus = "sampling" in taken and own.request.objective == "welfare"
    for ask in dict.fromkeys([settings.ask, *asks]):
        with suppress(Problem):
            typed = own if ask == settings.ask else _with_taps(own.but(**_asking(settings, ask)), taps)
            for sampling in dict.fromkeys([settings.sampling, "uniform", *["focus"] * can_focus]):
                yield typed.but(sampling=sampling)


def _asking(settings: Settings, ask: AskType) -> dict[str, Any]:
    """The changes that another type of question takes."""
    own_settings = question_type(settings.ask).own_settings
    return {name: Settings.model_fields[name].default for name in own_settings} | {"ask": ask}


def _question_taps(prospect: Prospect) -> int:
    """Comparing all the options takes a tap for each but the last. Other types take one for each field."""
    ask = question_type(prospect.settings.ask)
    return prospect.outlook.reading.options - 1 if ask.pairwise else len(ask.answer_fields)


def _ballot_taps(prospect: Prospect) -> int:
    return _question_taps(prospect) * prospect.settings.questions_per_ballot


def _taps(prospect: Prospect) -> int:
    """For each annotator, who may give several ballots or run out of questions."""
    return _question_taps(prospect) * prospect.outlook.answers


def _all_taps(prospect: Prospect) -> float:
    return _taps(prospect) * (prospect.typical() or math.inf)


def _with_taps(prospect: Prospect, taps: int) -> Prospect:
    questions = min(max(round(taps / _question_taps(prospect)), 1), limits.QUESTIONS_PER_BALLOT)
    return prospect.but(questions_per_ballot=questions)


def _changes(prospect: Prospect, own: Prospect) -> int:
    return (prospect.settings.ask != own.settings.ask) + (prospect.settings.sampling != own.settings.sampling)


def _lengths(prospect: Prospect) -> list[Prospect]:
    """From the shortest ballot up, and none with more questions than there are to ask."""
    found: dict[int, Prospect] = {}
    for taps in _ballot_taps(prospect), *_TAPS:
        with suppress(Problem):
            each = _with_taps(prospect, taps)
            ballots = each.settings.ballots_per_annotator or 1
            each = each.but(questions_per_ballot=math.ceil(each.outlook.answers / ballots))
            if each.typical():
                found.setdefault(each.outlook.answers, each)
    return [found[answers] for answers in sorted(found)]


def _for_budget(prospect: Prospect, budget: int) -> tuple[Prospect, str]:
    lengths = _lengths(prospect)
    for each in lengths:
        if each.is_decided_by(budget):
            return (
                each,
                f"With {_questions(each)} each, {people(budget)} decide at least four studies in five.",
            )
    longest = lengths[-1]
    if (typical := _way(longest).typical) <= budget:
        return longest, f"With {_questions(longest)} each, {people(budget)} decide more studies than not."
    return longest, (
        f"Even with {_questions(longest)} each it typically takes {people(typical)}, so with "
        f"{budget:,} the study will probably end undecided."
    )


def _for_fewest_people(prospect: Prospect) -> tuple[Prospect, str]:
    limit = _WORTH_FEWER_PEOPLE * _all_taps(prospect)
    longest = [each for each in _lengths(prospect) if _all_taps(each) <= limit][-1]
    if _taps(longest) == _taps(prospect):
        return longest, f"There is little to gain from more than {_questions(longest)} each."
    return longest, (
        f"With {_questions(longest)} each it takes {people(_way(longest).typical)} and not "
        f"{prospect.typical():,}, for much the same effort in all."
    )


def _why_this_way(best: Prospect, own: Prospect) -> str:
    if best is own:
        return "No other type of question or sampling does clearly better at equal taps."
    changed = [f"{best.settings.ask} questions"] * (best.settings.ask != own.settings.ask)
    if best.settings.sampling != own.settings.sampling:
        changed.append("focus" if best.settings.sampling == "focus" else "uniform sampling")
    saved = 1 - _all_taps(best) / _all_taps(own)
    price = ", but ranks the rest more vaguely" * ("focus" in changed)
    return f"At equal taps, using {' and '.join(changed)} takes {saved:.0%} fewer people{price}."


def _questions(prospect: Prospect) -> str:
    return counted(prospect.settings.questions_per_ballot, "question")


def _way(prospect: Prospect) -> Way:
    settings, typical = prospect.settings, prospect.typical()
    assert typical
    has_size = "options_per_question" in question_type(settings.ask).own_settings
    return Way(
        ask=settings.ask,
        options_per_question=settings.options_per_question if has_size else None,
        questions_per_ballot=settings.questions_per_ballot,
        sampling=settings.sampling,
        taps=_taps(prospect),
        typical=typical,
    )

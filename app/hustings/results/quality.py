"""Side bias, ties and skips, unfinished ballots, answer times, agreement and flags."""

from collections import Counter
from functools import partial

from hustings.designs.quality import QualityTally
from hustings.questions.readings import CHOICES
from hustings.results import annotators, flags, privacy
from hustings.results.figures import guarantee, listed, rounded
from hustings.results.view import View
from hustings.schemas import limits
from hustings.schemas.quality import (
    AnnotatorAgreement,
    AnswerTimes,
    BallotCounts,
    Choices,
    Quality,
    QualityQuery,
)
from hustings.schemas.results import Interval
from hustings.store import log


def quality(view: View, query: QualityQuery, for_admin: bool) -> Quality:
    view.weighted = False  # it is about the answers as they were given
    with view.tallies({"quality": partial(QualityTally, view.study.settings)}) as tallies:
        tally = tallies["quality"]
        fields = view.preamble(query, tally.annotators, tally.answers)
        bias = tally.side_bias(guarantee(query))
        counts = {name: count for name, count in zip(CHOICES, tally.choices.tolist(), strict=True) if name}
        choices = Choices(**counts, strong=tally.strong)
        seconds = AnswerTimes(p10=tally.seconds(0.1), median=tally.seconds(0.5), p90=tally.seconds(0.9))
        complete, unfinished, agreement = tally.complete, tally.unfinished, _agreement(tally)

    groups = _groups(view, for_admin)
    with view.service.database.read() as connection:
        # Those who have not answered are not protected by the size of a group, so only their total is public.
        unanswered = None
        if for_admin or not view.group:
            unanswered = log.unanswered(connection, view.study.key, view.group, view.position or 0)
        people = annotators.page(connection, view.study, query, view.group) if for_admin else None

    if bias.lower[0] > 0 or bias.upper[0] < 0:
        fields["warnings"].append(
            f"Annotators favour the {'left' if bias.lower[0] > 0 else 'right'} side whatever it shows."
            " Sides are shuffled, so this blurs the results but favours no candidate."
        )
    flagged, warnings = flags.report(view, for_admin)
    fields["warnings"] += warnings
    return Quality(
        **flagged,
        agreement=agreement,
        **fields,
        side_bias=Interval(
            **{name: listed(rounded(getattr(bias, name)))[0] for name in Interval.model_fields}
        ),
        choices=choices,
        ballots=BallotCounts(complete=complete, unfinished=unfinished, unanswered=unanswered),
        seconds=seconds,
        groups=groups,
        by_annotator=people,
    )


def _agreement(tally: QualityTally) -> AnnotatorAgreement | None:
    found = tally.agreement
    if not found.units:
        return None
    alpha = found.interval_alpha() if tally.is_rated else found.mirrored_alpha()
    return AnnotatorAgreement(
        alpha=None if alpha is None else round(alpha, 10),
        level="interval" if tally.is_rated else "nominal",
        observed=round(found.observed(), 10),
        questions=found.units,
        answers=int(found.totals.sum()),
    )


def _groups(view: View, for_admin: bool) -> dict[str, dict[str, int | None]]:
    declared, sizes = view.study.settings.annotator_fields, Counter[tuple[int, str | None]]()
    with view.census() as census:
        for cell, count in census.cells(len(declared)).items():
            sizes.update(dict.fromkeys(enumerate(cell), count))

    def size(place: int, category: str) -> int | None:
        count, group = sizes[place, category], tuple(sorted({*view.group, (place, category)}))
        is_shown = for_admin or (count >= limits.SMALLEST_GROUP and privacy.may_be_shown(view, group))
        return count if is_shown else None

    return {
        name: {each: size(place, each) for each in categories}
        for place, (name, categories) in enumerate(declared.items())
    }

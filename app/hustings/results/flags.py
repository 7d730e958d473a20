"""Who seems not to have answered with care, and why."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special
from sqlalchemy import Connection

from hustings.designs.conduct import FLAGS
from hustings.questions.base import Json
from hustings.results.conduct import conduct_of
from hustings.results.view import View
from hustings.schemas import limits
from hustings.schemas.quality import CheckCounts, Flag, FlagCounts, Flagged, FlagReason
from hustings.stats.carelessness import ONE_SIDED_CHANCE
from hustings.store import conduct

_SURPRISE = 0.05


def flagged_numbers(view: View) -> list[int]:
    """Of everyone who has a flag, excluded or not."""
    with conduct_of(view) as found:
        numbers: list[int] = found.flagged().tolist()
    return numbers


def report(view: View, for_admin: bool) -> tuple[Json, list[str]]:
    """The fields of `Quality` that are about flags and checks, and any warnings. A tag changes none."""
    with conduct_of(view) as found, view.service.database.read() as connection:
        names = conduct.members_among(connection, view.study.key, view.group, found.flagged().tolist())
        people = found.people[list(names)]
        checks = _check_counts(connection, view, found.people) if view.study.check_count else None
    counts = FlagCounts(annotators=len(names), **{flag: int(people[flag].sum()) for flag in FLAGS})
    fields: Json = {"flags": counts, "checks": checks}
    if for_admin:
        fields["flagged"] = [
            Flagged(annotator=name, reasons=[_reason(flag, person) for flag in FLAGS if person[flag]])
            for name, person in zip(names.values(), people[: limits.PAGE], strict=False)
        ]
    return fields, _warnings(counts, view.study.annotators)


def _reason(flag: Flag, person: Any) -> FlagReason:
    left, right, failed, marked = (person[name] for name in ("left", "right", "failed", "marked"))
    side = "the left or first option" if left > right else "the right or last option"
    texts = {
        "one_sided": f"Chose {side} in {max(left, right):,} of {left + right:,} answers, though the options"
        " were shuffled.",
        "too_fast": f"Gave {person['hasty']:,} of {person['timed']:,} timed answers faster than anyone could"
        " read the question.",
        "failed_checks": f"Failed {failed:,} of {marked:,} attention check{'s' * int(marked > 1)}. With the"
        " consistency and pace of their other answers, that is rare among this study's careful annotators.",
    }
    return FlagReason(flag=flag, text=texts[flag])


def _check_counts(connection: Connection, view: View, people: NDArray[Any]) -> CheckCounts:
    marks, screened_out = np.column_stack([people["marked"] - people["failed"], people["failed"]]), None
    if view.group:
        marked = np.flatnonzero(people["marked"]).tolist()
        counted = marks[list(conduct.members_among(connection, view.study.key, view.group, marked))].sum(
            axis=0
        )
    else:
        excluded = marks[[each for each in conduct.excluded(connection, view.study.key) if each < len(marks)]]
        counted, most = marks.sum(axis=0) - excluded.sum(axis=0), view.study.settings.max_failed_checks
        screened_out = 0 if most is None else int(np.count_nonzero(excluded[:, 1] > most))
    passed, failed = counted.tolist()
    return CheckCounts(passed=passed, failed=failed, screened_out=screened_out)


def _warnings(counts: FlagCounts, annotators: int) -> list[str]:
    """The mean side bias hides a few one-sided people, so they are named unless chance explains them."""
    if not counts.one_sided or special.bdtrc(counts.one_sided - 1, annotators, ONE_SIDED_CHANCE) > _SURPRISE:
        return []
    return [
        f"{counts.one_sided:,} of the annotators nearly always chose the same side, whatever it showed."
        " They count in every result until they are excluded."
    ]

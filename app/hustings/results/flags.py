"""Who seems not to have answered with care, and why."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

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
        return np.flatnonzero(np.any(list(found.flags().values()), axis=0)).tolist()


def report(view: View, for_admin: bool) -> tuple[Json, list[str]]:
    """The fields of `Quality` that are about flags and checks, and any warnings. A tag changes none."""
    with conduct_of(view) as found:
        flags, people = found.flags(), found.people.copy()
    suspects = np.flatnonzero(np.any(list(flags.values()), axis=0)).tolist()
    with view.service.database.read() as connection:
        names = conduct.members_among(connection, view.study.key, view.group, suspects)
    counts = FlagCounts(
        annotators=len(names), **{flag: int(has[list(names)].sum()) for flag, has in flags.items()}
    )
    fields: Json = {"flags": counts, "checks": _check_counts(view, people)}
    if for_admin:
        fields["flagged"] = [
            Flagged(
                annotator=name,
                reasons=[_reason(flag, people[number]) for flag, has in flags.items() if has[number]],
            )
            for number, name in list(names.items())[: limits.PAGE]
        ]
    return fields, _warnings(counts, np.count_nonzero(people["left"] + people["right"]))


def _reason(flag: Flag, person: Any) -> FlagReason:
    left, right, failed, marked = (person[name] for name in ("left", "right", "failed", "marked"))
    side = "the left or first option" if left > right else "the right or last option"
    texts = {
        "one_sided": f"Chose {side} in {max(left, right):,} of {left + right:,} answers, though the options"
        " were shuffled.",
        "too_fast": f"Gave {person['hasty']:,} of {person['timed']:,} timed answers faster than anyone could"
        " read the question.",
        "failed_checks": f"Failed {failed:,} of {marked:,} attention check{'s' * int(marked > 1)}. Given how"
        " consistent their other answers are, that is rare among this study's careful annotators.",
    }
    return FlagReason(flag=flag, text=texts[flag])


def _check_counts(view: View, people: NDArray[Any]) -> CheckCounts | None:
    if not view.study.check_count:
        return None
    is_excluded, most = np.zeros(len(people), bool), view.study.settings.max_failed_checks
    with view.service.database.read() as connection:
        is_excluded[[each for each in conduct.excluded(connection, view.study.key) if each < len(people)]] = (
            True
        )
        counted = people[~is_excluded]
        if view.group:
            marked = np.flatnonzero(people["marked"]).tolist()
            counted = people[list(conduct.members_among(connection, view.study.key, view.group, marked))]
    failed = int(counted["failed"].sum())
    screened_out = 0 if most is None else int(np.count_nonzero(people["failed"][is_excluded] > most))
    return CheckCounts(
        passed=int(counted["marked"].sum()) - failed,
        failed=failed,
        screened_out=None if view.group else screened_out,
    )


def _warnings(counts: FlagCounts, annotators: int) -> list[str]:
    """The mean side bias hides a few one-sided people, so they are named unless chance explains them."""
    if not counts.one_sided or special.bdtrc(counts.one_sided - 1, annotators, ONE_SIDED_CHANCE) > _SURPRISE:
        return []
    return [
        f"{counts.one_sided:,} of the annotators nearly always chose the same side, whatever it showed."
        " They count in every result until they are excluded."
    ]

"""What readings say about a committee: bounds from its members' moments, and from its audits."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

import numpy as np

from hustings.designs.audit import AuditTally
from hustings.designs.base import MomentTally, Scope
from hustings.designs.committee_bounds import MOMENT_WAYS, audit_share, moment_bounds
from hustings.results.moments import read_moment
from hustings.results.promises import predicted
from hustings.results.support import FEWEST_FOR_COMMITTEE, FEWEST_FOR_SHARES
from hustings.results.view import View
from hustings.stats.bounds import Guarantee, Intervals
from hustings.store import audits

Source = Literal["model", "audit", "readings"]


@dataclass
class TopChoice:
    """Bounds on a committee's top-choice welfare, and an estimate from readings where there is a good one."""

    lower: float
    upper: float
    least: float  # the lowest possible estimate: at least `lower`, and each member's estimated welfare
    picked: Sequence[float | None]
    predicted: Sequence[bool]  # for each member, whether the bounds on its welfare rest on a prediction
    any_predicted: bool  # those do, or the committee's
    audited: int = 0
    direct: tuple[float, Source] | None = None
    precise: bool = False  # `direct` is to be preferred to the model's estimate
    refuted: bool = False
    assumes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def possible(self, estimate: float) -> float:
        """The nearest value that the readings allow. A lone member's top-choice welfare is its welfare."""
        if self.direct and self.direct[1] == "readings":
            return self.direct[0]
        return min(max(estimate, self.least), self.upper)

    def estimate(self, model: float | None) -> tuple[float | None, Source | None]:
        best: tuple[float, Source] | None = self.direct if self.precise or model is None else (model, "model")
        return (self.possible(best[0]), best[1]) if best else (None, None)


def own_welfare(view: View, scope: Scope, promise: Guarantee, size: int) -> Intervals:
    """Every candidate's welfare, under its part of the promise for committees of that size."""
    with view.moments(view.design.estimators(2)) as tallies:
        return read_moment(tallies[1], 1, scope, _share_of_moments(promise, size))


def _share_of_moments(promise: Guarantee, size: int) -> Guarantee:
    return promise.split(MOMENT_WAYS) if size > 1 else promise


def _squares_predicted(tally: MomentTally, scope: Scope, members: list[int], promise: Guarantee) -> bool:
    return bool(predicted(tally, scope, promise, tally.moment(scope, promise), 2)[members].any())


def read_top_choice(
    view: View, scope: Scope, members: list[int], welfare: Intervals, promise: Guarantee
) -> TopChoice:
    """`members` are places in the scope, and `welfare` is from `own_welfare`."""
    with view.moments(view.design.estimators(2)) as tallies:
        if len(members) > 1:
            lower, upper = moment_bounds(tallies, scope, members, welfare, promise)
        else:
            lower, upper = welfare.lower[members].item(), welfare.upper[members].item()
        each = _share_of_moments(promise, len(members))
        own = predicted(tallies[1], scope, each, welfare, 1)[members]
        squares = len(members) > 1 and 2 in tallies and _squares_predicted(tallies[2], scope, members, each)
        found = TopChoice(
            lower, upper, lower, [None] * len(members), own.tolist(), bool(own.any()) or squares
        )
        found.refuted = any(tally.refuted() for tally in tallies.values())
        found.assumes += dict.fromkeys(each for tally in tallies.values() for each in tally.assumes())
        found.warnings += dict.fromkeys(each for tally in tallies.values() for each in tally.warnings())
    if len(members) == 1 and not np.isnan(estimate := welfare.estimate[members].item()):
        found.direct, found.precise = (estimate, "readings"), True
    if scope.numbers is not None:
        _add_audits(view, found, scope.numbers[members].tolist(), float(scope.reach[members].max()), promise)
    # A committee is worth at least its best member. An audit is read apart from the members' welfare, so
    # by chance its bounds can end below that. They are then widened, which keeps them valid.
    found.least = float(np.fmax.reduce(welfare.estimate[members], initial=found.lower))
    found.upper = max(found.upper, found.least)
    return found


def _add_audits(view: View, found: TopChoice, members: list[int], reach: float, promise: Guarantee) -> None:
    """Narrow `found` by all the audits of these candidates, which are numbers in the catalog."""
    with view.service.database.read() as connection:
        history = audits.history(connection, view.study.key)
    numbers = tuple(audit.number for audit in history if set(audit.members) == set(members))
    if not numbers:
        return
    turn = len({frozenset(audit.members) for audit in history if audit.number <= numbers[0]})
    name = "audit", numbers
    with view.tallies({name: partial(AuditTally, view.design, numbers, members)}) as tallies:
        tally = tallies[name]
        picked = tally.welfare(reach, audit_share(promise, turn))
        found.audited, skipped = tally.asked, tally.asked - tally.measured
        if (measured := tally.measured) >= FEWEST_FOR_SHARES:
            found.picked = list(map(tally.picked().get, members))
    if skipped > 0.05 * found.audited:
        found.warnings.append(
            f"{skipped / found.audited:.0%} of those audited picked no favourite."
            " The bounds allow for any utility of theirs."
        )
    if picked is None:
        return
    lower, upper = float(picked.lower[0]), float(picked.upper[0])
    if upper < found.lower:
        found.warnings.append(
            f"The members that people pick are worth at most {upper:.3g} to them, which is less than"
            " their best member is. They are not picking their favourites, so the audit is left out."
        )
        return
    if measured >= FEWEST_FOR_COMMITTEE:
        found.direct = float(picked.estimate[0]), "audit"
        found.precise = upper - lower < found.upper - found.lower
    found.lower, found.upper = sorted([max(found.lower, lower), min(found.upper, upper)])
    found.assumes += [
        "The annotators who reached the audit's question are like the others.",
        "Annotators pick the member that they like best. If they pick carelessly, the lower bound still"
        " holds, and the upper bound and the estimate are for the member that they pick.",
    ]

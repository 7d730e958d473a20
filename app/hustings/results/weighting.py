"""Weighting a study's results to its `targets`: when it is raked, and what the bounds then allow for."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hustings.designs.base import MomentTally, Scope
from hustings.questions.base import Json
from hustings.schemas import limits
from hustings.schemas.results import Unrepresented
from hustings.schemas.study import Settings
from hustings.stats.arrays import Floats
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.disclosure import Group, singles_out
from hustings.stats.raking import FLAT, Counts, Shortfall, Targets, Weights, members, rake, shortfall

_DRIFT = 0.3  # of a standard error in the shares. Chance alone seldom reaches it between two checkpoints.
_SLIGHT = 0.002  # a share of the weight that is not worth a rebuild or a warning
_NAMED = 8

ASSUMES = (
    "Annotators are weighted to the study's target shares. Within those categories, they are like the people"
    " who did not answer."
)
_WITHHELD = (
    "Weights would single out the answers of a few annotators, so only the admin gets them for now. These"
    " estimates are unweighted, and their bounds allow for what weights could change."
)


def targets_of(settings: Settings) -> Targets:
    places = {name: place for place, name in enumerate(settings.annotator_fields)}
    return {places[name]: shares for name, shares in settings.targets.items()}


def counts_to_rake(then: Counts, recent: Counts, targets: Targets) -> Counts:
    """For a large study, from its counts at the checkpoint and at the step of a `Basis`.

    It keeps the checkpoint's weights unless they have drifted, as when one category comes late.
    """
    exact = rake(recent, targets)
    stale, least = (shortfall(recent, each, targets).off_target for each in (rake(then, targets), exact))
    freedom = sum(len(shares) - 1 for shares in targets.values())
    is_close = stale - least <= max(_DRIFT * np.sqrt(freedom / max(exact.effective(recent), 1)), _SLIGHT)
    return then if is_close else recent


@dataclass(frozen=True)
class Weighting:
    """How the annotators of one result count. Without weights, each counts once."""

    weights: Weights | None = None
    shortfall: Shortfall = field(default_factory=Shortfall)
    effective: float | None = None
    is_withheld: bool = False

    @classmethod
    def of(
        cls, then: Counts, now: Counts, people: Counts, targets: Targets, group: Group, guarded: bool
    ) -> "Weighting":
        """From everyone's counts to rake on, the present ones, and the `people` behind those.

        A `guarded` result is a viewer's.
        """
        weights, inside = rake(then, targets), members(people, group)
        own = weights.within(group, members(then, group))
        if guarded and (is_revealing(weights, people) or is_revealing(own, inside)):
            return cls(None, shortfall(now, FLAT, targets, group), is_withheld=True)
        return cls(own, shortfall(now, weights, targets, group), own.effective(inside))

    def fields(self, settings: Settings) -> Json:
        """Those of a `Result`."""
        names = list(settings.annotator_fields)
        return {
            "weighted": self.weights is not None,
            "effective_annotators": self.effective and round(self.effective, 2),
            "unrepresented": [
                Unrepresented(field=names[gap.place], category=gap.category, share=round(gap.share, 6))
                for gap in self.shortfall.gaps
            ],
        }

    def assumes(self) -> list[str]:
        return [ASSUMES] if self.weights else []

    def warnings(self, settings: Settings) -> list[str]:
        names, gaps = list(settings.annotator_fields), self.shortfall.gaps
        found = [_WITHHELD] if self.is_withheld else []
        if empty := [f"{gap.category!r} ({names[gap.place]})" for gap in gaps if gap.category is not None]:
            more = f" and {len(empty) - _NAMED:,} more" if len(empty) > _NAMED else ""
            found.append(
                f"Nobody has answered in {', '.join(empty[:_NAMED])}{more}. The bounds allow for any view"
                f" of theirs, as {_percent(self.shortfall.unseen)} of the population."
            )
        found += [
            f"Some annotators did not give {names[gap.place]!r}. The bounds allow for them to be in any of"
            f" its categories, which could move {_percent(gap.share)} of the weight."
            for gap in gaps
            if gap.category is None
        ]
        if self.shortfall.off_target > 10 * _SLIGHT and not self.is_withheld:
            found.append(
                f"The weights miss the targets by {_percent(min(self.shortfall.off_target, 1))}, which the"
                " bounds allow for. Some combination of categories has nobody in it, or has only just come."
            )
        return found


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"


def is_revealing(weights: Weights, counts: Counts) -> bool:
    """Whether a weighted result, beside the unweighted one, could rest on too few people."""
    return singles_out(np.array(list(counts.values())), weights.of(counts), limits.SMALLEST_GROUP)


class Widened:
    """A `MomentTally` whose bounds allow for what its weights miss. All else is the tally's own."""

    def __init__(self, tally: MomentTally, order: int) -> None:
        self._tally, self._order = tally, order

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tally, name)

    def _widen(self, found: Intervals, scope: Scope) -> Intervals:
        most = scope.reach**self._order
        return self._tally.shortfall.widen(found, -(self._order % 2) * most, most)

    def moment(self, scope: Scope, guarantee: Guarantee) -> Intervals:
        return self._widen(self._tally.moment(scope, guarantee), scope)

    def unpredicted_moment(self, scope: Scope, guarantee: Guarantee) -> Intervals | None:
        found = self._tally.unpredicted_moment(scope, guarantee)
        return found and self._widen(found, scope)

    def advantage(self, scope: Scope, leader: int, guarantee: Guarantee) -> Floats | None:
        if (found := self._tally.advantage(scope, leader, guarantee)) is None:
            return None
        most = scope.reach + scope.reach[leader]
        if scope.linear and scope.vectors is not None:
            most = np.linalg.norm(scope.vectors - scope.vectors[leader], axis=1)
        return self._tally.shortfall.raised(found, -most, most)

    def joint(self, first: MomentTally, scope: Scope, guarantee: Guarantee) -> None:
        """What the weights miss can move both moments in any direction, so only their box is known."""

    def details(self, guarantee: Guarantee) -> Json:
        found, missed = self._tally.details(guarantee), self._tally.shortfall
        if "error_bound" in found:
            found["error_bound"] += 2 * (missed.misplaced + missed.unseen)
        return found

"""Making every opponent count equally in a list that has grown, whenever it joined.

Early annotators never met the late candidates. So at each checkpoint of the log, everyone who has come so far
is pooled, and a match is weighted by the inverse of how often the pool was expected to be asked it. Those who
come after the checkpoint are each weighted over their own list, until the next one takes them in.

A match is judged by the people who arrived after its newest member did. Who comes back depends on what they
think, so returning annotators would tilt it. They count only where too few have arrived since, as in a fixed
team, and the bounds then allow for all who stayed away.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from hustings.designs.base import Tally
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.runs import sums_by

if TYPE_CHECKING:
    from hustings.designs.lists.design import ListDesign

_WIDTH = 3  # roughly an interval's half-width, times the root of its number of readings
_SAMPLED = 16  # opponents from which a candidate's scale is taken


def onward(counts: Floats) -> Floats:
    """For counts by a list's size: those of that size or more."""
    return np.cumsum(counts[..., ::-1], axis=-1)[..., ::-1]


def share_of(part: Floats | Bools, whole: Floats) -> Floats:
    """0 where there is no whole, as when a ballot had said too little by the checkpoint."""
    return np.asarray(np.divide(part, whole, np.zeros(len(whole)), where=whole > 0))


class Survey(Tally):
    """Who had been asked about which lists, by a checkpoint. Arrays are by a list's size."""

    def __init__(self, design: "ListDesign") -> None:
        self.arrived = np.zeros(design.pool + 1)  # annotators, by the list of their first ballot
        self.reached = np.zeros(design.pool + 1)  # and by that of their latest
        self.longest = 0  # the size of the longest list that opponents were drawn from

    def count(self, arrived: Ints, reached: Ints, longest: int, weights: Floats) -> None:
        self.arrived += sums_by(arrived, weights, len(self.arrived))
        self.reached += sums_by(reached, weights, len(self.reached))
        self.longest = max(self.longest, longest)

    def missing(self) -> Floats:
        """The share of annotators who have not been asked since the list had each size."""
        return 1 - onward(self.reached) / max(self.reached.sum(), 1e-300)

    def by_everyone(self) -> Bools:
        """Whether the candidate that gave the list each size is better judged by returning annotators too."""
        arrived, reached = (np.maximum(onward(each), 1e-12) for each in (self.arrived, self.reached))
        return np.asarray(self.missing() + reached**-0.5 < arrived**-0.5 - 1e-6)


@dataclass(frozen=True)
class Pooling:
    """What a checkpoint fixed. Arrays are by candidate, for those that had joined by then."""

    position: int
    size: int  # of the list that the pooled annotators speak for. Newer candidates are still catching up.
    by_everyone: Bools  # [size + 1] see `Survey.by_everyone`
    scale: Floats  # the pooled annotators' total weight, such that a reading weighs about 1
    covered: Floats  # the matches that they speak for, to the power of the order
    absent: Floats  # the share of annotators who never met the candidate, where returning ones count
    slack: Floats  # how far those who never met its later opponents can move it, as a share of its range
    stand_in: bool  # some match is judged by late arrivals, in place of annotators who never met it

    @classmethod
    def of(
        cls,
        survey: Survey,
        design: "ListDesign",
        position: int,
        order: int,
        exposure: Callable[[Ints, Ints], Floats],
    ) -> Self:
        """`exposure` gives how many readings a candidate would have, if it had met all its opponents as often
        as one of them. It takes the two as arrays, with -1 for an opponent at which nothing was aimed.
        """
        newest = int(np.flatnonzero(survey.reached).max(initial=0))
        joined, matches = (
            design.in_order[:newest],
            design.matches_of_one(np.arange(newest + 1), order) ** order,
        )
        # Counting an opponent that few have met adds noise, and leaving it out adds its whole range.
        shares = np.diff(matches) / max(matches[-1], 1)
        variance = np.cumsum(shares / np.maximum(exposure(joined, np.full(newest, -1)), 1e-12))
        widths = np.r_[np.inf, _WIDTH * np.sqrt(variance) + 1 - np.cumsum(shares)]
        widths[: max(design.first_size, design.dealer.fewest)] = np.inf
        size = newest - int(np.argmin(widths[::-1])) if np.isfinite(widths).any() else 0

        by_everyone, members = survey.by_everyone()[: size + 1], joined[:size]
        scale, covered, absent, slack = np.zeros((4, len(design.catalog)))
        if size:
            rank, sizes = design.rank[members], np.full(size, size)
            # A candidate that was aimed at from outside the list has not met the others that were.
            sizes[rank > survey.longest] = survey.longest + 1
            sampled = (np.arange(_SAMPLED)[:, None] + 0.5) / _SAMPLED * np.minimum(size, survey.longest)
            opponents = joined[np.broadcast_to(sampled.astype(np.int64), (_SAMPLED, size))]
            met = exposure(np.tile(members, _SAMPLED), opponents.ravel()).reshape(_SAMPLED, size)
            scale[members] = 1 / np.mean(1 / np.maximum(met, 1e-12), axis=0)
            covered[members] = matches[sizes]
            missing = survey.missing()[: size + 1] * by_everyone
            later = np.append(onward(np.diff(matches[: size + 1]) * missing[1:]), 0)
            absent[members] = missing[rank]
            slack[members] = np.maximum(later[rank] - missing[rank] * (matches[size] - matches[rank]), 0)
        stand_in = bool((survey.missing()[: size + 1] * ~by_everyone > 1e-9).any())
        slack /= max(matches[size], 1)
        return cls(position, size, by_everyone, scale, covered, absent, slack, stand_in)

    def of_candidates(self, values: Floats, candidates: Ints) -> Floats:
        """One of its arrays at those candidates, and 0 at any that were added since."""
        return np.asarray(np.append(values, 0)[np.minimum(candidates, len(values))])

"""Making every opponent and every context count equally in a list that has grown, whenever it joined.

Early annotators never met the late ones. So at each checkpoint of the log, everyone who has come so far
is pooled, and a match is weighted by the inverse of how often the pool was expected to be asked it. Those who
come after the checkpoint are each weighted over their own list, until the next one takes them in.

A match is judged by the people who arrived after its members and its context did. Who comes back depends on
what they think, so returning annotators would tilt it. They count only where too few have arrived since, as
in a fixed team, and the bounds then allow for all who stayed away.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from hustings.designs.base import Tally
from hustings.stats.arrays import Bools, Floats, Ints
from hustings.stats.runs import sums_by
from hustings.stats.tally import widened

if TYPE_CHECKING:
    from hustings.designs.lists.design import ListDesign

_HALF_WIDTH = 3  # roughly an interval's half-width, times the root of its number of readings
_OPPONENTS = 16  # opponents from which a candidate's scale is taken

Exposures = Callable[[Ints, Ints, Ints], Floats]
"""How many readings a candidate would have, if all its matches had been as frequent as a given one.

It takes arrays of candidates, of opponents (-1 for one at which nothing was aimed) and of contexts' stages.
"""


def onward(counts: Floats) -> Floats:
    """For counts by stage: those of that stage or a later one."""
    return np.cumsum(counts[..., ::-1], axis=-1)[..., ::-1]


def share_of(part: Floats | Bools, whole: Floats) -> Floats:
    """0 where there is no whole, as when a ballot had said too little by the checkpoint."""
    return np.asarray(np.divide(part, whole, np.zeros(len(whole)), where=whole > 0))


class Survey(Tally):
    """Who had been asked about which lists, by a checkpoint. Arrays are by stage."""

    weighs_by_all_answers = True

    def __init__(self, design: "ListDesign") -> None:
        self.arrived = np.zeros(design.stages.last + 1)  # annotators, by the stage of their first ballot
        self.reached = np.zeros(design.stages.last + 1)  # and by that of their latest
        self.longest = 0  # the latest stage that opponents were drawn from

    def follow(self, design: "ListDesign") -> bool:
        """Nobody had reached the stages that were added."""
        self.arrived, self.reached = (
            widened(each, design.stages.last + 1) for each in (self.arrived, self.reached)
        )
        return True

    def count(self, arrived: Ints, reached: Ints, longest: int, weights: Floats) -> None:
        self.arrived += sums_by(arrived, weights, len(self.arrived))
        self.reached += sums_by(reached, weights, len(self.reached))
        self.longest = max(self.longest, longest)

    def missing(self) -> Floats:
        """The share of annotators who have not been asked since each stage."""
        return 1 - onward(self.reached) / max(self.reached.sum(), 1e-300)

    def by_everyone(self) -> Bools:
        """Whether what each stage added is better judged by returning annotators too."""
        arrived, reached = (np.maximum(onward(each), 1e-12) for each in (self.arrived, self.reached))
        return np.asarray(self.missing() + reached**-0.5 < arrived**-0.5 - 1e-6)


@dataclass(frozen=True)
class Pooling:
    """What a checkpoint fixed. Arrays are by candidate, for those that had joined by then."""

    position: int
    stage: int  # that the pooled annotators speak for. What came later is still catching up.
    by_everyone: Bools  # [stage + 1] see `Survey.by_everyone`
    scale: Floats  # the pooled annotators' total weight, such that a reading weighs about 1
    covered: Floats  # the matches that they speak for, to the power of the order
    absent: Floats  # the share of annotators who never met the candidate, where returning ones count
    slack: Floats  # how far those who never met what came after it can move it, as a share of its range
    stand_in: bool  # some match is judged by late arrivals, in place of annotators who never met it

    @classmethod
    def of(
        cls,
        survey: Survey,
        design: "ListDesign",
        position: int,
        order: int,
        exposure: Exposures,
    ) -> Self:
        stages, newest = design.stages, int(np.flatnonzero(survey.reached).max(initial=0))
        matches = design.covered(np.arange(newest + 1), order) ** order
        stage = _best_stage(design, matches, exposure)
        by_everyone, members = survey.by_everyone()[: stage + 1], design.in_order[: stages.size[stage]]
        scale, covered, absent, slack = np.zeros((4, len(design.catalog)))
        added = np.diff(matches[: stage + 1])
        if stage:
            joined, own = stages.of_candidate[members], np.full(len(members), stage)
            # A candidate that was aimed at from outside the list has not met the others that were.
            own[joined > survey.longest] = survey.longest + 1
            scale[members] = _scale(design, members, min(stage, survey.longest), exposure)
            covered[members] = matches[own]
            missing, met = (
                survey.missing()[: stage + 1] * by_everyone,
                np.maximum(joined, stages.first_wanted),
            )
            later = np.append(onward(added * missing[1:]), 0)
            absent[members] = missing[met]
            slack[members] = np.maximum(later[met] - missing[met] * (matches[stage] - matches[met]), 0)
        is_needed = np.diff(stages.size[: stage + 1]) + added > 0
        stand_in = bool(((survey.missing()[: stage + 1] * ~by_everyone)[1:][is_needed] > 1e-9).any())
        slack /= max(matches[stage], 1)
        return cls(position, stage, by_everyone, scale, covered, absent, slack, stand_in)

    def of_candidates(self, values: Floats, candidates: Ints) -> Floats:
        """One of its arrays at those candidates, and 0 at any that were added since."""
        return np.asarray(np.append(values, 0)[np.minimum(candidates, len(values))])


def _best_stage(design: "ListDesign", matches: Floats, exposure: Exposures) -> int:
    """The stage up to which additions count in everyone's estimates, or 0 if no stage has enough answers.

    Counting an addition that few have met adds noise, and leaving it out adds its whole range to the bounds.
    This takes the stage at which the two together are least.
    """
    stages, newest = design.stages, len(matches) - 1
    size, each = stages.size[: newest + 1], np.arange(1, newest + 1)
    # A stage adds a candidate, or else contexts, which the oldest candidate can stand for.
    is_candidate = np.diff(size) > 0
    candidates = design.in_order[(size[1:] - 1) * is_candidate]
    met = exposure(candidates, np.full(newest, -1), np.where(is_candidate, stages.first_wanted, each))
    shares = np.diff(matches) / max(matches[-1], 1)
    widths = np.r_[
        np.inf, _HALF_WIDTH * np.sqrt(np.cumsum(shares / np.maximum(met, 1e-12))) + 1 - np.cumsum(shares)
    ]
    widths[: max(stages.first, stages.first_wanted)] = widths[size < design.dealer.fewest] = np.inf
    return newest - int(np.argmin(widths[::-1])) if np.isfinite(widths).any() else 0


def _scale(design: "ListDesign", members: Ints, stage: int, exposure: Exposures) -> Floats:
    """Each member's harmonic mean exposure, over evenly spaced opponents and contexts of that stage."""
    stages, places = design.stages, (np.arange(_OPPONENTS) + 0.5) / _OPPONENTS
    opponents = design.in_order[(places * stages.size[stage]).astype(np.int64)]
    since = np.searchsorted(stages.wanted, places * stages.wanted[stage])
    since = since.reshape(4, -1).T.ravel()  # so that new opponents do not all fall in new contexts
    met = exposure(np.tile(members, _OPPONENTS), opponents.repeat(len(members)), since.repeat(len(members)))
    return np.asarray(1 / np.mean(1 / np.maximum(met.reshape(_OPPONENTS, -1), 1e-12), axis=0))

"""The truth behind imagined studies: a dead heat, or candidates that scatter as real ones do."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from hustings.stats.appraisal import Objective
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Intervals
from hustings.stats.plan.outlook import Outlook, Reading

# These come from four real populations, which docs/method/planning.md names.
USUAL_TIES = 0.4
_USUAL_SCATTER = 0.45  # as a part of `most_scatter`. For win rates that is 0.24.
_SCATTER_VARIES = 0.6, 1.4  # from one subject to another, as parts of the usual

_STRATUM = 8  # of this many drawn truths with much the same lead, one is kept


def most_scatter(outlook: Outlook, ties: float) -> float:
    """That of candidates about which everyone agrees."""
    return math.sqrt(outlook.reading.with_ties(ties).between)


def usual_scatter(outlook: Outlook, ties: float) -> float:
    return _USUAL_SCATTER * most_scatter(outlook, ties)


@dataclass(frozen=True)
class World:
    """Arrays are [studies, 1, F], so that the middle axis can take the candidates that a study chooses."""

    means: list[Floats]  # the moments of u / reach, from order 1 up
    reading: Reading  # with variances for each candidate

    @classmethod
    def dead_heat(cls, outlook: Outlook, objective: Objective, studies: int) -> Self:
        """All candidates are equally good, and the annotators have nothing in common."""
        ones, reading = np.ones((studies, 1, len(outlook.reach))), outlook.reading
        reading = replace(reading, between=reading.between * ones, within=reading.within * ones)
        world = cls([moment.mean * ones for moment in outlook.moments], reading)
        # Candidates of different reach differ in spread, so give each the welfare that makes up for it.
        for _ in range(3):
            values, means = world.values(outlook, objective), world.means
            means[0] = np.minimum(means[0] + (values.max() - values) / outlook.reach, 1)
            if len(means) > 1:
                means[1] = np.minimum(outlook.moments[1].mean + means[0] ** 2, 1)
        return world

    @classmethod
    def scattered(cls, outlook: Outlook, studies: int, top: int, scatter: float | None, ties: float) -> Self:
        """Welfare has a standard deviation of `scatter`, or else of what is usual, give or take."""
        rng, drawn = np.random.default_rng(0), studies * _STRATUM
        places, scatters = outlook.normals(rng, drawn), rng.uniform(*_SCATTER_VARIES, (drawn, 1))
        scatters = (
            scatters * usual_scatter(outlook, ties) if scatter is None else np.full((drawn, 1), scatter)
        )
        if not outlook.linear:
            # Real lists have several candidates near the top, so the scatter is even and not normal.
            places = math.sqrt(12) * (special.ndtr(places) - 0.5) / np.sqrt(outlook.reach)
        welfare = np.clip(scatters * places, -0.95, 0.95)
        kept = _stratified(welfare * outlook.reach, top)
        welfare, scatters = welfare[kept, None], scatters[kept, None]

        # What people agree on is not between them, and they differ least about the best and the worst.
        reading = outlook.reading.with_ties(ties)
        most = 1 - ties * reading.shown_ties  # the mean square of one comparison
        room = np.maximum(1 - welfare**2 / most, 0.1) / np.maximum(1 - scatters**2 / most, 0.1)
        between = np.minimum((reading.between - scatters**2) * room, 1 - welfare**2)
        reading = replace(reading, between=between, within=reading.within * room)
        return cls(_moments(outlook, welfare, np.sqrt(between / outlook.reading.between)), reading)

    def values(self, outlook: Outlook, objective: Objective) -> Floats:
        known = (mean * outlook.reach**order for order, mean in enumerate(self.means, start=1))
        exact = [Intervals(each, each, each, np.zeros_like(each)) for each in known]
        return objective.appraise(exact).values.estimate

    def of(self, studies: Ints) -> Self:
        between, within = self.reading.between[studies], self.reading.within[studies]
        reading = replace(self.reading, between=between, within=within)
        return type(self)([each[studies] for each in self.means], reading)


def _stratified(welfare: Floats, top: int) -> Ints:
    """Studies with every size of lead in its due share, since that matters most to how long one takes."""
    ordered, cut = -np.sort(-welfare), min(top, welfare.shape[1] - 1)
    return np.argsort(ordered[:, cut - 1] - ordered[:, cut], kind="stable")[_STRATUM // 2 :: _STRATUM]


def _moments(outlook: Outlook, welfare: Floats, narrowing: Floats) -> list[Floats]:
    """Those of `welfare` plus `narrowing` times the utility of annotators with nothing in common."""
    central = [1.0, 0.0, *(moment.mean for moment in outlook.moments[1:])]
    found = (
        sum(
            math.comb(order, n) * welfare ** (order - n) * narrowing**n * central[n] for n in range(order + 1)
        )
        for order in range(1, len(outlook.moments) + 1)
    )
    return [np.clip(each, -1, 1) for each in found]

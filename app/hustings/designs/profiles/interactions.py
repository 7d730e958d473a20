"""The test of whether attributes interact.

Someone who adds up worths answers by how two profiles differ, so a level that both have changes nothing.
That holds exactly, whatever their noise. A regression with product terms would raise false alarms, since
win rates bend near 0 and 1 even when worths add up.
"""

from functools import cached_property
from itertools import combinations
from operator import itemgetter

import numpy as np

from hustings.designs.linear.checks import AssumptionCheck
from hustings.designs.profiles.space import ProfileSpace
from hustings.schemas.effects import Interaction
from hustings.stats.arrays import Floats
from hustings.stats.directions.estimators import Block

FALSE_ALARMS = 0.01
"""The most, as a share of studies, however often they are polled."""

_PRIOR_QUESTIONS = np.geomspace(100, 100_000, 4)  # about how many it is tuned to find an interaction in
_NAMED = 3


class InteractionCheck(AssumptionCheck):
    def __init__(self, space: ProfileSpace) -> None:
        self.space, levels = space, space.levels
        # By a level of one attribute, and a level of another that both sides share: the first's net wins.
        self.wins = np.zeros((len(levels.sizes), len(levels.sizes)))
        # By two attributes: the questions in which the first differs and the second is shared.
        self.questions = np.zeros((len(levels.counts), len(levels.counts)))

    def add(self, block: Block, rows: Floats, sign: int) -> None:
        rows = rows.reshape(-1, self.space.width)
        left, right = self.space.sides(rows)
        vars(self).pop("interactions", None)
        self.wins += sign * (block.signs.reshape(-1, 1) * (left - right)).T @ (left * right)
        shared = np.equal(*np.split(rows, 2, axis=1)).astype(float)
        self.questions += sign * (1 - shared).T @ shared

    def _scores(self, one: int, other: int) -> tuple[Floats, float]:
        """For one's levels by the other's, with the most variance that they have in any direction."""
        spans, counts = self.space.levels.spans, self.space.levels.counts
        wins = self.wins[spans[one], spans[other]]
        variance = self.questions[one, other] * 2 / ((counts[one] - 1) * counts[other])
        return wins - wins.mean(axis=1, keepdims=True), float(variance)

    def _evidence(self, one: int, other: int) -> tuple[float, Floats]:
        """The logarithm of a martingale if they do not interact, and the scores that it is made of.

        It is the mean of Robbins's normal mixtures: half for all scores together, and half for one by itself.
        """
        (first, variance), (second, more) = self._scores(one, other), self._scores(other, one)
        scores, rows, columns = first + second.T, *first.shape
        freedom = (rows - 1) * (columns - 1)
        # Few questions share one of many levels, so each counts for more and it takes more to look normal.
        priors = _PRIOR_QUESTIONS[:, None] * max(2 * (rows + columns) / scores.size**2, 0.02)
        totals = variance + more + priors
        together = (np.vdot(scores, scores) / totals - freedom * np.log(totals / priors)) / 2
        alone = (scores.ravel() ** 2 * scores.size / (freedom * totals) - np.log(totals / priors)) / 2
        means = [np.logaddexp.reduce(each, axis=None) - np.log(each.size) for each in (together, alone)]
        return float(np.logaddexp(*means) - np.log(2)), scores

    @cached_property
    def interactions(self) -> list[Interaction]:
        """Those that are found, clearest first."""
        lines, found = self.space.lines, list[tuple[float, Interaction]]()
        pairs = list(combinations(range(len(lines)), 2))
        for one, other in pairs:
            evidence, scores = self._evidence(one, other)
            if evidence > np.log(len(pairs) / FALSE_ALARMS):
                # Of cells that show it equally, as all do with two levels each, take a favourable one.
                row, column = np.unravel_index((np.abs(scores) + 1e-6 * scores).argmax(), scores.shape)
                both = lines[one][row], lines[other][column]
                shown = Interaction(
                    attributes=[each["name"] for each in both],
                    levels=[each["text"] for each in both],
                    better_together=bool(scores[row, column] > 0),
                )
                found.append((-evidence, shown))
        return [each for _, each in sorted(found, key=itemgetter(0))]

    def findings(self) -> list[str]:
        if not (found := self.interactions):
            return []
        named = "; ".join(
            "{} and {} interact ({} with {} does {} than their effects add up to)".format(
                *map(repr, each.attributes), *each.levels, "better" if each.better_together else "worse"
            )
            for each in found[:_NAMED]
        )
        more = f"; so do {len(found) - _NAMED} more pairs" * (len(found) > _NAMED)
        return [
            f"{named}{more}. Each level's effect still holds on average, but a ranking by their sums may be"
            " wrong, and no winner is called decided. Make the two into one attribute, or compare the"
            " leading profiles in a list study."
        ]

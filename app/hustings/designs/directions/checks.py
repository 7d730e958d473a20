"""Tests of what a directions study assumes. However often it is polled, each errs in 1 study of 1,000."""

import numpy as np

from hustings.designs.directions.space import Ranges
from hustings.designs.linear.checks import AssumptionCheck
from hustings.stats.arrays import Floats
from hustings.stats.bounds import Guarantee, hoeffding, radius
from hustings.stats.directions import sphere
from hustings.stats.directions.estimators import Block
from hustings.stats.directions.sphere import Responses

ALARM = Guarantee("anytime", 0.001)


def _chance_limit(variance: Floats | float, unit: float, guarantee: Guarantee = ALARM) -> Floats:
    """How far a sum with this variance, of terms with at most `unit` each, may stray from its mean."""
    return radius(np.asarray(variance), np.asarray(unit), np.asarray(np.inf), guarantee)


class Linearity(AssumptionCheck):
    """A linear annotator's answer depends on how two profiles differ, and not on where they lie.

    So s q_i f(c_j) has mean 0 for the centre c and any f of mean 0. With f(c) = c it measures how
    attribute j changes the worth of attribute i, and with 3 c^2 - 1 whether a worth is S-shaped.
    """

    def __init__(self, ranges: Ranges) -> None:
        self.ranges = ranges
        self.sums = np.zeros((2, ranges.dimension + 1, ranges.dimension))  # scores, and their squares

    def add(self, block: Block, rows: Floats, sign: int) -> None:
        centres, square = self.ranges.centres(rows.reshape(-1, self.ranges.width))
        signed = block.signed.reshape(centres.shape)
        bends = np.sqrt(5 / 12) * 3 * (centres**2 - square)
        for power, sums in enumerate(self.sums, start=1):
            sums[:-1] += sign * (signed**power).T @ centres**power
            sums[-1] += sign * ((signed * bends) ** power).sum(axis=0)

    def findings(self) -> list[str]:
        names = [repr(attribute.name) for attribute in self.ranges.attributes]
        first, second = np.triu_indices(len(names), 1)
        own, pairs, overall = (
            np.concatenate([np.diagonal(self.sums, axis1=1, axis2=2), self.sums[:, -1]], axis=1),
            self.sums[:, first, second] + self.sums[:, second, first],
            np.trace(self.sums, axis1=1, axis2=2)[:, None],
        )

        def strays(sums: Floats, terms: int) -> list[int]:
            unit = terms / (3 * len(names))
            allowed = _chance_limit(np.maximum(sums[1], 0), unit, ALARM.split(3 * sums.shape[1]))
            return list(np.flatnonzero(np.abs(sums[0]) > allowed))

        curved = [names[each % len(names)] for each in strays(own, 1)]
        linked = [f"{names[first[each]]} together with {names[second[each]]}" for each in strays(pairs, 2)]
        where = ", ".join(dict.fromkeys(curved + linked))
        if not where and not strays(overall, len(names)):
            return []
        return [
            f"Preferences are not linear: answers depend on the level of {where or 'the attributes'}, and "
            "not only on how two profiles differ. People may like a middle value. The bounds may be wrong "
            "and no winner is called decided. Narrow the ranges, or compare the candidates in a list study."
        ]


class Consistency(AssumptionCheck):
    """Types are unit vectors, so under the response model two readings of one person have mean product 1."""

    def __init__(self, responses: Responses, *, noisier_allowed: bool) -> None:
        self.responses, self.noisier_allowed = responses, noisier_allowed
        self.sums = np.zeros(3)  # annotators, their mean products, and bounds on the variance of those

    def add(self, block: Block, rows: Floats, sign: int) -> None:
        k, annotators, dimension = block.directions.shape
        if k > 1:
            total, square = block.signed.sum(axis=0), self.responses.square
            products = (np.vdot(total, total) - np.vdot(block.signs, block.signs)) * square * dimension
            variance = 2 * (square**2 * dimension - 1) + 4 * (k - 2) * (square - 1)
            self.sums += (
                sign * np.array([annotators * k * (k - 1), products, annotators * variance]) / (k * (k - 1))
            )

    def findings(self) -> list[str]:
        annotators, products, variance = self.sums
        if annotators < 0.5:
            return []
        excess = products - annotators
        if (excess if self.noisier_allowed else abs(excess)) <= _chance_limit(
            variance, variance / annotators
        ):
            return []
        return [
            f"People agree with themselves {products / annotators:.2f} times as much as "
            f"{'the declared response model' if self.responses.link else 'noise-free answers'} would have "
            "them, so this estimate is biased. With enough questions each and no response model, a study "
            "measures utility as people express it."
        ]


class Ties(AssumptionCheck):
    """Harmonics need every answer to take a side. A few that do not are lost in the sampling error."""

    def __init__(self) -> None:
        self.answers = self.ties = 0

    def add(self, block: Block, rows: Floats, sign: int) -> None:
        self.answers += sign * block.signs.size
        self.ties += sign * int(np.count_nonzero(block.signs == 0))

    def findings(self) -> list[str]:
        if self.ties**2 <= 4 * self.answers:
            return []
        return [
            f"{self.ties / self.answers:.1%} of answers are ties or skips, which this way of scoring does "
            "not allow for, so it may be biased. With more questions for each person it would."
        ]


class Strength(AssumptionCheck):
    """Under one shared threshold every answer is strong with the same chance, independently of the rest."""

    def __init__(self, dimension: int, threshold: float | None) -> None:
        self.dimension, self.threshold = dimension, threshold
        self.answers = self.strong = 0
        # Over annotators with several answers: 1, their strong share, their share of pairs that are both
        # strong, and 1 / pairs.
        self.sums = np.zeros(4)

    def add(self, block: Block, rows: Floats, sign: int) -> None:
        k, strong = len(block.strong), block.strong.sum(axis=0).ravel()
        self.answers += sign * k * len(strong)
        self.strong += sign * int(strong.sum())
        if pairs := k * (k - 1):
            sums = [len(strong), strong.sum() / k, strong @ (strong - 1) / pairs, 2 * len(strong) / pairs]
            self.sums += sign * np.array(sums)

    def shares(self, guarantee: Guarantee) -> tuple[float, float, float]:
        """The share of strong answers, and its lower and upper bound."""
        share, count = self.strong / self.answers, np.asarray(float(self.answers))
        if guarantee.kind == "worst_case":
            reach = hoeffding(0.25 / count**2, count, guarantee)
        else:
            reach = radius(share * (1 - share) / count, 0.25 / count**2, count, guarantee)
        return share, max(share - float(reach), 0), min(share + float(reach), 1)

    def findings(self) -> list[str]:
        if not self.answers:
            return []
        share, low, high = self.shares(ALARM)
        findings = []
        if self.threshold is not None:
            expected = sphere.strong_share(self.dimension, self.threshold)
            if not low <= expected <= high:
                findings.append(
                    f"{share:.0%} of answers are strong, where the threshold {self.threshold:g} would give "
                    f"{expected:.0%}, so the graded estimate is biased. Ask two questions, or leave the "
                    "threshold to be recovered."
                )
        annotators, strong, both, weight = self.sums
        if annotators > 0.5:
            # Centring on the observed share only lowers the sum, so a high one counts against the model.
            excess, variance = both - strong**2 / annotators, (share * (1 - share)) ** 2 * weight
            if excess > _chance_limit(variance, weight / annotators / 16):
                findings.append(
                    "Some annotators answer strongly more often than others, so they do not share one "
                    "threshold and the graded estimate is biased. With two questions or more for each "
                    "person, none is needed."
                )
        return findings

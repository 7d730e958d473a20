"""The uncertainty of leaderboard scores, with each annotator as one cluster of answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from hustings.stats import bounds
from hustings.stats.arrays import Floats
from hustings.stats.leaderboard.clusters import Clusters, concentration
from hustings.stats.leaderboard.covariance import Covariance
from hustings.stats.leaderboard.fit import Fit
from hustings.stats.leaderboard.tally import ANONYMOUS, PairTally

_USUAL = bounds.Guarantee("anytime", 0.05), bounds.Guarantee("fixed", 0.05)


@dataclass(frozen=True)
class Errors:
    """Variances of the scores, and what they rest on. Every field is [size]."""

    variance: Floats
    """The estimate, clustered by annotator."""
    worst: Floats
    """If all of an annotator's answers erred together."""
    unit: Floats
    """What one annotator's answers to one pair can add to it."""
    people: Floats
    """The number of equally busy annotators that the score's evidence is worth."""
    fewest: Floats
    """The same if each one's answers erred together, when the busy ones would count for more."""

    def radius(self, guarantee: bounds.Guarantee, freedom: float) -> Floats:
        """Half-widths, for a noise level that was estimated with `freedom` degrees of freedom."""
        unit = np.maximum(self.unit, self.variance / self.people)
        anytime = bounds.radius(self.variance, unit, self.people, replace(guarantee, kind="anytime"))
        if guarantee.kind == "anytime":
            return anytime

        def student(freedom: Floats | float, variance: Floats) -> Floats:
            return np.asarray(-special.stdtrit(freedom, guarantee.error / 2) * np.sqrt(variance))

        # Few answers need padding and few people a long tail, but neither more than the worst case.
        padded = bounds.radius(self.variance, self.unit, self.people, guarantee)
        needed = np.maximum(padded, student(np.maximum(self.fewest - 1, 1), self.variance))
        ceiling = np.minimum(anytime, student(freedom, np.maximum(self.worst, self.variance)))
        return np.asarray(np.minimum(needed, ceiling))


def clustered_errors(tally: PairTally, fit: Fit, covariance: Covariance, noise: float) -> Errors:
    """The sandwich variance of Liang and Zeger (1986), made safe for few annotators.

    `noise` is the variance of a numeric answer, or 1 for choices. Residuals vanish when one annotator alone
    decides a score, or when every answer is a tie. So the sandwich is scaled up towards the worst case as
    people become few, and is never less than if all answers were independent and a few more had gone the
    unexpected way.
    """
    graph, sandwich = covariance.graph, covariance.sandwich
    pairs, likelihood, clusters = tally.pairs, fit.likelihood, Clusters.of(tally)
    count, total, _ = sums = tally.sums if tally.weights is None else tally.sums / tally.weights
    information = likelihood.curvature / pairs.count
    leverage = information * covariance.resistance()
    unevenness = clusters.mean(clusters.scaled(tally.counts, 2))  # 1 without weights
    model = noise * (
        covariance.variances if tally.weights is None else sandwich(likelihood.curvature * unevenness)
    )
    prior = noise * likelihood.curvature * fit.one_sided

    def squared(summed: Callable[[Floats], Floats]) -> Floats:
        """[P] the sum of squared residuals. Each is an answer's value times `slope`, plus `offset`."""
        slope, offset = likelihood.slope, likelihood.offset
        count, total, squares = (summed(clusters.scaled(row, 2)) for row in sums)
        return np.asarray(np.maximum(slope * (slope * squares + 2 * offset * total) + offset**2 * count, 0))

    def residuals() -> Floats:
        return clusters.scaled(
            tally.per_cell(likelihood.slope) * total + tally.per_cell(likelihood.offset) * count
        )

    singles = squared(clusters.singles) + prior * clusters.repeats * clusters.mean(
        clusters.scaled(tally.counts)
    )

    heaviness = 1 if tally.weights is None else clusters.mean(tally.counts * tally.weights**2)
    padding = 2 * noise * likelihood.curvature * leverage * heaviness
    independent = sandwich(squared(tally.per_pair) + (prior + padding) * unevenness)
    independent = np.minimum(independent, model)
    clustered = sandwich(singles, graph.sides @ clusters.by_annotator(residuals()), floor=independent)

    def errors(concentrated: Floats) -> Errors:
        inflation, unit, people, fewest = concentrated
        worst = model * inflation
        scaled = clustered + (clustered + independent / people) / np.maximum(people - 1, 1e-9)
        variance = np.maximum(np.maximum(clustered, independent), np.minimum(scaled, worst))
        return Errors(variance, worst, model * unit, people, fewest)

    def widths(concentrated: Floats) -> Floats:
        return np.stack([errors(concentrated).radius(each.split(graph.size), np.inf) for each in _USUAL])

    return errors(concentration(clusters, information, leverage, covariance, widths))


def unasked_step(tally: PairTally, fit: Fit, covariance: Covariance, noise: float | None) -> Floats:
    """[size] how far one unexpected answer from a panel's member can move each score, to first order.

    A variance knows only the answers that were given. It says too little where a member has a few questions
    left, or has answered so few that they have not met every candidate. `noise` is None for choices.
    """
    assert tally.dependence is not None and tally.weights is not None
    graph = covariance.graph
    # Once a member has answered everything, a candidate gets only its share of their weight.
    share = np.minimum(tally.per_annotator(tally.counts) * (2 - graph.anchored) / graph.size, 1)
    share[tally.annotator == ANONYMOUS] = 1
    weight = (tally.weights * share)[tally.dependence > 0].max(initial=0)
    slope, offset = fit.likelihood.slope, fit.likelihood.offset
    surprise = (slope + np.abs(offset)).max() if noise is None else np.sqrt(noise)
    return np.asarray(weight * surprise * covariance.widest_influence())

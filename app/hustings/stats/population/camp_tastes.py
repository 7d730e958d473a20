"""What each camp thinks, in a form that every kind of study can turn into its own utilities.

People who are sorted by their answers seem to differ more than they do, if the same answers then describe
them. So each answer is explained by where its annotator's other answers place them. The model is an ordered
probit of all the answers, ties and ratings too, as `FittedPopulation` has it.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import ndtr, softmax

from hustings.stats.arrays import Floats, Ints
from hustings.stats.population import classes
from hustings.stats.population.choices import Questions, comparisons, diagonal, first_rows
from hustings.stats.population.evidence import Evidence, RatingScale, Support
from hustings.stats.population.fit import FittedPopulation
from hustings.stats.population.likelihood import LAPSE
from hustings.stats.population.mixture import Posterior, descend, prior_precision, prior_variances
from hustings.stats.population.ties import TieRule

LOGIT_PER_PROBIT = 1.7
FAR = 50.0  # stands for an edge at infinity
STEPS = 60
AGREEMENTS = 1 - 0.6 / 2 ** np.arange(10)  # the correlations between camps' scores that the prior may have


@dataclass(frozen=True)
class CampTastes:
    scores: Floats  # [d + N, K] in units of a margin's noise
    errors: Floats  # [d + N, K] their standard errors, clustered by annotator
    dense: int
    vector_scale: float
    band: float  # of ties
    ratings: RatingScale | None
    support: Support

    def population(self, draws: int) -> FittedPopulation:
        """For each camp in turn, an even number of types that differ as much as its scores are in doubt."""
        noise = np.random.default_rng(0).standard_normal((len(self.scores.T), draws // 2, len(self.scores)))
        types = self.scores.T[:, None] + self.errors.T[:, None] * np.hstack([noise, -noise])
        weights, likings = np.split(np.concatenate(types), [self.dense], axis=1)
        ties, leniencies = TieRule(self.band), np.zeros(len(weights))
        return FittedPopulation(
            weights, likings, 1.0, ties, leniencies, self.vector_scale, self.support, self.ratings
        )


def fit_camp_tastes(evidence: Evidence, fit: Posterior) -> CampTastes:
    """For the classes of a `fit` to that evidence."""
    compared, worth = comparisons(evidence)
    rated = diagonal(np.ones(len(evidence.grades)))[evidence.is_rating]
    sums = sparse.vstack([compared, rated], format="csr")
    questions, rows = Questions.of(evidence, sums, evidence.vector_scale), first_rows(sums)
    person = np.searchsorted(fit.choices.labels, evidence.annotators[rows])
    counts = (np.r_[worth, np.ones(rated.shape[0])] * fit.choices.weights[person])[:, None]
    chances = _by_other_answers(fit, person, evidence.answer[rows])

    # An answer says that its margin lies between two edges: multiples of the ties' band, or of ratings' unit.
    outcomes, is_rating = np.sign(compared @ evidence.grades).astype(np.int64), evidence.is_rating[rows]
    cuts = np.array([-np.inf, -1, 1, np.inf])[[outcomes + 1, outcomes + 2]]
    if evidence.rating_edges is not None:
        cuts = np.hstack([cuts, evidence.rating_edges[:, evidence.is_rating]])
    is_finite = np.isfinite(cuts)[..., None]
    cuts = cuts.clip(-FAR, FAR)[..., None]
    usual_widths = np.array([2 * np.mean(np.append(outcomes == 0, False)), 1.2])

    start = classes.mean_tastes(fit.mixture) / LOGIT_PER_PROBIT
    variances, precision = prior_variances(questions) / 2, prior_precision(start.shape[1])
    units = 1 / np.sqrt(questions.squared.gather(counts * chances**2 / 2) + 1 / variances)
    width_unit = 1 / np.sqrt(counts.sum() / 4 + 1)

    def unpacked(point: Floats) -> tuple[Floats, Floats]:
        return start + units * point[2:].reshape(units.shape), usual_widths * np.exp(width_unit * point[:2])

    def derivatives(scores: Floats, widths: Floats) -> tuple[float, Floats, Floats]:
        """The log-likelihood, and each row's slopes in its margins [R, K] and its width's logarithm [R]."""
        edges = cuts * np.where(is_finite, widths[is_rating.astype(int), None], 1)
        z = edges - questions.margins(scores)
        likelihoods = np.sum(chances * np.diff(ndtr(z), axis=0)[0], axis=1, keepdims=True) + LAPSE
        densities = np.exp(-z * z / 2) * (chances / likelihoods / np.sqrt(2 * np.pi))
        by_width = np.diff(densities * edges, axis=0)[0].sum(axis=1)
        return float(np.sum(counts * np.log(likelihoods))), densities[0] - densities[1], by_width

    def loss(point: Floats) -> tuple[float, Floats]:
        scores, widths = unpacked(point)
        (log, by_margin, by_width), pull = derivatives(scores, widths), scores @ precision / variances
        by_widths = np.bincount(is_rating, counts[:, 0] * by_width, 2) * width_unit
        by_scores = (questions.gather(counts * by_margin) - pull) * units
        return np.sum(pull * scores) / 2 - log, -np.append(by_widths, by_scores)

    scores, widths = unpacked(descend(loss, units.size + 2, STEPS))
    slopes = derivatives(scores, widths)[1]
    information = np.stack(
        [questions.squared.gather(counts * slopes * each[:, None]) for each in slopes.T], axis=1
    )
    scores, errors = _shrunk(scores, information, variances)
    errors *= np.sqrt(_design_effect(questions, counts, slopes, person))
    ratings = evidence.rating_scale and replace(
        evidence.rating_scale, cuts=evidence.rating_scale.cuts * widths[1]
    )
    dense = evidence.vectors.shape[1]
    return CampTastes(scores, errors, dense, evidence.vector_scale, widths[0], ratings, evidence.support())


def _shrunk(scores: Floats, information: Floats, variances: Floats) -> tuple[Floats, Floats]:
    """The scores and their errors, under the agreement between camps that makes the answers most probable.

    So camps that differ by no more than noise are drawn together. `information` is [d + N, K, K].
    """
    count, variances = scores.shape[1], variances[..., None]
    pulls = np.matvec(information + prior_precision(count) / variances, scores)

    def posterior(agreement: float) -> tuple[float, Floats, Floats]:
        prior = prior_precision(count, agreement) / variances
        covariances = np.linalg.inv(information + prior)
        means = np.matvec(covariances, pulls)
        log_evidence = np.sum(pulls * means) + np.linalg.slogdet(covariances @ prior).logabsdet.sum()
        return log_evidence, means, np.sqrt(np.diagonal(covariances, axis1=1, axis2=2))

    return max(map(posterior, AGREEMENTS), key=lambda each: each[0])[1:]


def _design_effect(questions: Questions, counts: Floats, slopes: Floats, person: Ints) -> float:
    """How many times the scores' variance grows because one person's answers go together."""
    clustered = np.sum(questions.apart(person)[1].gather(counts * slopes) ** 2)
    return float(max(clustered / (questions.squared.gather(counts * slopes**2).sum() + 1e-9), 1))


def _by_other_answers(fit: Posterior, person: Ints, answer: Ints) -> Floats:
    """[R, K] each person's chances of the classes, without all that was read from that answer."""
    own = fit.choices.sources.T @ (fit.choices.worth[:, None] * np.log(fit.agreement))
    return classes.class_chances(fit.mixture, softmax(fit.log_joint[person] - own[answer], axis=1))

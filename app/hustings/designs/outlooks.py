"""How well each kind of study would measure its candidates, for planning."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from hustings.designs.catalog import Catalog
from hustings.designs.directions import DirectionsDesign
from hustings.designs.directions.spread import MOST_DIMENSIONS
from hustings.designs.lists.tally import MOST_CROSSED
from hustings.schemas import limits
from hustings.schemas.candidate import Candidate
from hustings.schemas.problem import Problem, invalid
from hustings.schemas.study import Settings
from hustings.stats import readings
from hustings.stats.arrays import Floats, Ints
from hustings.stats.bounds import Guarantee, hoeffding
from hustings.stats.directions import spectral, sphere
from hustings.stats.directions.estimators import Estimator, KWise
from hustings.stats.plan import FOLLOWED, Moment, Outlook

_MOST_READINGS = 50  # of one candidate by one annotator; more would add little to a plan


def outlook(
    settings: Settings,
    candidates: int | Sequence[Candidate],
    contexts: int,
    orders: int,
    rng: np.random.Generator,
) -> Outlook:
    """With as many of the first `orders` moments as the design identifies."""
    ballots = settings.ballots_per_annotator or 1
    settings = settings.model_copy(update={"ballots_per_annotator": ballots})
    answers = min(ballots * settings.questions_per_ballot, limits.QUESTIONS_PER_ANNOTATOR)
    if settings.kind == "directions":
        return _directions(settings, candidates, answers, orders, rng)
    count = candidates if isinstance(candidates, int) else len(candidates)
    if settings.kind == "features":
        return _features(count, max(contexts, 1), settings.questions_per_ballot, answers, orders)
    return _list(count, contexts, answers, orders)


def _directions(
    settings: Settings,
    candidates: int | Sequence[Candidate],
    answers: int,
    orders: int,
    rng: np.random.Generator,
) -> Outlook:
    none = np.zeros(0, bool)
    design = DirectionsDesign(settings, Catalog([], [], [], np.zeros(0, np.int64), none, none), None, b"")
    if isinstance(candidates, int):
        count, vectors = candidates, rng.standard_normal((min(candidates, FOLLOWED), design.space.dimension))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    else:
        scope = design.unseen(candidates)
        assert scope.vectors is not None
        if np.ptp(scope.vectors, axis=0).max() < 1e-30:
            raise invalid("The candidates all have the same features, so there is nothing to decide.")
        # The longest vectors are measured least well.
        count, vectors = len(candidates), scope.vectors[np.argsort(-scope.reach)[:FOLLOWED]]
    reach = np.linalg.norm(vectors, axis=1)
    reach = np.maximum(reach, 1e-9 * reach.max())
    moments = []
    for order in range(1, orders + 1):
        try:
            moments.append(_direction_moment(design.statistic(order, design.estimator(order)), answers))
        except Problem:
            break
    correlation = vectors @ vectors.T / np.outer(reach, reach)
    assumes = "Annotators' tastes point in all directions alike, and nobody ties."
    return Outlook(count, reach, correlation, True, True, moments, answers, assumes)


def _direction_moment(estimator: Estimator, answers: int) -> Moment:
    dimension, order, lengths = estimator.responses.dimension, estimator.order, np.array([answers])
    noise, mean = estimator.noise(lengths, np.ones(1)), float(sphere.expansions(dimension, order)[order, 0])

    def finite(annotators: float, guarantee: Guarantee) -> float:
        return spectral.error_bound(estimator, lengths, np.array([round(annotators)]), guarantee)

    variance, observed = float(noise.square(1 / dimension)) - mean**2, False
    if order == 2 and isinstance(estimator, KWise) and dimension <= MOST_DIMENSIONS:
        # The design's bound takes m4 to be as large as m2, which the observed variance does not.
        apart = math.perm(answers - 2, 2) / math.perm(answers, 2)
        variance, observed = variance - apart * (mean - sphere.expansions(dimension, 4)[4, 0]), True
    unit = float(noise.largest_variance(0, 1)) if order == 2 else noise.most
    return Moment(mean, variance, noise.most, noise.padding * unit, finite, joint=observed)


def _list(count: int, contexts: int, answers: int, orders: int) -> Outlook:
    answers = min(answers, count * (count - 1) // 2 * max(contexts, 1))
    if contexts:
        draws, chance = min(answers, _MOST_READINGS * count // 2), 2 / count
        times = np.arange(min(draws, 2 * _MOST_READINGS) + 1)
        chances = np.diff(special.bdtr(times, draws, chance), prepend=0).astype(np.float64)
    else:
        times, chances = _chain(count, answers)
    moments = _pair_moments(count, times, chances, orders, chained=not contexts)
    moments[1:2] = [replace(each, joint=True) for each in moments[1:2]]
    return _pairs(count, count <= MOST_CROSSED, moments, answers, "")


def _features(count: int, contexts: int, per_ballot: int, answers: int, orders: int) -> Outlook:
    if (pool := round(count / contexts)) < 2:
        raise invalid("A features study needs at least two candidates for each context.")
    pairs = pool * (pool - 1) // 2
    answers = min(answers, pairs * contexts)
    stay = min(answers, pairs, max(pool, per_ballot, answers // contexts))  # questions in one context
    times, chances = _chain(pool, stay)
    moments = _pair_moments(pool, times, chances * answers / (stay * contexts), orders, chained=True)
    proviso = " Candidates share no evidence. Whatever they do share, through the features, lowers the count."
    return _pairs(pool, False, moments, answers, proviso)


def _pairs(pool: int, direct: bool, moments: list[Moment], answers: int, proviso: str) -> Outlook:
    followed = min(pool, FOLLOWED)
    correlation = (pool * np.eye(followed) - 1) / (pool - 1)  # net win rates add up to 0
    assumes = "Each annotator ranks the candidates in a random order of their own, and nobody ties." + proviso
    return Outlook(
        pool, np.full(followed, 1 - 1 / pool), correlation, False, direct, moments, answers, assumes
    )


def _chain(pool: int, links: int) -> tuple[Ints, Floats]:
    """How many readings a chain gives one candidate, and the chance of each number."""
    met = min(links + 1, pool)
    fewer, extra = divmod(2 * links, met)
    return np.array([fewer, fewer + 1]), np.array([met - extra, extra]) / pool


def _pair_moments(pool: int, times: Ints, chances: Floats, orders: int, chained: bool) -> list[Moment]:
    """For annotators who read a candidate so many `times` with these `chances`, weighted as tallies do."""
    moments = []
    # A random order makes the wins uniform in a chain, and beta-binomial against independent opponents.
    shape = 1 if chained else max((pool - 2) / (pool + 1), 1e-9)
    for order in range(1, orders + 1):
        enough = (times >= (min(order, pool - 1) if chained else order)) & (chances > 0)
        if not enough.any():
            break
        total = np.repeat(times[enough], times[enough] + 1).astype(float)
        wins = np.concatenate([np.arange(each + 1.0) for each in times[enough]])
        odds = special.betaln(wins + shape, total - wins + shape) - special.betaln(shape, shape)
        chance = np.repeat(chances[enough], times[enough] + 1) * special.comb(total, wins) * np.exp(odds)
        value = readings.power(order, wins, total - wins, total, pool - 1 if chained else None)
        weight = np.ones_like(total) if chained else readings.falling(total, order)
        weight /= chance @ weight
        mean, most, unit = chance @ (weight * value), chance @ weight**2, chance @ weight**3
        variance = chance @ (weight * (value - mean)) ** 2
        moments.append(Moment(mean, variance, most, unit, partial(_hoeffding, unit, pool)))
    return moments


def _hoeffding(unit: float, pool: int, annotators: float, guarantee: Guarantee) -> float:
    each = np.asarray(unit / annotators**2)
    return float(hoeffding(each, each**-0.5, guarantee.split(pool)))

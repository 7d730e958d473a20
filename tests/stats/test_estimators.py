"""One annotator's estimates: their values, their means and their noise."""

from itertools import combinations, permutations

import numpy as np
import pytest
from numpy.polynomial.polynomial import polyval
from pytest import approx
from scipy import stats

from benchmarks.worlds.directions import linear, unit
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.directions import spectral, sphere
from hustings.stats.directions.estimators import Block, Graded, KWise, TwoQuery
from hustings.stats.directions.forms import Tensors, Values
from hustings.stats.directions.noise import UTILITIES
from hustings.stats.directions.sphere import Responses

ONE = np.ones(1)


def answered(rng, types, questions, threshold=0.4, **model):
    directions = unit(rng.standard_normal((questions * len(types), types.shape[1])))
    margins = linear(types, **model)(rng, directions, np.tile(np.arange(len(types)), questions))
    margins = margins.reshape(questions, -1, 1)
    return Block(
        directions.reshape(questions, len(types), -1), np.sign(margins), 1.0 * (abs(margins) > threshold)
    )


def total(estimator, forms, block, vectors):
    terms = zip(estimator.terms(forms, block), estimator.degrees, strict=True)
    return estimator.weights @ [forms.at(*term, vectors, np.arange(len(vectors))) for term in terms]


def by_definition(estimator, block, vector):
    """Each annotator's estimate, subset by subset."""
    x, signs, order = block.directions @ vector, block.signs[..., 0], estimator.order
    if isinstance(estimator, Graded):
        weak, strong = polyval(x, estimator.polynomials.T)
        return np.mean(np.where(block.strong[..., 0], strong, weak) * signs ** (order % 2), axis=0)
    if isinstance(estimator, KWise):
        readings = signs * x * estimator.responses.length
        return np.mean([np.prod(each, axis=0) for each in combinations(readings, order)], axis=0)
    factors = [signs * polyval(x, each) for each in estimator.factors]
    orders = permutations(range(len(x)), len(factors))
    return np.mean(
        [np.prod([each[at] for each, at in zip(factors, places, strict=True)], axis=0) for places in orders],
        axis=0,
    )


def all_three(responses, order):
    return KWise(responses, order), TwoQuery(responses, order), Graded(responses, order, 0.4)


@pytest.mark.parametrize("order", range(1, 7))
def test_tensors_and_values_give_the_sums_that_define_each_estimator(order):
    rng = np.random.default_rng(order)
    block, vectors = (
        answered(rng, unit(rng.standard_normal((5, 3))), 8, band=0.1),
        unit(rng.standard_normal((4, 3))),
    )
    for estimator in all_three(Responses(3), order):
        expected = [by_definition(estimator, block, vector).sum() for vector in vectors]
        assert total(estimator, Tensors(3), block, vectors) == approx(expected)
        assert total(estimator, Values(vectors), block, vectors) == approx(expected)


@pytest.mark.parametrize("dimension", [2, 3, 8, 32])
@pytest.mark.parametrize("model", [{}, {"link": "logistic", "scale": 0.1}, {"link": "probit", "scale": 0.1}])
def test_every_estimator_is_unbiased_with_the_mean_square_that_its_design_gives(dimension, model):
    rng, annotators = np.random.default_rng(dimension), 30_000
    utility, vector = -UTILITIES[80], np.eye(dimension)[0]
    theta = np.pad([utility, 0.6], (0, dimension - 2))
    block = answered(rng, np.tile(theta, (annotators, 1)), 4, **model)
    for order in range(1, 5):
        for estimator in all_three(Responses(dimension, **model), order)[: 2 if model else 3]:
            estimates = by_definition(estimator, block, vector)
            assert abs(estimates.mean() - utility**order) < 4 * estimates.std() / annotators**0.5
            assert abs(estimates).max() <= estimator.largest
            bound, squares = estimator.noise(np.array([4]), ONE).square(utility**2), estimates**2
            assert squares.mean() < bound + 4 * squares.std() / annotators**0.5


@pytest.mark.parametrize(
    ("dimension", "threshold", "graded", "odd"),
    [
        (
            3,
            0.5,
            [0.24, 0.72, 0.9822222, -0.3155556, 1.1496649, 0.2732108, 0.8984533, -0.4984533],
            [0.6, 1.584],
        ),
        (
            8,
            0.35,
            [0.4399637, 1.3734932, 0.318167, -0.224712, 1.7907299, 0.0376954, -0.2522504, 0.562068],
            [1.0308351, 2.2575288],
        ),
    ],
)
def test_the_estimates_from_one_answer(dimension, threshold, graded, odd):
    responses = Responses(dimension)
    found = [polyval(0.3, Graded(responses, order, threshold).polynomials.T) for order in range(1, 5)]
    assert np.ravel(found) == approx(graded, abs=1e-6)
    assert [polyval(0.3, responses.odd_power(power)) for power in (1, 3)] == approx(odd)


def uniform_deviation(estimator, questions):
    """An estimate's standard deviation when types are uniform."""
    dimension, order = estimator.responses.dimension, estimator.order
    even = np.zeros(2 * order + 1)
    square = estimator.products[-1] if questions == estimator.size else estimator.products.mean(axis=0)
    even[::2] = np.polynomial.polynomial.polyfit(UTILITIES**2, square, order)
    return np.sqrt(sphere.average(dimension, even) - sphere.expansions(dimension, order)[order, 0] ** 2)


@pytest.mark.parametrize(
    ("dimension", "k_wise", "two_query", "graded", "graded_worst"),
    [
        (
            3,
            [1.15, 1.29, 1.54, 1.77],
            [0.91, 1.29, 1.02, 1.26],
            [1.04, 0.77, 0.86, 1.34],
            [1.34, 0.78, 1.12, 1.36],
        ),
        (
            8,
            [1.21, 1.47, 1.79, 2.18],
            [0.89, 1.47, 1.47, 1.81],
            [1.05, 1.09, 1.44, 1.47],
            [1.48, 1.21, 1.52, 1.60],
        ),
        (
            32,
            [1.24, 1.55, 1.92, 2.39],
            [0.89, 1.55, 1.94, 2.42],
            [1.06, 1.29, 2.17, 1.98],
            [1.54, 1.53, 2.23, 2.52],
        ),
    ],
)
def test_the_standard_deviation_of_one_annotators_estimate(
    dimension, k_wise, two_query, graded, graded_worst
):
    responses, orders = Responses(dimension), range(1, 5)
    gradeds = [Graded(responses, order, dimension**-0.5) for order in orders]
    assert [uniform_deviation(KWise(responses, order), order) for order in orders] == approx(
        k_wise, abs=0.0051
    )
    assert [uniform_deviation(TwoQuery(responses, order), 2) for order in orders] == approx(
        two_query, abs=0.0051
    )
    assert [uniform_deviation(each, 1) for each in gradeds] == approx(graded, abs=0.0051)
    # The worst population has one |u|, with either sign if the order is odd, or a mixture of two.
    worst = []
    for each in gradeds:
        ends, share = np.ix_(range(101), range(101)), np.linspace(0, 1, 41)[:, None, None]
        square, mean = (
            share * values[ends[0]] + (1 - share) * values[ends[1]]
            for values in (each.products[1], UTILITIES**each.order * (1 - each.order % 2))
        )
        worst.append(np.sqrt(np.max(square - mean**2)))
    assert worst == approx(graded_worst, abs=0.0051)


@pytest.mark.parametrize(
    ("dimension", "needed"),
    [(3, [2625, 5267, 23713]), (8, [4749, 20596, 301260]), (32, [12172, 111914, 7565522])],
)
def test_the_annotators_that_the_theorems_need_for_an_error_of_a_tenth(dimension, needed):
    for order, count in enumerate(needed, start=1):
        estimator = KWise(Responses(dimension), order)
        assert (
            spectral.theorem_bound(estimator, 1, count, 0.05)
            <= 0.1
            < spectral.theorem_bound(estimator, 1, count - 1, 0.05)
        )
        assert (
            spectral.error_bound(estimator, np.array([order]), np.array([count]), Guarantee("fixed", 0.05))
            <= 0.1
        )


def test_denoising_leaves_a_clear_axis_alone_and_makes_the_rest_possible():
    rng, axis = np.random.default_rng(0), np.eye(16)[0]
    truth, noise = np.outer(axis, axis), np.triu(rng.normal(0, 0.02, (16, 16)))
    raw = truth + noise + np.triu(noise, 1).T
    denoised = spectral.denoised(np.zeros(16), raw, 0.02)
    assert np.linalg.eigvalsh(denoised)[[0, -1]] == approx([0, np.linalg.eigvalsh(raw)[-1]])
    assert np.linalg.norm(denoised - truth) < np.linalg.norm(raw - truth) / 2


def test_bounds_allow_for_the_heavy_tails_of_a_high_order():
    """Nobody has a view on the vector, so one answer's estimate of order 5 is pure noise, of kurtosis 578."""
    rng, estimator, error, studies = np.random.default_rng(0), TwoQuery(Responses(32), 5), 0.001, 10_000
    cosines = 2 * rng.beta(15.5, 15.5, 200_000) - 1
    estimates = polyval(np.append(cosines, -cosines), estimator.factors[0])
    means = np.concatenate([rng.choice(estimates, (500, 400)).mean(axis=1) for _ in range(studies // 500)])
    second = Intervals(*np.zeros((4, studies)))
    lower, upper = estimator.noise(np.array([1]), ONE).bounds(
        5, means, 400, second, Guarantee("fixed", error)
    )
    assert np.sum((lower > 0) | (upper < 0)) <= stats.binom.ppf(0.99, studies, error)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import Polynomial
from pytest import approx

from benchmarks.lists import nash_coverage
from hustings.stats.appraisal import Nash
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.nash import Logarithm, widest_difference


def series(low, high, degree):
    """The polynomial that stands for the logarithm from low to high, and the bound on its error."""
    coefficients, truncation = Logarithm((low + high) / 2, np.array([(high - low) / 2])).series(degree)
    return Polynomial(coefficients[:, 0], domain=[low, high]).convert(), truncation[0]


@pytest.mark.parametrize(
    ("low", "degree", "bound", "error", "size"),
    [
        (0.5, 2, 0.00406444, 0.00386981, 3.73),
        (0.25, 2, 0.037037, 0.0331524, 5.33),
        (0.25, 4, 0.00246914, 0.00228824, 29.0),
        (0.25, 8, 1.69351e-05, 1.61569e-05, 917),
        (0.1, 4, 0.0314966, 0.0270878, 59.2),
        (0.01, 8, 0.200816, 0.147525, 49140),
    ],
)
def test_the_series_and_its_error(low, degree, bound, error, size):
    (polynomial, truncation), points = series(low, 1, degree), np.linspace(low, 1, 101)
    assert truncation == approx(bound, rel=1e-5)
    assert np.abs(polynomial(points) - np.log(points)).max() == approx(error, rel=1e-5)
    assert np.abs(polynomial.coef[1:]).sum() == approx(size, rel=2e-3)


def test_the_quadratic():
    assert series(0.25, 1, 2)[0].coef == approx([-2.1926481, 3.75308642, -1.58024691])


def moments_of(utilities, degree, width, shift=0.0):
    means = [np.mean(utilities**order, axis=0) + shift * width for order in range(1, degree + 1)]
    return [Intervals(mean, mean - width, mean + width, np.full_like(mean, width / 4)) for mean in means]


@given(st.integers(0, 999), st.floats(1.01, 10), st.integers(1, 6), st.floats(0, 0.3), st.floats(-1, 1))
def test_the_bounds_hold_whenever_the_moments_intervals_do(seed, offset, degree, width, shift):
    rng, reach = np.random.default_rng(seed), np.array([1, 1, 0.5, 0])
    utilities = reach * np.clip(rng.normal(rng.uniform(-1, 1, 4), 1, (3, 4)), -1, 1)
    truth = np.exp(np.log(offset + utilities).mean(axis=0)) - offset
    appraisal = Nash(Logarithm(offset, reach)).appraise(moments_of(utilities, degree, width, shift))
    assert np.all((appraisal.values.lower - 1e-12 <= truth) & (truth <= appraisal.values.upper + 1e-12))
    welfare, distances = utilities.mean(axis=0), np.abs(utilities - utilities[:, :1]).max(axis=0)
    advantage = appraisal.advantage(np.array([0]), welfare - welfare[0], distances)
    assert np.all(advantage >= truth - truth[0] - 1e-12)


@pytest.mark.parametrize("log_ratio", [-1, -0.05, 0, 0.05, 1, np.inf])
def test_a_ratio_becomes_the_widest_difference_that_it_allows(log_ratio):
    x, y = np.linspace(0.5, 3.2, 1_000)[:, None], np.linspace(2.9, 4, 1_000)
    widest = (x - y)[np.log(x / y) <= log_ratio].max()
    assert widest_difference(log_ratio, 3.2, 2.9) == approx(widest, abs=0.003)


def test_the_degree_rises_as_the_moments_become_known():
    logarithm, utilities = Logarithm(1.3, np.ones(1)), np.array([[0.7], [-0.5], [0.1]])
    degrees = [logarithm.welfare(moments_of(utilities, 6, width))[1] for width in (1, 1e-5)]
    assert degrees[0] < degrees[1] == 6


def test_the_orders_share_the_whole_error():
    objective = Nash(Logarithm(3, np.ones(1)))
    assert sum(objective.share(Guarantee("fixed", 1), order).error for order in range(1, 7)) == 1


@pytest.mark.parametrize("case", nash_coverage.CASES)
def test_nash_bounds_hold_under_polling_and_are_narrow(case):
    found = nash_coverage.measure(case, studies=20)
    assert found.missed <= 0.05 and found.regret_wrong <= 0.05
    assert found.width_over_welfare < 1.5
    assert found.regret_over_logarithm < 1.1

"""Each kind of bound keeps its promise on a plain mean, and objectives carry bounds over."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from hustings.stats.betting import BINS, add_to_histogram, betting_bounds
from hustings.stats.bounds import Guarantee, Intervals
from hustings.stats.objectives import risk_adjusted, spread
from hustings.stats.tally import Means


@pytest.mark.parametrize("kind", ["fixed", "worst_case"])
@pytest.mark.parametrize("error", [0.05, 0.0025])
@pytest.mark.parametrize("count", [1, 3, 10, 30, 100, 1_000])
def test_one_look_covers_a_coin_of_any_bias(kind, error, count):
    """Summed exactly over the binomial distribution. Its steps may cost a tenth of the error rate."""
    heads = np.arange(count + 1)
    mean, ones = 2 * heads / count - 1, np.ones(count + 1)
    found = Means(mean, (1 - mean**2) / count, ones / count**2, count * ones).intervals(
        Guarantee(kind, error)
    )
    chance = np.linspace(0.0005, 0.5, 500)[:, None]
    missed = (2 * chance - 1 < found.lower) | (2 * chance - 1 > found.upper)
    assert (binom.pmf(heads, count, chance) * missed).sum(axis=1).max() <= 1.1 * error


def test_a_fixed_bound_is_close_to_the_textbook_one_and_narrower_than_anytime():
    means = Means(np.zeros(1), np.array([1e-3]), np.array([1e-6]), np.array([1_000.0]))
    fixed, anytime = (
        means.intervals(Guarantee(kind, 0.05)).upper[0] / 1e-3**0.5 for kind in ("fixed", "anytime")
    )
    assert 1.96 < fixed < 2 < anytime < 3.4


@pytest.mark.parametrize("shape", [(0.05, 1), (0.5, 0.5), (8, 3)])
def test_betting_covers_at_all_times_and_is_useful_after_twenty(shape):
    rng, studies = np.random.default_rng(0), 300
    histogram, truth, wrong = np.zeros((studies, BINS)), shape[0] / sum(shape), np.zeros(studies, bool)
    for count in range(1, 61):
        add_to_histogram(histogram, np.arange(studies), rng.beta(*shape, studies), 1)
        lower, upper = betting_bounds(histogram, 0.1)
        wrong |= (truth < lower) | (truth > upper)
        assert count != 20 or np.mean(upper - lower) < 0.55
    assert wrong.mean() <= 0.1


ends = st.lists(st.floats(0, 1), min_size=2, max_size=2).map(sorted).map(np.array)


@given(ends, ends, st.floats(0, 3))
def test_objectives_are_bounded_by_their_extremes_over_the_moments(first, second, aversion):
    first = 2 * first - 1
    moments = [
        Intervals(each.mean(keepdims=True), each[:1], each[1:], np.zeros(1)) for each in (first, second)
    ]
    m1, m2 = np.meshgrid(np.linspace(*first, 801), np.linspace(*second, 3))
    deviation = np.sqrt(np.maximum(m2 - m1**2, 0))
    for found, values in (
        (spread(*moments), deviation),
        (risk_adjusted(*moments, aversion), m1 - aversion * deviation),
    ):
        assert found.lower[0] - 1e-6 <= values.min() <= found.lower[0] + 0.02
        assert found.upper[0] + 1e-6 >= values.max() >= found.upper[0] - 0.08 * (1 + aversion)

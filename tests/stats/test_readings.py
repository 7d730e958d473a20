"""Estimates of u^n from a few readings are exactly unbiased."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hustings.stats.readings import power, variance_of_power

outcomes = st.lists(st.sampled_from([-1, -1 / 3, 0, 0.5, 1]), min_size=1, max_size=6)


def mean_estimate(order, samples, opponents):
    samples = np.array(list(samples))
    sums = np.array([(samples**n).sum(axis=1) for n in range(order + 1)], float)
    estimates = power(sums[1:], sums[0], opponents)
    assert np.abs(estimates).max() <= 1 + 1e-12
    return estimates.mean()


@given(outcomes, st.integers(1, 6), st.integers(0, 2))
def test_over_all_subsets_of_opponents(signs, order, spare):
    readings = min(order + spare, len(signs))
    assert mean_estimate(order, combinations(signs, readings), len(signs)) == pytest.approx(
        np.mean(signs) ** order
    )


@given(outcomes, st.integers(1, 4), st.integers(0, 1))
def test_over_all_independent_draws(signs, order, spare):
    assert mean_estimate(order, product(signs, repeat=order + spare), np.inf) == pytest.approx(
        np.mean(signs) ** order
    )


@given(outcomes, st.integers(1, 3), st.integers(0, 1))
def test_the_variance_is_unbiased_for_a_mean_and_not_understated_for_a_power(signs, order, spare):
    samples = np.array(list(product(signs, repeat=max(order, 2) + spare)))
    sums = np.array([(samples**n).sum(axis=1) for n in range(4)], float)
    true, stated = (
        power(sums[1 : order + 1], sums[0], np.inf).var(),
        variance_of_power(sums[1:], sums[0], order).mean(),
    )
    assert stated == pytest.approx(true) if order == 1 else stated >= true - 1e-12

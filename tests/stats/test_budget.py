from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hustings.stats.budget import Constraint, best_set, contenders


def priced(costs, budget):
    return Constraint(np.array(costs, float), np.full(len(costs), -1), budget)


@given(st.integers(0, 2**32), st.integers(0, 6), st.booleans(), st.sampled_from([1e-9, 1, 1e9]))
def test_the_best_set_equals_brute_force_in_whole_cents(seed, most, has_budget, scale):
    rng = np.random.default_rng(seed)
    values = scale * (rng.standard_normal(10) + 1).round(rng.integers(4))
    cents, labels, purse = (
        10 * rng.integers(8, size=10),
        rng.integers(-4, 3, 10).clip(-1),
        10 * rng.integers(15),
    )

    def is_allowed(members):
        named = [labels[each] for each in members if labels[each] >= 0]
        return len(set(named)) == len(named) and (not has_budget or cents[members].sum() <= purse)

    sets = [list(each) for size in range(most + 1) for each in combinations(range(10), size)]
    constraint = Constraint(cents / 100, labels, purse / 100 if has_budget else None)
    assert min(constraint.seats, most) == max(len(each) for each in sets if is_allowed(each))
    found = best_set(values, constraint, most)
    assert sorted(found) in sets
    assert is_allowed(found)
    best = max(values[each].sum() for each in sets if is_allowed(each))
    assert values[found].sum() == pytest.approx(best, abs=1e-9 * scale)
    assert list(values[found]) == sorted(values[found], reverse=True)


def test_money_adds_up_as_it_is_written():
    constraint = priced([0.1, 0.2, 0.3], 0.3)
    assert best_set(np.array([2.0, 2, 3]), constraint, 3) == [0, 1]
    assert constraint.total([0, 1]) == 0.3


def test_a_cent_over_a_huge_budget_is_over_it():
    values = 1 + np.arange(30) / 100
    assert best_set(values, priced([333_333_333.34] * 30, 1e9), 20) == [29, 28]
    assert best_set(np.array([3.0, 2, 1]), priced([999_999_999.99, 0.02, 0.01], 1e9), 3) == [0, 2]


def test_unknown_values_are_left_out_and_unknown_costs_matter_only_under_a_budget():
    assert best_set(np.array([1, np.nan, 3, 2]), Constraint.none(4), 4) == [2, 3, 0]


def test_few_of_a_long_list_contend():
    rng = np.random.default_rng(0)
    assert len(contenders(rng.random(50_000), priced(rng.random(50_000), 1), 20)) < 300

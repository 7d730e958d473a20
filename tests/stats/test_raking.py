"""Raking, and the allowance for what it misses."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from hustings.stats.disclosure import Crowd, safe_groups, singles_out
from hustings.stats.leaderboard.scores import fit_leaderboard
from hustings.stats.leaderboard.tally import ZERO, PairTally
from hustings.stats.raking import FLAT, Gap, Shortfall, rake, shortfall, unrelated

HALVES = {0: {"young": 1, "old": 1}}
people, shares = st.integers(1, 500), st.floats(0.05, 1)


def margin(counts, weights, place):
    totals = Counter()
    for (cell, count), weight in zip(counts.items(), weights.of(counts), strict=True):
        totals[cell[place]] += count * weight
    return {name: total / totals.total() for name, total in totals.items()}


@given(st.lists(people, min_size=6, max_size=6), st.lists(shares, min_size=5, max_size=5))
def test_raked_weights_meet_every_margin_in_any_order_of_counting(sizes, wanted):
    counts = dict(zip(product("ab", "xyz"), sizes, strict=True))
    targets = {0: dict(zip("ab", wanted[:2], strict=True)), 1: dict(zip("xyz", wanted[2:], strict=True))}
    weights = rake(counts, targets)
    for place, own in targets.items():
        due = {name: share / sum(own.values()) for name, share in own.items()}
        assert margin(counts, weights, place) == approx(due, abs=1e-3)
    assert shortfall(counts, weights, targets).misplaced < 2e-3
    assert rake(dict(reversed(counts.items())), targets) == weights


def test_one_field_is_weighted_by_its_share_over_the_samples():
    counts = {("young",): 850, ("old",): 150}
    weights = rake(counts, HALVES)
    assert weights.of(counts) == approx([0.5 / 0.85, 0.5 / 0.15])
    assert weights.effective(counts) == approx(510)
    assert not shortfall(counts, weights, HALVES)
    assert shortfall(counts, FLAT, HALVES).misplaced == approx(0.35)


def test_a_share_of_nothing_leaves_a_category_out_except_in_its_own_result():
    counts, targets = {("young",): 30, ("old",): 10, ("child",): 20}, {0: HALVES[0] | {"child": 0}}
    weights = rake(counts, targets)
    assert weights.within((), counts).of(counts) == approx([2 / 3, 2, 0])
    assert weights.within(((0, "child"),), {("child",): 20}).of([("child",)]) == approx([1])


def test_an_empty_category_weighs_more_in_a_subgroup_that_it_may_all_belong_to():
    counts, targets = {("young", "north"): 25, ("young", "south"): 75}, {0: {"young": 0.8, "old": 0.2}}
    weights = rake(counts, targets)
    assert shortfall(counts, weights, targets).gaps == [Gap(0, "old", approx(0.2))]
    assert shortfall(counts, weights, targets, ((1, "north"),)).unseen == approx(0.5)
    assert not shortfall(counts, weights, targets, ((0, "young"),))


def test_targets_that_no_weights_can_meet_are_allowed_for():
    counts = {("young", "north"): 50, ("old", "south"): 50}
    targets = {0: {"young": 0.999, "old": 0.001}, 1: {"north": 0.2, "south": 0.8}}
    weights = rake(counts, targets)
    assert np.isfinite(weights.of([*counts, ("young", "south"), ("old", "north")])).all()
    assert shortfall(counts, weights, targets).misplaced == approx(0.799, abs=1e-3)


@given(st.lists(people, min_size=3, max_size=3), st.lists(shares, min_size=3, max_size=3), st.integers(1, 25))
def test_the_allowance_for_a_missing_field_is_the_worst_of_all_its_values(sizes, wanted, silent):
    counts = {("a",): sizes[0], ("b",): sizes[1], ("c",): sizes[2], (None,): silent}
    targets, due = {0: dict(zip("abc", wanted, strict=True))}, np.array(wanted) / sum(wanted)
    weights = rake(counts, targets)
    used = weights.of(counts) / (weights.of(counts) @ list(counts.values()))

    def misplaced(joining):
        right = due / (sizes + joining)
        return (np.abs(right - used[:3]) @ sizes + np.abs(right - used[3]) @ joining) / 2

    ways = ((a, b, silent - a - b) for a in range(silent + 1) for b in range(silent + 1 - a))
    worst = max(misplaced(np.array(each)) for each in ways)
    assert 0.999 * worst <= shortfall(counts, weights, targets).misplaced <= 1.6 * worst + 0.02


@pytest.mark.parametrize(
    ("sizes", "weights", "exposed"),
    [
        ([100, 10], [1, 5], False),
        ([100, 9], [1, 5], True),
        ([100, 100, 2], [1, 1.001, 2], True),
        ([170, 30, 1], [0.6, 3.3, 1], False),
        ([3, 2], [1, 1], False),
    ],
)
def test_weights_may_not_single_out_a_few(sizes, weights, exposed):
    assert singles_out(np.array(sizes), np.array(weights), 10) == exposed


def test_a_group_is_hidden_if_the_weighted_whole_would_then_expose_someone():
    counts = {("young",): 170, ("old",): 30, (None,): 1}
    weights = dict(zip(counts, unrelated(HALVES).of(counts), strict=True))
    assert safe_groups(Crowd.of([counts], 10, 1)) == {(), ((0, "young"),)}
    assert safe_groups(Crowd.of([counts], 10, 1, weights)) == {()}


@pytest.mark.parametrize("model", ["bradley_terry", "thurstone", "paired_linear", "cardinal"])
@pytest.mark.parametrize("share", [0.05, 0.3])
def test_a_leaderboard_allows_for_whatever_the_unseen_would_answer(model, share):
    rng, size = np.random.default_rng(0), 6
    first, second = (
        (np.arange(size), np.full(size, ZERO)) if model == "cardinal" else np.triu_indices(size, 1)
    )

    def fit(values, missed=None):
        return fit_leaderboard(PairTally.of(np.zeros_like(first), first, second, values), size, model, missed)

    used = 0
    for _ in range(20):
        scores = np.append(rng.normal(0, 0.5, size), 0)
        seen = np.tanh(scores[first] - scores[np.minimum(second, size)])
        ends = (seen.min(), seen.max()) if model == "cardinal" else (-1, 1)
        ends = np.array(ends) * (np.abs(seen).max() if model == "paired_linear" else 1)
        found = fit(seen, Shortfall([Gap(0, "old", share)]))
        for _ in range(10):
            likes = np.append(rng.normal(size=size), 0)
            unseen = ends[(likes[first] > likes[np.minimum(second, size)]).astype(int)]
            moved = fit((1 - share) * seen + share * unseen).estimate - found.estimate
            used = max(used, np.max(-moved / found.allowance[0]), np.max(moved / found.allowance[1]))
    assert 0.5 < used <= 1 + 1e-9

"""Profiles studies against a known truth. `benchmarks.profiles.effects` runs the same at full size."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.profiles import effects as profiles
from benchmarks.profiles.effects import ANYTIME, BUSY, SMALL, TWELVE
from benchmarks.worlds.profiles import Shoppers, design_for
from hustings.results.possible import SearchVerdict
from hustings.results.verdict import Measurement
from hustings.simulate.effects import true_effects
from hustings.stats.appraisal import RiskAdjusted
from hustings.stats.levels import Levels, best_sums, neighbours

shapes = st.lists(st.integers(2, 4), min_size=2, max_size=3).map(lambda counts: Levels.of(*counts))
seeds = st.integers(0, 2**32).map(np.random.default_rng)


@given(shapes, seeds)
def test_the_mean_reading_is_exactly_the_net_win_rate_however_people_answer(levels, rng):
    has, vectors = levels.indicators(every := levels.every_profile()), levels.vectors(every)
    signs = np.sign((noise := rng.standard_normal((len(every), len(every)))) - noise.T)
    readings = signs[..., None] * (vectors[:, None] - vectors) / levels.farthest * levels.length
    asked = readings[~np.eye(len(every), dtype=bool)]
    win_rates = has.T @ signs.mean(axis=1) / has.sum(axis=0)
    assert levels.codes @ asked.mean(axis=0) == pytest.approx(win_rates, abs=1e-12)
    assert asked.T @ asked / len(asked) == pytest.approx(levels.square * np.eye(levels.dimension), abs=1e-12)
    assert np.abs(asked @ vectors[0]).mean() == pytest.approx(levels.reach)


@given(shapes, seeds)
def test_the_simulators_truth_is_that_of_listing_every_pair(levels, rng):
    has, worths = levels.indicators(levels.every_profile()), rng.standard_normal(len(levels.sizes))
    signs = np.tanh(((has @ worths)[:, None] - has @ worths) / (2 * 0.3))
    listed = has.T @ signs.mean(axis=1) / has.sum(axis=0)
    assert true_effects(levels, worths[None], 0.3)[0] == pytest.approx(listed, abs=2e-3)


@given(shapes, seeds, st.integers(1, 30))
def test_the_search_finds_the_same_best_sums_as_listing_them(levels, rng, count):
    values = rng.integers(5, size=len(levels.sizes)).astype(float)  # with many ties
    found, sums = best_sums([values[span] for span in levels.spans], count)
    assert sums.tolist() == sorted(levels.indicators(levels.every_profile()) @ values, reverse=True)[:count]
    assert (levels.indicators(found) @ values).tolist() == sums.tolist()
    assert len(np.unique(found, axis=0)) == len(found)


def test_pairs_are_drawn_evenly_and_never_show_one_profile_twice():
    pairs = Levels.of(2, 2).draw(np.random.default_rng(0), 24_000) @ [2, 1]
    counts = np.bincount(pairs @ [4, 1], minlength=16).reshape(4, 4)
    assert counts == pytest.approx(2_000 * (1 - np.eye(4)), rel=0.08)


@pytest.mark.parametrize(
    ("counts", "noise", "answers", "widest", "studies"),
    [(SMALL, 2, BUSY, 0.1, 80), (TWELVE, 0.5, 12, 0.11, 20), ((20, 2, 3), 0, 12, 0.21, 40)],
)
def test_effects_and_spreads_are_covered_at_every_poll(counts, noise, answers, widest, studies):
    """Each case has over 800 ranges, so that the share that miss has a standard error under 1%."""
    found = profiles.coverage(counts, noise, answers, studies, polls=(5, 40, 300))
    assert max(found["missed"], found["spread missed"]) <= 0.05
    assert found["width"] < widest
    assert 0.01 < found["pointwise"] < 0.08
    assert abs(found["bias"]) < 3 * found["bias error"]


@pytest.mark.parametrize("counts", [SMALL, TWELVE])
def test_effects_are_the_usual_regressions_and_nearly_as_tight(counts):
    found = profiles.beside_regression(counts, studies=10)
    assert found["gap in errors"] < 0.5
    assert found["width"] < 1.15 * found["regression's width"]


def test_the_chosen_profile_loses_little():
    found = profiles.choosing(SMALL, studies=30, polls=(50, 300))
    assert found["true regret"] < 0.03
    assert max(found["ever exceeded"], found["a range ever missed"]) <= 0.05


@pytest.mark.parametrize("top", [1, 10])
def test_bounds_hold_for_the_best_of_a_billion(top):
    found = profiles.choosing((10,) * 9, studies=5, top=top, polls=(30, 300))
    assert found["ever exceeded"] == found["a range ever missed"] == 0
    assert found["true regret"] > 0


def test_a_local_search_gets_away_from_the_divisive_profiles_that_lead_by_welfare():
    design, rng = design_for((4,) * 7), np.random.default_rng(0)
    divisive = np.tile([1, 0, 0, 0], 7)
    people = Shoppers(design, np.array([2 * divisive, 2 * divisive, -2 * divisive]), noise=0.3)
    [tallies] = people.polls(rng, [1_000], orders=(1, 2))
    objective = RiskAdjusted(3)
    verdict = SearchVerdict(design, tallies, lambda reach: objective, ANYTIME)
    contest = verdict.contest()
    first = verdict.shown.scope.levels[contest.chosen]
    around = Measurement(tallies, design.unlisted(neighbours(first, (4,) * 7)), objective, ANYTIME)
    assert np.count_nonzero(first == 0) <= 2
    assert around.values.estimate.max() == pytest.approx(contest.values.estimate[contest.leader])
    assert contest.regret > 0


def test_an_interaction_is_found_and_worths_that_add_up_raise_no_alarm():
    assert profiles.alarms(SMALL, 20, bonus=2, polls=[300]) >= 0.9
    assert profiles.alarms(SMALL, 100, noise=0, polls=(30, 300)) <= 0.01

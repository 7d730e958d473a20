"""The test at the margin, forecasts, rank ranges and chances."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks.lists import chances as calibration
from benchmarks.lists import hardest_case
from benchmarks.worlds.scores import rankings
from hustings.stats.bounds import Guarantee, Intervals, radius
from hustings.stats.chances import chances, rank_ranges
from hustings.stats.forecast import Race
from hustings.stats.margin import MarginTest, probe
from hustings.stats.tally import Cells, WeightedMeans

LEVEL = probe(Guarantee("anytime", 0.05)).error


@pytest.mark.parametrize("error", [0.2, 0.05, 0.01])
@pytest.mark.parametrize(("size", "top"), [(2, 1), (7, 1), (40, 1), (12, 5)])
def test_with_normal_errors_the_hardest_case_spends_its_error_rate_and_no_more(size, top, error):
    """The best are a margin ahead of equals. With no padding to help it, only the constants keep the rate."""
    rng, margin, studies = np.random.default_rng(size), 0.1, 2_000
    truth, level = margin * (np.arange(size) < top), probe(Guarantee("anytime", error)).error
    sums, count, wrong = np.zeros((studies, size)), 0, 0
    while len(sums):
        step = count // 20 + 1
        sums, count = sums + rng.normal(step * truth, step**0.5, sums.shape), count + step
        order = np.argsort(-sums, axis=1)
        means = np.take_along_axis(sums, order, 1) / count
        leads = means[:, :top, None] - means[:, None, top:]
        decided = MarginTest(leads, np.full_like(leads, (2 / count) ** 0.5), level).rules_out(margin)
        wrong += np.sum(decided & (order[:, :top].max(axis=1) >= top))
        sums = sums[~decided]
    assert wrong <= stats.binom.ppf(0.99, studies, error)
    assert top > 1 or wrong >= studies * error / 4


@pytest.mark.parametrize("case", ["2, minority", "2, a wide margin", "directions, 2"])
def test_simulated_annotators_in_the_hardest_case_are_seldom_decided_wrongly(case):
    assert hardest_case.measure(hardest_case.CASES[case], 40)[1] <= stats.binom.ppf(0.99, 40, 0.05) / 40


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0.001, 1)), min_size=1, max_size=8))
def test_the_regret_bound_is_the_least_that_is_ruled_out(rivals):
    test = MarginTest(*np.array(rivals).T[:, None], LEVEL)
    bound = test.regret_bound(10)
    assert test.rules_out(bound + 1e-4) and (bound < 1e-3 or not test.rules_out(bound - 1e-4))
    assert test.regret_bound(bound / 2) <= bound / 2


def test_a_rival_with_no_answers_is_ruled_out_by_nothing():
    test = MarginTest.of(
        np.array([[0.5, np.nan]]), np.array([[-0.4, 0.9]]), probe(Guarantee("anytime", 0.05))
    )
    assert test.regret_bound(2) == pytest.approx(0.9, abs=1e-4)


def test_the_forecast_waits_for_the_hardest_rival_and_is_withheld_while_it_is_noise():
    race = Race(np.array([0.125, 0.5]), np.full(2, 0.125), np.array([0.375, 0.25]), np.zeros(2), None)
    assert race.forecast(100, 0.125) == (78, 300, 1_500)
    assert race.forecast(100, 0).upper is None
    assert race.forecast(29, 0.125) == (None, None, None)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 2)), min_size=1, max_size=4))
def test_rank_ranges_are_those_of_the_values_that_the_intervals_allow(ends):
    lower, widths = np.array(ends, float).T
    allowed = np.array(list(product(*zip(lower, lower + widths, strict=True))))
    best, worst = rank_ranges(lower, lower + widths)
    assert list(best) == list(stats.rankdata(-allowed, "min", axis=1).min(axis=0))
    assert list(worst) == list(stats.rankdata(-allowed, "max", axis=1).max(axis=0))


def independent(estimates, errors, top=1):
    values = Intervals.around(np.array(estimates, float), np.array(errors), np.array(errors, float))
    return chances(values, top, lambda places: np.eye(len(places)))


def test_chances_add_up_and_do_not_depend_on_the_order_of_the_list():
    estimates, errors = np.array([0.3, 0.2, np.nan, -0.1, -0.9]), np.array([0.1, 0.2, np.nan, 0.1, 0.1])
    found, mirrored = independent(estimates, errors, 2), independent(estimates[::-1], errors[::-1], 2)
    assert (found.best.sum(), found.top.sum(), found.leader) == pytest.approx((1, 2, 0))
    assert found.best[2] > 0.05 > found.best[4]  # one that nobody has seen may be anything
    assert list(found.best) == list(mirrored.best[::-1])


def test_there_are_no_chances_with_nothing_or_too_much_to_choose_between():
    assert independent([0.1, np.nan], [0.1, np.nan]) is None
    assert independent(np.random.default_rng(0).normal(size=1_000), np.ones(1_000)) is None


def test_chances_and_expected_regret_match_what_happens():
    rng = np.random.default_rng(0)
    [found] = calibration.measure(rankings(rng, rng.normal(0, 0.4, 20)), 300, [40])
    assert found.chance_best == pytest.approx(found.was_best, abs=0.07)
    assert 1 / 1.4 < found.expected_regret / found.regret < 1.4
    assert 0.92 <= found.likely_regret_held < 1


@pytest.mark.parametrize("people", [30, 100, 300])
def test_a_pointwise_range_holds_near_the_end_of_the_scale_and_is_no_wider_than_it_must_be(people):
    """Exactly, for a yes or a no from each. Candidate k is the one from which k people dissent."""
    who, dissenters = np.divmod(np.arange(people * (people + 1)), people + 1)
    means, ones = WeightedMeans(people + 1), np.ones(len(who))
    means.add(Cells(who, dissenters, np.where(who < dissenters, -1.0, 1.0), ones, ones), 1)
    found = means.read(counts := np.arange(people + 1)).intervals(Guarantee("pointwise", 0.05))
    shares = np.linspace(0.002, 0.5, 250)[:, None]
    missed = (1 - 2 * shares < found.lower) | (1 - 2 * shares > found.upper)
    assert 0.03 < (stats.binom.pmf(counts, people, shares) * missed).sum(axis=1).max() < 0.06


@pytest.mark.parametrize(("margin", "reach", "share"), [(0.1, 2, 0.12), (0.1, 2, 0.2), (0.05, 1, 0.3)])
def test_a_lopsided_population_is_seldom_decided_wrongly(margin, reach, share):
    """Most people mildly prefer the worse of two, and a `share` prefer the better by all that they can."""
    rng, probed, studies = np.random.default_rng(0), probe(Guarantee("anytime", 0.05)), 4_000
    mild, few, count, wrong = (share * reach - margin) / (1 - share), np.zeros(studies), 0, 0
    while len(few):
        step = count // 20 + 1
        few, count = few + rng.binomial(step, share, len(few)), count + step
        lead = (mild * (count - few) - reach * few) / count
        variance = few * (count - few) * (mild + reach) ** 2 / count**3
        width = radius(variance, np.array((reach / count) ** 2), np.array(count), probed)
        test = MarginTest.of(*(each[:, None, None] for each in (np.abs(lead), width - np.abs(lead))), probed)
        decided = test.rules_out(margin)
        wrong, few = wrong + np.sum(decided & (lead > 0)), few[~decided]
    assert studies * 0.02 < wrong <= stats.binom.ppf(0.99, studies, 0.05)

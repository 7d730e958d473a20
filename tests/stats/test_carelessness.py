"""Flags against simulated annotators, and Krippendorff's alpha against his own example."""

import numpy as np
import pytest

from benchmarks.quality.flags import WORLDS, flagged_shares
from hustings.stats import carelessness
from hustings.stats.agreement import Coincidences


def test_most_careless_people_are_flagged_and_few_careful_ones():
    found = [flagged_shares(WORLDS["8 options"], [0.02], np.random.default_rng(each)) for each in range(12)]
    one_sided, random, careful, minority = np.mean(found, axis=(0, 1)).T
    assert min(one_sided) >= 0.9
    assert min(random) >= 0.8
    assert max(careful) <= 0.02
    assert minority.mean() <= 0.03  # they are few, so their share is rough


@pytest.mark.parametrize(("checks", "slips"), [(1, 0.03), (1, 0.2), (2, 0.05), (3, 0.15), (10, 0.05)])
def test_the_share_of_careful_people_who_are_flagged_holds_however_hard_the_checks(checks, slips):
    rng, people = np.random.default_rng(0), 20_000
    marked, signs = np.full(people, checks), (rng.normal(size=people), rng.normal(size=people))
    failing = carelessness.fails_checks(
        marked, rng.binomial(marked, slips), np.full(people, 0.5), signs, marked > 0
    )
    assert 0.008 < failing.mean() < 0.02


def test_a_taste_and_its_opposite_are_equally_consistent_and_a_guess_is_standard():
    rng, people = np.random.default_rng(0), 4_000
    pairs = np.column_stack(np.triu_indices(6, 1))
    person, question = np.repeat(np.arange(people), 30), np.repeat(np.arange(15 * people), 2)

    def scores(wins):
        outcome = (wins[..., None] * [1, -1]).ravel()
        return carelessness.consistency(person, question, np.tile(pairs.ravel(), people), outcome, people)

    guesses, ordered = scores(rng.choice([-1.0, 1.0], (people, 15))), np.ones((people, 15))
    assert (guesses.mean(), guesses.std()) == pytest.approx((0, 1), abs=0.05)
    assert scores(ordered)[0] == scores(-ordered)[0] == guesses.max()


def test_a_long_record_with_a_mild_lean_is_not_one_sided_nor_a_short_one():
    left, right = np.array([[20, 0], [2, 18], [11, 0], [10, 0], [17, 3], [700, 300], [0, 0]]).T
    assert carelessness.is_one_sided(left, right).tolist() == [True] * 3 + [False] * 4


def test_alpha_is_krippendorffs_whatever_came_and_went():
    """His example of four observers with missing data, from "Computing Krippendorff's Alpha-Reliability"."""
    observers = "123321412...", "1233224125.3", ".3332342251.", "12332441251."
    units, values = np.array(
        [(at, int(each) - 1) for row in observers for at, each in enumerate(row) if each != "."]
    ).T
    rng, found = np.random.default_rng(0), Coincidences(5)
    passing = rng.integers(2_000, size=(10, 300)), rng.integers(5, size=(10, 300))
    for part in zip(*passing, np.array_split(rng.permutation(len(units)), 10), strict=True):
        found.add(*part[:2])
        found.add(units[part[2]], values[part[2]])
    found.add(passing[0].ravel(), passing[1].ravel(), -1)
    assert (found.units, found.totals.sum()) == (11, 40)
    assert found.interval_alpha() == pytest.approx(0.849, abs=5e-4)

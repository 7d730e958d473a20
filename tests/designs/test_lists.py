"""List studies against a known truth: bias, coverage and width."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, chisquare

from benchmarks.lists.coverage import CASES, measure
from benchmarks.worlds.lists import ListStudy, verdicts
from benchmarks.worlds.scores import camps
from benchmarks.worlds.truth import PROMISE, misses
from hustings.designs.dealing import ChainDealer, Hand, identity
from hustings.stats.bounds import Guarantee


def chain(rng, pool, seen, length):
    hand = Hand().plus((pair, -1) for pair in seen)
    return [pair for pair, _ in ChainDealer(2, 2, False).deal(rng, pool, [-1], hand, length)]


@given(st.integers(2, 9), st.integers(1, 12), st.integers(0, 2**32))
def test_chains_ask_every_pair_once(size, length, seed):
    rng, seen = np.random.default_rng(seed), []
    pairs = size * (size - 1) // 2
    while links := chain(rng, np.arange(size) * 3, seen, length):
        assert len(links) == min(length, pairs - len(seen))
        seen += links
    assert len({identity(pair, -1) for pair in seen}) == len(seen) == pairs


def test_a_returning_annotators_opponents_are_a_uniform_subset_and_sides_are_even():
    rng, subsets, on_the_left = np.random.default_rng(0), Counter(), Counter()
    for _ in range(3_000):
        first = chain(rng, np.arange(6), [], 3)
        met = [pair for pair in first + chain(rng, np.arange(6), first, 3) if 0 in pair]
        on_the_left.update(pair[0] == 0 for pair in met)
        if len(met) == 2:
            subsets[frozenset(map(sum, met))] += 1
    assert len(subsets) == 10
    assert min(chisquare(list(each.values())).pvalue for each in (subsets, on_the_left)) > 0.001


@pytest.mark.parametrize("name", CASES)
def test_anytime_bounds_cover_under_polling_and_are_narrow(name):
    studies, case = 8, CASES[name]
    wrong, _, standard_errors, *_ = measure(replace(case, annotators=min(case.annotators, 200)), studies)
    assert wrong.max() * studies <= binom.isf(0.01, studies, 0.05)
    assert standard_errors < 7


def test_a_thousand_annotators_give_under_five_standard_errors_and_a_small_team_a_useful_bound():
    assert measure(CASES["five questions"], 10)[2] < 5
    assert measure(CASES["small team"], 3)[1] < 0.55


@pytest.mark.parametrize(
    ("contexts", "absent", "settings"),
    [
        (1, [], {}),
        (1, [0], {}),
        (3, [], {}),
        (3, [0], {}),
        (1, [], {"sampling": "focus"}),
        (3, [0], {"sampling": "focus"}),
    ],
)
def test_a_faction_that_answers_far_more_counts_once_in_every_order(contexts, absent, settings):
    """With few candidates, so that pairs recur, and with a focus that moves between a person's ballots."""
    rng = np.random.default_rng(0)
    table = verdicts(camps(rng, 7, contexts=contexts), rng)
    study = ListStudy(table, rng, (1, 2), absent, questions_per_ballot=3, **settings)
    study.change()
    annotators = study.arrive(4_000)
    for _ in range(5):
        if settings or absent:
            study.shares = rng.dirichlet(np.full(7, 3))
        study.ask(annotators)
        annotators = [each for each in annotators if study.people[each] < 80]
    for order, tally in study.tallies.items():
        found = tally.moment(study.scope, PROMISE)
        errors = (found.estimate - (study.truth()[study.people] ** order).mean(axis=0)) / found.standard_error
        assert np.abs(errors).max() < 3.5
        assert not misses(found, (study.truth() ** order).mean(axis=0))
        assert found.standard_error.max() < 0.06


@pytest.mark.parametrize("kind", ["anytime", "fixed", "worst_case"])
@pytest.mark.parametrize("order", [2, 3])
def test_bounds_allow_for_a_faction_that_answers_too_little_to_be_measured(kind, order):
    rng = np.random.default_rng(0)
    scores = np.vstack([np.zeros((100, 5)), np.tile(np.arange(5), (100, 1))])  # half tie on everything
    study = ListStudy(verdicts(scores, rng), rng, (order,), questions_per_ballot=1)
    annotators = study.arrive(600)
    for _ in range(8):
        study.ask(annotators)
        annotators = [each for each in annotators if study.people[each] >= 100]
    tally, truth = study.tallies[order], (study.truth() ** order).mean(axis=0)
    assert not misses(tally.moment(study.scope, Guarantee(kind, 0.05)), truth)
    assert "answered too little" in tally.warnings()[0]


def test_the_regret_bound_is_much_tighter_than_two_intervals():
    rng = np.random.default_rng(0)
    study = ListStudy(verdicts(rng.normal(size=(2_000, 20)), rng), rng, (1,))
    study.ask(study.arrive(2_000))
    standing = study.standing(PROMISE)
    rivals = np.delete(standing.values.upper, standing.leader)
    assert 0 < standing.regret < 0.75 * (rivals.max() - standing.values.lower[standing.leader])

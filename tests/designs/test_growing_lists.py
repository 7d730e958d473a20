"""Aimed ballots, lists that grow, and panels, against a known truth."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from benchmarks.lists.growing import CASES, Case, measure
from benchmarks.worlds.lists import ListStudy, Scorers
from benchmarks.worlds.scores import camps
from benchmarks.worlds.truth import PROMISE, misses
from hustings.designs import checkpoints
from hustings.designs.lists.aiming import Aim
from hustings.designs.lists.rates import Ballots
from hustings.designs.lists.weighted import Matches
from hustings.stats.runs import running_sums

PANEL = replace(PROMISE, panel=True)


def study_of(size, contexts=1, orders=(1, 2), seed=0, **settings):
    rng = np.random.default_rng(seed)
    return ListStudy(Scorers(camps(rng, size, contexts=contexts)), rng, orders, **settings)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-9, 9)), max_size=30))
def test_running_sums_start_again_with_each_key(entries):
    keys, values = np.array(sorted(entries), np.int64).reshape(-1, 2).T
    expected = [values[: end + 1][keys[: end + 1] == key].sum() for end, key in enumerate(keys)]
    assert running_sums(values, keys).tolist() == expected


@pytest.mark.parametrize(("ask", "length"), [("pair", 8), ("rank", 3), ("best_worst", 3), ("rating", 4)])
def test_aimed_ballots_ask_at_the_rates_that_they_store(ask, length):
    study = study_of(8, ask=ask, questions_per_ballot=length, sampling="focus")
    design, aim = study.design, Aim.of(study.design, np.array([30, 9, 4, 1, 1, 1, 2, 1.0]), least_even=0)
    papers = [design.drawer.draw(study.rng, aim, design.history()) for _ in range(3_000)]
    drawn = Counter(
        match
        for paper in papers
        for question in paper.questions[:length]
        for match in combinations(sorted(question.options), design.match_size)
    )
    design.draw = lambda *_: papers[0]
    study.ask(study.arrive(1))
    matches = list(combinations(range(8), design.match_size))
    exposure = Ballots(study.readings([0]), design).exposure(
        np.zeros(1, np.int64), np.array([3_000.0 * length])
    )
    expected = exposure.at(0, np.array(matches).T, design.stages.of_candidate)
    assert expected.max() > 2 * expected.min()
    assert np.all(np.abs([drawn[each] for each in matches] - expected) < norm.isf(1e-5) * np.sqrt(expected))


@settings(max_examples=40)
@given(st.integers(2, 9), st.integers(1, 3), st.integers(1, 12), st.integers(0, 2**32))
def test_a_first_ballot_of_pairs_wastes_no_draw_on_a_repeat(size, contexts, length, seed):
    study = study_of(size, contexts, seed=seed, questions_per_ballot=length, sampling="focus")
    paper = study.design.draw(study.rng, [], study.rng.dirichlet(np.full(size, 0.3)) + 1e-3)
    assert len(paper.questions) == len(paper.shown) == min(length, size * (size - 1) // 2 * contexts)
    assert all(each.reads != () for each in paper.questions)


def test_late_candidates_that_beat_both_seeds_are_told_apart():
    study = ListStudy(Scorers(np.arange(7.0)[None, :, None]), np.random.default_rng(0), (1,), range(2, 7))
    study.ask(study.arrive(50))
    study.change()
    for _ in range(10):
        study.steer()
        study.ask(study.arrive(30))
    found = study.tallies[1].moment(study.scope, PROMISE)
    assert found.estimate == pytest.approx(np.arange(-6, 7, 2) / 7, abs=0.15)
    assert not misses(found, np.arange(-6, 7, 2) / 7)


def test_ten_late_candidates_catch_up_within_200_people():
    wrong, _, _, first, last, *_ = measure(CASES["ten late"], 2)
    assert not wrong.any() and first[0] < 0.2 and last[0] < 0.28


@pytest.mark.parametrize("settings", [{}, {"sampling": "focus"}, {"ask": "rank"}, {"ask": "best_worst"}])
def test_a_camp_that_keeps_coming_back_tilts_neither_moment_of_a_growing_list(settings):
    stages = [(0, 150)] + [(2, 150), (0, 150)] * 3
    wrong, toward, *_ = measure(Case(3, stages, 0.4, {"questions_per_ballot": 4} | settings), 2)
    assert not wrong.any() and np.abs(toward).max() < 0.04  # counting their returns would give about 0.15


def test_weights_that_take_effect_late_as_in_a_large_study_keep_coverage_and_width(monkeypatch):
    monkeypatch.setattr(checkpoints, "LARGE", 0)
    wrong, _, _, first, last, *_ = measure(CASES["ten late"], 2)
    # Soon after an addition the wait shows: 0.21 for the first candidates, against 0.19 without it.
    assert not wrong.any() and first[0] < 0.22 and last[0] < 0.28
    stages = [(0, 150)] + [(2, 150), (0, 150)] * 3
    wrong, toward, *_ = measure(Case(3, stages, 0.4, {"questions_per_ballot": 4}), 2)
    assert not wrong.any() and np.abs(toward).max() < 0.04


def test_the_bounds_cover_while_a_newcomer_has_not_been_met():
    rng, scores = np.random.default_rng(0), np.array([0, 1, 2, 9, 9, 9.0])[None, :, None]
    study = ListStudy(Scorers(scores), rng, (1, 2), [3, 4, 5])
    study.ask(study.arrive(500))
    study.change()
    for order, tally in study.tallies.items():
        assert tally.catching_up(study.scope).tolist() == [False] * 3 + [True] * 3
        assert not misses(tally.moment(study.scope, PROMISE), study.true_moment(order))


def test_people_who_all_come_back_judge_late_candidates_and_a_camp_that_does_is_allowed_for():
    wrong, _, _, _, last, *_ = measure(CASES["the same 100 people"], 1)
    assert not wrong.any() and last.max() < 0.35
    assert not measure(CASES["only a camp comes back"], 1)[0].any()


@pytest.mark.parametrize("order", [1, 2])
def test_a_tally_that_follows_additions_equals_a_rebuilt_one(order):
    study = study_of(9, orders=(order,), absent=[6, 7, 8])
    study.ask(study.arrive(300))
    study.change(retired=[7, 8])
    study.ask(study.arrive(95))
    tally, checkpoint = study.tallies[order], study._checkpoint
    study.change()
    assert tally.follow(study.design)
    study.ask(new := study.arrive(3))
    tally.add(study.readings(new), study.design)
    followed, rebuilt = (each.moment(study.scope, PROMISE) for each in (tally, study.tallies[order]))
    assert study._checkpoint == checkpoint
    assert np.allclose(list(vars(followed).values()), list(vars(rebuilt).values()), 0, 1e-11, equal_nan=True)
    study.change(retired=[0])
    assert not tally.follow(study.design)


@pytest.mark.parametrize(
    ("contexts", "absent", "settings"),
    [
        (1, [], {}),
        (3, [], {}),
        (1, [], {"sampling": "focus"}),
        (2, [5], {}),
        (1, [], {"ask": "rank"}),
        (1, [5], {"ask": "best_worst"}),
        (1, [], {"ask": "rating"}),
    ],
)
def test_a_panel_that_has_answered_everything_gets_its_exact_result(contexts, absent, settings):
    study = study_of(6, contexts, absent=absent, questions_per_ballot=4, **settings)
    study.ask(members := study.arrive(5))
    study.change()
    for _ in range(14):
        study.steer(study.standing(PANEL))
        study.ask(members)
    found = study.tallies[1].moment(study.scope, PANEL)
    for each in found.estimate, found.lower, found.upper:
        assert each == pytest.approx(study.true_moment(1, study.people), abs=1e-6)


def test_five_raters_with_400_answers_get_narrow_panel_bounds_that_cover():
    wrong, widths = [], []
    for seed in range(10):
        study = study_of(8, 200, seed=seed, questions_per_ballot=40)
        members, missed = study.arrive(5), False
        for _ in range(10):
            study.ask(members)
            found = [study.tallies[order].moment(study.scope, PANEL) for order in (1, 2)]
            missed |= any(
                misses(found[order - 1], study.true_moment(order, study.people)) for order in (1, 2)
            )
        wrong.append(missed)
        widths.append((found[0].upper - found[0].lower).max() / 2)
    assert sum(wrong) <= 1 and max(widths) < 0.2


def test_late_members_who_stand_in_for_early_ones_are_only_a_sample_of_the_panel():
    scores, wrong = np.tile(np.arange(5.0), (2, 1)), 0
    scores[0, 4] = -1
    for seed in range(10):
        rng = np.random.default_rng(seed)
        study = ListStudy(Scorers(scores[:, :, None]), rng, (1,), [4], questions_per_ballot=10)
        study.ask(study.arrive(100))
        study.change()
        study.steer()
        study.ask(study.arrive(100))
        wrong += misses(study.tallies[1].moment(study.scope, PANEL), study.true_moment(1, study.people))
    assert wrong <= 1


def test_spread_is_bounded_when_nobody_said_enough_before_the_list_grew():
    study = study_of(6, absent=[5], questions_per_ballot=1)
    study.ask(everyone := study.arrive(300))
    study.change()
    for _ in range(4):
        study.steer()
        study.ask(everyone)
    found = study.tallies[2].moment(study.scope, PROMISE)
    assert not misses(found, study.true_moment(2)) and np.all(found.upper - found.lower > 0.05)


@pytest.mark.parametrize("length", [2, 12])
def test_exposure_is_the_sum_of_each_ballots_stored_rates(length):
    """Short ballots meet fewer candidates than a draw lists, and long ones more."""
    study = study_of(20, questions_per_ballot=length, sampling="focus")
    design, rng = study.design, study.rng
    aims = [None, *(Aim.of(design, 1 + 9 * rng.random(20) * (np.arange(20) < 9), 0) for _ in range(3))]
    design.draw = lambda *_: design.drawer.draw(rng, aims[rng.integers(4)], design.history())
    people = study.arrive(30)
    for _ in range(3):
        study.ask(people)
    readings = study.readings(people)
    matches = Matches(readings, design)
    draws, plain = rng.integers(3, size=len(readings.draws)).astype(float), np.zeros((30, 20, 20))
    for who, draw, times in zip(matches.ballots.annotator, readings.draws, draws, strict=True):
        rates = dict(np.frombuffer(draw, "<i4,<f4").tolist())
        common = rates.get(-1, 1 / 190)
        extras = np.array([rates.get(each, common) - common for each in range(20)])
        plain[who] += times * (common + extras + extras[:, None])
    stages, (left, right) = design.stages.of_candidate, matches.members
    own = matches.exposure(draws).at(matches.annotator, matches.members, stages)
    assert own == pytest.approx(plain[matches.annotator, left, right])
    everyone = matches.ballots.exposure(np.zeros(len(draws), np.int64), draws).at(0, matches.members, stages)
    assert everyone == pytest.approx(plain.sum(axis=0)[left, right])

"""Quick versions of `benchmarks.segments.camps`, and the parts that camps are found with."""

from dataclasses import replace
from functools import partial
from itertools import permutations

import numpy as np
import pytest

from benchmarks.segments.camps import Case, camp_utilities, exaggeration, line, placed_rightly, three
from benchmarks.worlds.committees import DirectionsWorld, ListWorld
from benchmarks.worlds.directions import unit
from benchmarks.worlds.segments import People, careless, like_minded, opposed, polarised, spread_out
from hustings.stats.leaderboard.tally import RECORD
from hustings.stats.population import camps as module
from hustings.stats.population.camps import find_camps, people_by_category
from hustings.stats.population.choices import Choices
from hustings.stats.population.evidence import Evidence, pair_questions


def fits(case, studies, count=None):
    runs = [case.run(seed) for seed in range(studies)]
    return [(people, find_camps(evidence, 6, count)) for people, evidence in runs]


def test_three_camps_are_found_and_their_people_placed_with_honest_chances():
    found = fits(Case(three, 300, 25, 20), 10, count=3)
    assert sum(fit.found in (2, 3) for _, fit in found) >= 9
    placed = np.mean([placed_rightly(fit.chances.argmax(axis=1), people.camps) for people, fit in found])
    assert placed >= 0.85
    assert np.mean([fit.chances.max(axis=1) for _, fit in found]) == pytest.approx(placed, abs=0.03)
    assert np.mean([exaggeration(fit, people) for people, fit in found]) == pytest.approx(1, abs=0.06)
    assert np.mean([fit.shares for _, fit in found], axis=0) == pytest.approx([0.5, 0.3, 0.2], abs=0.03)


def test_two_camps_are_found_from_five_pairs_each():
    assert sum(fit.found == 2 for _, fit in fits(Case(opposed, 200, 6, 5), 20)) >= 18


@pytest.mark.parametrize(
    ("case", "studies"),
    [
        (Case(spread_out, 200, 6, 5), 30),
        (Case(spread_out, 300, 25, 20), 10),
        (Case(spread_out, 3_000, 6, 5), 2),
        (Case(spread_out, 300, 6, 40), 2),
        (Case(spread_out, 300, 10, 7, "rating"), 2),
        (Case(line, 300, 25, 20), 4),
        (Case(line, 3_000, 6, 5), 2),
        (Case(partial(line, even=True), 3_000, 25, 20), 1),
        (Case(like_minded, 300, 25, 20), 4),
    ],
)
def test_one_population_is_seldom_split(case, studies):
    assert sum(fit.found > 0 for _, fit in fits(case, studies)) <= studies // 10


def test_a_line_of_strong_tastes_is_seldom_firm_camps_though_strong_camps_are():
    firm = [
        sum(fit.finding == "clear" for _, fit in fits(Case(make, 200, 6, 5), 20))
        for make in (polarised, partial(opposed, strength=3))
    ]
    assert firm[0] <= 2 and firm[1] >= 18


def test_a_class_that_stands_apart_is_a_camp_though_the_other_two_show_no_gap():
    """In this study no gap shows with two classes, and with three the largest two run together."""
    people, evidence = Case(three, 300, 25, 20).run(7_000)
    fit = find_camps(evidence, 6)
    assert (fit.finding, fit.found) == ("likely", 3)
    assert placed_rightly(fit.chances.argmax(axis=1), people.camps) > 0.85


@pytest.mark.parametrize(
    ("ask", "answers"), [("rank", 4), ("best_worst", 5), ("rating", 8), ("direction", 12)]
)
def test_every_type_of_question_shows_camps(ask, answers):
    ((people, fit),) = fits(Case(partial(three, strength=2.5), 250, 12, answers, ask), 1)
    assert fit.found == 3
    assert placed_rightly(fit.chances.argmax(axis=1), people.camps) > 0.85


def test_tastes_all_round_a_circle_are_not_cut_into_arcs():
    rng = np.random.default_rng(0)
    world = DirectionsWorld(unit(rng.standard_normal((2_000, 2))), np.eye(2))
    assert find_camps(world.design.evidence(world.ask(rng, 1_000), np.zeros(0, RECORD)), 6).found == 0


@pytest.mark.parametrize("decisive", [0, 0.002, 0.02, 0.1])
def test_a_few_choices_among_ties_make_no_camps(decisive):
    rng = np.random.default_rng(0)
    evidence = People(np.zeros((600, 6))).pairs(rng, 5)
    evidence = replace(evidence, grades=evidence.grades * (rng.random(3_000) < decisive))
    assert find_camps(evidence, 6).found == 0


def test_careless_people_neither_hide_camps_nor_make_one():
    rng = np.random.default_rng(0)
    people = careless(opposed(rng, 300, 10, strength=3), rng)
    fit = find_camps(people.pairs(rng, 15), 6)
    assert fit.found == 2
    assert fit.chances[:45].max(axis=1).mean() < 0.75 < fit.chances[45:].max(axis=1).mean()


def test_people_who_rate_everything_kindly_are_not_a_camp():
    rng = np.random.default_rng(0)
    people = People(rng.standard_normal(8) + rng.choice([-3, 3], (300, 1)))
    assert find_camps(people.asked(rng, 8, "rating")[0], 6).found == 0


@pytest.mark.parametrize("tastes", [[[4, 0, 3, 2, 1], [0, 4, 3, 2, 1]], [range(8), range(8, 0, -1)]])
def test_camps_without_any_noise_keep_their_shares_and_utilities(tastes):
    world, rng = ListWorld(np.array(tastes)[[0, 0, 0, 1]]), np.random.default_rng(0)
    fit = find_camps(world.design.evidence(world.ask(rng, 600, 4), np.zeros(0, RECORD)), 6)
    assert fit.shares == pytest.approx([0.75, 0.25], abs=0.06)
    assert camp_utilities(fit) == pytest.approx(world.utilities[[0, 3]], abs=0.1)


def test_groups_forced_on_identical_people_hardly_differ():
    """Far less than the answers by which they were sorted do."""
    rng = np.random.default_rng(0)
    evidence = People(np.tile(rng.standard_normal(25), (300, 1))).pairs(rng, 10)
    fit = find_camps(evidence, 6, count=2)
    groups = fit.chances.argmax(axis=1)[evidence.annotators] == np.arange(2)[:, None]
    raw = (groups * evidence.grades) @ evidence.pairs / np.maximum(groups @ abs(evidence.pairs), 1)
    assert fit.found == 0
    assert np.std(np.subtract(*camp_utilities(fit))) < np.std(np.subtract(*raw)) / 4


def test_a_large_study_is_fitted_to_a_sample_which_places_the_rest(monkeypatch):
    monkeypatch.setattr(module, "MOST_CHOICES", 2_000)
    people, evidence = Case(opposed, 1_000, 6, 10).run(0)
    fit, again = find_camps(evidence, 6), find_camps(evidence, 6)
    assert len(fit.labels) == 200 and (fit.chances == again.chances).all()
    labels, chances = fit.place(evidence)
    assert placed_rightly(chances.argmax(axis=1), people.camps[labels]) > 0.93


def test_a_category_is_not_blurred_by_doubt_about_its_members():
    people, evidence = Case(partial(opposed, strength=1), 2_000, 6, 5).run(0)
    fit = find_camps(evidence, 6, count=2)
    assert fit.chances[people.camps == 0, 0].mean() < 0.87
    counts = people_by_category(fit, people.camps)
    assert np.diag(counts) / counts.sum(axis=1) == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize("order", list(permutations(range(4)))[::5])
def test_an_order_gives_all_its_comparisons_for_the_worth_of_fewer(order):
    left, right = np.array([order[0], order[2], order[2]]), np.array([order[1], order[1], order[3]])
    evidence = Evidence(
        np.zeros(3, int),
        np.array([1, -1, 1]),
        np.zeros((3, 0)),
        pair_questions(left, right, 4),
        continues=np.array([False, True, True]),
        is_sorted=True,
    )
    choices = Choices.of(evidence, 1)
    read = {(row.argmax(), row.argmin()) for row in choices.questions.pairs.toarray()}
    assert read == {(one, other) for place, one in enumerate(order) for other in order[place + 1 :]}
    assert choices.worth == pytest.approx([0.6] * 6)

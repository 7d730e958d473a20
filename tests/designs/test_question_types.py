"""Orders, best-worst and ratings against a known truth: bias, coverage and width."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import binom, norm

from benchmarks.committees.loss import study as committee_study
from benchmarks.features.coverage import follow, scenarios_for
from benchmarks.lists.coverage import cases_for, levels, measure
from benchmarks.worlds.committees import AskedWorld, opinions
from benchmarks.worlds.features import World, ask, design_of, posted, tallied, true_moments
from benchmarks.worlds.lists import ListStudy, Scorers
from benchmarks.worlds.packing import by_scores, catalog_of, manner_of
from benchmarks.worlds.truth import PROMISE, misses
from hustings.questions.readings import ReadingKind
from hustings.schemas.study import Settings
from hustings.stats.bounds import Guarantee

TYPES = ["rank", "best_worst", "rating"]
each_type = pytest.mark.parametrize("name", TYPES)
FARTHEST = norm.isf(
    0.005 / 400
)  # in standard errors: this module's 400 or so estimates are tested together at 1%


def assert_unbiased(study, people=slice(None)):
    for order, tally in study.tallies.items():
        found = tally.moment(study.scope, PROMISE)
        assert np.all(
            np.abs(found.estimate - study.true_moment(order, people)) < FARTHEST * found.standard_error
        )
        assert not misses(found, study.true_moment(order))


@pytest.mark.parametrize("name", ["pair", *TYPES])
@pytest.mark.parametrize("noise", [0, 0.4])
def test_true_utilities_are_what_the_answers_to_every_question_add_up_to(name, noise):
    """Candidate 0 is late, and ties with two others."""
    settings, rng = Settings(name="A", kind="list", ask=name), np.random.default_rng(0)
    manner, scores = manner_of(settings, noise=noise), np.array([0.5, 0.5, 0.5, 0.9, -0.3, -1])
    truth = true_moments(np.tile(scores, (40, 1)), settings, late=[0], noise=noise)

    def reading(options):
        question = manner.ask(options)
        rows = question.readings(by_scores(question, scores, manner, rng), settings)
        return np.mean([each.outcome for each in rows if each.left == 0 and each.kind != ReadingKind.IMPLIED])

    for candidate in 0, 1:
        others = [each for each in range(1, 6) if each != candidate]
        sets = [(candidate, *each) for each in combinations(others, manner.ask.size(settings) - 1)]
        utilities = manner.ask.reach(len(others), 5) * np.array(
            [np.mean(list(map(reading, sets))) for _ in range(300)]
        )
        for order in 1, 2:
            error = FARTHEST * np.std(utilities**order) / np.sqrt(300) + 1e-9
            assert np.mean(utilities**order) == pytest.approx(truth[order - 1, candidate], abs=error)


@each_type
def test_anytime_bounds_of_lists_cover_under_polling(name):
    found = [measure(replace(case, annotators=30, busy=2), 1) for case in cases_for(name).values()]
    assert np.sum([each[0] for each in found], axis=0).max() <= binom.isf(0.01, len(found), 0.05)


@pytest.mark.parametrize(
    ("name", "size", "crowd", "absent", "settings"),
    [
        ("rank", 4, {}, [], {}),
        ("rank", 9, {}, [0], {}),
        ("rank", 16, {}, [], {"ballots_per_annotator": 1}),
        ("best_worst", 6, {"alike": 3}, [], {}),
        ("best_worst", 4, {"contexts": 5}, [], {"sampling": "focus"}),
        ("rating", 5, {"contexts": 3}, [0], {}),
        ("pair", 4, {"contexts": 4, "alike": 3}, [], {}),
    ],
)
def test_a_busy_camp_and_ties_broken_at_random_bias_neither_moment(name, size, crowd, absent, settings):
    rng = np.random.default_rng(0)
    people = levels(rng, size, hides_ties=name != "pair", **crowd)
    study = ListStudy(people, rng, (1, 2), absent, ask=name, questions_per_ballot=4, **settings)
    study.change()
    annotators = study.arrive(500)
    for _ in range(settings.get("ballots_per_annotator", 3)):
        if "sampling" in settings or absent:
            study.shares = rng.dirichlet(np.full(size, 3))
        study.ask(annotators)
        annotators = [each for each in annotators if study.people[each] < 80]
    assert_unbiased(study, study.people)


OPPOSED = np.repeat([np.linspace(-1, 1, 6), [1, 0, 0, 0, 0, -1]], 10, axis=0)


@pytest.mark.parametrize("name", ["rank", "best_worst"])
def test_a_retirement_under_focus_does_not_favour_those_who_come_back(name):
    rng = np.random.default_rng(0)
    study = ListStudy(Scorers(OPPOSED[:, :, None]), rng, ask=name, sampling="focus")
    study.ask(everyone := study.arrive(800))
    study.change(retired=[3])
    for _ in range(2):
        study.ask([each for each in everyone if study.people[each] < 10])
    assert_unbiased(study, study.people)


@pytest.mark.parametrize(("name", "retired"), [("rank", [3]), ("best_worst", [3]), ("rank", [2, 3, 4])])
def test_a_retirement_in_a_context_does_not_favour_those_who_stayed_longer(name, retired):
    rng, features = np.random.default_rng(0), np.eye(6)
    people, design = rng.integers(20, size=600), design_of(features, ask=name, questions_per_ballot=3)
    answers = ask(design, OPPOSED, rng, people, np.where(people < 10, 12, 3))
    design = design_of(features, catalog_of([-1] * 6, retired=retired), ask=name, questions_per_ballot=3)
    for order, truth in enumerate(true_moments(np.delete(OPPOSED[people], retired, 1), design.settings), 1):
        found = tallied(design, answers, order).moment(design.scope(), Guarantee("worst_case", 0.05))
        assert np.all(np.abs(found.estimate - truth) < FARTHEST * found.standard_error)


@pytest.mark.parametrize("name", ["rank", "best_worst"])
def test_a_short_list_that_shrinks_keeps_only_what_still_reads_a_utility(name):
    """What is left of an order is an order. The best of four says nothing about the best of three."""
    study = ListStudy(Scorers(np.arange(4.0)[None, :, None]), np.random.default_rng(0), ask=name)
    study.ask(study.arrive(100))
    study.change(retired=[0])
    for order, tally in study.tallies.items():
        found = tally.moment(study.scope, PROMISE)
        if name == "rank":
            assert found.estimate == pytest.approx(study.true_moment(order))
        else:
            assert np.isnan(found.estimate).all()


def test_the_spread_of_a_late_candidate_allows_for_those_who_were_asked_once():
    rng, scores = np.random.default_rng(0), np.repeat([[9, 1, 2, 3], [0, 0, 0, 0]], 10, axis=0)[:, :, None]
    study = ListStudy(Scorers(scores), rng, (2,), [0], ask="rank", questions_per_ballot=1)
    study.change()
    study.ask(everyone := study.arrive(400))
    for _ in range(2):
        study.ask([each for each in everyone if study.people[each] < 10])
    assert not misses(study.tallies[2].moment(study.scope, PROMISE), study.true_moment(2))


@each_type
def test_bounds_of_features_studies_hold_at_every_poll(name):
    rng, scenarios = np.random.default_rng(0), scenarios_for(name)
    followed = list(
        follow(replace(scenarios["prompts"], sizes=(4,) * 40, annotators=300, busy=2), rng, polls=4)
    )
    assert np.mean([wrong.any() for _, _, wrong, _ in followed]) <= 0.1
    assert np.mean([width for ranked, order, _, width in followed if (ranked, order) == ("asked", 1)]) < 1


def test_ratings_are_predicted_at_their_own_level_whatever_they_are_posted_with():
    rng = np.random.default_rng(0)
    world = World.draw(rng, dimension=3, disagreement=0.3)
    (features, scores), (new, new_scores) = world.candidates(rng, 300), world.candidates(rng, 300)
    design = design_of(features, catalog_of(np.arange(300) // 3), ask="rating")
    tally = tallied(design, world.ask(design, 0.5 + scores / 3, rng, 800))
    truth = true_moments(0.5 + new_scores / 3, design.settings)[0]
    for some in np.split(truth.argsort(), 3):
        found = tally.moment(design.unseen(posted(new[some])), PROMISE)
        assert not misses(found, truth[some]) and np.mean(found.upper - found.lower) < 0.9
        assert np.abs(found.estimate - truth[some]).mean() < 0.08


@each_type
def test_the_model_does_not_overrate_a_committee_of_people_who_think_in_levels(name):
    """Single studies err by 0.01 to 0.15, so this is a mean of three."""
    rngs = [np.random.default_rng(seed) for seed in range(3)]
    worlds = [AskedWorld(opinions(rng, 16, people=300).scores, name, hides_ties=True) for rng in rngs]
    found = [committee_study(*each, annotators=400, questions=4) for each in zip(worlds, rngs, strict=True)]
    loss, _, _, error = np.mean(found, axis=0)
    assert loss < 0.04 and abs(error) < 0.12

"""The tallies of a directions study, fed with simulated answers."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from benchmarks.directions import all_yes
from benchmarks.directions import coverage as coverage_directions
from benchmarks.worlds.directions import Population, ask, camps, design_for, linear, tallied, unit
from hustings.schemas.candidate import Candidate
from hustings.schemas.problem import Problem
from hustings.stats.bounds import Guarantee

ANYTIME = Guarantee("anytime", 0.05)
GRADED = {"scale": "graded", "questions_per_ballot": 1}


def world(dimension, lengths, threshold=0.4, answering=None, seed=0, **study):
    """A design with 20 unit candidates, a lopsided population, and its answers."""
    rng = np.random.default_rng(seed)
    population = camps(rng, dimension)
    vectors = np.vstack([population.types[0], unit(rng.standard_normal((19, dimension)))])
    design = design_for(vectors, **{"questions_per_ballot": int(max(lengths))} | study)
    types = population.types[population.choose(rng, len(lengths))]
    return design, population, ask(design, rng, lengths, linear(types, **answering or {}), threshold)


def holds(found, truth):
    return np.all((found.lower <= truth) & (truth <= found.upper))


def half_width(found):
    return np.max(found.upper - found.lower) / 2


@pytest.mark.parametrize(
    ("order", "questions", "study", "estimator", "most"),
    [
        (3, 3, {}, "k_wise", 0.12),
        (4, 2, {}, "two_query", 0.12),
        (2, 1, GRADED | {"threshold": 0.4}, "graded", 0.08),
        (2, 1, GRADED, "graded", 0.08),
    ],
)
def test_twelve_thousand_annotators_give_useful_higher_moments(order, questions, study, estimator, most):
    design, population, answers = world(4, [questions] * 12_000, **study)
    assert design.estimator(order) == estimator
    found = tallied(design, order, answers).moment(design.scope(), ANYTIME)
    assert holds(found, population.moment(design.vectors, order))
    assert half_width(found) <= most


@pytest.mark.parametrize("kind", ["anytime", "fixed", "worst_case"])
@pytest.mark.parametrize("estimator", ["k_wise", "two_query", "graded"])
def test_the_tensor_is_symmetric_and_within_its_error_bound(estimator, kind):
    design, population, answers = world(3, [4] * 6_000, scale="graded")
    promise, probes = Guarantee(kind, 0.05), unit(np.random.default_rng(0).standard_normal((100, 3)))
    for order in range(1, 5):
        tally = tallied(design, order, answers, estimator)
        details, found = tally.details(promise), tally.moment(design.scope(), promise)
        tensor = details["tensor"]
        assert tensor == approx(tensor.T) and tensor == approx(np.moveaxis(tensor, 0, -1))

        def at(vectors, tensor=tensor, order=order):
            return np.array(
                [np.sum(tensor * Population(each[None], np.ones(1)).tensor(order)) for each in vectors]
            )

        assert at(design.vectors).clip(-(order % 2), 1) == approx(found.estimate)
        assert np.abs(at(probes) - population.moment(probes, order)).max() < details["error_bound"] < 0.4
        assert holds(found, population.moment(design.vectors, order))
        assert not tally.warnings()


@settings(max_examples=25)
@given(
    st.lists(st.integers(1, 7), min_size=1, max_size=80),
    st.integers(1, 4),
    st.sampled_from(["k_wise", "two_query", "graded"]),
    st.integers(0, 999),
)
def test_a_tally_kept_current_equals_one_built_at_once(lengths, order, estimator, seed):
    design, _, answers = world(
        3, lengths * 2, answering={"band": 0.1}, scale="graded", ballots_per_annotator=None
    )
    rng = np.random.default_rng(seed)
    answers.rows["position"] = (
        1 + answers.rows["place"] + rng.integers(5, size=2 * len(lengths))[answers.ballot]
    )
    kept, before = design.tally(order, estimator), 0
    for position in [*sorted(rng.integers(12, size=3)), 12]:
        kept.add(answers.at(before), design, -1)
        kept.add(answers.at(before := position), design)
    whole = tallied(design, order, answers, estimator)
    assert (kept.annotators, kept.answers, kept.warnings()) == (
        2 * len(lengths),
        2 * sum(lengths),
        whole.warnings(),
    )
    one, other = (np.array([*vars(each.moment(design.scope(), ANYTIME)).values()]) for each in (kept, whole))
    assert one == approx(other, abs=1e-6, nan_ok=True)


@pytest.mark.parametrize("estimator", ["k_wise", "two_query", "graded"])
@pytest.mark.parametrize("order", [1, 2, 3])
def test_with_no_answers_the_bounds_are_the_range(order, estimator):
    design = design_for(np.array([[2.0, 0], [0, 0]]), scale="graded")
    tally = design.tally(order, estimator)
    found = tally.moment(design.scope(), ANYTIME)
    assert np.isnan(found.estimate).all() and np.isnan(found.standard_error).all()
    assert [*found.lower, *found.upper] == [-(order % 2) * 2**order, 0, 2**order, 0]
    assert (tally.details(ANYTIME), tally.warnings()) == ({}, [])


def test_each_annotator_counts_once_and_those_with_one_answer_stay_inside_the_bounds():
    design, rng = design_for(np.eye(2), ballots_per_annotator=None), np.random.default_rng(0)
    answers = ask(design, rng, [1, 40] * 2_000, linear(np.tile(np.eye(2), (2_000, 1))))
    first, second = (tallied(design, order, answers) for order in (1, 2))
    assert first.moment(design.scope(), ANYTIME).estimate == approx([0.5, 0.5], abs=0.05)
    assert holds(second.moment(design.scope(), ANYTIME), 0.5)
    assert "50% of annotators have given fewer than the 2 answers" in second.warnings()[0]


def test_a_small_team_gets_useful_bounds():
    design, population, answers = world(8, [200] * 20, questions_per_ballot=100, ballots_per_annotator=2)
    found = tallied(design, 1, answers).moment(design.scope(), ANYTIME)
    assert holds(found, population.moment(design.vectors, 1))
    assert np.mean(found.upper - found.lower) / 2 < 0.6


def test_differences_between_similar_candidates_are_bounded_closely():
    _, population, answers = world(4, [5] * 1_000)
    vectors = population.types[0] * np.array([[1], [0.98]])
    design = design_for(vectors)
    advantage = tallied(design, 1, answers).advantage(design.scope(), 0, ANYTIME)
    assert np.diff(population.moment(vectors, 1))[0] < advantage[1] < 0


def test_an_order_too_large_for_a_tensor_is_kept_by_candidate_in_little_memory():
    design, population, answers = world(200, [4] * 3_000)
    tracemalloc.start()
    tally = tallied(design, 4, answers)
    found, details = tally.moment(design.scope(), ANYTIME), tally.details(ANYTIME)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert holds(found, population.moment(design.vectors, 4)) and half_width(found) < 0.25
    assert "tensor" not in details and peak < 50e6
    with pytest.raises(Problem, match="Add the candidates to the study"):
        tally.moment(design.unseen([Candidate(id="new", features=[1.0] * 200)]), ANYTIME)


@pytest.mark.parametrize(
    ("study", "chosen"),
    [
        ({"questions_per_ballot": 3}, "k_wise k_wise k_wise two_query"),
        ({"questions_per_ballot": 1}, "k_wise - two_query -"),
        ({"questions_per_ballot": 1, "ballots_per_annotator": 3}, "k_wise k_wise k_wise two_query"),
        ({"questions_per_ballot": 1, "ballots_per_annotator": None}, "k_wise k_wise two_query k_wise"),
        (GRADED, "k_wise graded graded graded"),
        (GRADED | {"threshold": 0.5}, "k_wise graded graded -"),
        (GRADED | {"response_model": {"link": "probit", "scale": 0.2}}, "k_wise - two_query -"),
    ],
)
def test_auto_takes_the_estimator_that_assumes_least(study, chosen):
    design = design_for(np.eye(8), **study)
    for order, expected in enumerate(chosen.split(), start=1):
        try:
            assert design.estimator(order) == expected
        except Problem as problem:
            assert (expected, problem.code) == ("-", "not_identifiable")


def test_a_blind_spot_is_named():
    with pytest.raises(Problem, match=r"0\.5 is a blind spot of order 4"):
        design_for(np.eye(8), **GRADED, threshold=0.5).estimator(4)
    design, _, answers = world(8, [1] * 5_000, threshold=0.5, **GRADED)
    tally = tallied(design, 4, answers)
    found = tally.moment(design.scope(), ANYTIME)
    assert found.lower.max() == 0 and found.upper == approx(1)
    assert "0.500, a blind spot" in tally.warnings()[0]


@pytest.mark.parametrize("threshold", [0, 1])
def test_answers_of_one_strength_tell_nothing(threshold):
    design, _, answers = world(4, [1] * 200, threshold=threshold, **GRADED)
    tally = tallied(design, 2, answers)
    assert np.isnan(tally.moment(design.scope(), ANYTIME).estimate).all()
    assert "all strong or all weak" in tally.warnings()[0]


@pytest.mark.parametrize(
    ("estimator", "arguments", "finding"),
    [
        ("graded", {"threshold": np.tile([0.2, 0.7], 2_000)}, "do not share one threshold"),
        ("graded", {"answering": {"link": "probit", "scale": 0.3}}, "as noise-free answers would"),
        ("two_query", {"answering": {"skips": 0.3}}, "as noise-free answers would"),
        ("k_wise", {"response_model": {"link": "logistic", "scale": 0.5}}, "the declared response model"),
    ],
)
def test_answers_that_contradict_an_estimator_refute_it(estimator, arguments, finding):
    design, _, answers = world(4, [3] * 4_000, scale="graded", **arguments)
    tally = tallied(design, 3, answers, estimator)
    assert tally.refuted() and finding in tally.warnings()[0]


def test_ties_refute_an_estimate_from_one_graded_answer():
    design, _, answers = world(4, [1] * 2_000, answering={"skips": 0.2}, **GRADED)
    tally = tallied(design, 2, answers)
    assert tally.refuted() and "ties or skips" in tally.warnings()[0]


def test_a_wrong_declared_threshold_is_refuted():
    _, _, answers = world(4, [1] * 2_000)
    tally = tallied(design_for(np.eye(4), **GRADED, threshold=0.6), 2, answers)
    assert tally.refuted() and "where the threshold 0.6 would give" in tally.warnings()[0]


ATTRIBUTES = [{"name": name, "min": -1, "max": 1} for name in "abc"]


@pytest.mark.parametrize(
    ("utility", "named"),
    [
        (lambda a, b, c: a - b**2 + c, "level of 'b',"),
        (lambda a, b, c: a + b + 2 * a * c, "'a' together with 'c'"),
        (lambda a, b, c: a + b + np.tanh(4 * c), "level of 'c',"),
    ],
)
def test_preferences_that_are_not_linear_are_found_out(utility, named):
    def margins(rng, rows, owner):
        return utility(*rows[:, 3:6].T) - utility(*rows[:, 6:].T)

    design = design_for(np.eye(3), attributes=ATTRIBUTES)
    tally = tallied(design, 1, ask(design, np.random.default_rng(0), [5] * 1_500, margins))
    assert tally.refuted() and named in tally.warnings()[0]


def test_the_checks_raise_no_false_alarm_however_often_they_are_polled():
    rng = np.random.default_rng(0)
    design = design_for(np.eye(3), attributes=ATTRIBUTES, scale="graded", threshold=0.4)
    for _ in range(20):
        population, tally = camps(rng, 3), design.tally(2, "graded")
        for step in coverage_directions.polls(2_000, 0.2):
            types = population.types[population.choose(rng, step)]
            tally.add(ask(design, rng, rng.integers(1, 6, step), linear(types), 0.4), design)
            assert not tally.refuted()


@pytest.mark.parametrize("name", coverage_directions.CASES)
def test_polled_bounds_rarely_miss(name):
    case, studies = coverage_directions.CASES[name], 20
    missed, widths = coverage_directions.run(
        replace(case, annotators=min(case.annotators, 1_000)), studies, growth=3
    )
    assert max(missed.values()) <= coverage_directions.allowed(studies)
    if case.annotators >= 1_000:
        assert widths["welfare"][1] < 5


def test_using_every_answer_beats_the_all_yes_estimator():
    assert 1.5 < all_yes.gain(1, 32, 2, 2_000, studies=10) < 2.7
    assert all_yes.gain(2, 32, 2, 2_000, studies=5) > 7

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse, special, stats

from benchmarks.committees.loss import study
from benchmarks.worlds.committees import AskedWorld, ListWorld, clustered, opinions, ratings
from benchmarks.worlds.directions import unit
from hustings.stats.leaderboard.tally import RECORD
from hustings.stats.population.committee import serve
from hustings.stats.population.evidence import Evidence, pack, pair_questions
from hustings.stats.population.fit import FittedPopulation, _sample, fit_population
from hustings.stats.population.likelihood import LAPSE, box_likelihood, refined_derivatives
from hustings.stats.population.model import Layout, Model, Score
from hustings.stats.population.ties import TieRule
from hustings.stats.population.utilities import linear_utilities, win_rates


def directions(annotators, questions, grades):
    return Evidence(annotators, grades.astype(int), questions, sparse.csr_array((len(grades), 0)))


def test_the_chance_of_three_answers_is_close_to_the_normal_integral():
    covariance, means = (
        np.array([[2, -0.8, 0.3], [-0.8, 2, -0.9], [0.3, -0.9, 2]]),
        np.array([0.5, -0.2, 0.1]),
    )
    edges = np.array([[0.5, -0.5, -50], [50, 0.5, -0.5]])
    log, _ = box_likelihood(
        *(np.float32(each) for each in (means[:, None, None], covariance[..., None], edges[..., None]))
    )
    exact = stats.multivariate_normal(means, covariance, seed=0).cdf(edges[1], lower_limit=edges[0])
    assert np.exp(log.item()) == pytest.approx(exact, rel=0.02 + 12 * LAPSE)


def test_refining_finds_the_gaps_that_an_order_of_five_equals_leads_one_to_expect():
    covariance = np.float32(2 * np.eye(4) - np.eye(4, k=1) - np.eye(4, k=-1))[..., None]
    order = np.zeros((4, 1, 1), np.float32), covariance, np.float32([[[0]] * 4, [[1e6]] * 4])
    gaps = np.diff([-1.163, -0.495, 0, 0.495, 1.163])  # of the normal order statistics
    rough, fine = box_likelihood(*order)[1], refined_derivatives(*order)
    assert covariance[..., 0] @ fine.slope.ravel() == pytest.approx(gaps, abs=0.03)
    assert covariance[..., 0] @ rough.slope.ravel() != pytest.approx(gaps, abs=0.05)


@pytest.mark.parametrize("ask", ["rank", "best_worst"])
def test_orders_and_best_worst_answers_show_no_factors_where_there_are_none(ask):
    rng = np.random.default_rng(0)
    world = AskedWorld(rng.standard_normal((2_000, 30)), ask)
    utilities = world.model_utilities(world.fit(world.ask(rng, 600, 3)))
    assert np.std(np.corrcoef(utilities.T)[np.triu_indices(30, 1)]) < 0.045


def test_ratings_show_that_some_people_like_everything():
    rng = np.random.default_rng(0)
    world = AskedWorld(np.sign(rng.standard_normal((2_000, 60)) + rng.standard_normal((2_000, 1))), "rating")
    utilities = world.model_utilities(world.fit(world.ask(rng, 400)))
    assert np.corrcoef(utilities.T).mean() == pytest.approx(np.corrcoef(world.utilities.T).mean(), abs=0.08)


def test_weights_make_a_skewed_sample_speak_for_the_population():
    rng, old = np.random.default_rng(0), np.arange(2_000) >= 1_000
    tastes = np.where(old[:, None], [0, 1, 2, 3, 4, 9], [9, 7, 6, 3, 2, 0])
    world = ListWorld(tastes + 0.8 * rng.standard_normal((2_000, 6)))
    parts = [
        world.design.evidence(ListWorld(world.scores[who]).ask(rng, count), np.zeros(0, RECORD))
        for who, count in [(~old, 850), (old, 150)]
    ]
    sample = Evidence(
        np.arange(1_000).repeat(5),
        np.concatenate([each.grades for each in parts]),
        np.empty((5_000, 0)),
        sparse.vstack([each.pairs for each in parts]),
    )
    weighted = sample.weighted(np.arange(1_000), np.repeat([50 / 85, 50 / 15], [850, 150]))
    for evidence, effective, young in (sample, 1_000, 0.85), (weighted, 510, 0.5):
        population = fit_population(evidence, rng)
        utilities = world.model_utilities(population)
        truth = np.average(world.utilities, axis=0, weights=np.where(old, 1 - young, young))
        assert population.support.annotators == population.support.repeating == effective
        assert utilities.mean(axis=0) == pytest.approx(truth, abs=0.06)
        assert serve(utilities[:, [0, 5]], [0]).shares == pytest.approx([young, 1 - young], abs=0.05)


@pytest.mark.parametrize(("dense", "candidates"), [(3, 0), (0, 4), (2, 4)])
def test_the_gradient_is_that_of_the_likelihood(dense, candidates):
    """With one answer each, where matching moments is exact."""
    rng = np.random.default_rng(0)
    left = rng.integers(4, size=200)
    pairs = pair_questions(left, (left + rng.integers(1, 4, 200)) % 4, 4)[:, :candidates]
    evidence = Evidence(np.arange(200), rng.integers(-2, 3, 200), rng.standard_normal((200, dense)), pairs)
    assert_gradient(evidence, rng)


def assert_gradient(evidence, rng):
    layout, (batch,) = Layout.of(evidence), pack(evidence, rng)
    position = 0.5 * rng.standard_normal(layout.record.itemsize // 8)

    def score(at):
        return Score(Model(layout, at.view(layout.record)[0]), batch)

    steps = 0.01 * np.eye(len(position))
    slopes = [(score(position + step).log - score(position - step).log).sum() / 0.02 for step in steps]
    assert score(position).gradient(batch.weights) == pytest.approx(slopes, rel=0.01, abs=0.01)


def test_the_gradient_covers_the_cuts_of_ratings_beside_comparisons():
    rng, is_rating = np.random.default_rng(0), np.arange(200) < 150
    left, ratings = rng.integers(3, size=200), np.where(is_rating, rng.integers(-2, 3, 200) / 2, np.nan)
    pairs = pair_questions(left, np.where(is_rating, -1, 3), 4)
    assert_gradient(
        Evidence(np.arange(200), rng.integers(-1, 2, 200), np.empty((200, 0)), pairs, None, ratings), rng
    )


def test_win_rates_are_the_mean_expected_answer_against_the_reference():
    scores = np.random.default_rng(0).standard_normal((50, 9))
    population = FittedPopulation(
        scores[:, :0], scores, 0.3, TieRule(band=0.5), np.zeros(50), 1, support=None
    )
    margins = scores[:, :, None] - scores[:, None, :7]
    exact = (special.ndtr((margins - 0.5) / 0.3) - special.ndtr((-margins - 0.5) / 0.3)).mean(axis=2)
    assert win_rates(population, scores, scores[:, :7]) == pytest.approx(exact, abs=0.03)


@pytest.mark.parametrize(("questions", "part"), [(5, 0.2), (2, 1)])
def test_the_chosen_three_lose_little_of_what_the_top_three_lose(questions, part):
    rng = np.random.default_rng(0)
    losses = [study(clustered(rng, dimension), rng, questions=questions) for dimension in (4, 8, 16)]
    chosen, top, _, error = np.mean(losses, axis=0)
    assert chosen <= part * top
    assert abs(error) < 0.03


def test_where_the_answers_say_nothing_the_sampler_keeps_the_spread_of_the_prior():
    """A sampler that runs cold mistakes noise for factors."""
    rng, one = np.random.default_rng(0), np.ones(1, int)
    evidence = Evidence(one, one, np.empty((1, 0)), pair_questions(0 * one, one, 200))
    models = _sample(Layout.of(evidence), pack(evidence, rng), rng)
    assert np.var([model.parameters["loadings"] for model in models]) == pytest.approx(1, abs=0.08)


def test_ties_do_not_inflate_welfare():
    rng = np.random.default_rng(0)
    world = ratings(rng, 10, 0.5, [0.8, 0.4])
    world = replace(world, scores=(world.scores / 2.5).round())
    assert np.mean(world.ask(rng, 500).outcome == 0) > 0.4
    assert abs(study(world, rng)[-1]) < 0.06


@pytest.mark.parametrize("questions", [2, 5])
def test_a_crowded_top_level_does_not_inflate_a_committee(questions):
    rng = np.random.default_rng(0)
    errors = [study(opinions(rng, 30), rng, questions=questions)[-1] for _ in range(3)]
    assert abs(np.mean(errors)) < 0.04


def test_a_few_chains_among_many_separate_questions_do_not_set_the_levels():
    rng = np.random.default_rng(0)
    left = rng.integers(200, size=1_000)
    pairs = pair_questions(left, (left + rng.integers(1, 200, 1_000)) % 200, 200)
    evidence = Evidence(np.arange(1_000) // 2, rng.integers(-1, 2, 1_000), np.empty((1_000, 0)), pairs)
    population = fit_population(evidence, rng)
    assert population.ties == TieRule(population.ties.band)


def test_noise_shrinks_utility_as_it_shrinks_readings():
    rng = np.random.default_rng(0)
    questions = unit(rng.standard_normal((5_000, 4)))
    signs = np.sign(questions[:, 0] + 0.5 * rng.standard_normal(5_000))
    population = fit_population(directions(np.arange(5_000) // 5, questions, signs), rng)
    reading = signs @ questions[:, 0] / np.abs(questions[:, 0]).sum()
    assert reading < 0.75
    assert linear_utilities(population, np.eye(4)[:1], expressed=True).mean() == pytest.approx(
        reading, abs=0.04
    )


def test_a_busy_annotator_counts_once():
    rng = np.random.default_rng(0)
    annotators = np.concatenate([np.arange(300).repeat(4), np.arange(300, 330).repeat(200)])
    questions = unit(rng.standard_normal((len(annotators), 3)))
    signs = np.sign(np.where(annotators < 300, 1, -1) * questions[:, 0])
    population = fit_population(directions(annotators, questions, signs), rng)
    assert np.mean(population.weights[:, 0] < 0) == pytest.approx(30 / 330, abs=0.04)


@pytest.mark.parametrize("grades", [[1], [0, 0, 0], [2, -2], [1] * 30])
def test_a_lone_annotator_with_any_answers_gives_a_finite_population(grades):
    count = len(grades)
    pairs = pair_questions(np.zeros(count, int), np.ones(count, int), 2)
    population = fit_population(
        Evidence(np.zeros(count, int), np.array(grades), np.empty((count, 0)), pairs),
        np.random.default_rng(0),
    )
    assert np.abs(win_rates(population, population.likings, population.likings)).max() <= 0.5


@pytest.mark.parametrize("camps", [[[4, 0, 3, 2, 1], [0, 4, 3, 2, 1]], [range(8), range(8, 0, -1)]])
def test_two_camps_without_any_noise_keep_their_utilities(camps):
    world, rng = ListWorld(np.array(camps)[[0, 0, 0, 1]]), np.random.default_rng(0)
    population = world.fit(world.ask(rng, 600, 4))
    utilities = world.model_utilities(population)
    assert np.abs(utilities[:, None] - world.utilities).mean(axis=2).min(axis=1).mean() < 0.03

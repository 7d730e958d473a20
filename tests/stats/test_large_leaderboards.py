"""Large graphs are solved by iteration and their errors sampled. Both must agree with dense arithmetic."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from benchmarks.leaderboards.large import FIXED, error_ratios, errors_and_widths, fitted, missed
from benchmarks.worlds.comparisons import CLUMP, SHAPES, Comparisons
from hustings.stats.leaderboard import solver, topology
from hustings.stats.leaderboard.controls import ControlledGraph
from hustings.stats.leaderboard.covariance import Exact
from hustings.stats.leaderboard.graph import Graph
from hustings.stats.leaderboard.patched import Patched
from hustings.stats.leaderboard.plan import named_graph
from hustings.stats.leaderboard.sampling import Sampled
from hustings.stats.leaderboard.scores import TooLarge, fit_leaderboard
from hustings.stats.leaderboard.shortfall import LARGEST_WEIGHTED
from hustings.stats.leaderboard.solver import Solver
from hustings.stats.leaderboard.tally import ZERO, PairTally
from hustings.stats.raking import Shortfall

SIZE = 600


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.integers(2, 120), st.integers(1, 300), st.booleans())
def test_iteration_solves_any_graph(seed, size, edges, anchored):
    """With pieces, lone nodes, repeated edges in either direction, and weights far apart."""
    rng = np.random.default_rng(seed)
    first = rng.integers(size, size=edges)
    second = (first + rng.integers(1, size, edges)) % size
    if anchored:
        first, second = first % (size - 1), np.full(edges, size - 1)
    graph, weights = Graph(size, first, second, anchored), 10 ** rng.uniform(-3, 1, edges)
    vectors = rng.normal(size=(size, 3)) * [1, 1e-6, 0]
    expected = graph.inverse(weights) @ vectors
    assert Solver(graph, weights).solve(vectors, 1e-11) == pytest.approx(expected, abs=1e-7, rel=1e-6)


def test_a_long_chain_takes_far_fewer_steps_than_it_has_links(monkeypatch):
    monkeypatch.setattr(solver, "_MOST_STEPS", 200)
    size = 5_000
    chain, ends = Graph(size, np.arange(size - 1), np.arange(1, size)), np.zeros(size)
    ends[[0, -1]] = 1, -1
    assert -np.diff(solver.solve(chain, np.ones(size - 1), ends)) == pytest.approx(1)


@pytest.mark.parametrize(
    "name",
    [
        "random pairs, 5 answers",
        "a control, 20 answers",
        "clumps of 20 with their own annotators, 20 answers",
    ],
)
def test_scores_are_those_of_a_direct_solution(name, monkeypatch):
    tally = SHAPES[name].tally(np.random.default_rng(0), 300)[1]
    iterated = fit_leaderboard(tally, 300, "bradley_terry")
    monkeypatch.setattr(solver, "MOST_SOLVED_DIRECTLY", 300)
    direct = fit_leaderboard(tally, 300, "bradley_terry")
    assert iterated.estimate == pytest.approx(direct.estimate, abs=1e-7, nan_ok=True)


@pytest.mark.parametrize("name", SHAPES)
def test_sampled_standard_errors_are_close_to_the_exact_ones(name):
    ratios = error_ratios(SHAPES[name], SIZE, np.random.default_rng(0))[0]
    assert np.abs(ratios - 1).max() < 0.05
    assert ratios.mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    "name", ["the same, and everyone repeats each answer", "two groups that 3 people link, 30 answers"]
)
def test_sampled_intervals_cover_together_and_are_not_too_wide(name):
    share, radius = missed(SHAPES[name], SIZE, 20, np.random.default_rng(0))
    assert share <= 0.15  # at a true 5%, more would happen once in sixty times
    assert radius < 9  # 3.9 standard errors would do if they were known, and normal


def test_the_few_who_link_two_large_groups_are_counted_as_few():
    tally = Comparisons("two groups", 30, 5).tally(np.random.default_rng(0), SIZE)[1]
    sampled, exact = (fitted(tally, SIZE, each).errors.people for each in (False, True))
    assert np.median(exact) < 10
    assert 0.75 < (sampled / exact).min() <= (sampled / exact).max() < 1.25


@pytest.mark.parametrize("model", ["cardinal", "paired_linear", "thurstone"])
def test_every_model_is_sampled_for_a_weighted_panel(model):
    rng = np.random.default_rng(0)
    scores, (annotator, left, right, choice) = Comparisons(per_candidate=20, per_annotator=1500).draw(
        rng, SIZE
    )
    value = choice if model == "thurstone" else rng.normal(scores[left] - scores[right])
    tally = PairTally.of(annotator, left, np.full_like(left, ZERO) if model == "cardinal" else right, value)
    tally = tally.as_panel().weighted(1.0 + tally.annotator % 3)
    sampled, exact = (fitted(tally, SIZE, each, model) for each in (False, True))
    assert isinstance(sampled.parts[0].covariance, Sampled)
    assert sampled.intervals(FIXED).standard_error == pytest.approx(
        exact.intervals(FIXED).standard_error, rel=0.05
    )
    assert sampled.unasked == pytest.approx(exact.unasked, rel=0.05)


def test_rows_and_resistances_with_a_covariate_and_repeated_pairs():
    rng = np.random.default_rng(0)
    first, second = np.sort(Comparisons("popular").pairs(rng, 300, 9_000), axis=0)
    graph = ControlledGraph(300, first, second, covariates=rng.normal(1, size=(9_000, 2)))
    weights, places = rng.uniform(0.05, 0.25, 9_000), np.array([301, 7, 0])
    sampled, exact = Sampled(graph, weights), Exact(graph, weights)
    assert sampled.rows(places) == pytest.approx(exact.rows(places), abs=1e-4)
    assert np.quantile(sampled.resistance() / exact.resistance(), [0.01, 0.99]) == pytest.approx(1, abs=0.1)
    assert sampled.widest_influence() == pytest.approx(exact.widest_influence(), rel=0.05)


@pytest.mark.parametrize("name", ["expander", "star", "cycle", "barbell", "complete"])
def test_a_large_spectrum_matches_the_dense_one(name, monkeypatch):
    graph = named_graph(name, SIZE)
    monkeypatch.setattr(topology, "LARGEST_DENSE", 0)
    iterated = topology.spectrum(SIZE, [(graph, np.ones(len(graph.first)))])
    monkeypatch.setattr(topology, "LARGEST_DENSE", SIZE)
    dense = topology.spectrum(SIZE, [(graph, np.ones(len(graph.first)))])
    assert vars(iterated) == pytest.approx(vars(dense), rel=0.01)


def test_the_first_suggestion_joins_two_large_groups():
    tally = Comparisons("two groups", 30, 3).tally(np.random.default_rng(0), SIZE)[1]
    [best] = topology.suggest_pairs(fit_leaderboard(tally, SIZE, "bradley_terry"), 1)
    assert (best.left - best.right) % 2 == 1


def test_memory_grows_with_the_answers_and_not_with_the_square_of_the_candidates():
    size = 8_000
    tally = Comparisons(per_candidate=20).tally(np.random.default_rng(0), size)[1]
    tracemalloc.start()
    try:
        topology.suggest_pairs(fit_leaderboard(tally, size, "bradley_terry"), 10)
        assert tracemalloc.get_traced_memory()[1] < 8 * size**2 / 3
    finally:
        tracemalloc.stop()


def test_what_weights_miss_is_allowed_for_exactly_though_errors_are_sampled():
    tally = Comparisons("clumps", 20).tally(np.random.default_rng(0), SIZE)[1]
    sampled, exact = (fitted(tally, SIZE, each, missed=Shortfall(off_target=0.1)) for each in (False, True))
    assert isinstance(sampled.parts[0].covariance, Sampled)
    assert exact.allowance.min() > 0
    assert sampled.allowance == pytest.approx(exact.allowance, rel=0.002)


def test_a_busy_person_s_distant_answers_add_up_among_many_people():
    tally = Comparisons(per_candidate=50, per_annotator=250).tally(np.random.default_rng(0), SIZE)[1]
    sampled, exact = (fitted(tally, SIZE, each).errors.worst for each in (False, True))
    assert sampled == pytest.approx(exact, rel=0.2)


def test_scores_borrow_from_those_whose_patches_reach_as_far():
    """Some have few enough opponents for a patch to pass through them, and others have too many."""
    rng, size = np.random.default_rng(0), 1_500
    graph = Graph(size, *np.sort(Comparisons().pairs(rng, size, 10 * size), axis=0))
    weights, everyone = rng.uniform(0.1, 0.25, 10 * size), np.arange(size)

    def total_influence(covariance):
        found = np.zeros(size)
        for places, rows in covariance.rough_rows(everyone, len(weights)):
            found[places] = abs(rows @ graph.sides) @ np.sqrt(weights)
        return found

    ratios = total_influence(Sampled(graph, weights)) / total_influence(Exact(graph, weights))
    assert np.quantile(ratios, [0.01, 0.99]) == pytest.approx(1, abs=0.12)


def test_rows_are_not_borrowed_where_a_spot_check_changes_a_width():
    """A control that barely varies within a candidate moves each score by its own amount."""
    rng = np.random.default_rng(0)
    annotator, left, right, choice = Comparisons(per_candidate=10).draw(rng, SIZE)[1]
    length = rng.normal(size=SIZE)
    covariates = rng.normal(length[left] - length[right], 0.02)[:, None]
    tally = PairTally.of(annotator, left, right, choice, covariates)
    sampled, exact = (errors_and_widths(fitted(tally, SIZE, each)) for each in (False, True))
    assert sampled == pytest.approx(exact, rel=0.05)


def test_few_annotators_need_no_draws():
    rng = np.random.default_rng(0)
    graph, weights = Graph(SIZE, *Comparisons().pairs(rng, SIZE, 3_000)), np.ones(3_000)
    by_cluster = graph.sides @ sparse.random_array((3_000, 20), density=0.05, format="csr", rng=rng)
    sampled, exact = (each(graph, weights).sandwich(0 * weights, by_cluster) for each in (Sampled, Exact))
    assert sampled == pytest.approx(exact, rel=0.002, abs=1e-9)


def test_a_weighted_leaderboard_has_a_lower_limit():
    left = np.arange(LARGEST_WEIGHTED)
    tally = PairTally.of(left, left, left + 1, np.ones(len(left)))
    with pytest.raises(TooLarge, match="weighted to targets takes 5,000"):
        fit_leaderboard(tally, len(left) + 1, "bradley_terry", Shortfall(off_target=0.1))


def test_each_clump_is_a_region():
    first, second = Comparisons("clumps", 20).pairs(np.random.default_rng(0), 2_000, 40_000)
    regions = Solver(Graph(2_000, first, second), np.ones(40_000)).regions
    by_clump = regions.shapes.argmax(axis=1).reshape(CLUMP, -1)
    assert (by_clump == by_clump[0]).all()
    assert len(set(by_clump[0])) == 2_000 // CLUMP


def test_a_patched_matrix_does_the_arithmetic_of_the_whole_one():
    rng = np.random.default_rng(0)
    shared, by, scale = rng.normal(size=(3, 20)), rng.integers(3, size=9), rng.normal(size=20)
    patches, other = (
        sparse.random_array(each, density=0.3, format="csr", rng=rng) for each in [(9, 20), (20, 20)]
    )

    def figures(matrix):
        matrix = (abs(matrix @ other) * scale) ** 2
        return np.stack([matrix.sum(axis=1), matrix @ scale])

    assert figures(Patched(shared, by, patches)) == pytest.approx(figures(shared[by] + patches.toarray()))


def test_one_person_s_errors_do_not_shrink_where_sampling_would_begin():
    def against_a_baseline(size):
        others = np.arange(1, size)
        tally = PairTally.of(0 * others, 0 * others, others, (-1.0) ** others)
        return np.median(fit_leaderboard(tally, size, "bradley_terry").errors.variance)

    assert against_a_baseline(6_000) == pytest.approx(against_a_baseline(400), rel=0.02)


@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_numbers_of_any_size_are_sampled_alike(scale):
    rng = np.random.default_rng(0)
    scores, (annotator, left, right, _) = Comparisons(per_candidate=20).draw(rng, SIZE)
    value = rng.normal(scores[left] - scores[right])
    plain, scaled = (
        fitted(PairTally.of(annotator, left, right, value * each), SIZE, False, "paired_linear")
        for each in (1, scale)
    )
    assert scaled.errors.variance / scale**2 == pytest.approx(plain.errors.variance, rel=1e-3)


def test_a_rough_fit_keeps_the_coefficient_s_interval():
    tally = Comparisons(per_candidate=6, controlled=True).tally(np.random.default_rng(0), 1_000)[1]
    rough, exact = fit_leaderboard(tally, 1_000, "bradley_terry", rough=True), fitted(tally, 1_000, True)
    assert isinstance(rough.parts[0].covariance, Sampled)
    assert rough.controls.intervals(FIXED).upper == pytest.approx(
        exact.controls.intervals(FIXED).upper, rel=0.02
    )


def test_a_small_dense_leaderboard_loads_nothing_that_only_large_ones_need():
    script = """
import sys, numpy as np
from benchmarks.worlds.comparisons import Comparisons
from hustings.results.leaderboard_fit import Fitting
tally = Comparisons(per_candidate=100).tally(np.random.default_rng(0), 100)[1]
Fitting(tally, list(map(str, range(100))), "bradley_terry", [], 1).run()
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "scipy.sparse" in loaded
    assert not {"scipy.linalg", "scipy.sparse.linalg", "scipy.sparse.csgraph"} & set(loaded)

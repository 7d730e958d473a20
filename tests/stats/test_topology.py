import numpy as np
import pytest

from benchmarks.leaderboards.coverage import Crowd
from benchmarks.leaderboards.paper import TOPOLOGIES, predicted_error, simulated_error
from hustings.stats.leaderboard.plan import comparison_error, named_graph
from hustings.stats.leaderboard.scores import fit_leaderboard
from hustings.stats.leaderboard.tally import PairTally
from hustings.stats.leaderboard.topology import (
    Spectrum,
    expected_error,
    minimax_bounds,
    spectrum,
    suggest_pairs,
)


def spectrum_of(name, size):
    graph = named_graph(name, size)
    return spectrum(size, [(graph, np.ones(len(graph.first)))])


@pytest.mark.parametrize("d", [8, 32])
def test_spectra_match_their_closed_forms(d):
    expected = {
        "complete": (2 / (d - 1), (d - 1) ** 2 / 2),
        "star": (1 / (d - 1), (d - 1) ** 3 / d),
        "cycle": (4 * np.sin(np.pi / d) ** 2 / d, d * (d**2 - 1) / 12),
        "path": (4 * np.sin(np.pi / d / 2) ** 2 / (d - 1), (d - 1) * (d**2 - 1) / 6),
    }
    for name, figures in expected.items():
        found = spectrum_of(name, d)
        assert (found.lambda_2, found.trace_inverse) == pytest.approx(figures)
    assert spectrum_of("hypercube", d).lambda_2 == pytest.approx(4 / (d * np.log2(d)))


@pytest.mark.parametrize("name", TOPOLOGIES)
def test_a_topology_connects_any_number_of_candidates(name):
    assert all(named_graph(name, size).component.max() == 0 for size in range(2, 40))


@pytest.mark.parametrize("size", [50, 64, 200])
def test_the_expander_is_nearly_as_good_as_asking_every_pair(size):
    assert len(named_graph("expander", size).first) < 5.2 * size
    assert spectrum_of("expander", size).trace_inverse < 1.4 * spectrum_of("complete", size).trace_inverse


@pytest.mark.parametrize(
    ("name", "spread"), [("complete", 0), ("star", 0), ("lattice", 0), ("complete", 0.5)]
)
def test_the_predicted_error_is_what_a_simulation_finds(name, spread):
    graph = named_graph(name, 16)
    simulated = simulated_error(graph, 3000, 80, np.random.default_rng(0), spread)
    assert simulated == pytest.approx(predicted_error(graph, 3000, spread), rel=0.15)


def test_the_wrong_model_leaves_an_error_that_answers_do_not_remove():
    graph, rng = named_graph("complete", 16), np.random.default_rng(0)
    assert simulated_error(graph, 20_000, 30, rng, wrong_share=1) / 16 == pytest.approx(0.16, rel=0.25)


@pytest.mark.parametrize(
    ("model", "information"), [("thurstone", 2 / np.pi), ("bradley_terry", 1 / 4), ("paired_linear", 1)]
)
def test_for_equal_scores_the_error_follows_from_the_trace(model, information):
    error = comparison_error(named_graph("cycle", 16), model, 5000, 0, np.random.default_rng(0))
    assert error == pytest.approx(spectrum_of("cycle", 16).trace_inverse / (5000 * information))


def test_minimax_constants():
    def in_units(model, limit):
        lower, upper = minimax_bounds(model, Spectrum(1, 1, 1), 10, 1000, 1, limit)
        return lower * 1000 / 10, upper * 1000 / 9

    assert in_units("paired_linear", 1) == pytest.approx((3.74e-5, 1), rel=3e-3)
    assert in_units("bradley_terry", 1) == pytest.approx((2.92e-4, 4 * np.cosh(1) ** 4), rel=3e-3)
    assert in_units("thurstone", 1) == pytest.approx((2.30e-4 * 0.0222326, 49.377), rel=3e-3)
    assert minimax_bounds("thurstone", Spectrum(1, 1, 1), 3, 1000, 1, 100) == (None, None)
    assert minimax_bounds("thurstone", Spectrum(0, 1, 1), 10, 1000, 1, 1) == (None, None)


def test_each_suggested_pair_is_the_best_that_is_left():
    size = 8
    scores = fit_leaderboard(
        PairTally.of(*Crowd(size, 60, 1).answer(np.random.default_rng(0))), size, "bradley_terry"
    )
    information = np.linalg.pinv(scores.parts[0].covariance.matrix, rtol=1e-9)

    def answered(left, right):
        row, gap = np.eye(size)[left] - np.eye(size)[right], scores.estimate[left] - scores.estimate[right]
        return information + np.outer(row, row) / (2 + 2 * np.cosh(gap))

    error, pairs = expected_error(scores), list(zip(*np.triu_indices(size, 1), strict=True))
    for suggested in suggest_pairs(scores, 4):
        errors = {pair: np.trace(np.linalg.pinv(answered(*pair), rtol=1e-9)) for pair in pairs}
        best = min(errors, key=errors.get)
        assert (suggested.left, suggested.right) == best
        assert suggested.error_reduction == pytest.approx(error - errors[best])
        information, error = answered(*best), errors[best]
        pairs.remove(best)

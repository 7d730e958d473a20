"""Controlled scores, and the warning of an explained lead. The benchmark has more runs."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, special

from benchmarks.leaderboards.controls import (
    COVERED,
    FIXED,
    LIKED,
    WARNED,
    Evaluation,
    agreement_coverage,
    coverage,
    warned,
)
from hustings.stats.leaderboard.controls import Confounded, Separated
from hustings.stats.leaderboard.details import LEFT_LENGTH, RIGHT_LENGTH, SIDE, Answers, Details
from hustings.stats.leaderboard.lead import explain_lead
from hustings.stats.leaderboard.scores import fit_leaderboard
from hustings.stats.leaderboard.tally import RECORD, PairTally

GRADIENTS = {
    "bradley_terry": lambda y, gap: (y + 1) / 2 - special.expit(gap),
    "thurstone": lambda y, gap: y * np.exp(-(gap**2) / 2) / special.ndtr(y * gap),
    "paired_linear": lambda y, gap: y - gap,
}


def draw(rng, count, size=6, people=200):
    left = rng.integers(size, size=count)
    right = (left + rng.integers(1, size, size=count)) % size
    covariates = np.column_stack([np.ones(count), 500 * (rng.normal(size=count) + left - right)])
    gap = (right - left) / 3 + covariates @ [0.3, 0.001]
    return rng.integers(people, size=count), left, right, np.sign(gap + rng.logistic(size=count)), covariates


def estimates(scores):
    coefficients = scores.controls.intervals(FIXED)
    errors = np.append(np.sqrt(scores.errors.variance), coefficients.standard_error)
    return np.append(scores.estimate, coefficients.estimate), errors


@pytest.mark.parametrize("model", GRADIENTS)
def test_scores_and_coefficients_are_those_of_a_plain_regression(model):
    _, left, right, won, covariates = answers = draw(np.random.default_rng(0), 2000)
    design = np.column_stack([(np.eye(6)[left] - np.eye(6)[right])[:, 1:], covariates / [1, 1000]])
    plain = optimize.root(lambda x: design.T @ GRADIENTS[model](won, design @ x), np.zeros(7), tol=1e-12).x
    own = np.append(0, plain[:5])
    found, _ = estimates(fit_leaderboard(PairTally.of(*answers), 6, model))
    assert found * ([1] * 7 + [1000]) == pytest.approx([*own - own.mean(), *plain[5:]], abs=1e-6)


def test_errors_are_the_sandwich_by_annotator():
    who, left, right, won, covariates = (
        np.repeat(each, 3, axis=0) for each in draw(np.random.default_rng(1), 4000)
    )
    found, errors = estimates(
        fit_leaderboard(PairTally.of(who, left, right, won, covariates), 6, "bradley_terry")
    )
    design = np.column_stack([np.eye(6)[left] - np.eye(6)[right], covariates])
    chance = special.expit(design @ found)
    bread = np.linalg.pinv(design.T @ (design * (chance * (1 - chance))[:, None]), rcond=1e-12)
    by_person = np.eye(200)[who].T @ (design * ((won + 1) / 2 - chance)[:, None])
    assert errors == pytest.approx(np.linalg.norm(by_person @ bread, axis=0), rel=0.02)


def test_components_share_the_coefficients_and_an_unbeaten_candidate_changes_nothing():
    who, left, right, won, covariates = draw(np.random.default_rng(2), 1000)
    alone, _ = estimates(fit_leaderboard(PairTally.of(who, left, right, won, covariates), 6, "bradley_terry"))
    copies = [(who, left + first, right + first, won, covariates) for first in range(0, 180, 6)]
    unbeaten = who[:5], np.full(5, 180), right[:5], np.ones(5), covariates[:5]
    tally = PairTally.of(*map(np.concatenate, zip(*copies, unbeaten, strict=True)))
    scores = fit_leaderboard(tally, 182, "bradley_terry")
    found, _ = estimates(scores)
    assert np.append(found[174:180], found[-2:]) == pytest.approx(alone, abs=1e-8)
    assert np.flatnonzero(scores.unbounded).tolist() == [180] and np.isnan(found[181])


def test_an_outlying_covariate_does_not_stop_the_fit():
    who, left, right, won, covariates = draw(np.random.default_rng(3), 1000)
    without, _ = estimates(
        fit_leaderboard(
            PairTally.of(who[1:], left[1:], right[1:], won[1:], covariates[1:]), 6, "bradley_terry"
        )
    )
    covariates[0, 1] = 1e6 * won[0]
    found, _ = estimates(fit_leaderboard(PairTally.of(who, left, right, won, covariates), 6, "bradley_terry"))
    assert found == pytest.approx(without, abs=1e-6)


def test_what_cannot_be_told_apart_or_has_no_finite_coefficient_is_refused():
    who, left, right, won, covariates = draw(np.random.default_rng(4), 500)
    length = np.log([3, 1, 4, 1, 5, 9])
    for added in length[left] - length[right], covariates @ [2, 3]:
        with pytest.raises(Confounded) as error:
            fit_leaderboard(
                PairTally.of(who, left, right, won, np.column_stack([covariates, added])), 6, "thurstone"
            )
        assert error.value.place == 2
    with pytest.raises(Separated):
        fit_leaderboard(
            PairTally.of(who, left, right, np.sign(covariates[:, 1]), covariates), 6, "bradley_terry"
        )


def test_a_handful_of_answers_gives_finite_bounds_or_a_refusal():
    rng, fitted = np.random.default_rng(5), 0
    for _ in range(150):
        answers = draw(
            rng, int(rng.integers(1, 40)), size := int(rng.integers(2, 7)), int(rng.integers(1, 9))
        )
        try:
            scores = fit_leaderboard(PairTally.of(*answers), size, str(rng.choice(list(GRADIENTS))))
        except (Confounded, Separated):
            continue
        found, known = scores.intervals(FIXED), np.isfinite(scores.estimate)
        assert np.isfinite([*found.upper[known], *scores.controls.intervals(FIXED).upper]).all()
        fitted += 1
    assert 50 < fitted < 150


@pytest.mark.parametrize("study", [LIKED, replace(LIKED, judge=True)], ids=["people", "judge"])
def test_controlled_scores_cover_the_truth_and_are_not_wide(study):
    scores, coefficients, _, radius = coverage(study, 100, polled=False)
    assert scores <= 0.05 and coefficients <= 0.08 and radius < 3.8


def test_a_judges_votes_err_together_within_a_prompt():
    study, rng = COVERED["a judge, 20 prompts"], np.random.default_rng(6)
    fits = [study.fit(study.draw(rng)) for _ in range(60)]
    claimed = np.sqrt(np.mean([each.errors.variance for each in fits]))
    assert claimed == pytest.approx(
        np.sqrt(np.var([each.estimate for each in fits], axis=0).mean()), rel=0.15
    )


@pytest.mark.parametrize("truth", WARNED)
def test_the_warning_appears_where_a_liking_was_planted_and_seldom_elsewhere(truth):
    if truth.startswith("a liking"):
        study, rng = WARNED[truth], np.random.default_rng(7)
        assert all(study.warning(study.draw(rng)).leader == "2" for _ in range(5))
    else:
        assert warned(replace(WARNED[truth], answers=1500), 10)[0] <= 0.05


def test_a_liking_that_explains_little_of_the_lead_draws_no_warning():
    study = Evaluation(scores=(2, 0, 0, 0), verbosity=(0.3, 0, 0, 0), liking=0.6, side=0.5)
    assert study.warning(study.draw(np.random.default_rng(8))) is None


def test_an_answer_that_a_weight_repeats_is_no_evidence_of_a_liking():
    rows = [(who, 0, 1, 1 if who < 8 else -1) for who in range(10)] + [
        (0, 1, 0, 1),
        (1, 1, 0, 1),
        (2, 1, 0, -1),
    ]
    records = np.repeat(np.array([(*row, np.nan) for row in rows], RECORD), 100)
    details = Details(len(records)).having({SIDE: 1.0, LEFT_LENGTH: 1.0, RIGHT_LENGTH: 1.0})
    assert explain_lead(Answers(records, details), 2, 0, ["position"]) is None
    records["annotator"] = -1
    assert explain_lead(Answers(records, details), 2, 0, ["position"]) is not None


def test_the_interval_of_agreement_covers_and_is_not_wide():
    missed, radius = agreement_coverage(100, 200)
    assert missed <= 0.08 and radius < 0.05

"""A ranking's `top` under a budget, and with candidates that exclude each other."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hustings.stats.budget import Constraint
from hustings.stats.top import TopRule
from tests.service.test_small_studies import play
from tests.support.driving import ok, options, refused

QUALITY = 6, 5, 4, 3, 2.99, 1, 0
COSTS = 60, 30, 50, 10, 45, 10, 200
LABELS = {0: "square", 1: "square"}


@pytest.fixture(scope="module")
def study(sqlite_study):
    terms = [
        {"cost": cost} | ({"exclusive": LABELS[place]} if place in LABELS else {})
        for place, cost in enumerate(COSTS)
    ]
    candidates = [each | more for each, more in zip(options(7), terms, strict=True)]
    play(study := sqlite_study(candidates=candidates, margin=0.01, questions_per_ballot=10), 400, QUALITY)
    return study


def test_a_budget_takes_each_that_fits_down_the_ranking(study):
    ranking = study.get("/ranking", budget=80)
    assert [ranking["top"][name] for name in ("ids", "cost", "decided")] == [["c0", "c3", "c5"], 80, True]
    assert [each["id"] for each in ranking["candidates"] if each["chance_top"] > 0.5] == ["c0", "c3", "c5"]
    assert study.get("/ranking", budget=80, top=2)["top"]["ids"] == ["c0", "c3"]
    assert study.get("/ranking", budget=40)["top"]["ids"] == ["c1", "c3"]


def test_a_close_race_for_the_last_money_is_not_decided(study):
    top = study.get("/ranking", budget=155)["top"]
    assert top["ids"][:2] == ["c0", "c2"] and not top["decided"]


def test_two_that_exclude_each_other_are_never_both_in_the_top(study):
    assert study.get("/ranking", top=2)["top"]["ids"] == ["c0", "c2"]


def test_a_budget_needs_costs_and_something_that_fits(study, sqlite_study):
    ranking = study.get("/ranking", budget=5)
    assert ranking["top"] is None and "No candidate is within the budget." in ranking["warnings"]
    refused(sqlite_study().request("GET", "/ranking", budget=5), 422, "invalid_request")
    ok(study.request("GET", "/ranking", budget=10))


@given(st.integers(0, 2**32), st.integers(1, 8))
def test_the_top_changes_only_if_a_rival_passes_one_whose_place_it_could_take(seed, size):
    rng = np.random.default_rng(seed)
    constraint = Constraint(rng.integers(0, 5, 8).astype(float), rng.integers(-2, 3, 8).clip(-1), 7)
    rule, estimates = TopRule(size, constraint), rng.normal(size=8)
    chosen = rule.choose(estimates, np.argsort(-estimates))
    assert constraint.allows(chosen.tolist()) and (
        len(chosen) == size or not constraint.can_join(chosen.tolist()).any()
    )
    others = np.setdiff1d(np.arange(8), chosen)
    contested = rule.could_replace(chosen, others)
    for truth in estimates + rng.normal(0, 0.5, (20, 8)):
        if not (contested & (truth[others] > truth[chosen, None])).any():
            assert set(rule.choose(truth, np.argsort(-truth))) == set(chosen)

from itertools import combinations

import numpy as np
import pytest

from benchmarks.worlds.committees import clustered
from benchmarks.worlds.directions import unit
from tests.service.test_committees import IDS, audit, committee, names, people, town
from tests.support.driving import by_type, ok, options, refused
from tests.support.servers import wait_until

COSTS = dict(zip(IDS, [0.7, 0.2, 0.1, 0.3, 0.3, 0.4], strict=True))


def priced(costs=COSTS, rivals=()):
    return [
        each | {"cost": costs.get(each["id"]), "exclusive": "site" if each["id"] in rivals else None}
        for each in options(6)
    ]


@pytest.fixture(scope="module")
def projects(sqlite_study):
    study = sqlite_study(candidates=priced(rivals=["c0", "c5"]))
    study.play(people(town(400)))
    return study


@pytest.mark.parametrize("tenths", [1, 3, 6, 10])
def test_no_allowed_committee_is_better_than_the_one_chosen(projects, tenths):
    allowed = [
        each
        for size in range(1, 7)
        for each in combinations(IDS, size)
        if sum(round(10 * COSTS[name]) for name in each) <= tenths and not {"c0", "c5"} <= set(each)
    ]
    found = committee(projects, budget=tenths / 10)
    assert tuple(sorted(names(found))) in allowed
    assert found["search"] == "exact"
    assert found["model_estimate"] == pytest.approx(
        max(committee(projects, members=each)["model_estimate"] for each in allowed), abs=1e-6
    )
    assert [each["cost"] for each in found["members"]] == [COSTS[name] for name in names(found)]
    assert found["cost"] == round(sum(COSTS[name] for name in names(found)), 1)
    assert tuple(sorted(found["top_by_welfare"]["members"])) in allowed
    assert found["top_by_welfare"]["cost"] <= tenths / 10


def test_a_budget_buys_as_many_as_it_can_unless_told_otherwise(projects):
    assert len(names(committee(projects, budget=100))) == 5
    assert sorted(names(committee(projects, budget=0.3))) == ["c1", "c2"]
    assert names(committee(projects, budget=0.6, size=1)) == ["c1"]
    assert names(committee(projects, budget=0.1, size=20)) == ["c2"]
    assert names(committee(projects, budget=0.5, keep="c4")) == ["c4", "c1"]
    assert "c5" not in names(committee(projects, budget=0.6, min_welfare=-0.1))


def test_rivals_are_never_chosen_together_but_can_be_evaluated(projects):
    assert names(committee(projects, size=2)) == ["c0", "c4"]
    assert "c5" not in names(committee(projects, size=5, keep="c0"))
    assert "“Option 0” and “Option 5” share" in committee(projects, members=["c0", "c5"])["warnings"][0]
    dear = committee(projects, members=["c0", "c1"], budget=0.5)
    assert (dear["cost"], dear["top_by_welfare"]["members"]) == (0.9, ["c1", "c2"])
    assert "They cost 0.9, and the budget is 0.5" in dear["warnings"][0]
    assert committee(projects, members=["c0"], budget=0)["top_by_welfare"] is None


@pytest.mark.parametrize(
    ("params", "status", "cause"),
    [
        ({"budget": 0.05}, 422, "the cheapest candidate costs 0.1"),
        ({"budget": -1}, 422, "budget"),
        ({"budget": "nan"}, 422, "budget"),
        ({"budget": 0.8, "keep": ["c0", "c1"]}, 422, "They cost 0.9"),
        ({"keep": ["c0", "c5"]}, 422, "“Option 0” and “Option 5” share an exclusive label"),
        ({"size": 6}, 422, "allow only 5"),
        ({"budget": 0.1, "min_welfare": 0.3}, 409, "within the budget"),
    ],
)
def test_an_impossible_budget_is_refused_with_its_cause(projects, params, status, cause):
    code = "invalid_request" if status == 422 else "too_few_candidates"
    assert cause in refused(projects.request("GET", "/committee", **params), status, code)


def test_a_missing_cost_is_named_until_it_is_given(new_study):
    study = new_study(candidates=priced(COSTS | {"c3": None}))
    for path in "/committee", "/ranking":
        assert "“Option 3” has none." in refused(study.request("GET", path, budget=1), 422, "invalid_request")
    assert committee(study, members=["c1", "c2"], budget=1)["cost"] == 0.3
    assert committee(study, members=["c1", "c3"])["cost"] is None
    ok(study.request("PATCH", "/candidates/c3", {"cost": 0}))
    assert committee(study, budget=1)["too_few_answers"]


def test_the_automatic_audit_keeps_rivals_apart_and_is_no_reason_to_overspend(sqlite_study):
    study = sqlite_study(candidates=priced(rivals=["c0", "c5"]), committee_size=2)
    study.play(people(town(300)))
    wait_until(lambda: [sorted(each["members"]) for each in study.get("/audits")["audits"]] == [["c0", "c4"]])
    assert committee(study, budget=0.5)["cost"] <= 0.5
    assert len(names(committee(study, budget=100))) == 5
    audit(study, "c0", "c5")
    assert names(committee(study)) == ["c0", "c4"]


def test_posted_candidates_bring_their_costs_and_cheap_ones_are_found_among_thousands(sqlite_study):
    rng = np.random.default_rng(2)
    world = clustered(rng, dimension=4, people=200)
    study = sqlite_study(kind="directions", dimension=4)
    study.play({str(number): by_type(theta) for number, theta in enumerate(world.types)})
    vectors = unit(rng.standard_normal((2_500, 4)))
    posted = [{"id": f"new{n}", "features": each, "cost": 10} for n, each in enumerate(vectors.tolist())]
    cheap = np.argsort(vectors @ world.types.mean(axis=0))[:3]
    for number, label in zip(cheap, ["site", "site", None], strict=True):
        posted[number] |= {"cost": 1, "exclusive": label}
    found = ok(study.request("POST", "/committee", {"candidates": posted}, budget=13))
    assert sorted(each["cost"] for each in found["members"]) == [1, 1, 10]
    assert f"new{cheap[2]}" in names(found)
    assert (found["cost"], found["search"]) == (12, "greedy_swaps")

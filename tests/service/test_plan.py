import json

import numpy as np
import pytest
from typer.testing import CliRunner

from benchmarks.planning import accuracy as plan_accuracy
from benchmarks.planning import typical as typical_plans
from benchmarks.worlds.lists import ListStudy, Scorers
from hustings.cli import app
from hustings.schemas.plan import PlanRequest
from hustings.stats.bounds import Guarantee
from hustings.stats.focus import focus_shares
from hustings.stats.margin import MarginTest
from hustings.stats.plan import imagined, steering
from hustings.studies.prospects import Prospect
from tests.support.driving import ok, options, refused
from tests.support.servers import admin_client


@pytest.fixture(scope="module")
def plan(sqlite_server):
    with admin_client(sqlite_server) as client:
        yield lambda **body: client.post("/plan", json=body)


@pytest.mark.parametrize(("case", "studies"), [(0, 41), (3, 7), (7, 21), (9, 31), (10, 15)])
def test_the_expected_count_is_near_what_simulated_studies_need(case, studies):
    planned, counts = plan_accuracy.compare(plan_accuracy.CASES[case], studies)
    assert planned.expected == pytest.approx(np.median(counts), rel=0.25)
    assert counts.max() <= planned.worst_case


@pytest.mark.parametrize(
    ("ask", "case", "studies"), [("rank", 1, 15), ("best_worst", 2, 61), ("rating", 5, 15)]
)
def test_so_is_the_count_for_other_types_of_question(ask, case, studies):
    planned, counts = plan_accuracy.compare(plan_accuracy.cases_for(ask)[case], studies)
    assert planned.expected == pytest.approx(np.median(counts), rel=0.25)
    assert counts.max() <= planned.worst_case


@pytest.mark.parametrize(("sampling", "studies"), [("uniform", 201), ("focus", 61)])
def test_the_typical_case_is_near_simulated_studies_of_lists_from_a_population(sampling, studies):
    rng = np.random.default_rng(0)
    votes = np.digitize(rng.uniform(-1, 1, 100) + rng.normal(size=(400, 100)), [-0.4, 0.4]).astype(float)
    case = {"candidates": 10, "margin": 0.15, "annotators": 100, "sampling": sampling}
    told, (lower, upper) = typical_plans.planned(case | typical_plans.traits(votes, case))
    found, counts = typical_plans.simulated(votes, case, studies)
    for name, tolerance in ("typical", 0.25), ("regret_bound", 0.3), ("half_width", 0.2):
        assert told[name] == pytest.approx(found[name], rel=tolerance)
    for name, tolerance in (
        ("chance_decided", 0.2),
        ("chance_best", 0.15),
        ("expected_regret", 0.01),
        ("ruled_out", 2),
    ):
        assert told[name] == pytest.approx(found[name], abs=tolerance)
    assert 0.65 < np.mean((lower <= counts) & (counts <= upper)) < 0.95


def test_a_panel_is_planned_with_the_error_of_its_questions_alone(plan):
    rng = np.random.default_rng(0)
    scores = rng.uniform(-0.7, 0.7, (8, 1)) + rng.normal(size=(200, 8, 1)) + rng.normal(size=(200, 8, 50))
    study = ListStudy(Scorers(scores), rng, (1,), questions_per_ballot=100)
    members = study.arrive(5)
    for _ in range(4):
        study.ask(members)
    found = study.standing(Guarantee("anytime", 0.05, panel=True)).values
    shape = {"kind": "list", "candidates": 8, "contexts": 50, "annotators": 5, "ties": 0}
    shape |= {"questions_per_ballot": 100, "ballots_per_annotator": 4}
    panel, population = (
        ok(plan(**shape, speaks_for=each))["learning"]["half_width"] for each in ("panel", "population")
    )
    assert panel == pytest.approx(np.median(found.upper - found.lower) / 2, rel=0.2)
    assert population > 3 * panel
    exact = ok(plan(kind="list", candidates=8, annotators=5, questions_per_ballot=28, speaks_for="panel"))
    assert exact["learning"]["half_width"] < 1e-6 and exact["learning"]["chance_best"] == 1


def test_the_typical_count_of_a_directions_study_is_near_simulated_ones():
    planned, counts = plan_accuracy.compare(plan_accuracy.OTHER_KINDS[0], 61)
    assert planned.typical == pytest.approx(np.median(counts), rel=0.25)


@pytest.mark.parametrize("top", [1, 3])
def test_imagined_studies_are_steered_as_real_ones_are(top):
    run = imagined._Run(Prospect.of(PlanRequest(kind="list", candidates=8, top=top, margin=0.1)).dead_heat)
    run.grow(400)
    test, wanted = run.poll.test, steering.wanted_shares(run.poll)
    for study in range(5):
        one, order = MarginTest(test.leads[study], test.errors[study], test.level), run.poll.order[study, 0]
        real = focus_shares(one, one.regret_bound(2), 0.1)
        assert wanted[study, 0, order] == pytest.approx(real, abs=0.03)


@pytest.mark.parametrize(
    "shape",
    [
        {"kind": "list", "candidates": 12},
        {"kind": "list", "candidates": 12, "top": 4, "sampling": "focus"},
        {"kind": "list", "candidates": 8, "ask": "rating", "objective": "risk_adjusted"},
        {"kind": "list", "candidates": 8, "bounds": "worst_case", "sampling": "focus"},
        {"kind": "features", "candidates": 12, "contexts": 2},
        {"kind": "directions", "dimension": 4, "candidates": 8, "objective": "nash"},
    ],
)
def test_more_annotators_show_more(plan, shape):
    found = ok(plan(**shape, annotators=30))
    assert found["margin"] == 0.1
    assert found["typical_lower"] < found["typical"] < min(found["typical_upper"], found["expected"])
    few, many = found["learning"], ok(plan(**shape, annotators=found["typical"]))["learning"]
    assert few["chance_decided"] < 0.1 and many["chance_decided"] == pytest.approx(0.5, abs=0.2)
    for name in "regret_bound", "expected_regret", "half_width":
        assert many[name] < few[name]
    for name in "chance_best", "chance_within_margin", "truly_top", "ruled_out":
        assert many[name] > few[name]


def test_with_no_scatter_the_typical_case_is_a_dead_heat(plan):
    found = ok(plan(kind="list", candidates=12, margin=0.1, scatter=0, ties=0))
    assert found["typical"] == pytest.approx(found["expected"], rel=0.02)
    assert found["learning"] is None


def test_the_recommendation_suits_the_budget_and_holds_when_it_is_followed(plan):
    shape = {"kind": "list", "candidates": 30, "margin": 0.1}
    ample, tight, hopeless = (ok(plan(**shape, annotators=each))["recommended"] for each in (9_000, 700, 20))
    assert (ample["sampling"], ample["questions_per_ballot"]) == ("uniform", 5)
    assert tight["sampling"] == "focus" and 5 < tight["taps"] <= hopeless["taps"] <= 21
    assert "undecided" in hopeless["reason"] and "four studies in five" in tight["reason"]
    assert {each["ask"] for each in tight["compared"]} == {"pair", "rank"}
    assert all(abs(each["taps"] - 5) <= 1 for each in tight["compared"])

    way = {name: tight[name] for name in ("ask", "questions_per_ballot", "sampling")}
    followed = ok(plan(**shape, **way, annotators=700))
    assert followed["typical"] == tight["typical"] and followed["learning"]["chance_decided"] > 0.7


def test_focus_is_not_recommended_where_it_cannot_help(plan):
    for shape in {"objective": "risk_adjusted"}, {"candidates": 3}, {"kind": "features", "contexts": 2}:
        assert ok(plan(**{"kind": "list", "margin": 0.2} | shape))["recommended"]["sampling"] == "uniform"


def test_a_list_too_long_to_follow_says_so(plan):
    found = ok(plan(kind="list", candidates=500, annotators=300))
    assert found["learning"]["chance_best"] is None and "rough" in found["assumes"][-1]


def test_the_command_plans_for_larger_orders_with_fewer_people():
    def expected(options):
        command = f"plan --margin 0.1 --json {options}".split()
        return json.loads(CliRunner().invoke(app, command).output)["expected"]

    assert expected("") > expected("--ask rank") > expected("--ask rank --set options_per_question=8")


@pytest.mark.parametrize(
    "shape",
    [
        {"kind": "list", "candidates": options(6)},
        {"kind": "features", "candidates": 40, "contexts": 10},
        {
            "kind": "directions",
            "candidates": [{"id": "a", "features": [1, 0]}, {"id": "b", "features": [0, 2]}],
        },
    ],
)
@pytest.mark.parametrize("objective", ["welfare", "risk_adjusted"])
def test_half_the_margin_takes_about_four_times_the_annotators(plan, shape, objective):
    wide, narrow = (ok(plan(**shape, objective=objective, margin=margin)) for margin in (0.1, 0.05))
    assert 3.3 < narrow["expected"] / wide["expected"] < 4.7
    assert wide["for_half_width"] < wide["worst_case"] > wide["expected"]
    counts = [each["expected"] for each in wide["lengths"]]
    assert counts == sorted(counts, reverse=True) and wide["expected"] in counts


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"kind": "list", "margin": 0}, 422, "margin"),
        ({"kind": "list", "annotators": 0}, 422, "annotators"),
        ({"kind": "list", "scatter": 0.9}, 422, "`scatter` can be at most 0.52"),
        ({"kind": "directions"}, 422, "`dimension`"),
        ({"kind": "features", "candidates": 5, "contexts": 5}, 422, "two candidates"),
        ({"kind": "list", "objective": "nash", "offset": 0.5}, 422, "`offset`"),
        ({"kind": "list", "objective": "risk_adjusted", "questions_per_ballot": 1}, 409, "disagree"),
        ({"kind": "list", "objective": "nash", "offset": 1, "margin": 0.01}, 409, "No number of annotators"),
    ],
)
def test_a_plan_that_cannot_be_made_says_why(plan, body, status, cause):
    code = "invalid_request" if status == 422 else "not_identifiable"
    assert cause in refused(plan(**{"margin": 0.1} | body), status, code)


def test_a_plan_needs_a_margin_or_annotators(plan):
    assert "`annotators`" in refused(plan(kind="list"), 422, "invalid_request")
    assert "With 300 annotators" in CliRunner().invoke(app, ["plan", "--annotators", "300"]).output


def test_the_command_gives_the_same_plan_without_a_server(plan):
    command, expected = (
        ["plan", "--margin", "0.1", "--dimension", "4"],
        ok(plan(kind="directions", dimension=4, margin=0.1)),
    )
    assert json.loads(CliRunner().invoke(app, [*command, "--json"]).output) == expected
    assert f"{expected['expected']:,} annotators" in CliRunner().invoke(app, command).output

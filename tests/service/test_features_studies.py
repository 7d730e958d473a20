"""Features studies, and lists with contexts, through the service."""

import json
from itertools import combinations

import numpy as np
import pytest

from benchmarks.worlds.features import World
from benchmarks.worlds.truth import win_rates
from tests.support.driving import by_scores, ok, refused, side

MODELS = ["steady-7b", "edgy-13b", "plain-3b", "weak-1b"]


def prompts(count, first=0):
    return [{"id": f"p{number}", "text": f"Prompt {number}"} for number in range(first, first + count)]


def responses(features, size, first=0):
    return [
        {"id": f"r{number}", "context": f"p{number // size}", "features": vector}
        for number, vector in enumerate(features.tolist(), first)
    ]


def people(utilities, rng, count, prefix="a"):
    rows = [by_scores({f"r{number}": each for number, each in enumerate(row)}) for row in utilities.tolist()]
    return {f"{prefix}{number}": rows[row] for number, row in enumerate(rng.integers(len(rows), size=count))}


def assert_covered(result, truth):
    assert {row["id"] for row in result["candidates"]} == set(truth)
    for row in result["candidates"]:
        assert row["lower"] <= truth[row["id"]] <= row["upper"], row


@pytest.fixture(scope="module")
def aligned(sqlite_study):
    """50 prompts of 4 responses, added in two requests and answered by 1,500 people."""
    rng = np.random.default_rng(0)
    world = World.draw(rng, dimension=4, people=100)
    features, utilities = world.candidates(rng, 200)
    given = responses(features, 4)
    study = sqlite_study(kind="features", contexts=prompts(25), candidates=given[:100])
    ok(study.request("POST", "/candidates", {"contexts": prompts(25, 25), "candidates": given[100:]}))
    study.play(people(utilities, rng, 1500))
    return study, world, utilities


def objectives(rates):
    return {
        "welfare": rates.mean(axis=0),
        "risk_adjusted": rates.mean(axis=0) - rates.std(axis=0),
        "nash": np.exp(np.log(3 * 0.75 + rates).mean(axis=0)) - 3 * 0.75,
    }


@pytest.mark.parametrize("objective", ["welfare", "risk_adjusted", "nash"])
def test_responses_are_ranked_for_an_asked_prompt_and_a_new_one(aligned, objective):
    study, world, utilities = aligned
    features, new_utilities = world.candidates(np.random.default_rng(1), 4)
    body = {
        "candidates": [{"id": f"r{28 + row}", "features": each} for row, each in enumerate(features.tolist())]
    }
    asked = study.get("/ranking", context="p7", objective=objective)
    unseen = ok(study.request("POST", "/ranking", body, objective=objective))
    for result, known in (asked, utilities[:, 28:32]), (unseen, new_utilities):
        truth = dict(zip(["r28", "r29", "r30", "r31"], objectives(win_rates(known))[objective], strict=True))
        assert_covered(result, truth)
        assert truth[result["winner"]["id"]] > max(truth.values()) - 0.1
        assert result["fit"]["explained"] > 0.9


def test_moments_are_for_one_context(aligned):
    study, _, utilities = aligned
    truth = np.mean(win_rates(utilities[:, :4]) ** 2, axis=0)
    assert_covered(study.get("/moments", context="p0", order=2), {f"r{row}": truth[row] for row in range(4)})
    assert "Name one as `context`" in refused(study.request("GET", "/moments"), 422, "invalid_request")
    refused(study.request("GET", "/ranking", context="nowhere"), 404, "context_not_found")


def top_choice(rates, members):
    return rates[:, members].max(axis=1).mean()


def test_committees_serve_an_asked_prompt_and_a_new_one(aligned):
    study, world, utilities = aligned
    features, new_utilities = world.candidates(np.random.default_rng(6), 8)
    body = {"candidates": [{"id": f"r{row}", "features": each} for row, each in enumerate(features.tolist())]}
    asked, unseen = (
        study.get("/committee", context="p0", size=2),
        ok(study.request("POST", "/committee", body, size=2)),
    )
    for result, rates in (asked, win_rates(utilities[:, :4])), (unseen, win_rates(new_utilities)):
        reached = top_choice(rates, [int(member["id"][1:]) for member in result["members"]])
        assert result["lower"] <= reached <= result["upper"]
        assert (
            reached > max(top_choice(rates, pair) for pair in combinations(range(rates.shape[1]), 2)) - 0.08
        )


def test_an_audit_compares_the_favourite_within_its_context(sqlite_study):
    rng = np.random.default_rng(7)
    study = sqlite_study(
        kind="features", contexts=prompts(3), candidates=responses(rng.standard_normal((12, 2)), 4)
    )
    utilities = rng.standard_normal((20, 12))
    ok(study.request("POST", "/audits", {"members": ["r4", "r6"]}))
    study.play(people(utilities, rng, 1000))
    result = study.get("/committee", context="p1", members=["r4", "r6"])
    assert result["audited"] == 1000
    assert (
        result["lower"]
        <= top_choice(win_rates(utilities[:, 4:8]), [0, 2])
        <= result["upper"]
        < result["lower"] + 0.25
    )


def test_a_ballot_shows_the_prompt_and_two_of_its_responses(aligned):
    for question in ok(aligned[0].take(preview=True))["questions"]:
        number = int(question["left"]["id"][1:]) // 4
        assert int(question["right"]["id"][1:]) // 4 == number
        assert question["context"] == {"id": f"p{number}", "text": f"Prompt {number}"}


def test_candidates_and_contexts_come_and_go(new_study):
    rng = np.random.default_rng(2)
    given, utilities = responses(rng.standard_normal((8, 2)), 4), np.arange(8.0)[None]
    study = new_study(kind="features", contexts=prompts(1), candidates=given[:3])
    study.play(people(utilities, rng, 20))
    ok(study.request("POST", "/candidates", {"contexts": prompts(1, 1), "candidates": given[3:]}))
    study.play(people(utilities, rng, 200, "b"))
    ok(study.request("DELETE", "/candidates/r4"))
    for context, truth in (
        ("p0", {"r3": 1, "r2": 2 / 3, "r1": 0, "r0": -2 / 3}),
        ("p1", {"r7": 2 / 3, "r6": 0, "r5": -2 / 3}),
    ):
        result = study.get("/ranking", context=context)
        assert {row["id"]: row["estimate"] for row in result["candidates"]} == pytest.approx(truth, abs=0.15)
        assert result["winner"]["id"] == next(iter(truth))
    ok(study.request("DELETE", "/candidates/r0"))
    ok(study.request("DELETE", "/candidates/r1"))
    assert "must stay" in refused(study.request("DELETE", "/candidates/r2"), 409, "too_few_candidates")


@pytest.mark.parametrize(
    "vectors", [[[1.5, 2]] * 6, [[0.1, row, 7] for row in range(6)], [[0]] * 3 + [[1e9]] * 3]
)
def test_degenerate_features_still_give_the_right_winner(sqlite_study, vectors):
    study = sqlite_study(
        kind="features", contexts=prompts(1), candidates=responses(np.array(vectors, float), 6), dimension=5
    )
    utilities = np.array([[0, 1, 9, 2, 3, 4]])
    study.play(people(utilities, np.random.default_rng(3), 300))
    result = study.get("/ranking")
    assert_covered(result, {f"r{row}": round(rate, 10) for row, rate in enumerate(win_rates(utilities)[0])})
    assert (result["winner"]["id"], result["winner"]["decided"]) == ("r2", True)


@pytest.mark.parametrize("objective", ["welfare", "risk_adjusted", "nash"])
def test_a_context_of_one_or_none_is_never_asked(sqlite_study, objective):
    rng = np.random.default_rng(4)
    study = sqlite_study(kind="features", contexts=prompts(3), candidates=responses(np.eye(4), 3))
    assert study.get("/ranking", context="p0", objective=objective)["winner"] is None
    study.play(people(np.arange(3)[None], rng, 10))
    alone = study.get("/ranking", context="p1", objective=objective)
    assert [(row["id"], row["lower"], row["upper"]) for row in alone["candidates"]] == [("r3", 0, 0)]
    assert study.get("/ranking", context="p2", objective=objective)["candidates"] == []


def test_a_study_with_nothing_to_compare_says_so(sqlite_study):
    study = sqlite_study(kind="features")
    assert study.get("/ranking")["candidates"] == []
    ok(study.request("POST", "/candidates", {"contexts": prompts(2), "candidates": responses(np.eye(2), 1)}))
    assert "two candidates that differ" in refused(study.take(), 409, "too_few_candidates")


@pytest.mark.parametrize(
    ("candidate", "message"),
    [
        ({"id": "short", "context": "p0", "features": [1]}, "'short' has 1 features, not 4"),
        ({"id": "bare", "context": "p0", "text": "Hi"}, "'bare' needs `features`"),
        ({"id": "loose", "features": [1, 2, 3, 4]}, "'loose' needs `context`"),
        ({"id": "lost", "context": "p99", "features": [1, 2, 3, 4]}, "'p99'"),
    ],
)
def test_a_bad_candidate_is_refused_by_name(aligned, candidate, message):
    response = aligned[0].request("POST", "/candidates", {"candidates": [candidate]})
    assert message in refused(response, 422, "invalid_request")


def models(contexts):
    return [
        {"id": model, "responses": {each["id"]: f"Response {row} to {each['id']}" for each in contexts}}
        for row, model in enumerate(MODELS)
    ]


def test_a_model_study_recovers_welfare_and_spread(sqlite_study):
    """25 annotators give 400 answers each and love one model, which most of the 1,500 who give 5 dislike."""
    rng, contexts = np.random.default_rng(5), prompts(300)
    study = sqlite_study(
        contexts=contexts, candidates=models(contexts), questions_per_ballot=5, ballots_per_annotator=None
    )
    tastes = np.array([[1, -1.5, 0, -1], [0.5, 3, 0, -1]])
    utilities = tastes[:, None] + 0.7 * rng.standard_normal((300, 4))  # [camp, prompt, model]

    def annotator(camp):
        def answer(question):
            row = utilities[camp, int(question["context"]["id"][1:])]
            return side(
                row[MODELS.index(question["left"]["id"])] - row[MODELS.index(question["right"]["id"])]
            )

        return answer

    camps = np.r_[np.ones(25, int), rng.random(1500) < 0.3]
    everyone = [(f"a{number}", annotator(camp)) for number, camp in enumerate(camps)]
    study.play(dict(everyone))
    for _ in range(79):
        study.play(dict(everyone[:25]))

    result = study.get("/ranking")
    assert (result["annotators"], result["answers"]) == (1525, 17_500)
    rates = np.array([win_rates(camp).mean(axis=0) for camp in utilities])[camps]
    for row in result["candidates"]:
        truth = rates[:, MODELS.index(row["id"])]
        assert row["lower"] <= truth.mean() <= row["upper"] < row["lower"] + 0.16
        assert row["spread_lower"] <= truth.std() <= row["spread_upper"]
    divisive = max(result["candidates"], key=lambda row: row["spread"])
    assert (divisive["id"], divisive["spread_lower"] > 0.4) == ("edgy-13b", True)
    assert (result["winner"]["id"], result["winner"]["decided"]) == ("steady-7b", True)


def test_nothing_in_a_ballot_reveals_the_model(sqlite_study):
    study = sqlite_study(contexts=prompts(3), candidates=models(prompts(3)))
    ballot = ok(study.take("ann", study.annotator_key))
    receipt = ok(study.answer(ballot, [{"choice": "left"}], study.annotator_key))
    seen = json.dumps([ballot, receipt, ok(study.take("ann", study.annotator_key))])
    assert not [model for model in MODELS if model in seen]
    assert {(each["left"]["id"], each["right"]["id"]) for each in ballot["questions"]} == {("left", "right")}
    assert all(each["left"]["text"].endswith(each["context"]["id"]) for each in ballot["questions"])


def test_a_missing_response_is_refused_by_name(sqlite_study):
    study = sqlite_study(contexts=prompts(2), candidates=models(prompts(2)))
    for additions, message in [
        ({"candidates": [{"id": "new", "responses": {"p0": "Hi"}}]}, "'new' has no response to context 'p1'"),
        ({"contexts": prompts(1, 2)}, "'steady-7b' has no response to context 'p2'"),
    ]:
        assert message in refused(study.request("POST", "/candidates", additions), 422, "invalid_request")

from itertools import pairwise

import numpy as np
import pytest

from benchmarks.worlds.committees import ListWorld, clustered
from benchmarks.worlds.directions import unit
from hustings.designs import population
from tests.support.driving import by_scores, by_type, ok, options, refused
from tests.support.people import people
from tests.support.servers import wait_until

# The majority's three favourites have the highest welfare, and leave the minority with nothing.
CAMPS = np.array([[9, 7, 6, 3, 2, 0], [0, 1, 2, 3, 4, 9]])
IDS = [each["id"] for each in options(6)]


def town(count, seed=0):
    rng = np.random.default_rng(seed)
    return CAMPS[(np.arange(count) % 10 >= 7).astype(int)] + 0.4 * rng.standard_normal((count, 6))


def names(result):
    return [member["id"] for member in result["members"]]


def committee(study, **params):
    return study.get("/committee", fresh=True, **params)


def audit(study, *members):
    return ok(study.request("POST", "/audits", {"members": members}))


def covers(result, truth):
    return result["lower"] <= truth <= result["upper"]


TRUTH = ListWorld(town(2_000))


@pytest.fixture(scope="module")
def divided(sqlite_study):
    study = sqlite_study(annotator_fields={"side": ["large", "small"]})
    everyone = list(people(town(600)).items())
    for side, small in ("large", False), ("small", True):
        study.play(dict(each for n, each in enumerate(everyone) if (n % 10 >= 7) == small), {"side": side})
    return study


def test_the_committee_serves_the_minority_that_the_top_candidates_leave_out(divided):
    found = committee(divided, size=2)
    assert names(found) == ["c0", "c5"]
    assert (found["search"], found["estimate_from"], found["audited"]) == ("exact", "model", 0)
    assert (found["annotators"], found["answers"]) == (600, 3_000)
    assert found["estimate"] == pytest.approx(TRUTH.value([0, 5]), abs=0.05)
    assert covers(found, TRUTH.value([0, 5]))
    assert found["top_by_welfare"]["members"] == ["c0", "c1"]
    assert found["top_by_welfare"]["estimate"] == pytest.approx(TRUTH.value([0, 1]), abs=0.06)

    first, second = found["members"]
    assert (first["share"], second["share"]) == pytest.approx((0.7, 0.3), abs=0.04)
    assert first["gain"] is None
    assert second["gain"] == pytest.approx(TRUTH.value([0, 5]) - TRUTH.value([0]), abs=0.06)
    ranking = {each["id"]: each["estimate"] for each in divided.get("/ranking")["candidates"]}
    assert [first["welfare"], second["welfare"]] == [ranking["c0"], ranking["c5"]]
    assert found["lower"] == first["welfare_lower"]


def test_members_are_evaluated_kept_or_barred(divided):
    given = committee(divided, members=["c2", "c1"])
    assert (names(given), given["search"]) == (["c1", "c2"], "given")
    assert covers(given, TRUTH.value([1, 2]))
    assert names(committee(divided, size=2, keep="c4")) == ["c4", "c0"]
    assert "c5" not in names(committee(divided, size=2, min_welfare=-0.1))
    assert names(committee(divided, size=2, min_welfare=0.1, keep="c5")) == ["c5", "c0"]
    assert sorted(names(committee(divided, size=6))) == IDS
    assert len(names(committee(divided))) == 3


def test_a_committee_of_one_is_the_winner_of_the_ranking(divided):
    alone, winner = committee(divided, size=1), divided.get("/ranking")["candidates"][0]
    assert (names(alone), alone["estimate_from"]) == ([winner["id"]], "readings")
    assert all(alone[name] == winner[name] for name in ("estimate", "lower", "upper"))


@pytest.mark.parametrize(
    ("params", "status", "code", "cause"),
    [
        ({"size": 7}, 422, "invalid_request", "there are 6"),
        ({"size": 0}, 422, "invalid_request", "size"),
        ({"members": ["c0", "nobody"]}, 404, "candidate_not_found", "'nobody'"),
        ({"keep": "nobody"}, 404, "candidate_not_found", "'nobody'"),
        ({"members": ["c0", "c0"]}, 422, "invalid_request", "2 times"),
        ({"members": ["c0", "c1"], "size": 3}, 422, "invalid_request", "names 2"),
        ({"members": ["c0"], "keep": "c1"}, 422, "invalid_request", "as given"),
        ({"keep": ["c0", "c1"], "size": 1}, 422, "invalid_request", "more than"),
        ({"min_welfare": "nan"}, 422, "invalid_request", "min_welfare"),
        ({"min_welfare": 0.9}, 409, "too_few_candidates", "Only 0"),
    ],
)
def test_an_impossible_request_is_refused_with_its_cause(divided, params, status, code, cause):
    assert cause in refused(divided.request("GET", "/committee", **params), status, code)


def test_without_answers_there_is_only_the_possible_range(new_study):
    study = new_study()
    found = committee(study)
    assert (found["members"], found["estimate"], found["annotators"]) == ([], None, 0)
    assert (found["lower"], found["upper"]) == pytest.approx((-5 / 6, 5 / 6))
    assert "no answers" in found["warnings"][0]
    given = committee(study, members=["c0", "c1"])
    assert (given["estimate"], given["members"][0]["share"], given["members"][0]["welfare"]) == (None,) * 3
    assert (given["lower"], given["upper"]) == pytest.approx((-5 / 6, 5 / 6))
    assert study.get("/segments")["segments"] == []


def test_one_answer_each_cannot_choose_a_committee_but_can_audit_one(sqlite_study):
    study = sqlite_study(questions_per_ballot=1)
    audit(study, "c0", "c5")
    study.play(people(town(400)))
    for path in "/committee", "/segments":
        assert "more questions" in refused(study.request("GET", path), 409, "not_identifiable")
    found = committee(study, members=["c0", "c5"])
    assert (found["estimate_from"], found["model_estimate"]) == ("audit", None)
    assert covers(found, TRUTH.value([0, 5]))


def test_nothing_is_chosen_until_somebody_has_given_a_second_answer(sqlite_study):
    study = sqlite_study()
    for name in "abc":
        ok(study.answer(ok(study.take(name)), [{"choice": "left"}]))
    found = committee(study)
    assert found["members"] == []
    assert "two answers" in found["warnings"][0]


def test_one_answer_each_is_enough_between_two_candidates(sqlite_study):
    study = sqlite_study(candidates=options(2))
    study.play(people([[1, 0], [1, 0], [1, 0], [0, 1]] * 25, ids=IDS[:2]))
    assert [member["share"] for member in committee(study)["members"]] == pytest.approx(
        [0.75, 0.25], abs=0.05
    )


def test_an_audit_runs_until_it_is_replaced_ended_or_loses_a_member(new_study):
    def asked(name):
        return sorted(each["id"] for each in ok(study.take(name))["questions"][-1].get("options", []))

    study = new_study()
    first = audit(study, "c0", "c1")
    assert asked("a") == ["c0", "c1"]
    second = audit(study, "c2", "c3")
    ok(study.request("DELETE", f"/audits/{first['id']}"))
    assert asked("b") == ["c2", "c3"]
    assert study.get("/audits", key=study.viewer_key)["audits"] == [second, first | {"active": False}]
    ok(study.request("DELETE", f"/audits/{second['id']}"))
    assert asked("c") == []

    audit(study, "c4", "c5")
    ok(study.request("DELETE", "/candidates/c5"))
    assert asked("d") == []
    for response in (
        study.request("GET", "/committee", members=["c4", "c5"]),
        study.request("POST", "/audits", {"members": ["c5", "c4"]}),
    ):
        assert "retired" in refused(response, 422, "invalid_request")
    refused(study.request("DELETE", "/audits/99"), 404, "audit_not_found")
    refused(study.request("POST", "/audits", {"members": ["c0", "x"]}), 404, "candidate_not_found")
    assert study.request("POST", "/audits", {"members": ["c0", "c1"]}, study.viewer_key).status_code == 403


def test_a_list_with_contexts_cannot_be_audited(sqlite_study):
    systems = [{"id": name, "responses": {"p": name}} for name in "abc"]
    study = sqlite_study(candidates=systems, contexts=[{"id": "p", "text": "A prompt"}])
    refused(study.request("POST", "/audits", {"members": ["a", "b"]}), 409, "not_identifiable")


def test_3000_audited_annotators_give_a_half_width_within_six_hundredths(sqlite_study):
    world = ListWorld(np.random.default_rng(1).standard_normal((3_000, 20)))  # no ties, so the most noise
    study = sqlite_study(candidates=options(20), questions_per_ballot=2)
    audit(study, "c0", "c1", "c2")
    study.play(people(world.scores, ids=[each["id"] for each in options(20)]))
    found = committee(study, members=["c0", "c1", "c2"])
    assert (found["audited"], found["estimate_from"]) == (3_000, "audit")
    assert covers(found, world.value([0, 1, 2]))
    assert found["upper"] - found["lower"] <= 2 * 0.06
    assert [member["picked"] for member in found["members"]] == pytest.approx([1 / 3] * 3, abs=0.03)


def test_audits_of_one_committee_add_up_and_a_later_committee_pays_for_the_earlier(sqlite_study):
    def audited(*committees):
        study = sqlite_study(ballots_per_annotator=2, questions_per_ballot=2)
        for members in committees:
            audit(study, *members)
            if set(members) == {"c0", "c1"}:
                study.play(dict.fromkeys(map(str, range(200)), by_scores(dict.fromkeys(IDS, 0))))
        found = committee(study, members=["c0", "c1"])
        return found["audited"], found["upper"] - found["lower"]

    count, width = audited(["c0", "c1"], ["c2", "c3"], ["c1", "c0"])
    later_count, later_width = audited(["c2", "c3"], ["c2", "c4"], ["c0", "c1"])
    assert count == later_count == 200
    assert later_width > 1.1 * width


def test_an_audit_of_people_who_pick_their_worst_is_left_out(sqlite_study):
    def contrary(question):
        if question["type"] == "pick":
            question = question | {"options": [{"id": "c5"}]}
        return by_scores(dict(zip(IDS, CAMPS[0], strict=True)))(question)

    study = sqlite_study()
    audit(study, "c0", "c5")
    study.play(dict.fromkeys(map(str, range(300)), contrary))
    found = committee(study, members=["c0", "c5"])
    assert covers(found, 5 / 6 - 1e-9)
    assert "not picking their favourites" in found["warnings"][-1]


def test_the_automatic_audit_follows_a_real_gain_and_yields_to_one_by_hand(sqlite_study):
    def running():
        return [
            (sorted(each["members"]), each["automatic"])
            for each in study.get("/audits")["audits"]
            if each["active"]
        ]

    study = sqlite_study(committee_size=2)
    study.play(people([CAMPS[0], CAMPS[0][[1, 0, 2, 3, 4, 5]]] * 50, "early"))
    wait_until(lambda: running() == [(["c0", "c1"], True)])
    study.play(people(town(500)))
    wait_until(lambda: running() == [(["c0", "c5"], True)])
    study.play(people(town(100), "late"))
    found = committee(study)
    assert (names(found), found["audited"]) == (["c0", "c5"], 100)

    by_hand = audit(study, "c2", "c3")
    study.play(people(town(10), "last"))
    assert names(committee(study)) == ["c0", "c5"]
    assert running() == [(["c2", "c3"], False)]
    ok(study.request("DELETE", f"/audits/{by_hand['id']}"))
    wait_until(lambda: running() == [(["c0", "c5"], True)])


def test_the_audited_committee_stays_when_another_is_only_as_good(sqlite_study):
    study = sqlite_study()
    study.play(people(town(300)))
    best = names(committee(study, size=3))
    spare = next(name for name in ("c3", "c2") if name not in best)
    audit(study, "c0", "c5", spare)
    found = committee(study, size=3)
    assert (sorted(names(found)), found["search"]) == (["c0", spare, "c5"], "under_audit")
    assert sorted(found["challenger"]["members"]) == sorted(best)
    assert found["challenger"]["estimate"] == committee(study, members=best)["model_estimate"]


def test_directions_choose_among_known_and_unseen_vectors_and_are_audited(sqlite_study):
    world = clustered(np.random.default_rng(2), dimension=4, candidates=12, people=1_000)
    features = {f"c{number}": vector for number, vector in enumerate(world.vectors.tolist())}
    candidates = [{"id": name, "features": vector} for name, vector in features.items()]
    study = sqlite_study(kind="directions", dimension=4, candidates=candidates)
    audit(study, *(f"c{number}" for number in world.best_of_three))
    study.play({str(number): by_type(theta, features) for number, theta in enumerate(world.types)})

    found = committee(study, size=3)
    assert sorted(int(name[1:]) for name in names(found)) == list(world.best_of_three)
    assert covers(found, world.value(world.best_of_three))
    assert found["upper"] - found["lower"] < 0.2

    # Far more than the search takes at once, and all but the known twelve too short to matter.
    crowd = 0.05 * unit(np.random.default_rng(3).standard_normal((2_500, 4)))
    posted = [{"id": f"new{number}", "features": vector} for number, vector in enumerate(crowd.tolist())]
    unseen = ok(study.request("POST", "/committee", {"candidates": posted + candidates}, size=3))
    members = [int(name[1:]) for name in names(unseen)]
    assert (unseen["search"], unseen["audited"]) == ("greedy_swaps", 0)
    assert world.loss(members) < 0.02
    assert covers(unseen, world.value(members))


def test_useless_features_do_not_spoil_a_committee(sqlite_study):
    features = np.random.default_rng(4).standard_normal((6, 2)).tolist()
    candidates = [{"id": name, "features": vector} for name, vector in zip(IDS, features, strict=True)]
    study = sqlite_study(kind="features", candidates=candidates)
    study.play(people(town(500)))
    found = committee(study, size=2)
    assert names(found) == ["c0", "c5"]
    assert covers(found, TRUTH.value([0, 5]))
    unseen = ok(study.request("POST", "/committee", {"candidates": candidates[:4]}, size=2))
    assert len(unseen["members"]) == 2
    assert unseen["upper"] - unseen["lower"] > 0.7


def test_imported_comparisons_choose_a_committee_but_never_bound_it(sqlite_study):
    rng, rows = np.random.default_rng(5), ["annotator,left,right,winner", ",c0,c1,left", ",c0,c1,tie"]
    for person, scores in enumerate(town(300)):
        for left, right in pairwise(rng.permutation(6)):
            rows.append(f"p{person},c{left},c{right},{'left' if scores[left] > scores[right] else 'right'}")
    study = sqlite_study()
    upload = {"content": "\n".join(rows), "headers": {"Content-Type": "text/csv"}}
    ok(study.client.post(f"/studies/{study.id}/comparisons", **upload))
    found = committee(study, size=2)
    assert (names(found), found["annotators"], found["answers"]) == (["c0", "c5"], 302, 1_502)
    assert (found["lower"], found["upper"]) == pytest.approx((-5 / 6, 5 / 6))
    assert found["members"][0]["welfare"] is None


def test_a_capped_sample_still_agrees_with_the_welfare_of_everyone(sqlite_study, monkeypatch):
    monkeypatch.setattr(population, "MOST_ANSWERS", 500)
    study = sqlite_study()
    study.play(people(town(1_000)))
    found = committee(study, size=2)
    assert (names(found), found["annotators"]) == (["c0", "c5"], 1_000)
    first, second = found["members"]
    assert found["model_estimate"] - second["gain"] == pytest.approx(first["welfare"], abs=0.02)


def test_the_same_log_gives_the_same_committee_after_an_erasure_rebuilds_it(new_study):
    study = new_study()
    study.play(people(town(40)))
    before = committee(study)
    study.play(people(town(1), "passing"))
    assert committee(study)["annotators"] == 41
    ok(study.request("DELETE", "/annotators/passing0"))
    assert committee(study) == before


def test_a_long_list_keeps_to_the_top_by_welfare_unless_the_answers_show_camps(sqlite_study):
    rng, ids = np.random.default_rng(0), [each["id"] for each in options(60)]
    study = sqlite_study(candidates=options(60), questions_per_ballot=2)
    study.play(people(rng.standard_normal((500, 60)) + 0.3 * rng.standard_normal(60), ids=ids))
    found = committee(study, size=5)
    assert (found["search"], set(names(found))) == ("top_by_welfare", set(found["top_by_welfare"]["members"]))
    assert set(found["challenger"]["members"]) != set(names(found))
    assert names(committee(study, size=5, keep="c7"))[0] == "c7"

    study = sqlite_study(candidates=options(24))
    camps = np.where(np.arange(600)[:, None] % 3, 1, -1) * np.arange(24)
    study.play(people(camps + rng.standard_normal((600, 24)), ids=ids[:24]))
    found = committee(study, size=2)
    assert found["search"] == "exact"
    assert found["model_estimate"] > found["top_by_welfare"]["estimate"] + 0.3


def test_committees_and_segments_speak_for_the_targets(sqlite_study):
    study = sqlite_study(
        annotator_fields={"age": ["young", "old"]}, targets={"age": {"young": 0.5, "old": 0.5}}
    )
    rng = np.random.default_rng(0)
    for age, tastes, count in ("young", CAMPS[0], 510), ("old", CAMPS[1], 90):
        study.play(people(tastes + 0.4 * rng.standard_normal((count, 6)), age), {"age": age})
    for weighted, young in (True, 0.5), (False, 0.85):
        shares = {
            each["id"]: each["share"] for each in committee(study, size=2, weighted=weighted)["members"]
        }
        assert shares == pytest.approx({"c0": young, "c5": 1 - young}, abs=0.05)
        found = study.get("/segments", fresh=True, weighted=weighted)["segments"]
        assert [each["share"] for each in found] == pytest.approx([young, 1 - young], abs=0.05)

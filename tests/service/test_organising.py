"""What the set-up page needs of the API: creating once, advice, previews, progress, people and links."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
import segno

from hustings.store import log
from tests.support.driving import Study, by_scores, ok, options, refused
from tests.support.servers import wait_until

IN_ORDER = by_scores({f"c{number}": -number for number in range(6)})
LEVELS = [{"name": name, "levels": ["a", "b", "c"]} for name in ("Brand", "Size", "Colour")]
NUMBERS = [{"name": "Fare", "min": 1, "max": 4}, {"name": "Wait", "min": 5, "max": 30}]


def invite(study, *names, **rest):
    made = ok(study.request("POST", "/invitations", {"annotators": names, **rest}))["invitations"]
    return {each["annotator"]: each["key"] for each in made}


def links(study, **query):
    return {each["annotator"]: each["key"] for each in study.get("/invitations", **query)["invitations"]}


def test_a_repeated_request_makes_one_study(api):
    def create(key, name="Once"):
        body = {"name": name, "kind": "list", "candidates": options(2)}
        return ok(api.post("/studies", json=body, params={"idempotency_key": key}))

    with ThreadPoolExecutor(6) as pool:
        first, *twins = pool.map(create, ["a"] * 6)
    assert twins == [first] * 5
    assert len({first["id"], create("b")["id"], create("a", name="Other")["id"]}) == 3

    ok(Study(api, first).take("ann", first["annotator_key"]))
    ok(api.delete(f"/studies/{first['id']}"))
    anew = Study(api, create("a"))
    refused(anew.take("ann", first["annotator_key"]), 401, "invalid_key")
    assert anew.get("/annotators")["total"] == 0


def test_a_draft_gives_a_real_ballot_and_leaves_nothing(api):
    before = ok(api.get("/studies", params={"limit": 1_000}))
    draft = {"name": "Draft", "kind": "list", "ask": "rank", "annotator_fields": {"Pay": ["Under 25,000"]}}
    ballot = ok(api.post("/plan/ballot", json=draft | {"candidates": options(9), "consent": "Yes?"}))
    assert [len(each["options"]) for each in ballot["questions"]] == [4] * 5
    assert (ballot["missing_fields"], ballot["consent"]["text"]) == ({"Pay": ["Under 25,000"]}, "Yes?")
    refused(api.post("/plan/ballot", json=draft), 409, "too_few_candidates")
    assert ok(api.get("/studies", params={"limit": 1_000})) == before


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"goal": "winner", "candidates": 4, "annotators": 5_000}, {"ask": "pair", "sampling": "uniform"}),
        ({"goal": "winner", "candidates": 30, "annotators": 200}, {"kind": "list", "sampling": "focus"}),
        ({"goal": "shortlist", "candidates": 8, "size": 2, "ask": "rating"}, {"top": 2, "ask": "rating"}),
        ({"goal": "ranking", "candidates": 12, "annotators": 9_000}, {"questions_per_ballot": 5}),
        ({"goal": "ranking", "candidates": 12, "annotators": 100}, {"ask": "rank"}),
        ({"goal": "ranking", "candidates": 2}, {"questions_per_ballot": 5}),
        ({"goal": "committee", "candidates": 10, "size": 3}, {"committee_size": 3}),
        ({"goal": "committee", "candidates": 10, "size": 2, "ask": "pair"}, {"committee_size": 2}),
        ({"goal": "committee", "candidates": 3, "size": 2}, {"committee_size": 2}),
        ({"goal": "committee", "candidates": 10, "ask": "rating"}, {"ask": "rating"}),
        ({"goal": "winner", "candidates": 200, "embed": True}, {"kind": "features"}),
        ({"goal": "model", "candidates": 3, "contexts": 20}, {"kind": "list", "markup": "markdown"}),
        ({"goal": "winner", "candidates": 6, "candidate_fields": ["features"]}, {"kind": "features"}),
        ({"goal": "drivers", "attributes": NUMBERS}, {"kind": "directions"}),
        ({"goal": "drivers", "attributes": LEVELS, "annotators": 9_000}, {"questions_per_ballot": 8}),
        ({"goal": "drivers", "attributes": LEVELS, "annotators": 20}, {"kind": "profiles"}),
    ],
)
def test_advice_suits_the_goal_and_makes_a_study(sqlite_study, asked, expected):
    client = sqlite_study().client
    advice = ok(client.post("/plan/advice", json={"annotators": 300} | asked))
    assert advice["settings"].items() >= expected.items()
    ok(
        client.post(
            "/studies", json={"name": "A", "attributes": asked.get("attributes")} | advice["settings"]
        )
    )


def test_progress_leaves_out_excluded_people_and_retired_candidates(new_study):
    study = new_study(max_annotators=3, questions_per_ballot=2)
    invite(study, "ann", "dee", "eve")
    study.play(dict.fromkeys(["ann", "bob"], IN_ORDER))
    ok(study.client.post(f"/studies/{study.id}/comparisons", content="winner,loser\nc0,Tea\n"))
    ok(study.request("DELETE", "/candidates/c5"))
    assert study.get("/progress")["state"] == "open"
    ok(study.take("cy"))
    counts = {"state": "full", "annotators": 2, "answers": 4, "taken": 3, "candidates": 5, "retired": 1}
    assert study.get("/progress").items() >= (counts | {"invited": 3, "waiting": 2}).items()
    ok(study.request("POST", "/exclusions", {"annotators": ["bob", "eve"]}))
    counts = {"state": "open", "annotators": 1, "answers": 2, "taken": 2, "excluded": 2, "waiting": 1}
    assert study.get("/progress").items() >= counts.items()


@pytest.mark.parametrize("ask", ["pair", "rank", "best_worst", "rating"])
def test_an_excluded_persons_skips_count_once_each_in_what_progress_leaves_out(sqlite_study, ask):
    study, skip = sqlite_study(ask=ask, questions_per_ballot=3), {"choice": "skip"}
    for name, given in ("ann", 1), ("bob", 2):
        ok(study.answer(ok(study.take(name)), [skip] * given))
    ok(study.take("cy"))
    ok(study.request("POST", "/exclusions", {"annotators": ["bob", "cy"]}))
    assert study.get("/progress").items() >= {"annotators": 1, "answers": 1}.items()


def test_an_excluded_persons_revised_answer_is_left_out_once(sqlite_study):
    study = sqlite_study(questions_per_ballot=2)
    study.play({"ann": IN_ORDER})
    ballot = ok(study.take("bob"))
    for choice in "left", "right":
        revision = {"answers": [{"choice": choice}], "revise": True}
        ok(study.request("PUT", f"/ballots/{ballot['id']}/answers", revision))
    ok(study.request("POST", "/exclusions", {"annotators": ["bob"]}))
    assert study.get("/progress").items() >= {"annotators": 1, "answers": 2}.items()


def test_progress_follows_excluded_people_who_go_on_and_reads_only_those(sqlite_study, monkeypatch):
    def counting(connection, key, people):
        read.append(len(people))
        return count_answers(connection, key, people)

    study, read, count_answers = sqlite_study(questions_per_ballot=2), [], log.count_answers
    monkeypatch.setattr(log, "count_answers", counting)
    study.play(dict.fromkeys(["ann", "bob", "cy", "dee"], IN_ORDER))
    ballot = ok(study.take("eve"))
    ok(study.request("POST", "/exclusions", {"annotators": ["bob", "cy", "dee", "eve"]}))
    for given in range(3):
        if given:
            ok(study.answer(ballot, [{"choice": "left"}] * given))
        assert study.get("/progress").items() >= {"annotators": 1, "answers": 2}.items()
    assert read == [4, 1, 1]
    ok(study.request("POST", "/exclusions", {"annotators": ["eve"], "excluded": False}))
    assert study.get("/progress").items() >= {"annotators": 2, "answers": 4}.items()


def test_a_study_is_full_once_all_of_a_fields_quotas_are(new_study):
    study = new_study(annotator_fields={"Age": ["Young", "Old"]}, quotas={"Age": {"Young": 1, "Old": 1}})
    for age, state in ("Young", "open"), ("Old", "full"):
        study.play({age: IN_ORDER}, {"Age": age})
        assert study.get("/progress")["state"] == state


def test_people_are_searched_and_filtered(new_study):
    def found(**query):
        page = study.get("/annotators", **query)
        assert page["total"] == len(page["annotators"])
        return [each["id"] for each in page["annotators"]]

    study = new_study()
    invite(study, "Émile", "ANN@x.org", "100%")
    study.play(dict.fromkeys(["Émile", "joanna"], IN_ORDER))
    ok(study.take("slow"))
    ok(study.client.post(f"/studies/{study.id}/comparisons", content="annotator,winner,loser\nold,c0,c1\n"))
    assert [found(search=each) for each in ("ann", "émi", "%")] == [
        ["ANN@x.org", "joanna"],
        ["Émile"],
        ["100%"],
    ]
    assert found(answered=False) == ["ANN@x.org", "100%", "slow"]
    assert found(answered=True, invited=False) == ["joanna"]
    assert study.get("/annotators", limit=1, invited=True)["total"] == 3


def test_personal_links_are_kept_shown_again_and_replaced(new_study):
    study = new_study(annotator_fields={"Pay": ["Under 25,000"]})
    first = invite(study, "ann", {"annotator": "=bob", "fields": {"Pay": "Under 25,000"}})
    assert invite(study, "ann", "=bob", "cy", replace=False).items() > first.items()
    assert links(study).items() > first.items()
    study.play({"ann": IN_ORDER})
    table = study.request("GET", "/invitations.csv", answered=False, limit=1).content.decode("utf-8-sig")
    header, bob, cy = csv.reader(io.StringIO(table))
    assert (header, cy[0]) == (["annotator", "link", "answered", "Pay"], "cy")
    assert (bob[0], bob[1].split("=")[1], *bob[2:]) == ("'=bob", first["=bob"], "no", "Under 25,000")

    ok(study.request("POST", "/keys", {"keys": ["personal"]}))
    refused(study.take(key=first["=bob"]), 401, "invalid_key")
    assert ok(study.take(key=links(study)["=bob"]))["annotator"] == "=bob"
    ok(study.take("anyone", study.annotator_key))


def test_an_erased_persons_link_stays_dead_when_their_name_is_invited_again(new_study):
    study = new_study()
    old = invite(study, "ann")["ann"]
    ok(study.request("DELETE", "/annotators/ann"))
    new = invite(study, "ann", replace=False)["ann"]
    refused(study.take(key=old), 401, "invalid_key")
    assert ok(study.take(key=new))["annotator"] == "ann"


def test_responses_are_read_in_their_latest_wording(new_study):
    turns = [{"role": role, "content": "Elm"} for role in ("user", "assistant")]
    said = {"m": "Oka", "n": "Abuse", "o": turns, "p": ""}
    models = [{"id": name, "responses": {"a/b?": text}} for name, text in said.items()]
    study = new_study(candidates=models, contexts=[{"id": "a/b?", "text": "Name a tree."}])
    ok(study.request("PATCH", "/candidates/m", {"responses": {"a/b?": "Oak"}}))
    ok(study.request("DELETE", "/candidates/n", withdraw=True))
    first = study.get("/responses", context="a/b?", limit=1)
    assert first["responses"] == [{"candidate": "m", "text": "Oak", "turns": None}]
    spoken, empty = study.get("/responses", context="a/b?", after=first["next"])["responses"]
    assert (spoken["turns"], empty["text"]) == (turns, "")
    assert study.request("GET", "/responses", context="other").status_code == 404


def test_the_qr_code_holds_the_link(sqlite_study):
    study = sqlite_study()
    segno.make_qr(study.created["annotator_url"], error="m").save(own := io.BytesIO(), "png", scale=16)
    assert study.request("GET", "/qr", format="png").content == own.getvalue()


def test_reopening_a_study_that_is_still_decided_says_that_it_closed_again(new_study):
    study = new_study(candidates=options(2), close_when_decided=True, margin=0.1)
    study.play({f"p{each}": IN_ORDER for each in range(60)})
    wait_until(lambda: study.get()["status"] == "closed")
    assert ok(study.request("PATCH", json={"status": "open"}))["status"] == "closed"
    assert (
        ok(study.request("PATCH", json={"status": "open", "close_when_decided": False}))["status"] == "open"
    )

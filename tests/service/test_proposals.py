"""Proposals: making, moderating, withdrawing and erasing them."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from hustings.runtime.embedding import DEFAULT_MODELS
from hustings.schemas import limits
from tests.support.driving import Study, ok, options, refused
from tests.support.exports import exported, restored
from tests.support.replicas import two_replicas

LEFT, SKIP = {"choice": "left"}, {"choice": "skip"}
IDEA = "A footbridge over the canal"


def propose(study, annotator, text=IDEA, key=None, **rest):
    body = {"annotator": annotator, "text": text, **rest}
    return study.request("POST", "/proposals", body, key or study.annotator_key)


def moderate(study, proposal, **changes):
    return study.request("PATCH", f"/proposals/{proposal['id']}", changes)


def approved(study, annotator, text=IDEA, **changes):
    return ok(moderate(study, ok(propose(study, annotator, text)), status="approved", **changes))


def all_that_the_public_sees(study):
    replies = [study.request("GET", path, key=study.viewer_key) for path in ("", "/candidates", "/ranking")]
    return json.dumps([ok(each) for each in (*replies, study.take(key=study.annotator_key))])


@pytest.fixture
def study(new_study):
    """Every ballot shows every candidate, while there are up to four."""
    return new_study(proposals=True, candidates=options(2), questions_per_ballot=6, language="en")


def test_a_proposal_is_shown_only_once_it_is_approved(study):
    reply = propose(study, "ann", f"  {IDEA}\n")
    assert reply.status_code == 201
    assert ok(propose(study, "ann")) == reply.json()
    assert "footbridge" not in all_that_the_public_sees(study)
    ok(moderate(study, reply.json(), text="A footbridge"))
    assert "footbridge" not in all_that_the_public_sees(study)

    done = ok(moderate(study, reply.json(), status="approved", cost=90_000))
    assert ok(moderate(study, reply.json(), status="approved")) == done
    assert (done["text"], done["submitted"], done["annotator"]) == ("A footbridge", IDEA, "ann")
    candidate = study.get("/candidates")["candidates"][-1]
    assert (candidate["id"], candidate["text"], candidate["cost"]) == (
        done["candidate"],
        "A footbridge",
        90_000,
    )
    assert "A footbridge" in study.take("next").text
    ok(moderate(study, done, text="A bridge"))
    assert "A bridge" in study.take("third").text
    refused(moderate(study, done, status="pending"), 409, "already_approved")


def test_sending_a_published_text_again_does_not_tell_who_wrote_it(study):
    assert approved(study, "ann")["id"] != ok(propose(study, "ann"))["id"]


def test_the_queue_is_filtered_paged_and_hints_at_near_duplicates(study):
    approved(study, "ann")
    texts = ["a foot-bridge across the Canal!", "Plant more street trees", "Plant street trees", "Free buses"]
    made = [ok(propose(study, f"p{number}", text)) for number, text in enumerate(texts)]
    ok(moderate(study, made[-1], status="rejected"))
    first = study.get("/proposals", status="pending", limit=2)
    rest = study.get("/proposals", status="pending", after=first["next"])
    assert first["counts"] == {"pending": 3, "approved": 1, "rejected": 1}
    assert [
        [(like["kind"], like["text"]) for like in each["similar"]]
        for each in first["proposals"] + rest["proposals"]
    ] == [
        [("candidate", IDEA)],
        [("proposal", texts[2])],
        [("proposal", texts[1])],
    ]
    assert "read the same" in refused(
        moderate(study, made[0], status="approved", text=IDEA), 422, "invalid_request"
    )
    assert study.get("/proposals")["counts"] == first["counts"]
    ok(moderate(study, made[-1], status="approved"))


def test_proposals_are_limited_for_each_person_address_and_queue(new_database, monkeypatch):
    with two_replicas(new_database(), proposals_per_hour=3) as (first, second):
        study = Study.create(first, proposals=True, proposals_per_annotator=2)
        made = [ok(propose(study, "ann", text)) for text in "ab"]
        assert [each["remaining"] for each in made] == [1, 0]
        ok(moderate(study, made[0], status="rejected"))
        refused(propose(study, "ann ", "c"), 409, "no_proposals_left")
        ok(propose(study.on(second), "bob"))
        refused(reply := propose(study.on(second), "cat"), 429, "too_many_proposals")
        assert 3_500 < int(reply.headers["retry-after"]) <= 3_600
        assert len(study.get("/annotators")["annotators"]) == 2
        by_admin = {"annotator": "cat", "text": IDEA}
        ok(study.request("POST", "/proposals", by_admin))
        monkeypatch.setattr(limits, "PENDING_PROPOSALS", 3)
        refused(study.request("POST", "/proposals", by_admin | {"text": "More"}), 409, "queue_full")


def test_what_cannot_take_a_proposal_says_why(sqlite_study):
    study = sqlite_study()
    refused(propose(study, "ann"), 403, "proposals_off")
    ok(study.request("PATCH", json={"proposals": True, "consent": "Yes"}))
    refused(propose(study, "ann", " \n"), 422, "invalid_request")
    refused(propose(study, None), 422, "invalid_request")
    refused(reply := propose(study, "ann"), 403, "consent_required")
    ok(propose(study, "ann", consent=reply.json()["consent"]["id"]))
    ok(study.take("ann", study.annotator_key))
    [link] = ok(study.request("POST", "/invitations", {"annotators": ["bob"]}))["invitations"]
    refused(propose(study, "ann", key=link["key"]), 403, "forbidden")
    ok(study.request("PATCH", json={"status": "closed"}))
    refused(propose(study, "ann", "More"), 409, "study_closed")
    for other in (
        {"kind": "directions", "dimension": 2},
        {"kind": "features"},
        {"contexts": [{"id": "x", "text": ""}]},
    ):
        new = {"name": "A study", "kind": "list", "proposals": True, **other}
        assert "`proposals`" in refused(study.client.post("/studies", json=new), 422, "invalid_request")


def test_what_is_withdrawn_leaves_an_open_ballot_on_another_replica(new_database):
    with two_replicas(new_database()) as (first, second):
        study = Study.create(first, proposals=True, candidates=options(2), questions_per_ballot=3)
        abuse, elsewhere = approved(study, "troll", "Something vile"), study.on(second)
        before = ok(elsewhere.take("ann", study.annotator_key))
        assert "vile" in json.dumps(before)
        ok(moderate(study, abuse, status="rejected"))

        assert ok(elsewhere.answer(before, [LEFT], study.annotator_key))["withdrawn"] == 2
        after = ok(elsewhere.take("ann", study.annotator_key))
        assert (after["id"], after["withdrawn"]) == (before["id"], 2)
        shown = [each[side] for each in after["questions"] for side in ("left", "right")]
        assert [each["id"] for each in shown if each.get("withdrawn")] == [abuse["candidate"]] * 2
        assert "vile" not in json.dumps(after) + all_that_the_public_sees(elsewhere)
        assert ok(elsewhere.answer(after, [LEFT, SKIP, SKIP], study.annotator_key))["complete"]
        refused(moderate(study, abuse, status="approved"), 409, "withdrawn")
        refused(study.request("PATCH", f"/candidates/{abuse['candidate']}", {"text": "x"}), 409, "withdrawn")


@pytest.mark.parametrize("ask", ["pair", "rank", "rating"])
def test_any_candidate_can_be_withdrawn_however_few_are_left(sqlite_study, ask):
    study = sqlite_study(candidates=options(2), ask=ask)
    ballot = ok(study.take("ann"))
    for name in "c0", "c1":
        ok(study.request("DELETE", f"/candidates/{name}", withdraw=True))
        assert study.request("GET", "/ranking").status_code == 200
        assert study.take(name).status_code in (200, 409)
    refused(study.take("bob"), 409, "too_few_candidates")
    ok(study.answer(ballot, [SKIP]))
    assert "Option" not in exported(study).decode()
    ok(study.request("POST", "/candidates", {"candidates": [{"id": "a"}, {"id": "b"}]}))
    copy = restored(study.client, exported(study))
    ok(copy.answer(ok(copy.take("bob")), [SKIP]))
    assert {each["id"] for each in copy.get("/ranking")["candidates"]} == {"a", "b"}


@pytest.mark.parametrize("keep_reworded", [False, True])
def test_an_authors_words_and_name_do_not_outlive_their_erasure(study, keep_reworded):
    as_written, reworded = (
        approved(study, "zoltan", "Quokka sanctuary"),
        approved(study, "zoltan", "Quokka pond"),
    )
    ok(propose(study, "zoltan", "Quokka statue"))
    french = {"Quokka sanctuary": "Refuge de quokkas", "Quokka pond": "Mare aux quokkas"}
    ok(study.request("PATCH", "/translations", {"translations": {"fr": french}}))
    ballot = ok(study.take("ann", language="fr"))
    assert "Mare aux quokkas" in json.dumps(ballot)
    ok(study.answer(ballot, [LEFT] * 5))
    ok(moderate(study, reworded, text="A wildlife pond"))

    ok(study.request("DELETE", "/annotators/zoltan", keep_reworded=keep_reworded))
    left = b"".join(exported(study, form) for form in ("jsonl", "csv", "preferences")).decode()
    left += study.take("ann").text + all_that_the_public_sees(study) + json.dumps(study.get("/proposals"))
    assert "quokka" not in left.lower()
    assert "zoltan" not in left
    ranked = {each["id"] for each in study.get("/ranking")["candidates"]}
    assert (as_written["candidate"] in ranked, reworded["candidate"] in ranked) == (False, keep_reworded)
    assert ("A wildlife pond" in left) == keep_reworded


def test_the_queue_is_exported_and_restored(study):
    approved(study, "ann")
    ok(moderate(study, approved(study, "bob", "Something vile"), status="rejected"))
    waiting = ok(propose(study, "bob", "Free buses"))
    copy = restored(study.client, exported(study))
    assert copy.get("/proposals") == study.get("/proposals")
    assert copy.get("/candidates") == study.get("/candidates")
    assert exported(copy) == exported(study)
    ok(moderate(copy, waiting, status="approved"))
    assert study.get("/proposals")["counts"]["pending"] == 1


def test_a_withdrawn_candidate_loses_its_embedding_too(sqlite_study):
    study = sqlite_study(kind="features", embedding=DEFAULT_MODELS[0], candidates=options(4))
    ok(study.answer(ok(study.take("ann")), [LEFT]))
    ok(study.request("POST", "/candidates", {"candidates": [{"id": (name := "rude"), "text": "An insult"}]}))
    ok(study.answer(ok(study.take("cat")), [LEFT] * 3))

    def vector(study):
        return study.get("/candidates", features=True)["candidates"][-1]["features"]

    assert any(vector(study))
    assert name in json.dumps(study.get("/ranking"))
    ok(study.request("DELETE", f"/candidates/{name}", withdraw=True))
    copy = restored(study.client, exported(study))
    assert not any(vector(copy))
    assert name not in json.dumps([copy.get("/ranking"), ok(copy.take("dan"))])


def test_approvals_at_once_each_add_their_own_candidate_while_ballots_go_on(study):
    waiting = [ok(propose(study, f"p{number}", f"Idea {number}")) for number in range(12)]
    ok(study.take("first"))
    with ThreadPoolExecutor(4) as pool:
        approvals = [pool.submit(moderate, study, each, status="approved") for each in waiting]
        while not all(each.done() for each in approvals):
            ok(study.answer(ok(study.take(key=study.annotator_key)), [LEFT], study.annotator_key))
    added = {ok(each.result())["candidate"] for each in approvals}
    assert added == {each["id"] for each in study.get("/candidates")["candidates"]} - {"c0", "c1"}

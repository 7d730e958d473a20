"""People and candidates that come both from a file and from ballots."""

import json
from concurrent.futures import ThreadPoolExecutor

from tests.support.driving import ok, refused

VECTORS = [
    {"id": f"c{number}", "text": f"Reply {number}", "features": [number, number % 2]} for number in range(4)
]
FIELDS = {"side": ["east", "west"]}


def left(_):
    return {"choice": "left"}


def bring(study, *people):
    rows = "worker,left,right,winner\n" + "".join(f"{name},c0,c1,left\n" for name in people)
    ok(
        study.client.post(
            f"/studies/{study.id}/comparisons", content=rows, headers={"Content-Type": "text/csv"}
        )
    )


def test_someone_in_both_counts_once_and_brings_their_rows_into_their_subgroup(new_study):
    study = new_study(annotator_fields=FIELDS)
    study.play({"first": left}, {"side": "east"})
    bring(study, "ann", "ann", "bob")
    assert study.get("/leaderboard", where="side:east", fresh=True)["answers"] == 5
    ok(
        study.request(
            "POST", "/invitations", {"annotators": [{"annotator": "bob", "fields": {"side": "east"}}]}
        )
    )
    study.play({"ann": left}, {"side": "east"})
    for path, params in ("/leaderboard", {}), ("/committee", {"size": 2}):
        result = study.get(path, where="side:east", fresh=True, **params)
        assert (result["annotators"], result["answers"]) == (3, 13)


def test_a_fit_on_vectors_counts_only_the_answers_that_it_reads(new_study):
    contexts, candidates = [{"id": "p", "text": "Why?"}], [each | {"context": "p"} for each in VECTORS]
    study = new_study(kind="features", candidates=candidates, contexts=contexts)
    bring(study, "ann")
    assert "only imported" in study.get("/ranking")["warnings"][0]
    pair = json.loads(study.request("GET", "/export", format="preferences").content)
    assert (pair["prompt"], pair["chosen"], pair["rejected"]) == ("Why?", "Reply 0", "Reply 1")
    study.play({"bob": left})
    assert study.get("/committee", size=2, fresh=True)["annotators"] == 1


def test_imports_and_invitations_at_once_refuse_nobody(new_study):
    study = new_study()

    def work(number):
        bring(study, f"imported {number}")
        ok(study.request("POST", "/invitations", {"annotators": [f"invited {number}"]}))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(36)))
    assert study.get("/leaderboard", fresh=True)["answers"] == 36
    assert len(study.get("/annotators")["annotators"]) == 72


def test_the_completion_link_is_not_for_someone_who_was_asked_nothing(new_study):
    study = new_study(kind="features", candidates=VECTORS[:2], completion_url="https://crowd.example/done")
    study.play({"ann": left})
    ok(study.request("DELETE", "/candidates/c0"))
    assert "crowd.example" not in study.take("bob").text
    refused(study.take("bob"), 409, "too_few_candidates")


def test_an_audited_list_cannot_gain_contexts(new_study):
    study = new_study(candidates=[{"id": "a"}, {"id": "b"}, {"id": "c"}])
    ok(study.request("POST", "/audits", {"members": ["a", "b"]}))
    contexts = [{"id": "p", "text": "Why?", "responses": dict.fromkeys("abc", "Because.")}]
    refused(study.request("POST", "/candidates", {"contexts": contexts}), 409, "under_audit")

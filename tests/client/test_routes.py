"""The client against a real service."""

import io
import re
import subprocess
import sys
from collections.abc import Iterator

import httpx
import numpy as np
import pytest

from hustings.client import Client, Problem, additions
from hustings.schemas import limits
from hustings.schemas.ballot import Answer
from hustings.schemas.candidate import Candidate
from tests.support.driving import options
from tests.support.servers import ADMIN_KEY


class Recorder(httpx.HTTPTransport):
    """Notes each exchange. While `losing` is positive, the service's answer never arrives."""

    def __init__(self):
        super().__init__()
        self.exchanges, self.losing = [], 0

    def handle_request(self, request):
        response = super().handle_request(request)
        self.exchanges.append((request, response.status_code))
        if self.losing:
            self.losing -= 1
            response.close()
            raise httpx.ReadError("The connection broke")
        return response


@pytest.fixture
def wire():
    return Recorder()


@pytest.fixture
def client(sqlite_server, wire):
    with Client(sqlite_server, ADMIN_KEY, transport=wire) as client:
        yield client


@pytest.fixture
def study(client):
    return client.create_study(name="A list", kind="list", candidates=options(4), questions_per_ballot=2)


def test_every_operation_has_a_method_that_calls_it(client, wire, sqlite_server):
    paths = httpx.get(f"{sqlite_server}/openapi.json", timeout=60).json()["paths"]
    routes = {
        operation["operationId"]: re.sub(r"\{\w+\}", "[^/]+", f"{method.upper()} {path}")
        for path, operations in paths.items()
        for method, operation in operations.items()
    }

    def call(name, /, *arguments, **keywords):
        result = getattr(client, name)(*arguments, **keywords)
        result = list(result) if isinstance(result, Iterator) else result
        request, _ = wire.exchanges[-1]
        assert re.fullmatch(routes.pop(name), f"{request.method} {request.url.path}")
        return result

    vectors = [{"id": name, "features": row} for name, row in zip("abcd", np.eye(4), strict=True)]
    study = call(
        "create_study", name="All", kind="directions", candidates=vectors[:3], questions_per_ballot=2
    )
    assert call("add_candidates", study, vectors[3:]).candidate_count == 4
    assert call("correct_candidate", study, "a", text="The first").candidate_count == 4
    prompted = client.create_study(name="Prompted", kind="list", contexts=[{"id": "p", "text": "Wy?"}])
    call("correct_context", prompted, "p", "Why?")
    assert [each.text for each in client.list_contexts(prompted)] == ["Why?"]
    assert call("add_to_draft", prompted, "late", {"p": "Because."}).missing == 0
    call("discard_draft", prompted, "late")
    rows = b"prompt_id,prompt,model,response,topic\np,Why?,a,So.,logic\nq,How?,a,Thus.,craft\n"
    assert call("add_candidate_file", prompted, io.BytesIO(rows)).contexts == 1
    assert [each.name for each in call("list_tags", prompted)] == ["craft"]
    assert [each.text for each in call("list_responses", prompted, "q")] == ["Thus."]
    client.import_comparisons(study, io.BytesIO(b"winner,loser\nc,d\n"), source="pilot")
    [imported] = call("list_imports", study)
    assert (imported.source, imported.answers) == ("pilot", 1)
    call("undo_import", study, imported.id)
    ballot = call("take_ballot", study, "first")
    assert call("answer_ballot", study, ballot, [Answer(choice="left"), {"choice": "tie"}]).complete
    ballots = call("take_ballots", study, ["second", {"annotator": "third"}])
    assert len(call("answer_ballots", study, {each.id: [{"choice": "right"}] * 2 for each in ballots})) == 2
    for name in "get_study", "get_ranking", "get_moments", "get_committee", "get_segments", "get_quality":
        assert call(name, study).answers == 6
    for name in "rank_unseen", "choose_unseen":
        assert call(name, study.id, vectors, confidence=0.9).confidence == 0.9
    grouped = client.create_study(name="Grouped", kind="list", annotator_fields={"age": ["young", "old"]})
    assert call("get_groups", grouped).field == "age"
    assert call("get_spread", study).answers == 6
    assert call("get_overview", study).results[0] == "ranking"
    assert call("list_segment_members", study) == []
    call("download_report", study, io.BytesIO())
    audit = call("start_audit", study, ["a", "b"])
    assert call("list_audits", study) == [audit]
    call("end_audit", study, audit.id)
    assert call("exclude_annotators", study, annotators=["second"]).changed == 1
    call("erase_annotator", study, "third")
    assert call("invite_annotators", study, ["fourth"])[0].annotator == "fourth"
    assert {each.id for each in call("list_annotators", study)} == {"first", "second", "fourth"}
    assert [each.answered for each in call("list_invitations", study)] == [False]
    call("export_invitations", study, io.BytesIO())
    call("get_qr_code", study, io.BytesIO())
    assert call("get_progress", study).waiting == 1
    assert call("advise_study", goal="ranking", candidates=3, annotators=50).settings["kind"] == "list"
    assert call("preview_study", name="A draft", kind="list", candidates=options(2)).name == "A draft"
    call("retire_candidate", study, "d")
    assert [each.retired for each in call("list_candidates", study)] == [False, False, False, True]
    assert call("list_contexts", study) == []
    assert call("rotate_keys", study) == call("get_keys", study)
    assert call("change_study", study, status="closed").status == "closed"
    call("export_study", study, file := io.BytesIO())
    assert call("restore_study", io.BytesIO(file.getvalue())).answers == client.get_study(study).answers
    call("delete_study", study)
    assert study.id not in {each.id for each in call("list_studies")}

    town = client.create_study(name="Town", kind="list", proposals=True, language="en", consent="Yes")
    assert call("translate", town, {"es": {"Yes": "Sí", "Town": None}}).languages == ["es"]
    assert [each.translations for each in call("list_translations", town)] == [{}, {"es": "Sí"}, {}]
    proposal = call("propose", town, "ann", "A bridge", language="es", consent=True)
    assert [call("moderate_proposal", town, proposal.id, status="approved")] == call("list_proposals", town)
    assert [each.text for each in call("list_consents", town)] == ["Sí"]
    client.retire_candidate(town, f"proposal-{proposal.id}", withdraw=True)
    assert [each.withdrawn for each in client.list_candidates(town)] == [True]

    added = call("add_checks", town, [{"id": "sense", "options": ["A park", "A swamp"], "best": 0}])
    assert call("list_checks", town) == added
    call("retire_check", town, "sense")

    attributes = [{"name": name, "levels": ["Low", "High"]} for name in ("Price", "Size")]
    offers = [{"id": each, "levels": {"Price": each, "Size": each}} for each in ("Low", "High")]
    shop = client.create_study(name="Shop", kind="profiles", attributes=attributes, candidates=offers)
    assert len(call("get_effects", shop).levels) == 4
    assert call("get_shares", shop).answers == call("share_unseen", shop, offers).answers == 0

    empty = client.create_study(name="Imports", kind="list")
    assert call(
        "import_comparisons", empty, io.BytesIO(b"up,down\na,b\n"), winner="up", loser="down"
    ).imported
    assert call("get_leaderboard", empty, fresh=True).candidates[0].id == "a"
    assert call("get_agreement", empty).sources == []
    assert call("read_candidate_file", io.BytesIO(b"id,text\na,A\n")) == [Candidate(id="a", text="A")]
    assert call("plan_study", kind="list", candidates=5, margin=0.2).expected > 0
    assert call("plan_comparisons", candidates=4, answers=100).topologies
    assert "hustings_requests" in call("metrics")
    call("health")
    call("readiness")
    assert routes == {}


def test_a_refusal_carries_its_code_and_extra_members(client):
    study = client.create_study(
        name="Two", kind="list", candidates=options(2), completion_url="https://example.org/done"
    )
    client.answer_ballot(study, client.take_ballot(study, "ann"), [{"choice": "left"}])
    with pytest.raises(Problem, match="nothing left") as caught:
        client.take_ballot(study, "ann")
    assert (caught.value.status, caught.value.code) == (409, "annotator_done")
    assert caught.value.extra == {"completion_url": "https://example.org/done"}


def test_none_is_sent_where_it_means_no_limit(client):
    assert (
        client.create_study(name="A", kind="list", ballots_per_annotator=None).ballots_per_annotator is None
    )


@pytest.mark.parametrize("name", ["meta/llama 3", "a/../c0", "../..x", "50% off?#", "%2F", "é/", "/a//b"])
def test_any_id_reaches_its_own_candidate(client, study, name):
    client.add_candidates(study, [{"id": name}])
    client.retire_candidate(study, name)
    assert [each.id for each in client.list_candidates(study) if each.retired] == [name]


def test_an_id_of_dots_does_not_delete_the_study(client, study):
    with pytest.raises(Problem, match="not an id"):
        client.retire_candidate(study, "..")
    assert client.get_study(study).candidate_count == 4


def test_a_result_is_sent_again_only_when_it_changes(client, wire, study):
    first = client.get_ranking(study)
    assert client.get_ranking(study) == first
    assert wire.exchanges[-1][1] == 304
    assert client.get_ranking(study, confidence=0.9).confidence == 0.9
    watched = client.watch(0, client.get_ranking, study)
    assert next(watched) == first
    client.answer_ballot(study, client.take_ballot(study), [{"choice": "left"}])
    assert next(watched).answers == 1


def test_answers_whose_receipt_is_lost_count_once(client, wire, study):
    wire.losing = 1
    ballot = client.take_ballot(study, "ann")
    wire.losing = 1
    assert client.answer_ballot(study, ballot, iter([{"choice": "left"}] * 2)).complete
    assert client.get_study(study).answers == 2


def test_an_import_whose_receipt_is_lost_is_not_sent_again(client, wire, study):
    wire.losing = 1
    with pytest.raises(Problem, match="may have been carried out"):
        client.import_comparisons(study, io.BytesIO(b"winner,loser\nc0,c1\n"))
    assert client.get_leaderboard(study, fresh=True).answers == 1


def test_many_candidates_go_in_several_requests_and_come_back_in_pages(client, wire, monkeypatch):
    monkeypatch.setattr(additions.limits, "PIECE", 30_000)
    count, told = limits.PAGE + 200, []
    study = client.create_study(
        name="Many",
        kind="features",
        contexts=({"id": f"p{number}", "text": "Why?"} for number in range(count // 2)),
        candidates=(
            Candidate(id=f"c{number}", context=f"p{number // 2}", features=[number, 1])
            for number in range(count)
        ),
        progress=told.append,
    )
    assert (study.candidate_count, study.context_count) == (count, count // 2)
    assert len(told) == len(wire.exchanges) > 2
    assert told[-1] == count + count // 2
    assert max(len(request.content) for request, _ in wire.exchanges) < 32_000
    assert [each.id for each in client.list_candidates(study)] == [f"c{number}" for number in range(count)]


def test_contexts_that_bring_responses_follow_their_candidates(client, monkeypatch):
    monkeypatch.setattr(additions, "BATCH_ENTRIES", 1)
    contexts = [{"id": name, "text": "?", "responses": {"c0": "Yes", "c1": "No"}} for name in "xyz"]
    study = client.create_study(name="Models", kind="list", candidates=options(2), contexts=contexts)
    assert (study.candidate_count, study.context_count) == (2, 3)


def test_a_fault_in_a_later_request(client, study, monkeypatch):
    monkeypatch.setattr(additions, "BATCH_ENTRIES", 2)
    faulty = [{"id": "x"}, {"id": "y"}, {"id": "x"}]
    with pytest.raises(Problem, match="already has") as caught:
        client.add_candidates(study, faulty)
    assert caught.value.extra["stored"] == 2
    with pytest.raises(Problem, match="already has"):
        client.create_study(name="Half made", kind="list", candidates=faulty)
    assert "Half made" not in {each.name for each in client.list_studies()}


def test_the_client_loads_neither_the_server_nor_numpy():
    script = "import sys, hustings.client; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "httpx" in loaded.split()
    assert not {"numpy", "scipy", "fastapi", "starlette", "sqlalchemy", "uvicorn"} & set(loaded.split())

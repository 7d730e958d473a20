"""A file takes time to arrive and can be read only once, while its study may change."""

from threading import Event

from hustings.api import exports
from hustings.store.studies import Stale
from hustings.studies import adding_files
from tests.support.driving import ok, refused
from tests.support.servers import admin_client


def test_a_file_is_added_to_the_study_as_it_is_when_the_file_has_come(
    sqlite_server, sqlite_study, monkeypatch
):
    study, admitted, uploaded = sqlite_study(), Event(), exports.uploaded
    monkeypatch.setattr(exports, "uploaded", lambda request: admitted.set() or uploaded(request))

    def slowly():
        yield b"id,text\n"
        assert admitted.wait(60)
        with admin_client(sqlite_server) as other:
            ok(study.on(other).request("POST", "/candidates", {"candidates": [{"id": "a", "text": "A"}]}))
        yield b"a,A\nb,B\n"

    added = ok(study.client.post(f"/studies/{study.id}/candidates/file", content=slowly()))
    assert (added["candidates"], added["skipped"], study.get()["candidate_count"]) == (1, 1, 8)


def test_a_change_that_would_start_an_upload_again_asks_the_caller_to(sqlite_study, monkeypatch):
    async def overtaken(*_):
        raise Stale

    study = sqlite_study()
    monkeypatch.setattr(adding_files, "add", overtaken)
    reply = study.client.post(f"/studies/{study.id}/candidates/file", content=b"id,text\na,A\n")
    refused(reply, 503, "study_changing")

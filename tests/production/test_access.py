"""Who may call what: keys, personal links, and the limit on new annotators."""

import re
from contextlib import closing
from types import SimpleNamespace

import httpx
import pytest
from sqlalchemy import select

from hustings.auth import keys
from hustings.runtime import throttle
from hustings.store import startup
from hustings.store.database import Database
from hustings.store.tables import metadata
from tests.support.driving import Study, by_scores, ok, refused
from tests.support.servers import ADMIN_KEY, admin_client, bearer, serving

LEFT = [{"choice": "left"}]

# An operation that is not named here must be the admin's alone.
OPEN_TO = {
    "anyone": {"health", "readiness"},
    "annotator": {"take_ballot", "answer_ballot", "propose"},
    "viewer": {
        *("get_study", "list_candidates", "list_contexts", "list_tags", "get_quality"),
        *("get_ranking", "rank_unseen", "get_moments", "get_leaderboard", "get_agreement"),
        *("get_effects", "get_shares", "share_unseen"),
        *("get_committee", "choose_unseen", "get_segments", "list_audits"),
        *("get_overview", "download_report", "get_groups", "get_spread"),
    },
}


def operations(server):
    paths = ok(httpx.get(f"{server}/openapi.json", timeout=60))["paths"]
    return [(each["operationId"], method, path) for path in paths for method, each in paths[path].items()]


def invite(study, *names):
    invitations = ok(study.request("POST", "/invitations", {"annotators": names}))["invitations"]
    return [each["key"] for each in invitations]


def test_every_route_admits_its_own_roles_and_no_other_key(server, api, new_study):
    study, other = new_study(), new_study()
    callers = [
        ("annotator", study.annotator_key),
        ("annotator", *invite(study, "ann")),
        ("viewer", study.viewer_key),
        *(("stranger", key) for key in (other.annotator_key, other.viewer_key, *invite(other, "ann"))),
        *(("stranger", key) for key in (ADMIN_KEY[:-1], keys.digest(ADMIN_KEY), "invited_x", None)),
    ]
    found = operations(server)
    assert {name for name, _, _ in found} > set().union(*OPEN_TO.values())
    with httpx.Client(base_url=server) as client:
        for name, method, path in found:
            address = re.sub(r"{\w+}", "1", path.replace("{study}", study.id))
            for role, key in callers:
                response = client.request(method, address, headers=key and bearer(key))
                if name in OPEN_TO["anyone"] | OPEN_TO.get(role, set()):
                    assert response.status_code in (200, 409, 422), (name, role, response.text)
                elif role == "stranger" or "{study}" not in path:
                    assert response.status_code == 401, (name, key)
                    assert response.headers["www-authenticate"] == "Bearer"
                else:
                    assert response.status_code == 403, (name, role)
            address = address.replace(study.id, new_study().id)
            assert api.request(method, server + address).status_code in (200, 201, 204, 404, 409, 415, 422)


def test_a_viewer_is_shown_no_annotator_key_or_completion_link(server, new_study):
    study = new_study(completion_url="https://crowd.example/secret")
    study.play({f"secret-{n}": by_scores({f"c{c}": c * n % 5 for c in range(6)}) for n in range(12)})
    for name, method, path in operations(server):
        if method == "get" and name in OPEN_TO["viewer"]:
            shown = study.request("GET", path.partition("{study}")[2], key=study.viewer_key).text
            assert not re.search(f"secret|{study.annotator_key}", shown), name


def test_one_key_can_be_rotated_alone(new_study):
    study = new_study()
    ballot = ok(study.take("ann", study.annotator_key))
    rotated = ok(study.request("POST", "/keys", {"keys": ["annotator"]}))
    assert rotated == study.get("/keys")
    refused(study.take("ann", study.annotator_key), 401, "invalid_key")
    ok(study.answer(ballot, LEFT, rotated["annotator_key"]))
    assert study.get("/ranking", key=study.viewer_key)["answers"] == 1


def test_an_invited_study_takes_each_person_by_their_own_link(new_study):
    study = new_study(access="invited")
    ann, bob = invite(study, "ann", "bob")
    refused(study.take("eve", study.annotator_key), 403, "invitation_required")
    refused(study.take("bob", ann), 403, "forbidden")
    ballot = ok(study.take(key=ann))
    assert ballot["annotator"] == "ann"
    refused(study.answer(ballot, LEFT, bob), 404, "ballot_not_found")
    refused(study.answer(ballot, LEFT, study.annotator_key), 403, "invitation_required")

    [again] = invite(study, "ann")
    refused(study.answer(ballot, LEFT, ann), 401, "invalid_key")
    ok(study.answer(ballot, LEFT, again))
    ok(study.request("DELETE", "/annotators/bob"))
    refused(study.take(key=bob), 401, "invalid_key")
    assert study.get("/ranking")["verified"]
    assert not new_study().get("/ranking")["verified"]


def test_a_new_admin_key_locks_out_the_old_and_keeps_studies_running(new_database):
    with closing(Database(address := new_database())) as database:
        startup.prepare(database)
        old = keys.make_admin_key(database)
        assert keys.make_admin_key(database) is None
        with serving(address, admin_key=None) as url, admin_client(url, old) as client:
            study = Study.create(client)
            [personal] = invite(study, "bob")
            ballot = ok(study.take("ann"))
            new = keys.make_admin_key(database, replace=True)
            for response in study.answer(ballot, LEFT), study.request("GET"), client.get("/studies"):
                refused(response, 401, "invalid_key")
            ok(study.answer(ballot, LEFT, study.annotator_key))
            assert study.get("/keys", key=new)["viewer_key"] is None
            viewer = ok(study.request("POST", "/keys", key=new))["viewer_key"]
        with database.read() as connection:
            stored = str([connection.execute(select(table)).all() for table in metadata.sorted_tables])
    assert not any(key[-20:] in stored for key in (new, viewer, personal, study.annotator_key))


@pytest.mark.parametrize(
    ("proxies", "forwarded", "statuses"),
    [
        ([], ["192.0.2.1", "192.0.2.2", "192.0.2.3"], [200, 200, 429]),
        (["192.0.2.0/24"], ["198.51.100.1", "198.51.100.2", "198.51.100.3"], [200, 200, 429]),
        (["127.0.0.1"], ["192.0.2.1", "192.0.2.1", "192.0.2.2", "::ffff:192.0.2.1"], [200, 200, 200, 429]),
        (["127.0.0.1"], [f"198.51.100.{made_up}, 192.0.2.1" for made_up in range(3)], [200, 200, 429]),
        (
            ["127.0.0.0/8"],
            ["2001:db8::1", "2001:db8::2", "2001:db8::3", "2001:db8:0:1::"],
            [200, 200, 429, 200],
        ),
    ],
)
def test_new_annotators_are_counted_by_an_address_that_cannot_be_chosen(
    tmp_path, proxies, forwarded, statuses
):
    settings = {"trusted_proxies": proxies, "new_annotators_per_hour": 2}
    with serving(f"sqlite:///{tmp_path}/h.db", **settings) as url, admin_client(url) as client:
        study, found = Study.create(client), []
        for number, address in enumerate(forwarded):
            client.headers["X-Forwarded-For"] = address
            found.append(study.take(f"ann-{number}", study.annotator_key).status_code)
    assert found == statuses


def test_the_limit_on_new_annotators_spares_everyone_else(tmp_path):
    with serving(f"sqlite:///{tmp_path}/h.db", new_annotators_per_hour=1) as url, admin_client(url) as client:
        study, other = Study.create(client), Study.create(client)
        ok(study.take("ann", study.annotator_key))
        refused(response := study.take("bob", study.annotator_key), 429, "too_many_annotators")
        assert 3_000 < int(response.headers["retry-after"]) <= 3_600
        ok(study.take("ann", study.annotator_key))
        ok(study.take("brought by the admin"))
        ok(study.take(key=invite(study, "invited")[0]))
        ok(other.take("bob", other.annotator_key))


def test_a_throttle_refills_evenly(monkeypatch):
    monkeypatch.setattr(throttle, "time", clock := SimpleNamespace(monotonic=lambda: 100))
    limit = throttle.Throttle(3, seconds=60)
    for _ in range(3):
        assert limit.wait("client") <= 0
        limit.charge("client")
    assert limit.wait("client") == 20
    clock.monotonic = lambda: 120
    assert limit.wait("client") == 0

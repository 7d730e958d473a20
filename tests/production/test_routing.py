"""A route does what its scope says, whatever else it declares, and `fast` changes only its speed."""

import socket
from contextlib import ExitStack
from typing import Annotated

import pytest
from fastapi import Depends, Header, Query, Response

from hustings.api import app, scopes
from hustings.api.responses import REPORT_RESPONSES, send_json
from hustings.api.routing import CurrentVisit, Router
from hustings.schemas import limits
from hustings.schemas.ballot import Submission
from hustings.schemas.committee import CommitteeQuery
from hustings.schemas.common import Id, PageQuery
from hustings.schemas.problem import Problem
from tests.support.driving import Study, ok, refused
from tests.support.servers import admin_client, bearer, serving

router = Router("examples")
ANSWERS = b'{"answers": [{"choice": "left"}]}'
JSON = "application/json"


def language(accept_language: Annotated[str, Header()] = "en"):
    if accept_language == "xx":
        raise Problem(406, "unknown_language", "Nobody speaks that.")
    return accept_language


for speed in "usual", "fast":

    @router.get(f"/{speed}/greeting", scopes.VIEWER, fast=speed == "fast")
    async def greet(visit: CurrentVisit, spoken: Annotated[str, Depends(language)]) -> Response:
        return send_json([visit.role, spoken])

    @router.get(f"/{speed}/checked", scopes.VIEWER, fast=speed == "fast", dependencies=[Depends(language)])
    async def check(visit: CurrentVisit) -> Response:
        return send_json(visit.role)

    @router.put(f"/{speed}/echo/{{name}}", scopes.ANNOTATOR, fast=speed == "fast")
    async def echo(
        visit: CurrentVisit, name: Id, query: Annotated[CommitteeQuery, Query()], body: Submission
    ) -> Response:
        return send_json([visit.role, name, query, body])

    @router.get(f"/{speed}/bug", scopes.VIEWER, fast=speed == "fast")
    async def fail(visit: CurrentVisit) -> Response:
        raise ZeroDivisionError


@router.get("/page", scopes.VIEWER_BULK, responses=REPORT_RESPONSES)
async def page(visit: CurrentVisit, query: Annotated[PageQuery, Query()]) -> dict[str, bool]:
    return {"in_turn": visit.service.turns.locked((visit.study.id, "GET"))}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:  # only this service has the routes above
            patch.setattr(app.plan.router, "routes", router.routes)
            url = stack.enter_context(serving(f"sqlite:///{tmp_path_factory.mktemp('routes')}/h.db"))
        yield Study.create(stack.enter_context(admin_client(url)))


@pytest.mark.parametrize("speed", ["usual", "fast"])
def test_a_route_may_have_further_dependencies(study, speed):
    def get(path, spoken, key=study.viewer_key):
        headers = {"Accept-Language": spoken, **bearer(key)}
        return study.client.get(f"/studies/{study.id}/{speed}/{path}", headers=headers)

    assert ok(get("greeting", "cy")) == ["viewer", "cy"]
    assert ok(get("checked", "cy")) == "viewer"
    for path in "greeting", "checked":
        refused(get(path, "xx"), 406, "unknown_language")
        refused(get(path, "xx", study.annotator_key), 403, "forbidden")


@pytest.mark.parametrize("speed", ["usual", "fast"])
def test_a_bug_gives_a_problem_that_any_origin_may_read(study, speed):
    refused(reply := study.request("GET", f"/{speed}/bug"), 500, "internal_error")
    assert reply.headers.get_list("access-control-allow-origin") == ["*"]


def test_a_route_that_declares_a_304_still_takes_turns(study):
    assert study.get("/page", key=study.viewer_key, limit=5) == {"in_turn": True}


@pytest.mark.parametrize(
    ("status", "path", "body", "content_type"),
    [
        (200, "a", ANSWERS, JSON),
        (200, "caf%C3%A9?size=2&size=4&keep=x&keep=y&where=a:b&fresh=true", ANSWERS, JSON),
        (200, "a", ANSWERS, "application/json; charset=utf-8"),
        (422, "a?size=many", ANSWERS, JSON),
        (422, "a?context=", ANSWERS, JSON),
        (422, "a?unknown=1", ANSWERS, JSON),
        (422, "a%00", ANSWERS, JSON),
        (422, "a", b'{"answers": [{"choice": "up"}]}', JSON),
        (422, "a", b'{"answers": [', JSON),
        (422, "a", b"", JSON),
        (400, "a", b'"\xff"', JSON),
        (415, "a", ANSWERS, "text/plain"),
        pytest.param(413, "a", b" " * (limits.PUBLIC_BODY + 1), JSON, id="too large"),
    ],
)
def test_a_fast_route_replies_as_a_usual_one_does(study, status, path, body, content_type):
    headers = {"Content-Type": content_type, **bearer(study.annotator_key)}
    usual, fast = (
        study.client.put(f"/studies/{study.id}/{speed}/echo/{path}", content=body, headers=headers)
        for speed in ("usual", "fast")
    )
    assert usual.status_code == fast.status_code == status
    assert usual.text == fast.text
    assert dict(usual.headers, date="") == dict(fast.headers, date="")


def test_the_busiest_routes_do_not_reach_fastapis_router(sqlite_study, monkeypatch):
    study = sqlite_study()
    monkeypatch.delattr("fastapi.routing.APIRoute.handle")
    monkeypatch.delattr("starlette.routing.Route.handle")
    ok(study.answer(ok(study.take("ann", study.annotator_key)), [{"choice": "left"}], study.annotator_key))
    for result in "ranking", "moments", "quality", "leaderboard", "committee", "segments":
        assert study.get(f"/{result}", key=study.viewer_key, confidence=0.9)["answers"] == 1


@pytest.mark.parametrize(
    "route", ["POST ballots", "PUT ballots/x/answers", "POST ranking", "POST comparisons"]
)
def test_the_key_is_checked_before_the_body_is_asked_for(study, route):
    method, path = route.split()
    head = (
        f"{method} /v1/studies/{study.id}/{path} HTTP/1.1\r\nHost: test\r\nContent-Length: 9\r\n"
        f"Content-Type: {JSON}\r\nExpect: 100-continue\r\nAuthorization: Bearer wrong\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", study.client.base_url.port)) as line:
        line.sendall(head.encode())
        assert line.recv(100).startswith(b"HTTP/1.1 401")

"""Retries, defaults and odd answers, against a scripted transport."""

import io

import httpx
import pytest

from hustings.client import Client, Problem, connection

URL = "http://127.0.0.1:1"
IMPORTED = {"imported": 1, "skipped": 0, "skipped_because": {}, "new_candidates": 0}


def refusal(status, **headers):
    return httpx.Response(
        status, headers=headers, json={"title": "", "status": status, "code": "no", "detail": ""}
    )


class Script(httpx.BaseTransport):
    """Gives or raises each outcome in turn."""

    def __init__(self, *outcomes):
        self.outcomes, self.requests, self.bodies = list(outcomes), [], []

    def handle_request(self, request):
        self.requests.append(request)
        self.bodies.append(b"".join(request.stream))
        if isinstance(outcome := self.outcomes.pop(0), Exception):
            raise outcome
        return outcome


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    monkeypatch.setattr(connection, "sleep", (waits := []).append)
    return waits


def test_waits_grow_and_honour_retry_after(waits):
    outcomes = httpx.ReadTimeout(""), httpx.Response(502), refusal(429, **{"Retry-After": "7"}), refusal(503)
    Client(URL, "key", transport=Script(*outcomes, httpx.Response(200, json={}))).readiness()
    assert waits == [0.25, 0.5, 7, 2]


def test_retries_end(waits):
    with pytest.raises(Problem, match=URL) as caught:
        Client(URL, "key", retries=2, transport=Script(*[httpx.ConnectError("Refused")] * 3)).health()
    assert (caught.value.code, len(waits)) == ("unreachable", 2)


@pytest.mark.parametrize("outcome", [refusal(429, **{"Retry-After": "3600"}), refusal(500), refusal(409)])
def test_some_refusals_are_not_worth_waiting_for(outcome, waits):
    with pytest.raises(Problem) as caught:
        Client(URL, "key", transport=Script(outcome)).health()
    assert (caught.value.status, waits) == (outcome.status_code, [])


@pytest.mark.parametrize("outcome", [httpx.ReadTimeout(""), httpx.Response(504), refusal(503)])
@pytest.mark.parametrize(
    "call",
    [
        lambda client: client.add_candidates("study", [{"id": "a"}]),
        lambda client: client.take_ballot("study"),
        lambda client: client.take_ballots("study", ["named", {}]),
        lambda client: client.restore_study(io.BytesIO(b"{}")),
    ],
)
def test_what_may_have_happened_is_not_repeated(call, outcome, waits):
    with pytest.raises(Problem):
        call(Client(URL, "key", transport=Script(outcome)))
    assert waits == []


def test_a_file_that_surely_had_no_effect_is_sent_again_whole():
    script = Script(httpx.ConnectError(""), refusal(429), httpx.Response(200, json=IMPORTED))
    (file := io.BytesIO(b"skipped;a,b")).seek(8)
    assert Client(URL, "key", transport=script).import_comparisons("study", file).imported == 1
    assert script.bodies == [b"a,b"] * 3
    assert script.requests[0].headers["content-length"] == "3"


def test_a_download_that_breaks_is_an_error():
    def pieces():
        yield b"the start"
        raise httpx.ReadError("Reset")

    with pytest.raises(Problem, match="cut short"):
        Client(URL, "key", transport=Script(httpx.Response(200, content=pieces()))).export_study(
            "a", io.BytesIO()
        )


@pytest.mark.parametrize("status", [200, 302, 404])
def test_another_kind_of_server_is_named(status):
    with pytest.raises(Problem, match="Is that the address of a Hustings service"):
        Client(URL, "key", transport=Script(httpx.Response(status, text="<html>"))).get_study("study")


def test_defaults_come_from_the_environment(monkeypatch):
    def sent(**options):
        Client(**options, transport=(script := Script(httpx.Response(200, json={})))).health()
        return str(script.requests[0].url), script.requests[0].headers.get("authorization")

    monkeypatch.setenv("HUSTINGS_URL", f"{URL}/under/")
    monkeypatch.setenv("HUSTINGS_ADMIN_KEY", "admin\n")
    monkeypatch.delenv("HUSTINGS_KEY", raising=False)
    assert sent() == (f"{URL}/under/healthz", "Bearer admin")
    assert sent(url=URL, key="") == (f"{URL}/healthz", None)
    monkeypatch.setenv("HUSTINGS_KEY", "viewer")
    assert sent()[1] == "Bearer viewer"


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("localhost:1", "k"),
        (f"{URL}/#key=secret", "k"),
        ("http://localhost:port", "k"),
        (URL, "secret…"),
        (URL, "secret\nx"),
    ],
)
def test_a_bad_address_or_key_is_refused_and_not_shown(url, key):
    with pytest.raises(Problem) as caught:
        Client(url, key, transport=Script())
    assert "secret" not in caught.value.detail

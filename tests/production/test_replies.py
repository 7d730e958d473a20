"""A reply's head waits for its body, and yet every reply arrives whole and in order."""

import asyncio
import socket
from http.client import parse_headers
from threading import Thread

import pytest
import uvicorn

from hustings.api.server import http_settings
from hustings.runtime.config import Config
from tests.support.servers import wait_until


async def echo(scope, receive, send):
    """Replies with the request's body. The path says how: `/whole`, `/late` or `/broken`."""
    body, message = b"", {"more_body": True}
    while message["more_body"]:
        body += (message := await receive())["body"]
    headers = [(b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    if scope["path"] == "/broken":
        raise InterruptedError
    if scope["path"] == "/late":
        await send({"type": "http.response.body", "body": b"", "more_body": True})
        await asyncio.sleep(0.02)
    await send({"type": "http.response.body", "body": body})


@pytest.fixture(scope="module", params=["auto", "asyncio"])
def port(request):
    settings = http_settings(Config()) | {"lifespan": "off"}
    server = uvicorn.Server(uvicorn.Config(echo, port=0, loop=request.param, log_config=None, **settings))
    (thread := Thread(target=server.run, daemon=True)).start()
    wait_until(lambda: server.started)
    yield server.servers[0].sockets[0].getsockname()[1]
    server.should_exit = True
    thread.join()


@pytest.fixture
def line(port):
    with socket.create_connection(("127.0.0.1", port), timeout=30) as opened, opened.makefile("rwb") as file:
        yield file


def head(start, length, *more):
    return "\r\n".join(
        [f"{start} HTTP/1.1", "Host: test", f"Content-Length: {length}", *more, "", ""]
    ).encode()


def send(line, data):
    line.write(data)
    line.flush()


def reply(line, has_body=True):
    status, headers = int(line.readline().split()[1]), parse_headers(line)
    return status, line.read(int(headers["content-length"])) if has_body else None


def test_pipelined_replies_come_in_order_whatever_their_size(line):
    asked = [
        ("POST /late", b"one"),
        ("POST /whole", b""),
        ("HEAD /whole", b"two"),
        ("POST /whole", b"3" * 10**5),
    ]
    asked += [("POST /whole", b"")]
    send(line, b"".join(head(start, len(body)) + body for start, body in asked))
    for start, body in asked:
        assert reply(line, "HEAD" not in start) == (200, None if "HEAD" in start else body)


def test_a_client_that_waits_for_leave_to_send_its_body_gets_it(line):
    send(line, head("POST /whole", 4, "Expect: 100-continue"))
    assert reply(line, has_body=False) == (100, None)
    send(line, b"body")
    assert reply(line) == (200, b"body")


def test_an_empty_reply_is_sent_before_the_connection_closes(line):
    send(line, head("POST /whole", 0, "Connection: close"))
    assert (reply(line), line.read()) == ((200, b""), b"")


def test_a_reply_that_fails_after_its_head_ends_the_connection(line):
    send(line, head("POST /broken", 4) + b"body")
    assert line.read() == b""

"""Under a 1 GB cap, excess is refused and ordinary requests keep working.

`benchmarks.service.limits` times it.
"""

import asyncio
import re
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from hustings.api import bodies
from hustings.runtime.config import Config
from hustings.runtime.locks import KeyedLock
from hustings.schemas import limits
from tests.support.driving import ok
from tests.support.excesses import LIMITS, MEMORY, capped_study, costly_bodies, peak_memory, send, tenfold
from tests.support.servers import bearer

MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "operations.md"
UNSEEN = {"candidates": [{"id": "new", "features": [1, 1]}]}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("capping another process's memory needs Linux")
    with capped_study(tmp_path_factory.mktemp("limits")) as found:
        yield found


def work_as_usual(study):
    before = study.get("/ranking")["answers"]
    ok(study.answer(ok(study.take(key=study.annotator_key)), [{"choice": "left"}], study.annotator_key))
    assert study.get("/ranking", key=study.viewer_key)["answers"] == before + 1


@pytest.mark.parametrize("name", LIMITS)
def test_ten_times_a_limit_is_refused_with_the_limit_named(capped, name):
    study, _ = capped
    status, text = send(study, *tenfold(study, name))
    assert status in (400, 413, 422)
    assert str(int(getattr(limits, name))) in text.replace(",", "") or "over this route's limit" in text
    work_as_usual(study)


def test_a_viewers_faulty_bodies_leave_no_memory_behind(capped):
    study, process = capped
    faulty = costly_bodies(limits.VIEWER_BODY)
    flood = [*faulty.values(), *[faulty["unknown fields"]] * 14]
    with ThreadPoolExecutor(len(flood)) as pool:
        sent = [
            pool.submit(send, study, "POST", f"/{study.id}/ranking", each, study.viewer_key) for each in flood
        ]
        work_as_usual(study)
    assert {each.result()[0] for each in sent} == {400, 422}
    assert peak_memory(process) < MEMORY / 2.5


def test_a_stalling_viewer_holds_up_only_that_studys_viewers_and_not_for_long(sqlite_study, monkeypatch):
    monkeypatch.setattr(bodies, "_GRACE", 1.5)
    study, other = (sqlite_study(kind="directions", dimension=2) for _ in range(2))
    head = (
        f"POST /v1/studies/{study.id}/ranking HTTP/1.1\r\nHost: test\r\nContent-Length: 9\r\n"
        f"Expect: 100-continue\r\nAuthorization: Bearer {study.viewer_key}\r\n\r\n"
    )
    with (
        socket.create_connection(("127.0.0.1", study.client.base_url.port)) as line,
        ThreadPoolExecutor() as pool,
    ):
        line.sendall(head.encode())
        assert b"100 Continue" in line.recv(100)
        waiting = pool.submit(study.request, "POST", "/ranking", UNSEEN, study.viewer_key)
        ok(study.request("POST", "/ranking", UNSEEN))
        ok(other.request("POST", "/ranking", UNSEEN, other.viewer_key))
        assert not waiting.done()
        assert b"408" in line.recv(100)
        ok(waiting.result())


def test_replies_that_nobody_reads_do_not_pile_up(sqlite_study, monkeypatch):
    monkeypatch.setattr(limits, "UNREAD", 2**24)
    candidates = [
        {"id": str(number), "text": str(number).ljust(limits.TEXT_LENGTH, "x")} for number in range(400)
    ]
    study = sqlite_study(candidates=candidates)
    with ExitStack() as stack:
        path, headers = f"/studies/{study.id}/candidates?limit=400", bearer(study.viewer_key)
        older, newer = (
            stack.enter_context(study.client.stream("GET", path, headers=headers)) for _ in range(2)
        )
        assert len(newer.read()) > 2 * 10**7
        with pytest.raises(httpx.TransportError):
            older.read()


def test_turns_come_in_order_and_only_so_many_wait():
    async def crowd():
        turns, order = KeyedLock(), []

        async def go(party, number):
            with await turns.acquire(party):
                order.append(number)
                await asyncio.sleep(0)
                order.append(number)

        tasks = [asyncio.create_task(go("flood", number)) for number in range(10 * limits.WAITING)]
        await asyncio.sleep(0)
        tasks[1].cancel()
        outcomes = await asyncio.gather(*tasks, return_exceptions=True)
        await go("flood", -1)
        return order, outcomes

    order, outcomes = asyncio.run(crowd())
    assert order[::2] == order[1::2] == [0, *range(2, limits.WAITING + 1), -1]
    assert {each.status for each in outcomes[limits.WAITING + 1 :]} == {429}


def test_the_manual_states_every_limit_and_setting():
    manual = MANUAL.read_text()
    stated = re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+) \|", manual.partition("## Limits")[2], re.MULTILINE)
    actual = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert {name: int(value.replace(",", "")) for name, value in stated} == actual
    settings = re.findall(r"^\| `HUSTINGS_(\w+)` \|", manual, re.MULTILINE)
    assert settings == [name.upper() for name in Config.model_fields]

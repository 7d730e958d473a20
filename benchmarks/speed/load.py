"""A load generator that costs far less per request than the server that it measures."""

import asyncio
import json
import time
from collections import Counter
from itertools import count

import uvloop

_NUMBERS = count()
ANSWERS = json.dumps(
    {"answers": [{"choice": each} for each in ("left", "right", "left", "tie", "right")]}
).encode()


class Connection:
    def __init__(self, reader, writer, key, statuses):
        self._reader, self._writer, self._statuses = reader, writer, statuses
        self._headers = (
            f"Host: localhost\r\nAuthorization: Bearer {key}\r\nContent-Type: application/json\r\n"
        )

    async def request(self, method, path, body=b"", headers=""):
        head = f"{method} {path} HTTP/1.1\r\n{self._headers}{headers}Content-Length: {len(body)}\r\n\r\n"
        self._writer.write(head.encode() + body)
        head = await self._reader.readuntil(b"\r\n\r\n")
        self._statuses[int(head[9:12])] += 1
        length = head.partition(b"content-length: ")[2].partition(b"\r")[0]
        return await self._reader.readexactly(int(length or 0))


def arrival():
    return b'{"annotator": "simulated-%d"}' % next(_NUMBERS)


async def bare_post(connection):
    await connection.request("POST", "/", arrival())


def annotator_loop(study):
    async def visit(connection):
        ballot = await connection.request("POST", f"/v1/studies/{study}/ballots", arrival())
        name = ballot.split(b'"', 4)[3].decode()
        await connection.request("PUT", f"/v1/studies/{study}/ballots/{name}/answers", ANSWERS)

    return visit


def polling(paths, etag=None, pause=0):
    async def poll(connection):
        for path in paths:
            await connection.request("GET", path, headers=f"If-None-Match: {etag}\r\n" if etag else "")
        if pause:
            await asyncio.sleep(pause)

    return poll


def rates(url, seconds, *crowds):
    """Requests per second of each crowd: a key, a number of connections, and what each does over and over."""

    async def keep_at(key, visit, statuses, until):
        reader, writer = await asyncio.open_connection("127.0.0.1", int(url.rpartition(":")[2]))
        connection = Connection(reader, writer, key, statuses)
        while time.monotonic() < until:
            await visit(connection)
        writer.close()

    async def run():
        until, statuses = time.monotonic() + seconds, [Counter() for _ in crowds]
        await asyncio.gather(
            *(
                keep_at(key, visit, each, until)
                for (key, connections, visit), each in zip(crowds, statuses, strict=True)
                for _ in range(connections)
            )
        )
        assert all(set(each) <= {200, 304} for each in statuses), statuses
        return [each.total() / seconds for each in statuses]

    return uvloop.run(run())

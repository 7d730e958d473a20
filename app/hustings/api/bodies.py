"""Keeping bodies within what the process can hold, and out of the ballots' way."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope

from hustings.api.addresses import header
from hustings.auth.access import Caller
from hustings.auth.keys import Role
from hustings.schemas import limits
from hustings.schemas.problem import Problem

_LARGE = 2**22  # bytes; the admin's smaller bodies need not take turns
_GRACE, _SLOWEST = 10, 2**16  # seconds, then bytes a second; a slower sender gives up its turn
_NOTICEABLE, _LONGEST_REST = 0.02, 1  # seconds


class CappedRequest(Request):
    """A request that refuses a body of over `most` bytes as soon as that is known."""

    def __init__(self, scope: Scope, receive: Receive, most: int) -> None:
        size = 0

        async def receive_capped() -> Message:
            nonlocal size
            if size or int(header(scope, b"content-length") or 0) <= most:
                message = await receive()
                if (size := size + len(message.get("body", b""))) <= most:
                    return message
            raise HTTPException(413, f"The body is over this route's limit of {most:,} bytes.")

        super().__init__(scope, receive_capped)

    async def body(self) -> bytes:
        """As Starlette's, without its asynchronous generator, which costs more than reading a ballot's."""
        if not hasattr(self, "_body"):
            parts, more = [], True
            while more:
                if (message := await self._receive())["type"] == "http.disconnect":
                    raise ClientDisconnect
                parts.append(message.get("body", b""))
                more = message.get("more_body", False)
            self._body = b"".join(parts)
        return self._body


@asynccontextmanager
async def in_turn(request: Request, caller: Caller, most: int) -> AsyncIterator[None]:
    """For a request with much JSON, in or out, which holds up the event loop and takes many times its size.

    The admin's large bodies take turns. So do all such requests by a study's viewers, whose link may be
    public, with a rest after each costly one.
    """
    viewing = caller.role != Role.ADMIN
    party = (request.path_params["study"], request.method) if viewing else None
    size = int(request.headers.get("content-length", most if "transfer-encoding" in request.headers else 0))
    with ExitStack() as held:
        if size <= most and (viewing or size > _LARGE):
            held.enter_context(await caller.service.turns.acquire(party))
        _check_parts(await _read(request, seconds=_GRACE + size / _SLOWEST), most)
        begun = time.monotonic()
        try:
            yield
        finally:
            if viewing and (seconds := time.monotonic() - begun) > _NOTICEABLE:
                rest = asyncio.get_running_loop().call_later
                rest(min(2 * seconds, _LONGEST_REST), held.pop_all().close)


async def _read(request: Request, seconds: float) -> bytes:
    try:
        async with asyncio.timeout(seconds):
            return await request.body()
    except TimeoutError:
        raise Problem(408, "body_too_slow", f"The body did not arrive within {seconds:.0f} s.") from None


def _check_parts(body: bytes, most: int) -> None:
    """Counting marks, also those inside text, bounds what parsing would build at a hundredth of the cost."""
    for things, marks, allowed in (
        ("objects, lists and fields", b"{[:", most // limits.BYTES_PER_PART),
        ("values", b",", most // limits.BYTES_PER_VALUE),
    ):
        if len(body) > allowed and sum(map(body.count, marks)) > allowed:
            detail = f"The body is over this route's limit of {allowed:,} {things}. Send less at once."
            raise Problem(413, "body_too_large", detail)

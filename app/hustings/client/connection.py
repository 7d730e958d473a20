"""Talking to the service: its key, retries, ETags and errors."""

import os
import ssl
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from time import sleep
from typing import IO, Any, Self, TypeVar

import httpx
from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from hustings.schemas.problem import Problem, ProblemDocument, invalid

Document = TypeVar("Document", bound=BaseModel)
Progress = Callable[[int], object]

DEFAULT_URL = "http://127.0.0.1:8000"
FIRST_WAIT = 0.25
LONGEST_WAIT = 60
REMEMBERED = 16

_NEVER_SENT = httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout


def unwatched(done: int) -> None:
    """Progress that nobody asked to see."""


def encode(value: object) -> bytes:
    """JSON from plain data, the schemas' models and NumPy's arrays."""
    return to_json(value, exclude_none=True, fallback=lambda array: array.tolist())


class Connection:
    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        retries: int = 5,
        timeout: float = 600,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        """`url` defaults to HUSTINGS_URL, and `key` to HUSTINGS_KEY or else HUSTINGS_ADMIN_KEY."""
        self.url = (url or os.environ.get("HUSTINGS_URL") or DEFAULT_URL).strip().rstrip("/")
        if key is None:
            key = os.environ.get("HUSTINGS_KEY") or os.environ.get("HUSTINGS_ADMIN_KEY", "")
        key = key.strip()
        if not (key.isascii() and key.isprintable()):
            raise invalid("The key holds characters that no key has. Copy it again.")
        address = _address(self.url)
        self._retries = retries
        self._results: dict[str, tuple[str, bytes]] = {}
        self._lock = threading.Lock()
        self._http = httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {key}"} if key else None,
            timeout=httpx.Timeout(timeout, connect=min(timeout, 10)),
            transport=transport,
            # Loading the trusted certificates is slow, and plain HTTP needs none. This context trusts nobody.
            verify=address.scheme == "https" or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=address.host not in ("localhost", "127.0.0.1", "::1"),  # no proxy can reach those
        )

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _get(self, kind: type[Document], path: str, query: Mapping[str, Any] | None = None) -> Document:
        """A document. If it has an ETag it is remembered, and not sent again until it changes."""
        request = self._request("GET", path, query)
        name = str(request.url)
        with self._lock:
            etag, content = self._results.pop(name, ("", b""))
        if etag:
            request.headers["If-None-Match"] = etag
        response = self._send(request, repeatable=True)
        if response.status_code != httpx.codes.NOT_MODIFIED:
            etag, content = response.headers.get("etag", ""), response.content
        document = self._parse(kind, content)
        if etag:
            with self._lock:
                self._results[name] = etag, content
                if len(self._results) > REMEMBERED:
                    del self._results[next(iter(self._results))]
        return document

    def _call(
        self,
        kind: type[Document],
        method: str,
        path: str,
        body: object,
        query: Mapping[str, Any] | None = None,
        *,
        repeatable: bool,
    ) -> Document:
        content = body if isinstance(body, bytes) else encode(body)
        request = self._request(method, path, query, content, {"Content-Type": "application/json"})
        return self._parse(kind, self._send(request, repeatable).content)

    def _delete(self, path: str, **query: Any) -> None:
        self._send(self._request("DELETE", path, query), repeatable=False)

    def _upload(
        self,
        kind: type[Document],
        path: str,
        file: IO[bytes],
        media_type: str,
        query: Mapping[str, Any],
        progress: Progress,
    ) -> Document:
        body = _Rereadable(file, progress)
        request = self._request(
            "POST", path, query, body, {"Content-Type": media_type, "Content-Length": str(body.size)}
        )
        return self._parse(kind, self._send(request, repeatable=False).content)

    def _download(self, path: str, query: Mapping[str, Any], file: IO[bytes], progress: Progress) -> None:
        with closing(self._send(self._request("GET", path, query), repeatable=True, stream=True)) as response:
            try:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    progress(response.num_bytes_downloaded)
            except httpx.RequestError as error:
                raise Problem(503, "unreachable", f"The download was cut short: {error}.") from error

    def _request(
        self,
        method: str,
        path: str,
        query: Mapping[str, Any] | None = None,
        content: bytes | Iterable[bytes] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> httpx.Request:
        given = {name: value for name, value in (query or {}).items() if value is not None}
        return self._http.build_request(method, path, params=given, content=content, headers=headers)

    def _send(self, request: httpx.Request, repeatable: bool, stream: bool = False) -> httpx.Response:
        """A request that is not `repeatable` is sent again only if it surely had no effect."""
        attempt = 0
        while True:
            wait = min(FIRST_WAIT * 2**attempt, LONGEST_WAIT)
            try:
                response = self._http.send(request, stream=stream)
                if response.is_success or response.status_code == httpx.codes.NOT_MODIFIED:
                    return response
                response.read()
            except httpx.RequestError as error:
                again = repeatable or isinstance(error, _NEVER_SENT)
                doubt = "" if again else " The request may have been carried out."
                problem = Problem(503, "unreachable", f"No answer from {self.url}: {error}.{doubt}")
                problem.__cause__ = error
            else:
                problem = self._problem(response)
                again = problem.status == 429 or (repeatable and problem.status in (502, 503, 504))
                if (asked := response.headers.get("retry-after", "")).isdecimal():
                    wait = max(wait, int(asked))
            if not again or attempt >= self._retries or wait > LONGEST_WAIT:
                raise problem
            sleep(wait)
            attempt += 1

    def _problem(self, response: httpx.Response) -> Problem:
        try:
            document = ProblemDocument.model_validate_json(response.content)
        except ValidationError:
            return self._unexpected(response.status_code, f"{response.status_code} {response.reason_phrase}")
        return Problem(response.status_code, document.code, document.detail, **document.model_extra or {})

    def _parse(self, kind: type[Document], content: bytes) -> Document:
        try:
            return kind.model_validate_json(content)
        except ValidationError as error:
            raise self._unexpected(502, f"something other than a {kind.__name__}") from error

    def _unexpected(self, status: int, answer: str) -> Problem:
        detail = f"{self.url} answered with {answer}. Is that the address of a Hustings service?"
        return Problem(status, "unexpected_response", detail)


class _Rereadable:
    """A file as a request's body, from where it stands now, however often the request is sent."""

    def __init__(self, file: IO[bytes], progress: Progress) -> None:
        self.file, self.start, self.progress = file, file.tell(), progress
        self.size = file.seek(0, os.SEEK_END) - self.start

    def __iter__(self) -> Iterator[bytes]:
        self.file.seek(self.start)
        while chunk := self.file.read(2**20):
            yield chunk
            self.progress(self.file.tell() - self.start)


def _address(url: str) -> httpx.URL:
    """The message never shows the address, since a link given by mistake holds a key."""
    try:
        address = httpx.URL(url)
        if address.scheme in ("http", "https") and address.host and not (address.fragment or address.query):
            return address
    except httpx.InvalidURL:
        pass
    raise invalid(f"The service's address must look like {DEFAULT_URL}.")

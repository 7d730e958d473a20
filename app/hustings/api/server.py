"""Running the application on a port, in one process or several."""

import asyncio
import gc
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.supervisors import Multiprocess

from hustings.api.app import create_app
from hustings.api.monitoring import SHARED_METRICS, log_settings
from hustings.runtime.config import Config
from hustings.schemas import limits


def listen(host: str, port: int) -> socket.socket:
    """Connections wait from now until `run` takes them."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, backlog=2_048)


def address(listener: socket.socket) -> str:
    """Where a browser on this machine finds the listener."""
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(config: Config, listener: socket.socket, workers: int = 1) -> None:
    """Serve until Ctrl-C or SIGTERM. Then finish the requests under way, drain the writer and return."""
    options = uvicorn.Config(
        partial(_tuned_app, config),
        factory=True,
        workers=workers,
        log_config=log_settings(config.log_level),
        timeout_graceful_shutdown=20,
        timeout_worker_healthcheck=60,
        **http_settings(config),
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn raises it again once it has stopped
    with suppress(KeyboardInterrupt):
        if workers == 1:
            uvicorn.Server(options).run([listener])
        else:
            with TemporaryDirectory(prefix="hustings-metrics-") as os.environ[SHARED_METRICS]:
                Multiprocess(options, [listener]).run()


def http_settings(config: Config) -> dict[str, Any]:
    """How uvicorn reads requests. Its access log is off, since paths hold annotators' ids."""
    return {
        "http": _Protocol,
        "ws": "none",
        "lifespan": "on",
        # Load balancers keep an idle connection for up to 600 s. If this end closed it first, a request
        # that one sent just then would fail.
        "timeout_keep_alive": 650,
        "access_log": False,
        "server_header": False,
        "proxy_headers": bool(config.trusted_proxies),
        "forwarded_allow_ips": config.trusted_proxies,
    }


def _tuned_app(config: Config) -> ASGIApp:
    """With this process set up so that ballots wait little for fits and for the garbage collector."""
    app = create_app(config)
    threadpool_limits(1)
    sys.setswitchinterval(0.001)
    gc.freeze()
    gc.set_threshold(10_000)
    return app


class _HeadWithBody:
    """One reply's transport. uvicorn writes its head and its body apart, which sends two packets for one."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._head, self._is_first = transport, b"", True

    def write(self, data: bytes) -> None:
        if self._is_first and data.startswith(b"HTTP/1.1 200") and b"\r\ncontent-length:" in data:
            self._head = data
        elif self._head:
            self._transport.writelines([self._head, data])
            self._head = b""
        else:
            self._transport.write(data)
        self._is_first = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


class _Protocol(HttpToolsProtocol):
    """uvicorn would buffer headers, and replies that nobody reads, without end."""

    _buffered, _behind_since = 0, 0.0

    def data_received(self, data: bytes) -> None:
        self._buffered += len(data)
        super().data_received(data)
        if self._buffered > limits.HEADERS and not self.transport.is_closing():
            self.send_400_response(f"The headers are over the limit of {limits.HEADERS:,} bytes.")

    def on_headers_complete(self) -> None:
        self._buffered = 0
        super().on_headers_complete()
        if self.cycle is not None and self.cycle.scope is self.scope and self.scope["method"] != "HEAD":
            self.cycle.transport = _HeadWithBody(self.transport)  # type: ignore[assignment]

    def on_body(self, body: bytes) -> None:
        self._buffered = 0
        super().on_body(body)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._behind_since = time.monotonic()
        if (unread := self._unread()) > 0:
            others = [each for each in self.connections if isinstance(each, _Protocol) and each is not self]
            for other in sorted(others, key=lambda each: -each._behind_since):
                if (size := other._unread()) and (unread := unread + size) > limits.UNREAD:
                    other.transport.abort()

    def _unread(self) -> int:
        """A stream waits for its reader, and so never holds enough to count."""
        size = self.transport.get_write_buffer_size()
        return size if size > 2**21 else 0

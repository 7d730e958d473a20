"""Where a request came from, where it was sent, and its headers."""

from contextlib import suppress
from ipaddress import IPv6Address

from fastapi import Request
from starlette.types import Scope


def header(scope: Scope, name: bytes) -> str:
    """The first with that lower-case name, or "". It is several times quicker than `request.headers`."""
    headers: list[tuple[bytes, bytes]] = scope["headers"]
    for key, value in headers:
        if key == name:
            return value.decode("latin-1")
    return ""


def client_address(request: Request) -> str:
    """Where a request came from. One IPv6 customer holds a whole /64, so that counts as one address."""
    host: str = (request.scope.get("client") or [""])[0]
    if ":" in host:
        with suppress(ValueError):  # a proxy may forward a name instead
            address = IPv6Address(host)
            return str(address.ipv4_mapped or address.exploded[:19])
    return host


def base_url(request: Request) -> str:
    """Where people reach this service."""
    return str(request.app.service.config.public_url or request.base_url).rstrip("/")

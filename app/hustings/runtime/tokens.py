"""Random strings that nobody can guess, and the digests that are stored in their place."""

import hashlib
import secrets
from collections.abc import Iterator

_AT_ONCE = 64


def digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def tokens(length: int) -> Iterator[str]:
    """Safe in URLs, with six bits to a character. For one thread.

    They are made many at a time, since each call to the system gives up the GIL.
    """
    while True:
        many = secrets.token_urlsafe(length * _AT_ONCE * 3 // 4)
        yield from [many[start : start + length] for start in range(0, len(many), length)]

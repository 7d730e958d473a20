"""Saying which file an error is in."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hustings.formats.tables import TableError


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except TableError as error:
        raise TableError(f"{path}: {error}") from None

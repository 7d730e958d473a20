"""A file as text, in pieces of a bounded size."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np

from hustings.formats.tables import limits
from hustings.formats.tables.cells import TableError

BLOCK = 2**22


@contextmanager
def as_text(file: IO[bytes]) -> Iterator[IO[str]]:
    """From its start, with every line ending as `\\n`. The file itself stays open."""
    file.seek(0)
    text = io.TextIOWrapper(file, encoding="utf-8-sig")
    try:
        yield text
    except UnicodeDecodeError:
        raise TableError('The file is not UTF-8 text. In a spreadsheet, save it as "CSV UTF-8".') from None
    finally:
        if not file.closed:
            text.detach()


def lines(text: IO[str]) -> Iterator[str]:
    while line := text.readline(limits.ROW_LENGTH):
        if len(line) == limits.ROW_LENGTH:
            raise TableError(f"The file has a line of more than {limits.ROW_LENGTH:,} characters.")
        yield line


def block(text: IO[str], size: int) -> str:
    """The next whole lines, of about this many characters. Empty at the end."""
    return text.read(size) + next(lines(text), "")


def count_lines(data: bytes) -> int:
    """How many line endings there are. NumPy counts them in a third of Python's time."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))

"""Telling a file's format from its content."""

import re
from collections.abc import Callable, Sequence
from typing import IO

from hustings.formats.tables import limits
from hustings.formats.tables.cells import TableError, quote
from hustings.formats.tables.table import Table
from hustings.formats.tables.text import as_text

HeaderTest = Callable[[Sequence[str]], int]
"""Given the `column_key`s of a row: how much it looks like the header. 0 or False for not at all."""

_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_COMPRESSED = b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"BZh91AY"
_JSON = re.compile(r'(?:(?:```|//|#).*+\n)?\s*(?:\{\s*["}]|\[\s*[{\]])')
"""Also under a comment or a Markdown fence, which is then refused as JSON rather than as CSV."""
_PREFLIB = re.compile(r"\s*(?:#.*+\s++)*?#\s*(?:DATA\sTYPE|NUMBER\sALTERNATIVES|ALTERNATIVE\sNAME\s\d+):")


def read_table(
    file: IO[bytes],
    is_header: HeaderTest | None = None,
    sheet: str | None = None,
    most_bytes: int = limits.UNPACKED,
) -> Table:
    """Open a seekable file, which must stay open while the table is used. Both raise `TableError`.

    In CSV and workbooks, titles and notes may stand above the header. Unless `is_header` recognises one,
    the header is the first row as wide as most. A workbook or a
    Parquet file may unpack to `most_bytes`.
    """
    # These load Polars, which most commands and most runs of the service never need.
    from hustings.formats.tables import delimited, objects, packed, preflib

    file.seek(0)
    start = file.read(8)
    if start.startswith(_WORKBOOK):
        return packed.read_workbook(file, is_header, sheet, most_bytes)
    if sheet is not None:
        raise TableError(f"The file is not a workbook, so it has no sheet {quote(sheet)}.")
    if start.startswith(b"PAR1") and not start[4:5].isalnum():
        return packed.read_parquet(file, most_bytes)
    if start.startswith(_COMPRESSED):
        raise TableError("The file is compressed. Unpack it first.")
    with as_text(file) as text:
        opening = text.read(2**14)
    if _JSON.match(opening):
        return objects.read_json(file)
    if _PREFLIB.match(opening):
        return preflib.read_preflib(file)
    return delimited.read_csv(file, is_header)


def read_lines(file: IO[bytes]) -> Table:
    """Plain text, as a column called `text`."""
    from hustings.formats.tables import delimited

    return delimited.read_lines(file)

"""An export's lines, parsed and in order."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from hustings.schemas.common import explain
from hustings.schemas.export import CandidateLine, EndLine, Line
from hustings.schemas.problem import Problem

_LINE: TypeAdapter[Line] = TypeAdapter(Line)
_ORDER = (
    "study", "context", "candidate", "text", "translation", "check", "audit", "annotator ballot",
    "proposal", "import comparison", "end",
)  # fmt: skip
_STAGES = {name: stage for stage, names in enumerate(_ORDER) for name in names.split()}
_RUN_BYTES = 2**20
_PIECE_BYTES = 2**20  # holds a candidate without its responses, or one response, with every character escaped

# In JSON's strings quotes are escaped, so these patterns cannot match inside one.
_STRING = rb'\s*("(?:[^"\\]++|\\.)*+")\s*'
_UP_TO_RESPONSES = re.compile(rb'(\{\s*"type":\s*"candidate".*?),\s*"responses":\s*\{(?=\s*")')
_RESPONSE = re.compile(_STRING + b":" + _STRING + rb"(,|\}\s*\}\s*?\n)")

Rows = dict[str, list[dict[str, Any]]]
"""By the name of their table, without their study."""

Run = list[tuple[int, Any]]
"""Lines of one stage that follow each other, each with its number in the file."""


def damaged(detail: str) -> Problem:
    return Problem(422, "invalid_export", detail)


@contextmanager
def naming_line(number: int) -> Iterator[None]:
    """Say which line is at fault."""
    try:
        yield
    except KeyError as error:
        raise damaged(f"Line {number} names {error}, which no earlier line has.") from None
    except (ValueError, Problem) as error:
        raise damaged(f"Line {number}: {error}") from None


def _parsed(file: IO[bytes]) -> Iterator[tuple[int, Line, int]]:
    """Each line with its number and its length.

    Format 1 has all of a candidate's responses on its line, which may be gigabytes long. Such a line is
    read in pieces, and comes out as in format 2: the candidate, and a `text` for each response.
    """
    for number, data in enumerate(iter(lambda: file.readline(_PIECE_BYTES), b""), 1):
        is_whole = data.endswith(b"\n")
        if not is_whole and (start := _UP_TO_RESPONSES.match(data)):
            candidate = _parse(number, start[1] + b"}")
            assert isinstance(candidate, CandidateLine)
            yield number, candidate, start.end()
            of_candidate = b'{"type":"text","since":0,"candidate":' + to_json(candidate.id)
            for context, text in _responses(file, number, data[start.end() :]):
                response = b'%b,"context":%b,"text":%b}' % (of_candidate, context, text)
                yield number, _parse(number, response), len(response)
        elif data := (data if is_whole else data + file.readline()).removeprefix(BOM_UTF8).strip():
            yield number, _parse(number, data), len(data)


def _responses(file: IO[bytes], number: int, data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Contexts' ids and responses, as JSON strings, from `data` and the rest of its line."""
    start = 0
    while True:
        if found := _RESPONSE.match(data, start):
            yield found[1], found[2]
            if found[3] != b",":
                return
            start = found.end()
            continue
        may_go_on = len(data) - start < _PIECE_BYTES and not data.endswith(b"\n")
        if not (may_go_on and (piece := file.readline(_PIECE_BYTES))):
            raise damaged(f"Line {number} is cut short, or its `responses` are damaged.")
        data, start = data[start:] + piece, 0


def _parse(number: int, data: bytes) -> Line:
    try:
        return _LINE.validate_json(data)
    except ValidationError as error:
        raise damaged(f"Line {number} is not part of a Hustings export: {explain(error.errors())}") from None


def read_runs(file: IO[bytes]) -> Iterator[Run]:
    """All lines but the last, in runs of about a megabyte."""
    run: Run = []
    count = size = stage = previous = 0
    for number, line, length in _parsed(file):
        reached = stage
        if number != previous:  # otherwise it is a response from the line before
            count, stage, previous = count + 1, _STAGES[line.type], number
        if stage < reached or (stage == 0) != (count == 1) or reached == len(_ORDER) - 1:
            raise damaged(f"Line {number}, of type {line.type!r}, is out of order.")
        if run and (stage != reached or size > _RUN_BYTES):
            yield run
            run, size = [], 0
        run.append((number, line))
        size += length
    if not run or not isinstance(end := run[0][1], EndLine):
        raise damaged("The export is cut short: it has no `end` line.")
    if end.lines != count:
        raise damaged(f"The export has {count} lines, but its `end` line says {end.lines}.")

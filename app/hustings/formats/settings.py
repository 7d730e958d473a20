"""A new study from a file: its settings as a JSON object, or just its options, one to a line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from hustings.formats.tables import TableError, quote
from hustings.schemas import limits
from hustings.schemas.candidate import Candidate
from hustings.schemas.common import explain


def read_settings(path: Path) -> dict[str, Any] | None:
    """None if the file is a JSON array, which is a table of candidates. Raises `TableError`."""
    try:
        settings = json.loads(_text(path), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise TableError(f"Line {error.lineno}, column {error.colno} is not JSON ({error.msg}).") from None
    except RecursionError:
        raise TableError("The JSON is nested too deeply.") from None
    return settings if isinstance(settings, dict) else None


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in members:
        if found.setdefault(name, value) is not value:
            raise TableError(f"{quote(name)} is given twice. Remove one.")
    return found


def read_options(path: Path) -> Iterator[Candidate]:
    """A candidate for each line that is not blank. Its id is the start of its text. Raises `TableError`."""
    lines: dict[str, int] = {}
    for line, text in enumerate(_text(path).split("\n"), 1):
        if text := " ".join(text.split()):
            try:
                candidate = Candidate(id=text[: limits.ID_LENGTH], text=text)
            except ValidationError as error:
                raise TableError(f"Line {line}: {explain(error.errors())}.") from None
            if lines.setdefault(candidate.id, line) != line:
                raise TableError(f"Line {line} repeats line {lines[candidate.id]}: {quote(text)}.")
            yield candidate


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise TableError("The file is not UTF-8 text. Save it as UTF-8.") from None

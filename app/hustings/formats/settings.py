"""A new study from a file: its settings as a JSON object, or just its options, one to a line."""

import json
from collections import Counter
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
    text = _text(path)
    try:
        settings = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise TableError(f"Line {error.lineno}, column {error.colno} is not JSON ({error.msg}).") from None
    except (ValueError, RecursionError) as error:
        raise TableError(str(error)) from None
    return settings if isinstance(settings, dict) else None


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, count in Counter(name for name, _ in members).items():
        if count > 1:
            raise ValueError(f"{quote(name)} is given twice. Remove one.")
    return dict(members)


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

"""A new study from a file: its settings as a JSON object."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from hustings.formats.tables import TableError, quote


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


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise TableError("The file is not UTF-8 text. Save it as UTF-8.") from None

"""Candidates and contexts from CSV or JSON Lines files."""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from hustings.formats.tables import Table, TableError, column_key, quote, read_table
from hustings.schemas import limits
from hustings.schemas.candidate import Candidate, Context
from hustings.schemas.common import explain

Entry = TypeVar("Entry", Candidate, Context)

_FEATURE_COLUMN = re.compile(r"features?_?(\d+)")
_RESPONSE_COLUMN = re.compile(r"responses?\s*[.:]\s*(.+)", re.IGNORECASE)
_JSON_EXAMPLES = {"features": "[0.5, -1]", "responses": '{"id": "text"}'}


def read_candidates(path: Path) -> Iterator[Candidate]:
    """Candidates, one at a time. Raises `TableError`, so read to the end before acting on any.

    The columns are the fields of `Candidate`. Without `id`, each is named by its text. `features` holds a
    JSON array, or is spread over columns `feature_1`, `feature_2` and so on. `responses` holds a JSON
    object, or is spread over columns `response.ID`.
    """
    return _read(path, Candidate)


def read_contexts(path: Path) -> Iterator[Context]:
    """Contexts, one at a time, as `read_candidates` reads candidates."""
    return _read(path, Context)


def _read(path: Path, kind: type[Entry]) -> Iterator[Entry]:
    with path.open("rb") as file:
        table = read_table(file, is_header=lambda keys: "id" in keys or "text" in keys)
        columns, rows = _Columns(table, kind), dict[str, int]()
        first_rows: dict[bool, int] = {}  # with something to show, and without
        for row, cells in table.rows:
            try:
                entry = kind.model_validate(columns.fields(row, cells))
            except ValidationError as error:
                raise TableError(f"Row {row}: {explain(error.errors())}.") from None
            if rows.setdefault(entry.id, row) != row:
                raise TableError(f"Rows {rows[entry.id]} and {row} both have the id {quote(entry.id)}.")
            first_rows.setdefault(any(vars(entry).get(name) for name in ("text", "image_url")), row)
            if len(first_rows) > 1:  # such as a row of totals
                raise TableError(
                    f"Row {first_rows[False]} has no text or image, though row {first_rows[True]} has."
                    " Give it one, or remove it."
                )
            yield entry


class _Columns:
    """Which of a table's columns holds what."""

    def __init__(self, table: Table, kind: type[Entry]) -> None:
        self._table = table
        self._named = {name: place for name in kind.model_fields if (place := table.find(name)) is not None}
        if not self._named.keys() & {"id", "text"}:
            found = ", ".join(map(quote, table.header[:10]))
            raise TableError(f"The file needs a column called 'id' or 'text'. It has {found}.")
        features: dict[int, int] = {}
        self._responses: dict[str, int] = {}
        for place, name in enumerate(table.header):
            if place in self._named.values() or not name:
                continue
            if (match := _FEATURE_COLUMN.fullmatch(column_key(name))) and "features" in kind.model_fields:
                repeated = "features" in self._named or features.setdefault(int(match[1]), place) != place
            elif match := _RESPONSE_COLUMN.fullmatch(name):
                repeated = "responses" in self._named or self._responses.setdefault(match[1], place) != place
            elif "text" in self._named and not get_close_matches(column_key(name), kind.model_fields, 1, 0.8):
                continue  # notes; without `text`, or with nearly a field's name, it may have been meant
            else:
                raise TableError(
                    f"The column {quote(name)} is not a field of a {kind.__name__.lower()}."
                    f" Remove it, or rename it to one of {', '.join(kind.model_fields)}."
                )
            if repeated:
                raise TableError(f"The column {quote(name)} repeats what another holds. Remove one of them.")
        self._features = [features[number] for number in sorted(features)]

    def fields(self, row: int, cells: list[str]) -> dict[str, Any]:
        """A blank cell is a field that was not given."""

        def read(columns: dict[str, int], form: str | None = None) -> dict[str, Any]:
            filled = {name: place for name, place in columns.items() if cells[place].strip()}
            return {
                name: self._value(row, place, cells[place], form or name) for name, place in filled.items()
            }

        fields = read(self._named)
        if any(cells[place].strip() for place in self._features):
            fields["features"] = [self._value(row, place, cells[place], "number") for place in self._features]
        if responses := read(self._responses, "text"):
            fields["responses"] = responses
        if "id" not in self._named and "text" in fields:
            fields["id"] = " ".join(fields["text"].split())[: limits.ID_LENGTH]
        return fields

    def _value(self, row: int, place: int, cell: str, form: str) -> Any:
        try:
            if form == "number":
                return self._table.number(cell)
            if form in _JSON_EXAMPLES:
                return json.loads(cell)
            # Space around a text is an accident in a spreadsheet. In JSON it may be a program's indentation.
            return cell if form == "text" and not self._table.delimiter else self._table.text(cell)
        except (json.JSONDecodeError, RecursionError):
            raise self._table.error(row, place, cell, f"is not JSON like {_JSON_EXAMPLES[form]}") from None
        except ValueError as error:
            raise self._table.error(row, place, cell, error) from None

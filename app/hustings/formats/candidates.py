"""Candidates and contexts from CSV or JSON Lines files."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from hustings.formats.tables import Table, TableError, column_key, quote, read_table
from hustings.schemas.candidate import Candidate, Context
from hustings.schemas.common import explain

Entry = TypeVar("Entry", Candidate, Context)

_FEATURE_COLUMN = re.compile(r"features?_?(\d+)")
_RESPONSE_COLUMN = re.compile(r"responses?\s*[.:]\s*(.+)", re.IGNORECASE)


def read_candidates(path: Path) -> Iterator[Candidate]:
    """Candidates, one at a time. Raises `TableError`, so read to the end before acting on any.

    The columns are the fields of `Candidate`. `features` holds a JSON array, or is spread over columns
    `feature_1`, `feature_2` and so on. `responses` holds a JSON object, or is spread over `response.ID`.
    """
    return _read(path, Candidate)


def read_contexts(path: Path) -> Iterator[Context]:
    """Contexts, one at a time, as `read_candidates` reads candidates."""
    return _read(path, Context)


def _read(path: Path, kind: type[Entry]) -> Iterator[Entry]:
    with path.open("rb") as file:
        table = read_table(file, is_header=lambda keys: "id" in keys)
        named = {name: place for name in kind.model_fields if (place := table.find(name)) is not None}
        if "id" not in named:
            raise TableError(
                f"The file needs a column called 'id'. It has {', '.join(map(quote, table.header[:10]))}."
            )
        features, responses = _spread_columns(table, named, kind)
        rows: dict[str, int] = {}
        for row, cells in table.rows:
            fields = {
                name: _value(table, row, place, cells[place], name)
                for name, place in named.items()
                if cells[place].strip()
            }
            if any(cells[place].strip() for place in features):
                fields["features"] = [_value(table, row, place, cells[place], "number") for place in features]
            if given := {
                name: table.text(cells[place]) for name, place in responses.items() if cells[place].strip()
            }:
                fields["responses"] = given
            try:
                entry = kind.model_validate(fields)
            except ValidationError as error:
                raise TableError(f"Row {row}: {explain(error.errors())}.") from None
            if rows.setdefault(entry.id, row) != row:
                raise table.error(row, named["id"], entry.id, f"is also the id in row {rows[entry.id]}")
            yield entry


def _spread_columns(
    table: Table, named: dict[str, int], kind: type[Entry]
) -> tuple[list[int], dict[str, int]]:
    """The columns of single features, in the order of their numbers, and of single responses, by id."""
    features: dict[int, int] = {}
    responses: dict[str, int] = {}
    for place, name in enumerate(table.header):
        feature, response = _FEATURE_COLUMN.fullmatch(column_key(name)), _RESPONSE_COLUMN.fullmatch(name)
        if place in named.values() or not name:
            continue
        if feature and "features" in kind.model_fields:
            repeated = "features" in named or features.setdefault(int(feature[1]), place) != place
        elif response:
            repeated = "responses" in named or responses.setdefault(response[1], place) != place
        else:
            raise TableError(
                f"The column {quote(name)} is not a field of a {kind.__name__.lower()}."
                f" Remove it, or rename it to one of {', '.join(kind.model_fields)}."
            )
        if repeated:
            raise TableError(f"The column {quote(name)} repeats what another holds. Remove one of them.")
    return [features[number] for number in sorted(features)], responses


def _value(table: Table, row: int, place: int, cell: str, field: str) -> Any:
    try:
        if field == "number":
            return table.number(cell)
        if field in ("features", "responses"):
            return json.loads(cell)
        return cell if field == "text" and not table.delimiter else table.text(cell)
    except (json.JSONDecodeError, RecursionError):
        example = "[0.5, -1]" if field == "features" else '{"id": "text"}'
        raise table.error(row, place, cell, f"is not JSON like {example}") from None
    except ValueError as error:
        raise table.error(row, place, cell, error) from None

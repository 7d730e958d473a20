"""Candidates and contexts from a file, one at a time, so that its texts need not fit in memory."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import IO, Any, TypeVar

import numpy as np
from pydantic import ValidationError

from hustings.formats.lookalikes import lookalikes, unlikely_names
from hustings.formats.options.cells import is_json_object, message_in, tags_in
from hustings.formats.options.layout import find_layout, header_score, refuse_strays
from hustings.formats.options.profiles import attributes_named, profile_name
from hustings.formats.tables import TableError, quote, read_table
from hustings.formats.tables.account import Account, offering_columns
from hustings.formats.tables.amounts import amount_reader
from hustings.formats.tables.filters import OPTION_FLAGS, Filters
from hustings.formats.tables.limits import UNPACKED
from hustings.formats.tables.merged import filled_down
from hustings.formats.tables.opening import read_lines
from hustings.formats.tables.roles import Roles
from hustings.schemas import limits
from hustings.schemas.attributes import Attribute
from hustings.schemas.candidate import Candidate, Context
from hustings.schemas.common import explain, normal_id
from hustings.schemas.conversation import transcript
from hustings.schemas.files import CandidateFileQuery, FileReading

Entry = TypeVar("Entry", Candidate, Context)

_IN_THOUSANDS = re.compile(r"000|\b(k|m|mn|mio|thousands?|millions?)\b", re.IGNORECASE)
_JSON_EXAMPLES = {"features": "[0.5, -1]", "responses": '{"id": "text"}'}


class OptionFile:
    """A file of this `kind` of entry; or one of prompts, models and responses, which holds both kinds.

    Everything raises `TableError`, so go through `entries` to the end before acting on any. Only then is
    the `reading` whole.
    """

    def __init__(
        self,
        file: IO[bytes],
        named: CandidateFileQuery,
        kind: type[Candidate | Context] = Candidate,
        most_bytes: int = UNPACKED,
        attributes: Sequence[Attribute] = (),
    ) -> None:
        """`attributes` are the study's. Each one that has levels needs a column."""
        self._kind = kind
        table = (
            read_lines(file)
            if named.lines
            else read_table(
                file,
                lambda keys: header_score(keys, named, kind) + 3 * attributes_named(keys, attributes),
                named.sheet,
                most_bytes,
            )
        )
        with offering_columns(table):
            self._table = table = filled_down(table, named.fill_down)
            roles = Roles(table.header, named.ignore)
            self._layout = find_layout(table, roles, named, kind, attributes)
            filters = Filters(roles, named.where, OPTION_FLAGS)
            refuse_strays(table, roles, self._layout, kind)
            self._account, self._left_out = Account(table, roles, np.zeros(0, np.int64)), set[int]()
            self._amount: Callable[[str], float] = float
            cost = self._layout.places.get("cost")
            if places := sorted({*filters.places, *([] if cost is None else [cost])}):
                columns = table.columns(places)
                self._account = Account(table, roles, columns[places[0]].rows)
                filters.apply(columns, self._account)
                self._left_out = set(self._account.rows[~self._account.keep].tolist())
                if cost is not None:
                    self._amount = amount_reader(columns[cost].values(self._account.keep), table.delimiter)
        self._used: list[int] = []
        self._warnings: list[str] = []

    @property
    def is_long(self) -> bool:
        return self._layout.is_long

    def entries(self) -> Iterator[Candidate | Context]:
        with offering_columns(self._table):
            yield from self._long if self.is_long else self._checked()

    @property
    def reading(self) -> FileReading:
        table, layout, roles = self._table, self._layout, self._account.roles
        name = (
            "prompts, models and responses"
            if self.is_long
            else "options"
            if self._kind is Candidate
            else "contexts"
        )
        notes = []
        if layout.is_unheaded:
            notes.append(
                f"The file has no known header, so {quote(table.header[layout.places['text']])} is an option"
                " too. If it is a heading, give it as `--text COLUMN`."
            )
        if "description" in layout.places:
            notes.append(
                "Each description is shown under its option's text. To leave it out, give `--ignore COLUMN`."
            )
        notes += [
            f"Options have no category, so {quote(roles.names[place])} is not kept. Choose some with"
            " `--where COLUMN=VALUE`, or allow one winner in each with `--exclusive COLUMN`."
            for place in roles.matches("category|categories|theme|topic")
            if name == "options"
        ]
        reading = self._account.reading(
            name, len(self._used), has_header=table.format != "lines" and not layout.is_unheaded
        )
        warnings = reading.warnings + self._warnings
        if "cost" in layout.places and _IN_THOUSANDS.search(cost := roles.names[layout.places["cost"]]):
            warnings.append(f"Costs were taken as written, so give a budget in the units of {quote(cost)}.")
        return reading.model_copy(update={"notes": reading.notes + notes, "warnings": warnings})

    def _rows(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """The fields of each row that is kept. A blank cell is a field that was not given."""
        layout, self._used = self._layout, []
        places, first = layout.all_places, []
        if layout.is_unheaded:
            first = [(self._table.first_row, [self._table.header[layout.places["text"]]])]
        for row, own in chain(first, self._table.rows_of(places)):
            if row not in self._left_out:
                cells = dict(zip(places, own, strict=True))
                fields = self._values(row, cells, layout.places)
                if any(cells[place].strip() for place in layout.features):
                    fields["features"] = [self._value(row, at, cells[at], "number") for at in layout.features]
                if responses := self._values(row, cells, layout.responses, "response"):
                    fields["responses"] = responses
                if levels := self._values(row, cells, layout.levels, "level"):
                    fields["levels"] = levels
                self._used.append(row)
                yield row, fields

    def _values(
        self, row: int, cells: dict[int, str], places: dict[str, int], form: str = ""
    ) -> dict[str, Any]:
        return {
            name: self._value(row, at, cells[at], form or name)
            for name, at in places.items()
            if cells[at].strip()
        }

    def _value(self, row: int, place: int, cell: str, form: str) -> Any:
        table = self._table
        try:
            if form == "number":
                return table.number(cell)
            if form == "cost":
                return self._amount(table.text(cell))
            if form in _JSON_EXAMPLES:
                return json.loads(cell)
            if form == "tags":
                return tags_in(table.text(cell), table.header[place])
            # Space around a text is an accident in a spreadsheet. In JSON it may be a program's indentation.
            is_message = form in ("prompt", "response") or (form == "text" and self._kind is Context)
            text = cell if (is_message or form == "text") and not table.is_spreadsheet else table.text(cell)
            return message_in(text) if is_message else text
        except (json.JSONDecodeError, RecursionError):
            raise table.error(row, place, cell, f"is not JSON like {_JSON_EXAMPLES[form]}") from None
        except ValueError as error:
            raise table.error(row, place, cell, error) from None

    def _checked(self) -> Iterator[Candidate | Context]:
        rows, looks, labels = dict[str, int](), dict[bytes, int](), list[str]()
        first_rows: dict[bool, int] = {}  # with something to show, and without
        for row, fields in self._rows():
            if self._layout.is_unheaded and is_json_object(fields.get("text", "")):
                raise TableError(
                    f"Row {row} is a JSON object, but the file does not start with one. Remove what comes"
                    " first. If each line is one option, give `--lines`."
                )
            shown = fields.get("text") or fields.get("image_url") or profile_name(fields.get("levels", {}))
            if "id" not in self._layout.places and shown:
                fields["id"] = id_of(transcript(shown))
            if description := fields.pop("description", None):
                fields["text"] = "\n\n".join(dict.fromkeys(filter(None, [fields.get("text"), description])))
            entry = _validated(self._kind, row, fields)  # type: ignore[type-var]
            text, image = fields.get("text", ""), fields.get("image_url", "")
            # Responses to a context may be the same, and then tie. Options would split their support.
            if self._kind is Candidate and (text or image) and not fields.keys() & {"context", "responses"}:
                if (first := looks.setdefault(_digest(f"{image} {normal_id(text)}"), row)) != row:
                    place = "Line" if self._table.format == "lines" else "Row"
                    raise TableError(
                        f"{place} {row} repeats {place.lower()} {first}: {quote(text or image)}."
                    )
                labels += [text] * (not image and len(text) <= limits.NAME_LENGTH)
            if (first := rows.setdefault(normal_id(entry.id), row)) != row:
                raise TableError(f"Rows {first} and {row} both have the id {quote(entry.id)}.")
            first_rows.setdefault(bool(text or image), row)
            if len(first_rows) > 1:  # such as a row of totals
                raise TableError(
                    f"Row {first_rows[False]} has no text or image, though row {first_rows[True]} has."
                    " Give it one, or remove it."
                )
            yield entry
        self._warnings = lookalikes("options", labels) or lookalikes("ids", rows)
        self._warnings += unlikely_names(labels[-1:])

    @cached_property
    def _long(self) -> list[Candidate | Context]:
        """The models, and then the prompts with their responses. Rows come in any order, so all are held."""
        models, prompts, rows = dict[str, Candidate](), dict[str, Context](), dict[tuple[str, str], int]()
        empty = list[int]()
        for row, fields in self._rows():
            for role in "prompt", "model":
                if role not in fields:
                    advice = ". If it is merged with the cell above, give `--fill-down COLUMN`"
                    advice *= self._table.is_spreadsheet
                    raise self._table.error(row, self._layout.places[role], "", f"is no {role}{advice}")
            empty += [row] * ("response" not in fields)
            model, response = normal_id(fields["model"]), fields.get("response", "")
            name = normal_id(fields.get("id") or id_of(transcript(fields["prompt"])))
            models.setdefault(model, _validated(Candidate, row, {"id": model}))
            given = {"text": fields["prompt"], "tags": fields.get("tags", []), "responses": {model: response}}
            own = _validated(Context, row, {"id": name, **given})
            prompt, text = prompts.setdefault(name, own), transcript(own.text)
            if normal_id(transcript(prompt.text)) != normal_id(text):
                raise TableError(f"Row {row} has another prompt than earlier rows with the id {quote(name)}.")
            if prompt.tags and own.tags and set(prompt.tags) != set(own.tags):
                raise TableError(
                    f"Row {row} gives {quote(text)} other tags than an earlier row does. Make them the same,"
                    " or give `--ignore COLUMN`."
                )
            prompt.tags = prompt.tags or own.tags
            if (first := rows.setdefault((name, model), row)) != row:
                raise TableError(
                    f"Rows {first} and {row} both hold the response of {quote(model)} to {quote(text)}."
                    " Remove one, or choose with `--where COLUMN=VALUE`."
                )
            assert prompt.responses is not None and own.responses is not None
            prompt.responses |= own.responses
        for prompt in prompts.values():
            if lacking := [model for model in models if (prompt.id, model) not in rows]:
                raise TableError(
                    f"No row holds the response of {quote(lacking[0])} to {quote(transcript(prompt.text))}."
                    " Every model needs one to every prompt. Add it, or leave either out with"
                    " `--where COLUMN!=VALUE`."
                )
        if len(empty) == len(rows) > 0:
            raise TableError("Every response is empty. Name their column with `--response COLUMN`.")
        self._warnings = lookalikes("models", models)
        if empty:
            self._warnings.append(
                f"Empty responses will be shown as empty: {len(empty):,} in all, the first in row {empty[0]}."
            )
        return [*models.values(), *prompts.values()]


def id_of(text: str) -> str:
    """The text itself, on one line. A long one is cut, and ends in a code that stands for all of it."""
    name = " ".join(text.split())
    return (
        name
        if len(name) <= limits.ID_LENGTH
        else f"{name[: limits.ID_LENGTH - 12]}... {_digest(name).hex()[:8]}"
    )


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()


def _validated(kind: type[Entry], row: int, fields: dict[str, Any]) -> Entry:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise TableError(f"Row {row}: {explain(error.errors())}.") from None

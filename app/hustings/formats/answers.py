"""A study's answers for other tools: a CSV table, or preference pairs for training."""

import csv
import io
import json
import math
from collections.abc import Iterator
from itertools import compress
from typing import Any

from pydantic_core import to_json

from hustings.designs.base import Json
from hustings.designs.paper import Form, Mark
from hustings.formats.export import CHOICE_OF_SIGN, MARKS
from hustings.formats.tables import guard_cell
from hustings.schemas.fields import named_fields
from hustings.stats.leaderboard.tally import ZERO
from hustings.store.snapshot import AnyRow, Snapshot

_COLUMNS = [
    "annotator",
    "valid",
    "ballot",
    "question",
    "type",
    "context",
    "left",
    "right",
    "winner",
    "strong",
    "value",
]
_COLUMNS += ["candidate", "rating", "direction", "seconds"]


def csv_rows(snapshot: Snapshot) -> Iterator[bytes]:
    """One row per answer, in a layout that the importer reads. The byte-order mark is for spreadsheets."""
    declared = [f"field.{name}" for name in snapshot.study.settings.annotator_fields]
    text = io.StringIO()
    writer = csv.DictWriter(text, [*_COLUMNS, *declared])
    writer.writeheader()
    yield text.getvalue().encode("utf-8-sig")
    catalog = snapshot.design.catalog
    retired = set(compress(catalog.ids, catalog.retired))
    for row in _rows(snapshot):
        row["valid"] &= retired.isdisjoint(row.get(side) for side in ("left", "right", "candidate"))
        text.seek(0)
        text.truncate()
        writer.writerow(
            {name: guard_cell(cell) if isinstance(cell, str) else cell for name, cell in row.items()}
        )
        yield text.getvalue().encode()


def _rows(snapshot: Snapshot) -> Iterator[Json]:
    design, ids = snapshot.design, snapshot.design.catalog.ids
    numeric = snapshot.study.settings.scale == "difference"
    for person, ballots in snapshot.annotators():
        about = _about(snapshot, person)
        for ballot, paper in ballots:
            for place, slot in enumerate(paper.shown[: paper.answered]):
                row = about | {
                    "ballot": ballot.ballot,
                    "question": place + 1,
                    "type": Form(slot.form).name.lower(),
                }
                row |= {
                    side: ids[each]
                    for side, each in (("left", slot.left), ("right", slot.right))
                    if each >= 0
                }
                row |= {
                    "winner": MARKS[slot.mark] if slot.mark else "",
                    "strong": slot.strong,
                    "seconds": round(slot.seconds, 3),
                }
                if slot.context >= 0:
                    row["context"] = design.catalog.context_ids[slot.context]
                if slot.value or (numeric and slot.mark == Mark.TIE):
                    row["value"] = slot.value
                if slot.form == Form.DIRECTION:
                    row["direction"] = json.dumps(
                        design.question(slot, place, paper.draw, False)["direction"]
                    )
                yield row
    for who, left, right, choice, value in snapshot.comparisons():
        row = _about(snapshot, who) | {"type": "imported"}
        if right == ZERO:
            yield row | {"candidate": ids[left], "rating": value}
        else:
            row |= {"left": ids[left], "right": ids[right], "winner": CHOICE_OF_SIGN[choice]}
            yield row if math.isnan(value) else row | {"value": value}


def _about(snapshot: Snapshot, person: AnyRow | None) -> Json:
    if person is None:
        return {"valid": True}
    fields = named_fields(snapshot.study.settings, person.fields)
    return {
        "annotator": person.id,
        "valid": not person.excluded,
        **{f"field.{name}": each for name, each in fields.items()},
    }


def preference_lines(snapshot: Snapshot) -> Iterator[bytes]:
    """A line for each pair that an annotator who is not excluded decided for one side."""
    design, wording = snapshot.design, snapshot.study.settings.question

    def line(prompt: str, left: Json, right: Json, left_won: bool) -> bytes:
        chosen, rejected = (left, right) if left_won else (right, left)
        return to_json({"prompt": prompt, "chosen": _text(chosen), "rejected": _text(rejected)}) + b"\n"

    for person, ballots in snapshot.annotators():
        for _, paper in () if person.excluded else ballots:
            for slot, asked in zip(paper.shown, design.show(paper, blind=False), strict=True):
                if slot.mark in (Mark.LEFT, Mark.RIGHT) and "left" in asked:
                    prompt = asked["context"]["text"] if "context" in asked else wording
                    yield line(prompt, asked["left"], asked["right"], slot.mark == Mark.LEFT)
    for who, left, right, choice, _ in snapshot.comparisons():
        # Where candidates respond to every context, an imported row does not say which responses it saw.
        if choice and right != ZERO and not (who and who.excluded) and not design.catalog.responses:
            context = design.catalog.context[left]
            prompt = design.catalog.context_texts[context] if context >= 0 else wording
            yield line(prompt, design.option(left), design.option(right), choice > 0)


def _text(option: Json) -> Any:
    return next(option[name] for name in ("text", "image_url", "id") if name in option)

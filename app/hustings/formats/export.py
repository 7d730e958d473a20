"""A whole study as JSON Lines, which `formats.restore` reads back."""

import math
from collections.abc import Iterator

from pydantic_core import to_json

from hustings.designs.base import Json
from hustings.designs.catalog import Catalog
from hustings.designs.paper import Form, Mark, Reads, Slot
from hustings.schemas.export import FORMAT
from hustings.schemas.fields import named_fields
from hustings.stats.leaderboard.tally import ZERO
from hustings.store.snapshot import Snapshot

FORMS, READS, MARKS = ([each.name.lower() for each in kind] for kind in (Form, Reads, Mark))
CHOICE_OF_SIGN = {1: "left", -1: "right", 0: "tie"}


def study_lines(snapshot: Snapshot) -> Iterator[bytes]:
    count = 0
    for count, line in enumerate(_lines(snapshot), 1):  # noqa: B007
        yield to_json(line, bytes_mode="base64") + b"\n"
    yield to_json({"type": "end", "lines": count + 1}) + b"\n"


def _lines(snapshot: Snapshot) -> Iterator[Json]:
    study, catalog = snapshot.study, snapshot.design.catalog
    yield {
        "type": "study",
        "format": FORMAT,
        "settings": study.settings,
        "status": study.status,
        "created_at": study.created_at,
        "position": study.position,
        "frozen": snapshot.frozen(),
    }
    for name, text in zip(catalog.context_ids, catalog.context_texts, strict=True):
        yield {"type": "context", "id": name, "text": text}
    for number, features in enumerate(snapshot.features()):
        yield _candidate(catalog, number, features)
    for audit in snapshot.audits():
        kept = {name: getattr(audit, name) for name in ("number", "automatic", "started_at", "ended_at")}
        yield {"type": "audit", "members": [catalog.ids[each] for each in audit.members], **kept}
    for person, ballots in snapshot.annotators():
        yield {
            "type": "annotator",
            **{name: getattr(person, name) for name in ("number", "id", "client", "excluded", "created_at")},
            "fields": named_fields(study.settings, person.fields),
            "ballots": [
                {
                    "id": row.ballot,
                    "issued_at": row.issued_at,
                    "updated_at": row.updated_at,
                    "committee": [catalog.ids[each] for each in paper.committee],
                    "draw": paper.draw,
                    "slots": [_slot(catalog, slot) for slot in paper.slots],
                }
                for row, paper in ballots
            ],
        }
    for who, left, right, choice, value in snapshot.comparisons():
        line = {"type": "comparison", "annotator": who and who.id, "left": catalog.ids[left]}
        if right != ZERO:
            line |= {"right": catalog.ids[right], "choice": CHOICE_OF_SIGN[choice]}
        yield line if math.isnan(value) else line | {"value": value}


def _candidate(catalog: Catalog, number: int, features: list[float] | None) -> Json:
    context = catalog.context[number]
    line = {
        "type": "candidate",
        "id": catalog.ids[number],
        "text": catalog.texts[number],
        "image_url": catalog.image_urls[number],
        "context": catalog.context_ids[context] if context >= 0 else None,
        "late": bool(catalog.late[number]),
        "retired": bool(catalog.retired[number]),
        "features": features,
    }
    if catalog.responses:
        line["responses"] = {
            name: catalog.responses[number, each] for each, name in enumerate(catalog.context_ids)
        }
    return {name: value for name, value in line.items() if value is not None}


def _slot(catalog: Catalog, slot: Slot) -> Json:
    """Fields that have their default are left out."""
    line: Json = {"form": FORMS[slot.form]}
    if slot.left >= 0:
        line["left"] = catalog.ids[slot.left]
    if slot.right >= 0:
        line["right"] = catalog.ids[slot.right]
    if slot.context >= 0:
        line["context"] = catalog.context_ids[slot.context]
    if slot.reads:
        line["reads"] = READS[slot.reads]
    if slot.audit >= 0:
        line["audit"] = slot.audit
    if slot.mark:
        line["choice"] = MARKS[slot.mark]
    return line | {
        name: value for name in ("strong", "value", "seconds", "position") if (value := getattr(slot, name))
    }

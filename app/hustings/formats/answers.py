"""A study's answers as a CSV table, for other tools."""

from collections.abc import Iterator
from datetime import UTC, datetime

from hustings.formats.ballots import Display, subjects
from hustings.formats.tables.cells import csv_line
from hustings.questions.base import Json, Reading, label
from hustings.questions.readings import ReadingKind
from hustings.schemas.fields import named_fields
from hustings.store.annotators import Consent
from hustings.store.imports import import_stamp
from hustings.store.snapshot import CHOICE_OF_SIGN, LogEntry, Snapshot

_COLUMNS = (
    "annotator valid ballot question type context left right winner strong value candidate rating"
    " direction seconds"
)
_LATER_COLUMNS = (
    "answered_at counted source options order best worst comparisons"
    " question_text context_text left_text right_text candidate_text option_texts import_stamp"
    " language consented_at"
)


def csv_rows(snapshot: Snapshot, separator: str) -> Iterator[bytes]:
    """One row per answer, in a layout that the importer reads. The byte-order mark is for spreadsheets."""
    declared = [f"field.{name}" for name in snapshot.study.settings.annotator_fields]
    columns = [*_COLUMNS.split(), *declared, *_LATER_COLUMNS.split()]
    attributes = snapshot.study.settings.attributes or ()
    columns += [f"{side}.{each.name}" for side in ("left", "right") for each in attributes]
    columns += ["reason"] if snapshot.study.settings.reasons else []
    columns += ["checks_passed", "checks_failed"] if snapshot.study.check_count else []
    yield csv_line(columns, separator).encode("utf-8-sig")
    for entry in snapshot.entries():
        if entry.answer.reply or (entry.question.twins and entry.question.repeats < 0):
            yield csv_line(map(_row(snapshot, entry).get, columns), separator).encode()


def _row(snapshot: Snapshot, entry: LogEntry) -> Json:
    design, (person, question, answer, _, counts, ballot, source, details) = snapshot.design, entry
    display, ids = display_of(snapshot, entry), [design.catalog.ids[each] for each in question.options]
    compared = comparisons_in(snapshot, entry)
    row: Json = {
        "valid": counts
        and not (person and person.excluded)
        and not (source and source.automatic)
        and bool(compared or not _is_about_retired(snapshot, entry)),
        "counted": counts,
        "context": design.catalog.context_ids[question.context]
        if question.context >= 0
        else details.get("context"),
    }
    if person:
        fields = named_fields(snapshot.study.settings, person.fields)
        row |= {"annotator": person.id, **{f"field.{name}": each for name, each in fields.items()}}
    if len(question.options) != 2 or question.option_fields or not answer.reply:
        row["comparisons"] = [
            [ids[each.left], ids[each.right], CHOICE_OF_SIGN[int(each.outcome)]] for each in compared
        ] or None
    if not answer.reply:
        return row | {"ballot": ballot and ballot.id, "type": "identical"}
    options = display.options(question) if display else [{"id": each} for each in ids]
    row |= question.columns(question.restate(answer.reply, ids), options)
    if display:
        row |= {"question_text": display.title, "context_text": display.prompt(question)}
    if ballot is None:
        assert source is not None
        origin = {"source": source.source or source.number, "import_stamp": import_stamp(source)}
        return row | {"type": "imported", **origin}
    drawn = design.describe_draw(ballot.paper.draw, answer.place)
    for side in drawn.keys() & {"left", "right"}:
        row[f"{side}_text"] = label(drawn[side])
        row |= {f"{side}.{each['name']}": each["value"] for each in drawn[side]["profile"]}
    if marks := ballot.paper.marks(snapshot.study.settings):
        row |= {"checks_passed": sum(marks), "checks_failed": marks.count(False)}
    return row | {
        "reason": answer.reply.get("reason"),
        "ballot": ballot.id,
        "question": ballot.paper.shown.index(answer.place) + 1,
        "type": drawn.get("type", question.type),
        "strong": row.get("strong", False),
        "direction": drawn.get("direction"),
        "seconds": round(answer.seconds, 3),
        "answered_at": _time(answer.at),
        "language": entry.wording.language or snapshot.study.settings.language,
        "consented_at": person and person.consent and _time(Consent(*person.consent).at),
    }


def _time(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


def display_of(snapshot: Snapshot, entry: LogEntry) -> Display | None:
    """None where candidates respond to every context, and the study lacks the entry's responses."""
    design = snapshot.design
    if design.rules.needs_responses and design.catalog.context_ids and entry.question.context < 0:
        return None
    script = snapshot.words(needed := subjects(design, [entry.question]), entry.wording)
    return Display(design, script) if needed <= script.words.keys() else None


def _is_about_retired(snapshot: Snapshot, entry: LogEntry) -> bool:
    """A pick is about the favourite and its opponent, whatever else was on offer."""
    question, scored = entry.question, snapshot.design.catalog.scored
    return not scored.issuperset(question.options) and any(
        place >= 0 and question.options[place] not in scored
        for each in question.readings(entry.answer.reply, snapshot.study.settings)
        for place in (each.left, each.right)
    )


def comparisons_in(snapshot: Snapshot, entry: LogEntry) -> list[Reading]:
    """Those that the answer holds, between candidates that are not retired."""
    question, reply, scored = entry.question, entry.answer.reply, snapshot.design.catalog.scored
    if reply.get("choice") == "skip" or not (reply or question.twins):
        return []
    return [
        each
        for each in question.readings(reply, snapshot.study.settings)
        if each.kind in (ReadingKind.COMPARISON, ReadingKind.IMPLIED)
        and scored.issuperset((question.options[each.left], question.options[each.right]))
    ]

"""A study's answers as a CSV table, for other tools."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from itertools import groupby
from typing import Any

from hustings.formats.logged import Showing, Showings, comparisons_in
from hustings.formats.tables.cells import csv_line
from hustings.questions.base import Json, label
from hustings.questions.pair import Pair
from hustings.questions.paper import count_marks
from hustings.schemas.fields import named_fields
from hustings.stats.leaderboard.details import LEAN, LEFT_LENGTH, RIGHT_LENGTH, SIDE, TAGS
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
    " language consented_at automatic retired sided lean left_length right_length tags"
)
_MOST_HELD = 2**22  # bytes of cells that are remembered


def csv_rows(snapshot: Snapshot, separator: str) -> Iterator[bytes]:
    """One row per answer, in a layout that the importer reads. The byte-order mark is for spreadsheets."""
    declared = [f"field.{name}" for name in snapshot.study.settings.annotator_fields]
    columns = [*_COLUMNS.split(), *declared, *_LATER_COLUMNS.split()]
    attributes = snapshot.study.settings.attributes or ()
    columns += [f"{side}.{each.name}" for side in ("left", "right") for each in attributes]
    columns += ["reason"] if snapshot.study.settings.reasons else []
    columns += ["checks_passed", "checks_failed"] if snapshot.study.check_count else []
    yield csv_line(columns, separator).encode("utf-8-sig")
    tags = defaultdict[int, list[str]](list)
    for tag, contexts in snapshot.design.catalog.tags.items():
        for context in contexts:
            tags[context].append(tag)
    cells, places = _Cells(separator), {name: place for place, name in enumerate(columns)}

    showings, writers = Showings(snapshot), cells.by_type()

    def filled(line: list[str], row: Json) -> list[str]:
        for name, value in row.items():
            if value is not None and name in places:
                line[places[name]] = writers[type(value)](value)
        return line

    for _, entries in groupby(
        snapshot.entries(), lambda each: (each.ballot and each.ballot.id, each.source, each.person)
    ):
        shared = None
        for entry in entries:
            if entry.answer.reply:
                shared = shared or filled(
                    [""] * len(columns), _person(snapshot, entry) | _origin(snapshot, entry)
                )
                line = shared.copy()
            elif entry.question.twins and entry.question.repeats < 0:
                line = filled([""] * len(columns), _person(snapshot, entry))
            else:
                continue
            row = _row(snapshot, entry, showings.of(entry), tags)
            yield (cells.mark.join(filled(line, row)) + "\r\n").encode()


class _Cells(dict[str, str]):
    """Texts as cells. Most come up again and again, and searching one for formulas is slow."""

    def __init__(self, separator: str) -> None:
        self._separator, self._held = separator, 0
        self.mark = csv_line([None, None], separator)[0]

    def __missing__(self, text: str) -> str:
        if self._held > _MOST_HELD:
            self.clear()
            self._held = 0
        self._held += 2 * len(text) + 200
        return self.setdefault(text, self.of(text))

    def of(self, value: object) -> str:
        return csv_line([value], self._separator)[:-2]

    def by_type(self) -> dict[type, Callable[[Any], str]]:
        """The quickest way to the cell for a value of each type."""
        return defaultdict(lambda: self.of, {str: self.__getitem__, bool: str, int: str})


def _person(snapshot: Snapshot, entry: LogEntry) -> Json:
    if (person := entry.person) is None:
        return {}
    fields = named_fields(snapshot.study.settings, person.fields)
    return {"annotator": person.id, **{f"field.{name}": each for name, each in fields.items()}}


def _origin(snapshot: Snapshot, entry: LogEntry) -> Json:
    """The cells that all answers of a ballot, or of an import, have in common."""
    if source := entry.source:
        return {"source": source.source or source.number, "import_stamp": import_stamp(source)}
    assert entry.ballot and entry.person
    row: Json = {"ballot": entry.ballot.id}
    if consent := entry.person.consent:
        row["consented_at"] = _time(Consent(*consent).at)
    passed, failed = count_marks([entry.ballot.paper], snapshot.study.settings, snapshot.study.void_checks)
    if passed or failed:
        row |= {"checks_passed": passed, "checks_failed": failed}
    return row


def _row(snapshot: Snapshot, entry: LogEntry, showing: Showing | None, tags: Mapping[int, list[str]]) -> Json:
    """The answer's own cells. `tags` are by context."""
    design, (person, question, answer, _, counts, _, ballot, source, details) = snapshot.design, entry
    ids = [design.catalog.ids[each] for each in question.options]
    automatic = bool(source and source.automatic)
    retired = _is_about_retired(snapshot, entry) and not comparisons_in(snapshot, entry)
    row: Json = {
        "valid": counts and not (automatic or retired or (person and person.excluded)),
        "counted": counts,
        "automatic": automatic,
        "retired": retired,
        **_covariates(snapshot, entry, showing),
        "context": design.catalog.context_ids[question.context]
        if question.context >= 0
        else details.get("context"),
    }
    if question.context in tags or details.get(TAGS):
        row["tags"] = list(dict.fromkeys([*tags.get(question.context, ()), *details.get(TAGS, ())]))
    if len(question.options) != 2 or question.option_fields or not answer.reply:
        row["comparisons"] = [
            [ids[each.left], ids[each.right], CHOICE_OF_SIGN[int(each.outcome)]]
            for each in comparisons_in(snapshot, entry)
        ] or None
    if not answer.reply:
        return row | {"ballot": ballot and ballot.id, "type": "identical"}
    if showing:
        options = [showing.options[question.options[place]].option for place in question.visible]
        row["question_text"], row["context_text"] = showing.title, showing.prompt
    else:
        options = [{"id": each} for each in ids]
    given = question.restate(answer.reply, ids) if question.option_fields else answer.reply
    row |= question.columns(given, options)
    if ballot is None:
        return row | {"type": "imported"}
    drawn = design.describe_draw(ballot.paper.draw, answer.place)
    for side in drawn.keys() & {"left", "right"} if drawn else ():
        row[f"{side}_text"] = label(drawn[side])
        row |= {f"{side}.{each['name']}": each["value"] for each in drawn[side]["profile"]}
    return row | {
        "reason": answer.reply.get("reason"),
        "question": ballot.paper.shown.index(answer.place) + 1,
        "type": drawn.get("type", question.type),
        "strong": row.get("strong", False),
        "direction": drawn.get("direction"),
        "seconds": round(answer.seconds, 3),
        "answered_at": _time(answer.at),
        "language": entry.wording.language or snapshot.study.settings.language,
    }


def _covariates(snapshot: Snapshot, entry: LogEntry, showing: Showing | None) -> Json:
    """What a leaderboard can control for. The texts in a row may be translations, or only ids."""
    question, details = entry.question, entry.details
    if len(question.options) < 2:
        return {}
    sided = details.get(SIDE, entry.source.sided) if entry.source else entry.answer.reply
    lengths = [details.get(LEFT_LENGTH), details.get(RIGHT_LENGTH)]
    has_responses = question.context >= 0 and snapshot.design.rules.needs_responses
    if showing and has_responses and None in lengths and question.type == Pair.type:
        lengths = [len(showing.options[each].original.text or "") for each in question.options]
    return {"sided": bool(sided), LEAN: details.get(LEAN), LEFT_LENGTH: lengths[0], RIGHT_LENGTH: lengths[1]}


@lru_cache(1)  # a ballot's answers mostly come together
def _time(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")


def _is_about_retired(snapshot: Snapshot, entry: LogEntry) -> bool:
    """A pick is about the favourite and its opponent, whatever else was on offer."""
    question, scored = entry.question, snapshot.design.catalog.scored
    return not scored.issuperset(question.options) and any(
        place >= 0 and question.options[place] not in scored
        for each in question.readings(entry.answer.reply, snapshot.study.settings)
        for place in (each.left, each.right)
    )

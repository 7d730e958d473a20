"""A whole study as JSON Lines, which `formats.restore` reads back. No line grows with the study."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from functools import cache
from itertools import groupby, islice
from operator import attrgetter
from typing import Any

from pydantic_core import to_json

from hustings.designs.base import Design
from hustings.formats.ballots import own_ids
from hustings.formats.checks import check_line, placements
from hustings.questions.base import Json, Question
from hustings.schemas.export import FORMAT
from hustings.schemas.fields import named_fields
from hustings.store import audits, catalog, checks, imports, proposals, texts, translations
from hustings.store.annotators import Consent
from hustings.store.ballots import BallotRecord
from hustings.store.checks import CheckRecord
from hustings.store.rows import AnyRow
from hustings.store.snapshot import LogEntry, Snapshot

_DRAWN = {each.name: each.default for each in fields(Question) if each.name not in ("options", "context")}
_how_drawn, _USUALLY_DRAWN = attrgetter(*_DRAWN), tuple(_DRAWN.values())
_PASSAGES = {subject: name for name, subject in texts.SETTINGS.items() if subject != texts.QUESTION}


def study_lines(snapshot: Snapshot) -> Iterator[bytes]:
    count = 0
    for count, line in enumerate(_lines(snapshot), 1):  # noqa: B007
        yield (
            to_json({name: each for name, each in line.items() if each is not None}, bytes_mode="base64")
            + b"\n"
        )
    yield to_json({"type": "end", "lines": count + 1}) + b"\n"


def _lines(snapshot: Snapshot) -> Iterator[Json]:
    connection, study, design = snapshot.connection, snapshot.study, snapshot.design
    yield {
        "type": "study",
        "format": FORMAT,
        **_some(study, "settings status created_at position cutoff at_closing wording exclusions languages"),
        "frozen": catalog.frozen_data(connection, study) if study.started else None,
    }
    yield from _catalog_lines(snapshot)
    yield from _text_lines(snapshot)
    for each in translations.every(connection, study.key):
        yield {"type": "translation", **_some(each, "language original since text")}
    for check in (written := checks.load(connection, study)):
        yield check_line(check, check.number in study.void_checks)
    for audit in audits.every(connection, study.key):
        members = [design.catalog.ids[each] for each in audit.members]
        yield {"type": "audit", "members": members, **_some(audit, "number automatic started_at ended_at")}
    for person, ballots in snapshot.annotators():
        about = _some(person, "number id client excluded created_at arrived_at place_until")
        about["consent"] = person.consent and Consent(*person.consent)._asdict()
        yield {"type": "annotator", **about, "fields": named_fields(study.settings, person.fields)}
        for ballot in ballots:
            yield _ballot_line(design, about["id"], ballot, written)
    for each in proposals.every(connection, study):
        about = _some(each, "id client language created_at status submitted text")
        yield {"type": "proposal", "annotator": each.author, "candidate": each.candidate_id, **about}
    for source in imports.finished(connection, study):
        yield {"type": "import", **_some(source, "number source created_at position wording automatic sided")}
        yield from (_comparison_line(design, each) for each in snapshot.imported(source))


def _some(row: object, names: str) -> Json:
    listed, getter = _reader(names)
    return dict(zip(listed, getter(row), strict=True))


@cache
def _reader(names: str) -> tuple[list[str], Callable[[object], tuple[Any, ...]]]:
    """Of two or more attributes."""
    return names.split(), attrgetter(*names.split())


def _words(row: AnyRow) -> Json:
    return {"text": row.turns or row.text, **_some(row, "image_url since")}


def _catalog_lines(snapshot: Snapshot) -> Iterator[Json]:
    """Each has its latest words."""
    connection, study, context_ids = snapshot.connection, snapshot.study, snapshot.design.catalog.context_ids

    def with_words(lines: Iterator[tuple[int, Json]]) -> Iterator[Json]:
        while page := dict(islice(lines, 200)):
            latest = texts.latest(connection, study.key, page)
            yield from (line | _words(latest[subject]) for subject, line in page.items())

    yield from with_words(
        (texts.subject(context=row.number), {"type": "context", **_some(row, "id tags joined")})
        for row in catalog.every_context(connection, study)
    )
    yield from with_words(
        (
            texts.subject(row.number),
            {
                "type": "candidate",
                **_some(row, "number id joined retired withdrawn asked imported cost exclusive"),
                "late": row.joined > 0,
                "context": context_ids[row.context] if row.context >= 0 else None,
                "features": catalog.unpack_features(row.features),
            },
        )
        for row in catalog.every_candidate(connection, study)
    )


def _text_lines(snapshot: Snapshot) -> Iterator[Json]:
    """Responses, the settings' texts, and every wording that has since been corrected."""
    listed = snapshot.design.catalog
    for subject, group in groupby(
        texts.every(snapshot.connection, snapshot.study.key), attrgetter("subject")
    ):
        (candidate, context), wordings = texts.split(subject), list(group)
        has_own_line = (candidate < 0) != (context < 0)
        for row in wordings[:-1] if has_own_line else wordings:
            yield {
                "type": "text",
                "candidate": listed.ids[candidate] if candidate >= 0 else None,
                "context": listed.context_ids[context] if context >= 0 else None,
                "setting": _PASSAGES.get(subject),
                **_words(row),
            }


def _ballot_line(
    design: Design, annotator: str, ballot: BallotRecord, written: Sequence[CheckRecord]
) -> Json:
    paper, questions, answers = ballot.paper, [], []
    for place, question in enumerate(paper.questions):
        line: Json = {"type": question.type, "options": own_ids(design, ballot.id, question)}
        if question.context >= 0:
            line["context"] = design.catalog.context_ids[question.context]
        if _how_drawn(question) != _USUALLY_DRAWN:
            line |= {
                name: each for name, usual in _DRAWN.items() if (each := getattr(question, name)) != usual
            }
        if drawn := design.describe_draw(paper.draw, place):
            line["drawn"] = drawn
        questions.append(line)
    for place, reply, position, at, seconds in paper.answers:
        if len(reply) > 1:  # sorted, so that a study's export is the same however it came to be stored
            reply = dict(sorted(reply.items()))
        if (question := paper.question(place)).option_fields:
            reply = question.restate(reply, own_ids(design, ballot.id, question))
        answers.append(
            {"question": place, "answer": reply, "position": position, "at": at, "seconds": seconds}
        )
    return {
        "type": "ballot",
        "annotator": annotator,
        **_some(ballot, "id issued_at wording languages reissued timed"),
        "is_final": paper.is_final,
        "draw": paper.draw,
        "questions": questions,
        "answers": answers,
        "checks": placements(paper, written),
    }


def _comparison_line(design: Design, entry: LogEntry) -> Json:
    reply = entry.answer.reply
    sides = zip(
        ("left", "right"), (design.catalog.ids[each] for each in entry.question.options), strict=False
    )
    line = {"type": "comparison", "annotator": entry.person and entry.person.id, **dict(sides)}
    return line | {
        "choice": reply.get("choice"),
        "value": reply.get("value", reply.get("rating")),
        **entry.details,
    }

"""All that annotators read: the study's question, options, prompts and responses, in every wording.

A correction adds a row under the study's next `wording`, and a ballot keeps the one that it was issued in.
Only a withdrawal or an erasure changes a row.
"""

import hashlib
import sys
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

from sqlalchemy import Connection, delete, func, select, update

from hustings.schemas.conversation import Turn, transcript
from hustings.schemas.study import Settings
from hustings.store import rows
from hustings.store.tables import texts

_CANDIDATES = 2**20


def subject(candidate: int = -1, context: int = -1) -> int:
    """What a text is of: a candidate, a context, that candidate's response to it, or else the study."""
    return (context + 1) * _CANDIDATES + candidate + 1


def split(subject: int) -> tuple[int, int]:
    """Its candidate and its context."""
    context, candidate = divmod(max(subject, 0), _CANDIDATES)
    return candidate - 1, context - 1


def subjects_of(candidate: int, contexts: int) -> list[int]:
    """Of a candidate and of any responses that it has, in a study of so many contexts."""
    return [subject(candidate, context) for context in range(-1, contexts)]


QUESTION = subject()
INTRODUCTION, INSTRUCTIONS, CONSENT = -1, -2, -3
"""A study may do without these, which are blank until they have a row."""
SETTINGS = {
    "question": QUESTION,
    "introduction": INTRODUCTION,
    "instructions": INSTRUCTIONS,
    "consent": CONSENT,
}
"""The subjects of the settings whose wordings are kept."""


class Words(NamedTuple):
    text: str | None
    image_url: str | None = None
    turns: list[dict[str, str]] | None = None  # of a conversation, whose transcript is the `text`

    @classmethod
    def of(cls, message: str | Sequence[Turn] | None, image_url: str | None = None) -> Self:
        if message is None or isinstance(message, str):
            return cls(message, image_url)
        return cls(transcript(message), image_url, [turn.model_dump() for turn in message])

    def size(self) -> int:
        """Roughly its bytes."""
        return 300 + sys.getsizeof(self.text) * (1 + bool(self.turns)) + len(self.image_url or "")

    def digest(self, otherwise: str = "") -> int:
        """The same for words that read alike. With neither text nor image, people see `otherwise`."""
        text = unicodedata.normalize("NFC", self.text or ("" if self.image_url else otherwise)).strip()
        data = f"{self.image_url or ''} {text}".encode()
        return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)


class Wording(NamedTuple):
    """The texts as someone saw them: in which version, and in which translation if any."""

    number: int
    language: str | None = None


class Script(NamedTuple):
    """Some of a study's texts in one `Wording`."""

    words: Mapping[int, Words]  # the originals, by subject
    translations: Mapping[str, str]  # by original
    language: str | None = None  # of those

    def say(self, original: str) -> str:
        return self.translations.get(original, original)

    def text(self, subject: int) -> str | None:
        return (original := self.words[subject].text) and self.say(original)


def row(subject: int, words: Words, since: int = 0, otherwise: str = "") -> dict[str, Any]:
    return {"subject": subject, "since": since, "digest": words.digest(otherwise), **words._asdict()}


def of_settings(settings: Settings) -> dict[int, Words]:
    return {subject: Words(getattr(settings, name)) for name, subject in SETTINGS.items()}


def first_rows(settings: Settings) -> list[dict[str, Any]]:
    """Those of a new study."""
    return [row(subject, words) for subject, words in of_settings(settings).items() if words.text is not None]


def add(connection: Connection, study: int, new: list[dict[str, Any]]) -> None:
    """Each is a `row`."""
    rows.add(connection, study, texts, new)


def remove(connection: Connection, study: int, subjects: Collection[int]) -> None:
    for part in rows.parts(subjects):
        connection.execute(delete(texts).filter_by(study=study).where(texts.c.subject.in_(part)))


def overwrite(connection: Connection, study: int, subjects: Collection[int], words: Words) -> set[str]:
    """Give the subjects these words in every wording. Returns the texts that they had."""
    before = set[str]()
    for part in rows.parts(subjects):
        theirs = texts.c.study == study, texts.c.subject.in_(part)
        before.update(connection.scalars(select(texts.c.text).where(*theirs, texts.c.text.is_not(None))))
        connection.execute(update(texts).where(*theirs).values(digest=words.digest(), **words._asdict()))
    return before


def load(
    connection: Connection, study: int, subjects: Collection[int], wording: int, most: int | None = None
) -> dict[int, Words]:
    """The words of the subjects in that wording, with texts cut to `most` characters if that is given."""
    words = (func.substr(texts.c.text, 1, most), texts.c.image_url) if most else texts.c[Words._fields]
    query = select(texts.c.subject, *words)
    query = query.where(texts.c.study == study, texts.c.since <= wording).order_by(
        texts.c.subject, texts.c.since
    )
    return {each: Words(None) for each in subjects if each < QUESTION} | {
        subject: Words(*found)
        for part in rows.parts(subjects)
        for subject, *found in connection.execute(query.where(texts.c.subject.in_(part)))
    }


def latest(connection: Connection, study: int, subjects: Collection[int]) -> dict[int, rows.AnyRow]:
    query = select(texts).filter_by(study=study).where(texts.c.subject.in_(subjects)).order_by(texts.c.since)
    return {row.subject: row for row in connection.execute(query)}


def every(connection: Connection, study: int, after: int | None = None) -> Iterator[rows.AnyRow]:
    """In the order of their subjects, from the first or `after` that one."""
    query = select(texts).filter_by(study=study).where(*([] if after is None else [texts.c.subject > after]))
    return rows.stream(connection, query.order_by(texts.c.subject, texts.c.since))


def digests(connection: Connection, study: int) -> dict[int, int]:
    """By subject, in the latest wording."""
    return _latest_digests(connection, study)


def options_like(connection: Connection, study: int, wanted: Collection[int]) -> dict[int, int]:
    """By number, the digests of the candidates whose own text has or once had one of those."""
    options = (
        select(texts.c.subject).filter_by(study=study).where(texts.c.subject.between(1, _CANDIDATES - 1))
    )
    found: dict[int, int] = {}
    for part in rows.parts(wanted):
        alike = connection.scalars(options.where(texts.c.digest.in_(part))).all()
        for some in rows.parts(alike):
            found |= _latest_digests(connection, study, texts.c.subject.in_(some))
    return {split(subject)[0]: digest for subject, digest in found.items()}


def _latest_digests(connection: Connection, study: int, *conditions: Any) -> dict[int, int]:
    query = select(texts.c.subject, texts.c.digest).filter_by(study=study).where(*conditions)
    found: Sequence[Any] = connection.execute(query.order_by(texts.c.subject, texts.c.since)).all()
    return dict(found)

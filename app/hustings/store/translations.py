"""The organiser's translations, each found by the words that it translates.

As with `store.texts`, a change adds a row under the study's next `wording`. Correcting an original leaves
it without translations, so that nobody is shown the translation of something that is no longer said.
"""

import hashlib
from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import Connection, delete, select

from hustings.store import rows
from hustings.store.tables import translations


def _digest(original: str) -> str:
    """A key of fixed size, since a text may be too long for an index."""
    return hashlib.blake2b(original.encode(), digest_size=16).hexdigest()


def row(language: str, original: str, text: str | None, since: int) -> dict[str, Any]:
    """With no `text` it removes an earlier translation."""
    return {
        "language": language,
        "digest": _digest(original),
        "since": since,
        "original": original,
        "text": text,
    }


def add(connection: Connection, study: int, new: list[dict[str, Any]]) -> None:
    """Each is a `row`."""
    rows.add(connection, study, translations, new)


def load(connection: Connection, study: int, wording: int, language: str | None) -> dict[str, str]:
    """All of one language in that wording, by their originals."""
    if language is None:
        return {}
    query = select(*translations.c["original", "text"]).filter_by(study=study, language=language)
    query = query.where(translations.c.since <= wording).order_by(translations.c.since)
    latest = {each.original: each.text for each in rows.stream(connection, query)}
    return {original: text for original, text in latest.items() if text is not None}


def size(loaded: dict[str, str]) -> int:
    """Roughly the bytes that they take."""
    return 200 + sum(20 + 2 * (len(original) + len(text)) for original, text in loaded.items())


def every(connection: Connection, study: int) -> Iterator[rows.AnyRow]:
    query = select(translations).filter_by(study=study)
    return rows.stream(connection, query.order_by(*translations.c["language", "digest", "since"]))


def erase(connection: Connection, study: int, originals: Collection[str]) -> None:
    """In every language and wording."""
    for part in rows.parts(list(map(_digest, originals))):
        connection.execute(delete(translations).filter_by(study=study).where(translations.c.digest.in_(part)))

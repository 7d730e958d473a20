"""Responses that were sent ahead of their candidate, which has too many for one request."""

from collections.abc import Collection, Mapping

from sqlalchemy import BigInteger, Connection, cast, delete, insert, literal, select

from hustings.schemas.common import normal_id
from hustings.store import rows, texts
from hustings.store.tables import drafts
from hustings.store.tables import texts as texts_table
from hustings.store.texts import Words


def contexts(connection: Connection, study: int, candidate: str) -> set[int]:
    """Those to which the candidate's draft has a response."""
    query = select(drafts.c.context).filter_by(study=study, candidate=normal_id(candidate))
    return set(connection.scalars(query))


def put(connection: Connection, study: int, candidate: str, responses: Mapping[int, Words]) -> None:
    """By context. They replace any that are there."""
    discard(connection, study, candidate, responses)
    new = [
        {"candidate": normal_id(candidate), "context": context, "digest": words.digest()}
        | {"text": words.text, "turns": words.turns}
        for context, words in responses.items()
    ]
    rows.add(connection, study, drafts, new)


def discard(connection: Connection, study: int, candidate: str, only: Collection[int] | None = None) -> None:
    """The whole draft, or `only` its responses to those contexts."""
    whole = delete(drafts).filter_by(study=study, candidate=normal_id(candidate))
    for each in [whole] if only is None else (whole.where(drafts.c.context.in_(c)) for c in rows.parts(only)):
        connection.execute(each)


def adopt(connection: Connection, study: int, candidate: str, number: int) -> None:
    """Copy the draft's responses to the candidate with that number, without reading them."""
    first, step = texts.subject(number, 0), texts.subject(context=0)
    subject = cast(drafts.c.context, BigInteger) * step + first
    copied = select(drafts.c.study, subject, literal(0), *drafts.c["digest", "text", "turns"])
    connection.execute(
        insert(texts_table).from_select(
            ["study", "subject", "since", "digest", "text", "turns"],
            copied.filter_by(study=study, candidate=normal_id(candidate)),
        )
    )

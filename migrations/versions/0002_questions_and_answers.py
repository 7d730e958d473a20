"""Questions, answers and readings apart; texts in every wording; places; imports to undo; consultations

Ballots are read in pages, so memory does not grow with the database. Their readings are derived by the
application's own code, and so are always in its current layout.
"""

import logging
import math
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op

from hustings.schemas.common import normal_id
from hustings.schemas.study import Settings
from hustings.stats.leaderboard.tally import RECORD
from hustings.store import papers, slots, texts
from hustings.store.annotators import FOR_GOOD

revision = "0002"
down_revision = "0001"

_REBUILT = {
    "ballots": "uq_ballots_study_annotator_number",
    "annotators": "uq_annotators_id_study",
    "candidates": "uq_candidates_study_id",
    "contexts": "uq_contexts_study_id",
}
_PAGE = 500
_REPORT_EVERY = 5  # seconds

log = logging.getLogger("hustings.migrations")


def upgrade() -> None:
    is_postgres = op.get_bind().dialect.name == "postgresql"
    if has_studies := op.get_bind().scalar(sa.text("SELECT count(*) FROM studies")):
        log.info("Upgrading the database. If this is interrupted, it stays as it was.")
    op.drop_index("ix_ballots_study_position")
    op.drop_index("ix_candidates_study_context")
    for name, unique in _REBUILT.items():
        op.rename_table(name, f"old_{name}")
        for index in (f"pk_{name}", unique) if is_postgres else ():  # their names are the whole schema's
            op.execute(f"ALTER INDEX {index} RENAME TO old_{index}")
    _create_tables()
    _create_consultation_tables()
    _extend_studies()

    (tables := sa.MetaData()).reflect(op.get_bind())
    settings = _upgrade_settings(tables.tables["studies"])
    _copy_named_rows(tables)
    _copy_texts(tables)
    _copy_ballots(tables, settings)
    if has_studies:
        log.info("Upgrading the database: all ballots are done, and imports and indexes are next.")
    _list_imports(tables)
    for name in *(f"old_{name}" for name in _REBUILT), "responses":
        op.drop_table(name)

    for name in "contexts", "candidates", "annotators":
        op.create_index(f"ix_{name}_normal_id_study", name, ["normal_id", "study"])
    op.create_index("ix_candidates_study_context", "candidates", ["study", "context"])
    op.create_index(
        "ix_annotators_study_excluded_place_until", "annotators", ["study", "excluded", "place_until"]
    )
    op.create_index("ix_ballots_study_position", "ballots", ["study", "position"])
    for name in (*_REBUILT, "texts") if is_postgres else ():  # for the reason that the first schema gives
        op.execute(f"ALTER TABLE {name} ALTER COLUMN study SET STATISTICS 0")


def _required(name: str, kind: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, autoincrement=False, **options)


def _create(name: str, key: list[str], *columns: sa.Column[Any]) -> None:
    """A table of a study's rows."""
    op.create_table(
        name,
        _required("study", sa.Integer),
        *columns,
        sa.ForeignKeyConstraint(
            ["study"], ["studies.key"], name=op.f(f"fk_{name}_studies"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("study", *key, name=op.f(f"pk_{name}")),
    )


def _of_annotator(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["study", "annotator"],
        ["annotators.study", "annotators.number"],
        name=op.f(f"fk_{table}_annotators"),
        ondelete="CASCADE",
    )


def _create_consultation_tables() -> None:
    _create(
        "translations",
        ["language", "digest", "since"],
        _required("language", sa.Text),
        _required("digest", sa.Text),
        _required("since", sa.Integer),
        _required("original", sa.Text),
        sa.Column("text", sa.Text),
    )
    op.create_table(
        "proposals",
        _required("study", sa.Integer),
        _required("number", sa.Integer),
        _required("id", sa.Text),
        _required("annotator", sa.Integer),
        sa.Column("client", sa.Text),
        sa.Column("language", sa.Text),
        _required("created_at", sa.Double),
        _required("status", sa.Text),
        sa.Column("candidate", sa.Integer),
        _required("submitted", sa.Text),
        _required("text", sa.Text),
        _of_annotator("proposals"),
        sa.PrimaryKeyConstraint("study", "number", name=op.f("pk_proposals")),
        sa.UniqueConstraint("id", "study", name=op.f("uq_proposals_id_study")),
    )
    op.create_index("ix_proposals_study_annotator", "proposals", ["study", "annotator"])


def _create_tables() -> None:
    def named() -> list[sa.Column[Any]]:
        return [_required("number", sa.Integer), _required("id", sa.Text), _required("normal_id", sa.Text)]

    turns = partial(sa.Column, "turns", sa.JSON(none_as_null=True))
    _create(
        "contexts",
        ["number"],
        *named(),
        _required("joined", sa.Integer),
        sa.Column("tags", sa.JSON(none_as_null=True)),
    )
    _create(
        "candidates",
        ["number"],
        *named(),
        _required("context", sa.Integer),
        _required("joined", sa.Integer),
        *(_required(name, sa.Boolean) for name in ("retired", "asked", "imported")),
        sa.Column("features", sa.LargeBinary),
        sa.Column("cost", sa.Double),
        sa.Column("exclusive", sa.Text),
        _required("withdrawn", sa.Boolean),
    )
    _create(
        "texts",
        ["subject", "since"],
        _required("subject", sa.BigInteger),
        _required("since", sa.Integer),
        _required("digest", sa.BigInteger),
        sa.Column("image_url", sa.Text),
        sa.Column("text", sa.Text),
        turns(),
    )
    _create(
        "drafts",
        ["candidate", "context"],
        _required("candidate", sa.Text),
        _required("context", sa.Integer),
        _required("digest", sa.BigInteger),
        sa.Column("text", sa.Text),
        turns(),
    )
    _create(
        "annotators",
        ["number"],
        *named(),
        sa.Column("fields", sa.JSON(none_as_null=True)),
        sa.Column("client", sa.Text),
        sa.Column("invitation", sa.Text),
        _required("excluded", sa.Boolean),
        _required("imported", sa.Boolean),
        _required("created_at", sa.Double),
        sa.Column("arrived_at", sa.Double),
        _required("place_until", sa.Double),
        sa.Column("consent", sa.JSON(none_as_null=True)),
    )
    _create(
        "checks",
        ["number"],
        _required("number", sa.Integer),
        _required("retired", sa.Boolean),
        _required("content", sa.JSON),
    )
    _create(
        "imports",
        ["number"],
        _required("number", sa.Integer),
        sa.Column("source", sa.Text),
        _required("created_at", sa.Double),
        _required("wording", sa.Integer),
        sa.Column("position", sa.BigInteger),
        *(_required(name, sa.Boolean) for name in ("automatic", "sided")),
    )
    op.create_table(
        "ballots",
        _required("id", sa.Text),
        *(_required(name, sa.Integer) for name in ("study", "annotator", "number")),
        _required("position", sa.BigInteger),
        _required("issued_at", sa.Double),
        _required("wording", sa.Integer),
        sa.Column("languages", sa.JSON(none_as_null=True)),
        _required("is_final", sa.Boolean),
        sa.Column("secret", sa.Text),
        _required("reissued", sa.Boolean),
        _required("timed", sa.Boolean),
        sa.Column("checks", sa.LargeBinary),
        *(_required(name, sa.LargeBinary) for name in ("readings", "draw", "questions", "answers")),
        _of_annotator("ballots"),
        sa.PrimaryKeyConstraint("id", "study", name=op.f("pk_ballots")),
        sa.UniqueConstraint("study", "annotator", "number", name=op.f("uq_ballots_study_annotator_number")),
    )
    op.add_column("comparisons", _required("import_number", sa.Integer, server_default="1"))
    op.add_column("comparisons", sa.Column("details", sa.LargeBinary))


def _extend_studies() -> None:
    op.execute("ALTER TABLE studies RENAME COLUMN locks TO key_digests")
    op.add_column("studies", _required("uncounted", sa.BigInteger, server_default="0"))
    op.add_column("studies", sa.Column("cutoff", sa.BigInteger))
    op.add_column("studies", sa.Column("at_closing", sa.JSON(none_as_null=True)))
    op.add_column("studies", _required("wording", sa.Integer, server_default="0"))
    op.add_column("studies", _required("check_count", sa.Integer, server_default="0"))
    op.add_column("studies", _required("next_candidate", sa.Integer, server_default="0"))
    op.add_column("studies", _required("next_import", sa.Integer, server_default="2"))
    op.add_column("studies", _required("void_checks", sa.JSON, server_default="[]"))
    op.add_column("studies", _required("exclusions", sa.JSON, server_default="[]"))
    op.add_column("studies", _required("languages", sa.JSON, server_default="[]"))
    op.execute("UPDATE studies SET next_candidate = candidate_count")
    op.execute("UPDATE studies SET cutoff = position WHERE status = 'closed'")


def _pages(query: sa.Select[*tuple[Any, ...]], *key: sa.Column[Any]) -> Iterator[list[Any]]:
    """The rows in the order of `key`, which they must include."""
    query, after = query.order_by(*key).limit(_PAGE), [-1] * len(key)
    while page := list(op.get_bind().execute(query.where(sa.tuple_(*key) > sa.tuple_(*after)))):
        yield page
        after = [page[-1]._mapping[column] for column in key]


def _update(table: sa.Table, changes: list[dict[str, Any]]) -> None:
    """Each change names its row by `of_study` and `of_number`."""
    if changes:
        one = table.update().filter_by(study=sa.bindparam("of_study"), number=sa.bindparam("of_number"))
        op.get_bind().execute(one, changes)


def _upgrade_settings(studies: sa.Table) -> dict[int, Settings]:
    """By study."""
    found = {}
    for key, stored in op.get_bind().execute(sa.select(studies.c.key, studies.c.settings)).all():
        found[key] = slots.upgraded_settings(Settings.model_validate(stored))
        op.get_bind().execute(
            studies.update().filter_by(key=key).values(settings=found[key].model_dump(mode="json"))
        )
    return found


def _copy_named_rows(tables: sa.MetaData) -> None:
    op.execute("INSERT INTO contexts SELECT study, number, id, id, 0, NULL FROM old_contexts")
    op.execute(
        "INSERT INTO candidates SELECT study, number, id, id, context,"
        " CASE WHEN late THEN number + 1 ELSE 0 END, retired, true, false, features,"
        " NULL, NULL, false FROM old_candidates"
    )
    # Whoever has a ballot holds a place for good, unless `_copy_ballots` finds that they gave no opinion.
    op.execute(f"""
        INSERT INTO annotators
        SELECT a.study, a.number, a.id, a.id, a.fields, a.client, a.invitation, a.excluded, false,
            a.created_at, b.issued_at,
            CASE WHEN b.id IS NULL THEN 0 ELSE {FOR_GOOD} END, NULL
        FROM old_annotators a
        LEFT JOIN old_ballots b ON b.study = a.study AND b.annotator = a.number AND b.number = 0
    """)
    for table in (tables.tables[name] for name in ("contexts", "candidates", "annotators")):
        for page in _pages(sa.select(*table.c["study", "number", "id"]), *table.primary_key):
            changes = [
                {"of_study": study, "of_number": number, "normal_id": normal_id(name)}
                for study, number, name in page
                if normal_id(name) != name
            ]
            _update(table, changes)


def _copy_texts(tables: sa.MetaData) -> None:
    sources = {
        "studies": lambda row: texts.row(texts.QUESTION, texts.Words(row.settings["question"])),
        "old_contexts": lambda row: texts.row(texts.subject(context=row.number), texts.Words(row.text)),
        "old_candidates": lambda row: texts.row(
            texts.subject(row.number), texts.Words(row.text, row.image_url), 0, row.id
        ),
        "responses": lambda row: texts.row(texts.subject(row.candidate, row.context), texts.Words(row.text)),
    }
    for name, translate in sources.items():
        table = tables.tables[name]
        for page in _pages(table.select(), *table.primary_key):
            rows = [translate(row) | {"study": row[0]} for row in page]  # type: ignore[no-untyped-call]
            op.get_bind().execute(tables.tables["texts"].insert(), rows)


def _copy_ballots(tables: sa.MetaData, settings: dict[int, Settings]) -> None:
    connection, old = op.get_bind(), tables.tables["old_ballots"]
    total, done, reported = connection.scalar(sa.select(sa.func.count()).select_from(old)), 0, -math.inf
    for page in _pages(old.select(), *old.c["study", "annotator", "number"]):
        if time.monotonic() > reported + _REPORT_EVERY:
            log.info("Upgrading the database: %s of %s ballots are done.", f"{done:,}", f"{total:,}")
            reported = time.monotonic()
        rows, places = [], []
        for row in page:
            if not row.number:
                translator, stored_place = slots.SlotTranslator(settings[row.study]), FOR_GOOD
            paper = translator.paper(slots.unpack(row.slots), row.committee or (), row.draw, row.issued_at)
            kept = {"id": row.id, "study": row.study, "annotator": row.annotator, "issued_at": row.issued_at}
            new = {"wording": 0, "secret": None, "reissued": False, "timed": False}
            values = *papers.issued(paper), *papers.answered(paper, settings[row.study])
            rows.append(kept | new | dict(zip(papers.ISSUED + papers.ANSWERED, values, strict=True)))
            if translator.place_until != stored_place:
                stored_place = translator.place_until
                places.append(
                    {"of_study": row.study, "of_number": row.annotator, "place_until": stored_place}
                )
        connection.execute(tables.tables["ballots"].insert(), rows)
        _update(tables.tables["annotators"], places)
        done += len(page)


def _list_imports(tables: sa.MetaData) -> None:
    """The first schema did not keep a study's imports apart, so together they become its first."""
    op.execute(
        "INSERT INTO imports SELECT key, 1, NULL, created_at, 0, 0, false, false"
        " FROM studies WHERE key IN (SELECT study FROM comparisons)"
    )
    chunks, people = tables.tables["comparisons"], tables.tables["annotators"]
    for study, chunk in op.get_bind().execute(sa.select(*chunks.c["study", "chunk"])).all():
        data = (
            op.get_bind()
            .execute(sa.select(chunks.c.records).filter_by(study=study, chunk=chunk))
            .scalar_one()
        )
        named = np.unique(np.frombuffer(data, RECORD)["annotator"]).tolist()
        for start in range(0, len(named), _PAGE):
            some = people.c.number.in_(named[start : start + _PAGE])
            op.execute(people.update().filter_by(study=study).where(some).values(imported=True))

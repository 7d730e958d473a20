"""The tables. `migrations/` builds them, and `alembic check` compares the two. Times are Unix seconds."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(referred_table_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _study() -> Column[int]:
    return Column("study", ForeignKey("studies.key", ondelete="CASCADE"), primary_key=True)


def _number(name: str = "number") -> Column[int]:
    return Column(name, Integer, primary_key=True, autoincrement=False)


secrets = Table("secrets", metadata, Column("name", Text, primary_key=True), _required("digest", Text))

studies = Table(
    "studies",
    metadata,
    Column("key", Integer, primary_key=True),
    _required("id", Text, unique=True),
    _required("settings", JSON),
    _required("status", Text),  # open, closed, or staged while it is being restored
    _required("created_at", Double),
    _required("salt", Text),  # for hashing client addresses
    _required("locks", JSON),  # by role, the salt and digest of its key
    _required("started", Boolean, default=False),  # a ballot has been issued
    Column("width", Integer),  # the length of the candidates' vectors
    _required("candidate_count", Integer, default=0),
    _required("context_count", Integer, default=0),
    _required("version", Integer, default=0),  # rises with any change but a ballot or an answer
    _required("revision", Integer, default=0),  # rises when the past changes, as by erasure
    _required("edition", Integer, default=0),  # rises when the candidates or contexts change
    _required("position", BigInteger, default=0),  # the end of the log of answers
    _required("arrivals", Integer, default=0),  # the next annotator's number
    _required("annotators", Integer, default=0),  # who have answered
    _required("answers", BigInteger, default=0),
    sqlite_autoincrement=True,  # caches are keyed by `key`, so it is never reused
)

frozen = Table("frozen", metadata, _study(), _required("data", LargeBinary))  # from `Design.freeze`

contexts = Table(
    "contexts",
    metadata,
    _study(),
    _number(),
    _required("id", Text),
    _required("text", Text),
    UniqueConstraint("study", "id"),
)

candidates = Table(
    "candidates",
    metadata,
    _study(),
    _number(),
    _required("id", Text),
    Column("text", Text),
    Column("image_url", Text),
    _required("context", Integer, default=-1),
    _required("late", Boolean, default=False),
    _required("retired", Boolean, default=False),
    Column("features", LargeBinary),  # little-endian doubles
    UniqueConstraint("study", "id"),
    Index(None, "study", "context"),
)

responses = Table(
    "responses", metadata, _study(), _number("candidate"), _number("context"), _required("text", Text)
)

annotators = Table(
    "annotators",
    metadata,
    _study(),
    _number(),
    _required("id", Text),
    Column("fields", JSON(none_as_null=True)),  # a category or null for each declared field, in order
    Column("client", Text),  # a salted hash of the address that they came from
    Column("invitation", Text),  # the digest of their personal key
    _required("excluded", Boolean, default=False),
    _required("created_at", Double),
    UniqueConstraint("id", "study"),  # in this order, so that no look-up by number is tempted to use it
)

# With their answers filled in, ballots are the log: every answered slot holds its position.
ballots = Table(
    "ballots",
    metadata,
    Column("id", Text, primary_key=True),
    Column("study", Integer, primary_key=True, autoincrement=False),
    _required("annotator", Integer),
    _required("number", Integer),  # among the annotator's ballots
    _required("position", BigInteger, default=0),  # of its latest answer
    _required("issued_at", Double),
    _required("updated_at", Double),
    Column("committee", JSON(none_as_null=True)),
    _required("slots", LargeBinary),  # see `designs.paper`
    _required("draw", LargeBinary),
    ForeignKeyConstraint(
        ["study", "annotator"], ["annotators.study", "annotators.number"], ondelete="CASCADE"
    ),
    UniqueConstraint("study", "annotator", "number"),
    Index(None, "study", "position"),
)

audits = Table(
    "audits",
    metadata,
    _study(),
    _number(),
    _required("members", JSON),
    _required("automatic", Boolean),
    _required("started_at", Double),
    Column("ended_at", Double),
)

comparisons = Table("comparisons", metadata, _study(), _number("chunk"), _required("records", LargeBinary))

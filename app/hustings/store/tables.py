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


def _named() -> tuple[Column[str], Column[str], Index]:
    """An id as it was given, and its `schemas.common.normal_id`, by which it is found.

    The index has the study last, so that no look-up by number is tempted to use it.
    """
    return _required("id", Text), _required("normal_id", Text), Index(None, "normal_id", "study")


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
    _required("key_digests", JSON),  # by role, the salt and digest of its key
    _required("started", Boolean, default=False),  # a ballot has been issued
    Column("width", Integer),  # the length of the candidates' vectors
    _required("candidate_count", Integer, default=0),
    _required("context_count", Integer, default=0),
    _required("check_count", Integer, default=0),  # retired ones too
    _required("void_checks", JSON, default=[]),  # the numbers of those whose marks do not count
    _required("version", Integer, default=0),  # rises with any change but a ballot or an answer
    _required("revision", Integer, default=0),  # rises when the past changes, as by erasure
    _required("edition", Integer, default=0),  # rises when the candidates or contexts change
    _required("position", BigInteger, default=0),  # the end of the log of answers
    _required("arrivals", Integer, default=0),  # the next annotator's number
    _required("annotators", Integer, default=0),  # who have answered
    _required("answers", BigInteger, default=0),
    _required("uncounted", BigInteger, default=0),  # those of the answers that lie past `cutoff`
    Column("cutoff", BigInteger),  # while it is closed, the position at which its results stop
    Column("at_closing", JSON(none_as_null=True)),  # see `studies.CatalogAtClosing`
    _required("wording", Integer, default=0),  # rises when a text is corrected
    _required("next_candidate", Integer, default=0),
    _required("next_import", Integer, default=1),
    _required("exclusions", JSON, default=[]),  # those that also leave out whoever arrives later
    _required("languages", JSON, default=[]),  # those that it has translations into
    sqlite_autoincrement=True,  # caches are keyed by `key`, so it is never reused
)

frozen = Table("frozen", metadata, _study(), _required("data", LargeBinary))  # from `Design.freeze`

contexts = Table(
    "contexts",
    metadata,
    _study(),
    _number(),
    *_named(),
    _required("joined", Integer, default=0),  # see `Catalog.context_joined`
    Column("tags", JSON(none_as_null=True)),
)

candidates = Table(
    "candidates",
    metadata,
    _study(),
    _number(),
    *_named(),
    _required("context", Integer, default=-1),
    _required("joined", Integer, default=0),  # see `Catalog.joined`
    _required("retired", Boolean, default=False),
    _required("asked", Boolean, default=True),  # false while only imports name it
    _required("imported", Boolean, default=False),  # an import brought it, and undoing that may take it away
    Column("features", LargeBinary),  # little-endian doubles
    Column("cost", Double),
    Column("exclusive", Text),
    _required("withdrawn", Boolean, default=False),  # retired, and its words are gone
    Index(None, "study", "context"),
)

# All that annotators read, in every wording that it has had. See `store.texts`.
texts = Table(
    "texts",
    metadata,
    _study(),
    Column("subject", BigInteger, primary_key=True, autoincrement=False),
    _number("since"),  # the study's `wording` from which on it holds
    _required("digest", BigInteger),  # the same for texts that read alike
    Column("image_url", Text),
    Column("text", Text),
    Column("turns", JSON(none_as_null=True)),  # of a conversation, whose transcript is the text
)

# Responses that were sent ahead of their candidate, and are no part of the study yet. See `store.drafts`.
drafts = Table(
    "drafts",
    metadata,
    _study(),
    Column("candidate", Text, primary_key=True),  # its normal id
    _number("context"),
    _required("digest", BigInteger),  # these are as in `texts`
    Column("text", Text),
    Column("turns", JSON(none_as_null=True)),
)

# See `store.translations`.
translations = Table(
    "translations",
    metadata,
    _study(),
    Column("language", Text, primary_key=True),
    Column("digest", Text, primary_key=True),  # of the original
    _number("since"),  # as for `texts`
    _required("original", Text),
    Column("text", Text),  # null once it is removed
)

checks = Table(
    "checks",
    metadata,
    _study(),
    _number(),
    _required("retired", Boolean),
    _required("content", JSON),  # a `schemas.check.NewCheck`. It never changes.
)

annotators = Table(
    "annotators",
    metadata,
    _study(),
    _number(),
    *_named(),
    Column("fields", JSON(none_as_null=True)),  # a category or null for each declared field, in order
    Column("client", Text),  # a salted hash of the address that they came from
    Column("invitation", Text),  # the digest of their personal key
    _required("excluded", Boolean, default=False),
    _required("imported", Boolean, default=False),  # an import has named them
    _required("created_at", Double),
    Column("arrived_at", Double),  # when they took their first ballot
    _required("place_until", Double, default=0),  # they hold one of `max_annotators` places until then
    Column("consent", JSON(none_as_null=True)),  # see `annotators.Consent`
    Index(None, "study", "excluded", "place_until"),
)

ballots = Table(
    "ballots",
    metadata,
    Column("id", Text, primary_key=True),
    Column("study", Integer, primary_key=True, autoincrement=False),
    _required("annotator", Integer),
    _required("number", Integer),  # among the annotator's ballots
    _required("position", BigInteger, default=0),  # of its latest answer
    _required("issued_at", Double),
    _required("wording", Integer),  # the study's, when it was issued
    Column("languages", JSON(none_as_null=True)),  # see `ballots.BallotRecord`
    _required("is_final", Boolean),
    Column("secret", Text),  # the digest of what shows and revises its answers under the shared key
    _required("reissued", Boolean, default=False),  # it was handed out again to someone without that
    _required("timed", Boolean, default=False),  # it was taken singly, so its times are a person's
    Column("checks", LargeBinary),  # never change; see `store.papers`
    _required("readings", LargeBinary),  # see `questions.readings`
    _required("draw", LargeBinary),
    _required("questions", LargeBinary),  # never change; see `store.papers`
    _required("answers", LargeBinary),  # only grow
    ForeignKeyConstraint(
        ["study", "annotator"], ["annotators.study", "annotators.number"], ondelete="CASCADE"
    ),
    UniqueConstraint("study", "annotator", "number"),
    Index(None, "study", "position"),
)

proposals = Table(
    "proposals",
    metadata,
    Column("study", Integer, primary_key=True, autoincrement=False),
    _number(),  # its place in the queue
    _required("id", Text),  # random, since a number may be used again after an erasure
    _required("annotator", Integer),
    Column("client", Text),  # as for `annotators`
    Column("language", Text),  # the translation that its author was reading
    _required("created_at", Double),
    _required("status", Text),
    Column("candidate", Integer),  # the one that it became
    _required("submitted", Text),
    _required("text", Text),  # as the admin has edited it
    ForeignKeyConstraint(
        ["study", "annotator"], ["annotators.study", "annotators.number"], ondelete="CASCADE"
    ),
    UniqueConstraint("id", "study"),
    Index(None, "study", "annotator"),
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

imports = Table(
    "imports",
    metadata,
    _study(),
    _number(),
    Column("source", Text),
    _required("created_at", Double),
    _required("wording", Integer, default=0),  # the study's at the time
    Column("position", BigInteger),  # in the log; null while its annotators are being enrolled or removed
    _required("automatic", Boolean, default=False),  # a judge's, which is outside the log: at position 0
    _required("sided", Boolean, default=False),  # its `left` is the side that was shown first
)

# An import's answers, in chunks of `stats.leaderboard.tally.RECORD`.
comparisons = Table(
    "comparisons",
    metadata,
    _study(),
    _number("chunk"),
    _required("records", LargeBinary),
    _required("import_number", Integer),
    Column("details", LargeBinary),  # see `stats.leaderboard.details`
)

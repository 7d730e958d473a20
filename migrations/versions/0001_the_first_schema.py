"""The first schema"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "secrets",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_secrets")),
    )
    op.create_table(
        "studies",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("salt", sa.Text(), nullable=False),
        sa.Column("locks", sa.JSON(), nullable=False),
        sa.Column("started", sa.Boolean(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=True),
        sa.Column("candidate_count", sa.Integer(), nullable=False),
        sa.Column("context_count", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("edition", sa.Integer(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("arrivals", sa.Integer(), nullable=False),
        sa.Column("annotators", sa.Integer(), nullable=False),
        sa.Column("answers", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_studies")),
        sa.UniqueConstraint("id", name=op.f("uq_studies_id")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "annotators",
        sa.Column("study", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("fields", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("client", sa.Text(), nullable=True),
        sa.Column("invitation", sa.Text(), nullable=True),
        sa.Column("excluded", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study"], ["studies.key"], name=op.f("fk_annotators_studies"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("study", "number", name=op.f("pk_annotators")),
        sa.UniqueConstraint("id", "study", name=op.f("uq_annotators_id_study")),
    )
    op.create_table(
        "audits",
        sa.Column("study", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("members", sa.JSON(), nullable=False),
        sa.Column("automatic", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("ended_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["study"], ["studies.key"], name=op.f("fk_audits_studies"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("study", "number", name=op.f("pk_audits")),
    )
    op.create_table(
        "candidates",
        sa.Column("study", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("image_url", sa.Text(), nullable=True),
        sa.Column("context", sa.Integer(), nullable=False),
        sa.Column("late", sa.Boolean(), nullable=False),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.Column("features", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["study"], ["studies.key"], name=op.f("fk_candidates_studies"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("study", "number", name=op.f("pk_candidates")),
        sa.UniqueConstraint("study", "id", name=op.f("uq_candidates_study_id")),
    )
    with op.batch_alter_table("candidates", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_candidates_study_context"), ["study", "context"], unique=False)

    op.create_table(
        "comparisons",
        sa.Column("study", sa.Integer(), nullable=False),
        sa.Column("chunk", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("records", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study"], ["studies.key"], name=op.f("fk_comparisons_studies"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("study", "chunk", name=op.f("pk_comparisons")),
    )
    op.create_table(
        "contexts",
        sa.Column("study", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study"], ["studies.key"], name=op.f("fk_contexts_studies"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("study", "number", name=op.f("pk_contexts")),
        sa.UniqueConstraint("study", "id", name=op.f("uq_contexts_study_id")),
    )
    op.create_table(
        "frozen",
        sa.Column("study", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study"], ["studies.key"], name=op.f("fk_frozen_studies"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("study", name=op.f("pk_frozen")),
    )
    op.create_table(
        "responses",
        sa.Column("study", sa.Integer(), nullable=False),
        sa.Column("candidate", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("context", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study"], ["studies.key"], name=op.f("fk_responses_studies"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("study", "candidate", "context", name=op.f("pk_responses")),
    )
    op.create_table(
        "ballots",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("study", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("annotator", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("issued_at", sa.Double(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.Column("committee", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("slots", sa.LargeBinary(), nullable=False),
        sa.Column("draw", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["study", "annotator"],
            ["annotators.study", "annotators.number"],
            name=op.f("fk_ballots_annotators"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", "study", name=op.f("pk_ballots")),
        sa.UniqueConstraint("study", "annotator", "number", name=op.f("uq_ballots_study_annotator_number")),
    )
    with op.batch_alter_table("ballots", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_ballots_study_position"), ["study", "position"], unique=False)

    # With statistics on `study`, PostgreSQL takes each new study for a single row until it next analyses
    # the table, and meanwhile picks plans whose cost grows with the cube of the study's answers.
    if op.get_bind().dialect.name == "postgresql":
        for table in "annotators", "ballots", "candidates", "contexts", "responses":
            op.execute(f"ALTER TABLE {table} ALTER COLUMN study SET STATISTICS 0")

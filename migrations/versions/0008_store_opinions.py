"""Store the second reader's opinions and drafts, and which students were told of it."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    for table, name in [("participants", "was_told"), ("attempts", "may_be_sent")]:
        column = sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        op.add_column(table, column)
    op.add_column("attempts", sa.Column("awaits_opinions_until", sa.DateTime(), nullable=True))
    op.create_index("ix_attempts_awaits_opinions_until", "attempts", ["awaits_opinions_until"])

    _create_requests(
        "opinions",
        sa.Column("text_hash", sa.Text(), nullable=False),
        sa.Column("in_background", sa.Boolean(), nullable=False),
        sa.Column("mark", sa.Double(), nullable=True),
        sa.Column("findings", sa.JSON(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("prompt_version", sa.Integer(), nullable=True),
        sa.Column("weighing_due_at", sa.DateTime(), nullable=True),
        sa.UniqueConstraint("wording_id", "text_hash", name="uq_opinions_wording_id_text_hash"),
    )
    op.create_index("ix_opinions_question_id_text_hash", "opinions", ["question_id", "text_hash"])
    op.create_index("ix_opinions_weighing_due_at", "opinions", ["weighing_due_at"])
    _create_requests(
        "proposals",
        sa.Column("drafted", sa.JSON(), nullable=True),
        sa.UniqueConstraint("question_id", name="uq_proposals_question_id"),
    )
    op.create_table(
        "reader_state",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("day", sa.Date(), nullable=True),
        sa.Column("requests", sa.Integer(), nullable=False),
        sa.Column("last_course_id", sa.Integer(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("resting_until", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_reader_state"),
        sqlite_autoincrement=True,
    )


def _create_requests(table: str, *own: sa.schema.SchemaItem) -> None:
    op.create_table(
        table,
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("question_id", sa.Integer(), nullable=False),
        sa.Column("wording_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("leased_until", sa.DateTime(), nullable=True),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        *own,
        sa.ForeignKeyConstraint(
            ["question_id"], ["questions.id"], name=f"fk_{table}_question_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["wording_id"], ["wordings.id"], name=f"fk_{table}_wording_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        sqlite_autoincrement=True,
    )
    for column in ("due_at", "leased_until", "cause"):
        op.create_index(f"ix_{table}_{column}", table, [column])

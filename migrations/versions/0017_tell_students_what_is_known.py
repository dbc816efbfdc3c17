"""Feedback as data, marks shown one by one, tries, news, and quizzes that only return feedback."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    for table, column in [
        ("assessments", sa.Column("remarks", sa.JSON())),
        ("assessments", sa.Column("false_spans", sa.JSON(), nullable=False, server_default="[]")),
        ("answers", sa.Column("seen_at", sa.DateTime())),
        ("attempts", sa.Column("last_shown", sa.JSON(), nullable=False, server_default="{}")),
        ("attempts", _flag("was_collected", sa.false())),
        ("appeals", sa.Column("share_before", sa.Double())),
        ("appeals", sa.Column("share_after", sa.Double())),
        ("quizzes", sa.Column("max_tries", sa.Integer(), nullable=False, server_default="0")),
        ("quizzes", _flag("takes_answers", sa.true())),
    ]:
        op.add_column(table, column)
    # An imported quiz that is in the course already may be taken there, and stays as it is.
    op.execute(
        "UPDATE quizzes SET takes_answers = FALSE WHERE link_id IS NULL AND id IN"
        " (SELECT quiz_id FROM uploads"
        " WHERE kind = 'answers' AND state IN ('storing', 'stopped', 'done'))"
    )
    op.create_table(
        "answer_tries",
        sa.Column("id", sa.Integer(), primary_key=True),
        _reference("participant_id", "participants"),
        _reference("question_id", "questions"),
        _reference("wording_id", "wordings"),
        sa.Column("attempt_number", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("due_at", sa.DateTime(), index=True),
        sa.Column("grading_tries", sa.Integer(), nullable=False),
        sa.Column("assessment", sa.JSON()),
        sa.UniqueConstraint("participant_id", "question_id", "attempt_number", "number"),
        sqlite_autoincrement=True,
    )


def _flag(name: str, default: sa.ColumnElement[bool]) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), nullable=False, server_default=default)


def _reference(name: str, table: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.Integer(), key, nullable=False)

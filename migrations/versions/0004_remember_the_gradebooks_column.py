"""Remember the gradebook's column, scores left in it by mistake, and copied courses."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("quizzes", sa.Column("line_item_label", sa.Text()))
    op.add_column("quizzes", sa.Column("line_item_maximum", sa.Double()))
    op.add_column("quizzes", sa.Column("unused_line_item_url", sa.Text()))
    op.add_column("quizzes", sa.Column("column_due_at", sa.DateTime()))
    op.create_index("ix_quizzes_column_due_at", "quizzes", ["column_due_at"])

    op.add_column("deliveries", sa.Column("stray_share", sa.Double()))
    # Sent for no attempt and withdrawn since: unmatched work, or an undone zero.
    op.execute(
        "UPDATE deliveries SET stray_share = earned / possible WHERE state = 'withdrawn' "
        "AND attempt_id IS NULL AND sent_at IS NOT NULL AND possible > 0"
    )

    op.create_table(
        "course_copies",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course_id", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Integer(), nullable=False),
        sa.Column("is_settled", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["course_id"],
            ["courses.id"],
            name="fk_course_copies_course_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["source_id"],
            ["courses.id"],
            name="fk_course_copies_source_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="pk_course_copies"),
        sa.UniqueConstraint("course_id", name="uq_course_copies_course_id"),
        sqlite_autoincrement=True,
    )

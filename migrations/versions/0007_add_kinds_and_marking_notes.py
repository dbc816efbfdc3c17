"""Give questions an answer kind and marking notes, and quizzes a switch for the second reader."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("wordings", sa.Column("answer_kind", sa.JSON(), nullable=True))
    op.add_column(
        "wordings", sa.Column("marking_notes", sa.Text(), nullable=False, server_default="")
    )
    op.add_column("assessments", sa.Column("cause", sa.Text(), nullable=False, server_default=""))
    op.add_column("assessments", sa.Column("local_mark", sa.Double(), nullable=True))
    op.add_column(
        "quizzes",
        sa.Column("uses_second_reader", sa.Boolean(), nullable=False, server_default=sa.false()),
    )

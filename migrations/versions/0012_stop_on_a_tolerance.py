"""Give quizzes a tolerance, and answers the error that the grader expects of them."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    for table, name, kind, default in [
        ("quizzes", "tolerance", sa.Double(), "0.05"),
        ("quizzes", "boundaries", sa.JSON(), "[]"),
        ("questions", "learnt_revision", sa.Integer(), "0"),
        ("answers", "expected_error", sa.Double(), "0.3"),
        ("answers", "is_accepted", sa.Boolean(), sa.false()),
    ]:
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))
    # Nothing was expected of answers that are marked already, so they test no expectation.
    op.execute("UPDATE answers SET expected_error = 0 WHERE mark_id IS NOT NULL")
    op.execute("UPDATE questions SET learnt_revision = revision WHERE learning_due_at IS NULL")

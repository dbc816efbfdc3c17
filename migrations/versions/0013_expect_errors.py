"""Keep the error that the grader expects of each answer's mark."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("answers", sa.Column("expected_error", sa.Double(), nullable=True))

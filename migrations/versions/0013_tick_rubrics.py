"""Keep the rubric's ticks behind a mark, and those that the grader suggests."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("marks", sa.Column("ticks", sa.JSON(none_as_null=True)))
    op.add_column("marks", sa.Column("revised_share", sa.Double()))
    mistakes = sa.Column("mistakes", sa.JSON(), nullable=False, server_default="[]")
    op.add_column("assessments", mistakes)

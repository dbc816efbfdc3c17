"""Keep the ticks behind a teacher's mark, and the known mistakes that the grader found."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("marks", sa.Column("ticks", sa.JSON(), nullable=True))
    op.add_column("marks", sa.Column("revised_share", sa.Double(), nullable=True))
    op.add_column(
        "assessments", sa.Column("mistakes", sa.JSON(), nullable=False, server_default="[]")
    )

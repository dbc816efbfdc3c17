"""Give quizzes a tolerance, and a pass mark or grade boundaries."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column(
        "quizzes", sa.Column("tolerance", sa.Double(), nullable=False, server_default="0.05")
    )
    op.add_column(
        "quizzes", sa.Column("boundaries", sa.JSON(), nullable=False, server_default="[]")
    )

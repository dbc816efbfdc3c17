"""Let a teacher say which language a question is answered in."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("wordings", sa.Column("answer_language", sa.Text()))

"""Note whom an operator has confirmed as an LMS administrator."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column(
        "people",
        sa.Column("is_confirmed_admin", sa.Boolean(), nullable=False, server_default=sa.false()),
    )

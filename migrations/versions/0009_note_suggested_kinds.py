"""Note whether a question's answer kind is the suggested one, or its teacher's choice."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column(
        "wordings",
        sa.Column("kind_is_suggested", sa.Boolean(), nullable=False, server_default=sa.false()),
    )

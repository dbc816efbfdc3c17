"""Note the locale that a launch asks for."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("launches", sa.Column("locale", sa.Text(), nullable=False, server_default=""))

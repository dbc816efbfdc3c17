"""Save drafts in one statement, settle a large class in parts, and prune stranded evidence."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("drafts", sa.Column("admitted", sa.Text(), nullable=False, server_default=""))
    op.add_column("drafts", sa.Column("closes_at", sa.DateTime()))
    is_stale = sa.Column("is_stale", sa.Boolean(), nullable=False, server_default=sa.false())
    op.add_column("deliveries", is_stale)
    op.create_index("ix_deliveries_is_stale", "deliveries", ["is_stale"])
    version = sa.Column("rules_version", sa.Integer(), nullable=False, server_default="0")
    op.add_column("cached_features", version)
    op.create_index("ix_cached_features_rules_version", "cached_features", ["rules_version"])

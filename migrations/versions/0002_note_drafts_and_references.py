"""Note which attempts were made from drafts, and who has been shown references."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# Only a student's sole attempt: flagging one of several could change which of them counts.
_FLAG_SUBMITTED_DRAFTS = """
UPDATE attempts SET from_draft = TRUE
WHERE participant_id IN (
    SELECT participant_id FROM events
    WHERE description = 'Saved draft submitted as attempt 1' AND actor_id IS NULL
)
AND participant_id NOT IN (SELECT participant_id FROM attempts WHERE number > 1)
"""


def upgrade() -> None:
    op.add_column(
        "attempts", sa.Column("from_draft", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("attempts", sa.Column("references_seen_at", sa.DateTime(), nullable=True))
    op.execute(_FLAG_SUBMITTED_DRAFTS)

"""Index prompts, so that marks can follow a question to another quiz."""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("wordings", sa.Column("prompt_key", sa.Text(), nullable=False, server_default=""))
    op.create_index("ix_wordings_prompt_key", "wordings", ["prompt_key"])
    connection = op.get_bind()
    for row in connection.execute(sa.text("SELECT id, prompt FROM wordings")).all():
        bare = "".join(row.prompt.replace("\\", "").split()).rstrip(".")
        key = hashlib.sha256(bare.encode(errors="replace")).hexdigest()[:32]
        update = sa.text("UPDATE wordings SET prompt_key = :key WHERE id = :id")
        connection.execute(update, {"key": key, "id": row.id})

    learns = sa.Column("learns_from_twins", sa.Boolean(), nullable=False, server_default=sa.true())
    op.add_column("questions", learns)
    op.execute(
        "UPDATE questions SET learns_from_twins = FALSE"
        " WHERE id IN (SELECT question_id FROM answers)"
    )

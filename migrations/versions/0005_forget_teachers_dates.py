"""Forget lock dates copied from a teacher, and end launches as a Canvas administrator."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

participants = sa.table("participants", sa.column("id"), sa.column("lms_terms", sa.JSON))

# A copied date cannot be told from a student's own. Someone who has submitted here, or has a draft
# or an open page, has launched, and so was given their own.
_IDLE_PARTICIPANTS = """
SELECT p.id, p.lms_terms AS theirs, q.lms_terms AS teachers
FROM participants p JOIN quizzes q ON q.id = p.quiz_id
WHERE NOT EXISTS (
    SELECT 1 FROM drafts d WHERE d.participant_id = p.id
) AND NOT EXISTS (
    SELECT 1 FROM attempts a
    WHERE a.participant_id = p.id AND a.id NOT IN (SELECT attempt_id FROM imported_attempts)
) AND NOT EXISTS (
    SELECT 1 FROM launches l JOIN memberships m ON m.id = l.membership_id
    WHERE l.quiz_id = p.quiz_id AND m.person_id = p.student_id
)
"""
# Any sub-account's staff could hold such a launch.
_END_CANVAS_ADMIN_LAUNCHES = """
DELETE FROM launches WHERE role = 'admin' AND membership_id IN (
    SELECT m.id FROM memberships m
    JOIN courses c ON c.id = m.course_id JOIN institutions i ON i.id = c.institution_id
    WHERE i.product = 'canvas'
)
"""


def upgrade() -> None:
    idle = sa.text(_IDLE_PARTICIPANTS).columns(theirs=sa.JSON, teachers=sa.JSON)
    connection = op.get_bind()
    for participant_id, theirs, teachers in connection.execute(idle).all():
        if theirs.get("locks_at") and theirs["locks_at"] == teachers.get("locks_at"):
            connection.execute(
                participants.update()
                .where(participants.c.id == participant_id)
                .values(lms_terms={**theirs, "locks_at": None})
            )
    op.execute(_END_CANVAS_ADMIN_LAUNCHES)

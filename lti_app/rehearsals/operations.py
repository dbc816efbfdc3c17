"""Asking for a rehearsal, and deleting one."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal, TooMany
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.queue import Queue, wake
from lti_app.files.answers import read_marks
from lti_app.files.errors import as_refusal, printable
from lti_app.models import Course, Rehearsal
from lti_app.quizzes.settings import check_tolerance

# A report quotes students, and no erasure could find them in it.
KEPT_FOR = timedelta(days=7)
MAX_ANSWERS = 3000


def rehearsals_of(session: Session, course: Course) -> Sequence[Rehearsal]:
    newest_first = select(Rehearsal).filter_by(course_id=course.id).order_by(Rehearsal.id.desc())
    return session.scalars(newest_first).all()


def start_rehearsal(
    session: Session, actor: Actor, course: Course, data: bytes, name: str, tolerance: float
) -> Rehearsal:
    actor.require(Permission.MARK)
    check_tolerance(tolerance)
    name = printable(name)
    with as_refusal():
        count = len(read_marks(data, name)[1])
    if count > MAX_ANSWERS:
        raise Refusal(f"{name} has {count:,} marked answers, and the limit is {MAX_ANSWERS:,}.")
    if any(each.due_at for each in rehearsals_of(session, course)):
        raise TooMany("A rehearsal is under way in this course. Wait for it, or delete it.")
    rehearsal = Rehearsal(course_id=course.id, name=name, file=data, tolerance=tolerance)
    session.add(rehearsal)
    session.flush()
    wake(session, Queue.TRAINING)
    return rehearsal


def delete_rehearsal(session: Session, actor: Actor, rehearsal: Rehearsal) -> None:
    actor.require(Permission.MARK)
    session.execute(delete(Rehearsal).filter_by(id=rehearsal.id))

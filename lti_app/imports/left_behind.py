"""Quizzes that a course copy leaves behind: an LMS copies activities, and these have none."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_app.core.errors import Conflict, Forbidden
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.rows import insert_if_absent
from lti_app.models import Course, CourseCopy, Membership, Quiz
from lti_app.quizzes.copying import copy_quiz


@dataclass(frozen=True)
class LeftBehind:
    source: Course
    quizzes: Sequence[Quiz]
    may_copy: bool


def note_course_copy(session: Session, membership: Membership, history: Sequence[str]) -> None:
    """`history` has the LMS's ids of the courses that this one came from, the latest first."""
    course = membership.course
    if session.scalar(select(CourseCopy.id).filter_by(course_id=course.id)):
        return
    others = select(Course).where(
        Course.institution_id == course.institution_id, Course.id != course.id
    )
    known = {
        each.lms_id: each for each in session.scalars(others.where(Course.lms_id.in_(history)))
    }
    source_id = next((known[each].id for each in history if each in known), course.copied_from_id)
    # A link's author can write any history, so it alone shows nothing of another course.
    if source_id and (
        source_id == course.copied_from_id or _is_staff(session, membership.person_id, source_id)
    ):
        is_settled = not _without_activity(session, source_id, course)
        insert_if_absent(
            session, CourseCopy, course_id=course.id, source_id=source_id, is_settled=is_settled
        )


def left_behind(session: Session, actor: Actor, course: Course) -> LeftBehind | None:
    copy = session.scalar(select(CourseCopy).filter_by(course_id=course.id, is_settled=False))
    if copy is None or not actor.may(Permission.WRITE):
        return None
    quizzes = _without_activity(session, copy.source_id, course)
    may_copy = _is_staff(session, actor.person.id, copy.source_id)
    return LeftBehind(copy.source, quizzes, may_copy) if quizzes else None


def copy_left_behind(session: Session, actor: Actor, course: Course) -> int:
    """Returns how many quizzes were copied."""
    left = left_behind(session, actor, course)
    if not leave_behind(session, actor, course) or left is None:
        raise Conflict("These quizzes have already been copied here, or left behind.")
    if not left.may_copy:
        raise Forbidden("Only someone who teaches the earlier course can copy its quizzes.")
    for quiz in left.quizzes:
        copy_quiz(session, quiz, course)
    return len(left.quizzes)


def leave_behind(session: Session, actor: Actor, course: Course) -> bool:
    """End the offer. Returns whether it still stood, which is so for only one of two clicks."""
    actor.require(Permission.WRITE)
    offer = update(CourseCopy).filter_by(course_id=course.id, is_settled=False)
    return bool(session.scalar(offer.values(is_settled=True).returning(CourseCopy.id)))


def _without_activity(session: Session, source_id: int, course: Course) -> list[Quiz]:
    copied = set(session.scalars(select(Quiz.copied_from_id).filter_by(course_id=course.id)))
    unplaced = select(Quiz).filter_by(course_id=source_id, link_id=None).where(Quiz.questions.any())
    return [quiz for quiz in session.scalars(unplaced.order_by(Quiz.id)) if quiz.id not in copied]


def _is_staff(session: Session, person_id: int, course_id: int) -> bool:
    there = session.scalar(select(Membership).filter_by(course_id=course_id, person_id=person_id))
    # A Moodle teacher who last came with "Switch role to" is on record as a student.
    return there is not None and (there.role.may(Permission.BROWSE) or there.edits_course)

"""Creating, copying and deleting quizzes, and who may change one."""

from collections.abc import Sequence

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session, selectinload

from lti_app.core.errors import Forbidden, NotFound, Refusal
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz, lock_rows
from lti_app.models import Attempt, Course, Delivery, Event, Participant, Quiz, Upload
from lti_app.quizzes.bank import stock_quiz
from lti_app.quizzes.copying import copy_quiz
from lti_app.quizzes.purposes import purpose_named
from lti_app.quizzes.values import MAX_TITLE_LENGTH, checked_title


def quizzes_of(session: Session, course: Course) -> Sequence[Quiz]:
    newest_first = select(Quiz).filter_by(course_id=course.id).order_by(Quiz.id.desc())
    return session.scalars(newest_first.options(selectinload(Quiz.questions))).all()


def attempt_counts(session: Session, course: Course) -> dict[int, int]:
    """By quiz id, for the quizzes that have any."""
    counts = session.execute(
        select(Participant.quiz_id, func.count())
        .join(Participant.attempts)
        .join(Participant.quiz)
        .where(Quiz.course_id == course.id)
        .group_by(Participant.quiz_id)
    )
    return dict(counts.all())


def has_grades(session: Session, quiz: Quiz) -> bool:
    """Whether anyone has an attempt, or a zero for making none."""
    graded = select(Participant.id).outerjoin(Attempt).where(Participant.quiz_id == quiz.id)
    graded = graded.where(Attempt.id.is_not(None) | Participant.zeroed)
    return session.scalar(graded.limit(1)) is not None


def may_change(session: Session, actor: Actor, quiz: Quiz) -> bool:
    return actor.may(Permission.MANAGE) or (
        actor.may(Permission.WRITE) and not has_grades(session, quiz)
    )


def require_may_change(session: Session, actor: Actor, quiz: Quiz) -> None:
    actor.require(Permission.WRITE)
    if not may_change(session, actor, quiz):
        raise Forbidden("Students have taken this quiz, so only a teacher can change it.")


def lock_to_change(session: Session, actor: Actor, quiz: Quiz) -> None:
    quiz_id = quiz.id
    lock_quiz(session, quiz_id)
    if session.get(Quiz, quiz_id) is None:
        raise NotFound("This quiz has just been deleted.")
    require_may_change(session, actor, quiz)


def create_quiz(
    session: Session, actor: Actor, course: Course, title: str, purpose: str | None = None
) -> Quiz:
    actor.require(Permission.WRITE)
    quiz = Quiz(course=course, title=checked_title(title))
    purpose_named(purpose).put_on(quiz)
    session.add(quiz)
    session.flush()
    return quiz


def duplicate_quiz(session: Session, actor: Actor, quiz: Quiz) -> Quiz:
    actor.require(Permission.WRITE)
    copy = copy_quiz(session, quiz, quiz.course)
    copy.title = f"Copy of {quiz.title}"[:MAX_TITLE_LENGTH]
    return copy


def check_deletable(session: Session, quiz: Quiz) -> None:
    if has_grades(session, quiz):
        raise Refusal("Students have attempts or grades in this quiz, so it cannot be deleted.")
    if session.scalar(select(Quiz.id).where(Quiz.link_key == quiz.key, Quiz.id != quiz.id)):
        raise Refusal(
            "This quiz's activity has been copied. Later copies of that copy are found through "
            "this quiz, so it cannot be deleted."
        )


def delete_quiz(session: Session, actor: Actor, quiz: Quiz) -> None:
    lock_rows(session, Upload, Upload.quiz_id == quiz.id)  # An import locks these first.
    lock_to_change(session, actor, quiz)
    check_deletable(session, quiz)
    stock_quiz(session, quiz)
    participants = select(Participant.id).filter_by(quiz_id=quiz.id)
    for model in (Event, Delivery):
        session.execute(delete(model).where(model.participant_id.in_(participants)))
    session.execute(delete(Participant).filter_by(quiz_id=quiz.id))
    session.delete(quiz)
    session.flush()

"""What the console shows, and the little that it changes. Each is limited to a manager's reach."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session, contains_eager, joinedload

from lti_app.core.clock import now
from lti_app.core.errors import NotFound
from lti_app.courses.roster import request_roster
from lti_app.db.audit import audit
from lti_app.db.locks import lock_quiz
from lti_app.db.manager import Manager
from lti_app.db.rows import is_id
from lti_app.deliveries.operations import STUCK
from lti_app.grades.learning import request_learning
from lti_app.grades.settling import deliveries_of, send_again
from lti_app.models import (
    Answer,
    AuditEntry,
    Course,
    CourseTraining,
    Delivery,
    DeliveryState,
    Invitation,
    ModelVersion,
    Participant,
    Question,
    Quiz,
    TrainingJob,
)
from lti_app.operating.failures import given_up
from lti_app.retraining.jobs import UNFINISHED
from lti_app.retraining.versions import active_number
from lti_app.second_reader.status import ask_again


@dataclass(frozen=True)
class CourseSummary:
    course: Course
    active_number: int
    # A version that is newer than the active one, and has never been active.
    candidate: int | None
    is_retraining: bool


@dataclass(frozen=True)
class FailedDeliveries:
    """The scores of one quiz that have not arrived for one cause."""

    quiz: Quiz
    state: DeliveryState
    cause: str
    count: int


def course_summaries(session: Session, manager: Manager, search: str = "") -> list[CourseSummary]:
    newest = select(func.max(ModelVersion.id)).group_by(ModelVersion.course_id)
    untried = select(ModelVersion.course_id, ModelVersion.number).where(
        ModelVersion.id.in_(newest), ModelVersion.replaced.is_(None), ModelVersion.retired == ""
    )
    candidates = dict(iter(session.execute(untried)))
    busy = set(session.scalars(select(TrainingJob.course_id).where(UNFINISHED)))
    rows = session.execute(
        select(Course, CourseTraining)
        .outerjoin(CourseTraining)
        .where(manager.reach, Course.title.icontains(search.replace("\0", ""), autoescape=True))
        .options(joinedload(Course.institution), joinedload(CourseTraining.active))
        .order_by(Course.id.desc())
    )
    return [
        CourseSummary(
            course,
            active_number(training) if training else 0,
            candidates.get(course.id),
            course.id in busy,
        )
        for course, training in rows
    ]


def queue_depths(session: Session, manager: Manager) -> dict[str, int]:
    """Counted in the database, as the broker's messages only wake workers."""
    count = select(func.count())
    queries = {
        "Answers to grade": count.select_from(Answer)
        .join(Answer.question)
        .join(Question.quiz)
        .join(Quiz.course)
        .where(Answer.grading_due_at.is_not(None)),
        "Scores to send": count.select_from(Delivery)
        .join(Delivery.participant)
        .join(Participant.quiz)
        .join(Quiz.course)
        .where(Delivery.state == DeliveryState.WAITING),
        "Questions to relearn": count.select_from(Question)
        .join(Question.quiz)
        .join(Quiz.course)
        .where(Question.learning_due_at.is_not(None)),
        "Models to train": count.select_from(TrainingJob).join(Course).where(UNFINISHED),
    }
    return {
        name: session.scalar(query.where(manager.reach)) or 0 for name, query in queries.items()
    }


def failed_deliveries(session: Session, manager: Manager) -> list[FailedDeliveries]:
    grouping = (Participant.quiz_id, Delivery.state, Delivery.cause)
    failures = (
        select(*grouping, func.count().label("scores"))
        .join_from(Delivery, Participant)
        .where(Delivery.state.in_(STUCK), Delivery.cause != "")
        .group_by(*grouping)
        .subquery()
    )
    rows = session.execute(
        select(Quiz, failures.c.state, failures.c.cause, failures.c.scores)
        .join(failures, failures.c.quiz_id == Quiz.id)
        .join(Quiz.course)
        .options(contains_eager(Quiz.course))
        .where(manager.reach)
        .order_by(failures.c.scores.desc(), Quiz.id)
    )
    return [FailedDeliveries(*row) for row in rows]


def resend_quiz(session: Session, manager: Manager, quiz_id: int) -> int:
    """Try a quiz's undelivered scores again now. Returns how many."""
    query = select(Quiz).join(Quiz.course).where(Quiz.id == quiz_id, manager.reach)
    if not (is_id(quiz_id) and (quiz := session.scalar(query))):
        raise NotFound(f"There is no quiz {quiz_id} in a course that you manage.")
    lock_quiz(session, quiz.id)
    stuck = deliveries_of(session, quiz, *STUCK)
    for delivery in stuck:
        send_again(session, delivery)
    audit(session, manager.name, f"Sent the scores of {quiz.title} again.", quiz.course)
    return len(stuck)


def retry_given_up(session: Session, manager: Manager) -> int:
    """Ask again for each roster read, learning pass and opinion given up. Returns how many."""
    retries = given_up(session, manager.reach)
    for course, question in [(retry.course, retry.question) for retry in retries]:
        if question:
            lock_quiz(session, question.quiz_id)
            request_learning(session, question)
        else:
            request_roster(session, course, even_if_fresh=True)
        audit(session, manager.name, "Asked again for work that had failed.", course)
        session.commit()  # So that it holds one lock at a time.
    if opinions := ask_again(session, manager.reach):
        audit(session, manager.name, f"Asked the second reader again about {opinions} answers.")
        session.commit()
    return len(retries) + opinions


def audit_entries(
    session: Session, manager: Manager, *, limit: int, before: int | None = None
) -> Sequence[AuditEntry]:
    """Newest first. Entries about no course are for operators only."""
    query = select(AuditEntry).order_by(AuditEntry.id.desc()).limit(limit)
    if not manager.is_operator:
        query = query.where(AuditEntry.course_id.in_(select(Course.id).where(manager.reach)))
    if before and is_id(before):
        query = query.where(AuditEntry.id < before)
    return session.scalars(query).all()


def invitations(session: Session) -> Sequence[Invitation]:
    return session.scalars(select(Invitation).order_by(Invitation.id.desc())).all()


def state_of(invitation: Invitation) -> str:
    return "Used" if invitation.used_at else "Expired" if invitation.expires_at <= now() else "Open"


def withdraw_invitation(session: Session, manager: Manager, invitation_id: int) -> None:
    found = next((each for each in invitations(session) if each.id == invitation_id), None)
    if found is None or state_of(found) != "Open":
        raise NotFound(f"There is no open invitation {invitation_id}.")
    found.expires_at = now()
    audit(session, manager.name, f"Withdrew invitation {invitation_id}.")

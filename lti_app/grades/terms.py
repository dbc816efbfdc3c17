"""When a quiz is open, and to whom."""

from dataclasses import replace
from datetime import datetime

from flask_babel import _
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.roles import Role
from lti_app.db.database import get_or_create
from lti_app.models import Attempt, Membership, Participant, Quiz, RevealPolicy, Terms


def terms_for(participant: Participant) -> Terms:
    """An extension comes first, then what the LMS says, then the quiz's own settings."""
    return _combine(participant.extension, participant.lms_terms, participant.quiz.terms)


def _combine(extension: Terms, lms_terms: Terms, own_terms: Terms) -> Terms:
    terms = extension.over(lms_terms).over(own_terms)
    # A due date moved past the lock date would otherwise extend nothing.
    if terms.due_at and terms.locks_at and terms.locks_at < terms.due_at:
        return replace(terms, locks_at=terms.due_at)
    return terms


def enter_student(session: Session, quiz: Quiz, student_id: int) -> Participant:
    """For a student who may not have launched. The LMS tells their dates only when they do."""
    return get_or_create(session, Participant, quiz_id=quiz.id, student_id=student_id)


def attempts_left(participant: Participant) -> int | None:
    """None when there is no limit. One that the lock made from a draft can be carried on with."""
    allowed = terms_for(participant).attempts
    from_drafts = sum(attempt.from_draft for attempt in participant.attempts)
    used = max(len(participant.attempts), participant.lms_attempts_used) - from_drafts
    return None if allowed is None else max(allowed - used, 0)


def is_late(attempt: Attempt) -> bool:
    due_at = terms_for(attempt.participant).due_at
    return due_at is not None and attempt.submitted_at > due_at


def why_closed(participant: Participant, at: datetime | None = None) -> str | None:
    """Why the student cannot submit at this time (by default now), or None if they can."""
    quiz, terms, at = participant.quiz, terms_for(participant), at or now()
    if not quiz.takes_answers:
        return _(
            "This quiz is answered elsewhere in your course. "
            "Your marked work appears here once your teacher has brought it in."
        )
    if quiz.awaits_confirmation or not quiz.points or (terms.opens_at and at < terms.opens_at):
        return _("This quiz is not open yet.")
    if any(end and at > end for end in (quiz.finalised_at, terms.locks_at)):
        return _("This quiz has closed.")
    if attempts_left(participant) == 0:
        return _("You have used all your attempts.")
    return None


def is_closed_for_everyone(session: Session, quiz: Quiz) -> bool:
    if quiz.finalised_at:
        return True

    def has_locked(extension: Terms, lms_terms: Terms) -> bool:
        locks_at = _combine(extension, lms_terms, quiz.terms).locks_at
        return locks_at is not None and now() > locks_at

    # A teacher's launch has one student's or section's dates. They can only keep the quiz open.
    if not has_locked(Terms(), quiz.lms_terms):
        return False
    if not has_locked(Terms(), Terms()) and _may_have_unseen_students(session, quiz):
        return False
    students = select(Participant.extension, Participant.lms_terms).filter_by(quiz_id=quiz.id)
    return all(has_locked(extension, lms) for extension, lms in session.execute(students))


def _may_have_unseen_students(session: Session, quiz: Quiz) -> bool:
    """The LMS tells a student's dates only in their own launch."""
    seen = select(Participant.student_id).filter_by(quiz_id=quiz.id)
    unseen = (
        select(Membership.id)
        .filter_by(course_id=quiz.course_id, role=Role.STUDENT, active=True)
        .where(Membership.person_id.not_in(seen))
    )
    return quiz.course.roster_read_at is None or session.scalar(unseen.limit(1)) is not None


def reveals_references(session: Session, quiz: Quiz) -> bool:
    """Whether students may see references and the ideas that they missed."""
    if quiz.reveal is RevealPolicy.AFTER_CLOSE:
        return is_closed_for_everyone(session, quiz)
    return quiz.reveal is RevealPolicy.WITH_FEEDBACK

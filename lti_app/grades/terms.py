"""When a quiz is open, and to whom."""

from dataclasses import fields, replace
from datetime import datetime, timedelta
from typing import Any

from flask_babel import _
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.roles import Role
from lti_app.models import Attempt, Membership, Participant, Quiz, RevealPolicy, Terms


def terms_for(participant: Participant) -> Terms:
    """An extension comes first, then a group's terms, what the LMS says, and the quiz's own."""
    return _extended(participant.extension, usual_terms(participant))


def usual_terms(participant: Participant) -> Terms:
    """With their accommodations, and without an extension."""
    terms = _with_groups(participant.quiz, participant.student_id, participant.lms_terms)
    return _accommodated(terms, participant.extra_time, participant.extra_days)


def _with_groups(quiz: Quiz, student_id: int | None, lms_terms: Terms) -> Terms:
    """Of several groups' terms the most generous holds, as in Canvas and Moodle."""
    theirs = [each.terms for each in quiz.group_terms if student_id in each.group.members]
    best = {}
    for name in (field.name for field in fields(Terms)):
        given = [term for terms in theirs if (term := getattr(terms, name))]
        best[name] = (min if name == "opens_at" else max)(given, default=None)
    return Terms(**best).over(lms_terms).over(quiz.terms)


def _accommodated(terms: Terms, extra_time: float | None, extra_days: float | None) -> Terms:
    """The deadlines move by the extra minutes too, or the lock would take them away again."""
    extra_minutes = (terms.minutes or 0) * (extra_time or 0)
    if not (delay := timedelta(days=extra_days or 0, minutes=extra_minutes)):
        return terms
    return replace(
        terms,
        due_at=terms.due_at and terms.due_at + delay,
        locks_at=terms.locks_at and terms.locks_at + delay,
        minutes=terms.minutes and terms.minutes + extra_minutes,
    )


def _extended(extension: Terms, usual: Terms) -> Terms:
    terms = extension.over(usual)
    # A due date moved past the lock date would otherwise extend nothing.
    if terms.due_at and terms.locks_at and terms.locks_at < terms.due_at:
        return replace(terms, locks_at=terms.due_at)
    return terms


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
    at = at or now()
    if reason := _why_shut(participant, at):
        return reason
    if (ends_at := clock_ends_at(participant)) is None or at <= ends_at:
        return None
    if time_left(participant):
        return _("Your clock has stopped. Open the quiz again to carry on.")
    return _("Your time is up.")


def _why_shut(participant: Participant, at: datetime) -> str | None:
    """Whatever their clock says."""
    quiz, terms = participant.quiz, terms_for(participant)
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


def clock_ends_at(participant: Participant) -> datetime | None:
    """When the attempt in hand runs out of time, or was stopped. None if no clock has started."""
    if not (participant.started_at and (minutes := terms_for(participant).minutes)):
        return None
    ends_at = participant.started_at + timedelta(minutes=minutes)
    return min(ends_at, participant.stopped_at or ends_at)


def closes_at(participant: Participant) -> datetime | None:
    """When their draft is to be submitted for them."""
    ends = terms_for(participant).locks_at, clock_ends_at(participant)
    return min(filter(None, ends), default=None)


def time_left(participant: Participant) -> timedelta:
    """On the clock of the attempt in hand, whatever the lock date."""
    until = participant.stopped_at or now()
    used = until - (participant.started_at or until)
    return max(timedelta(minutes=terms_for(participant).minutes or 0) - used, timedelta())


def is_out_of_time(participant: Participant) -> bool:
    return clock_ends_at(participant) is not None and not time_left(participant)


def further_attempts(participant: Participant) -> int | None:
    """`attempts_left`, less one whose time has run out."""
    left = attempts_left(participant)
    return left and left - is_out_of_time(participant)


def awaits_start(participant: Participant) -> bool:
    """Whether they can press Start, and must before they see any question."""
    if not terms_for(participant).minutes or _why_shut(participant, now()):
        return False
    if is_out_of_time(participant):
        return further_attempts(participant) != 0
    return participant.started_at is None or participant.stopped_at is not None


def is_closed_for_everyone(session: Session, quiz: Quiz) -> bool:
    if quiz.finalised_at:
        return True

    def has_locked(usual: Terms, extension: Terms) -> bool:
        locks_at = _extended(extension, usual).locks_at
        return locks_at is not None and now() > locks_at

    # A teacher's launch has one student's or section's dates. They can only keep the quiz open.
    if not has_locked(quiz.lms_terms.over(quiz.terms), Terms()):
        return False
    if not has_locked(quiz.terms, Terms()) and _may_have_unseen_students(session, quiz):
        return False

    members = select(Membership.person_id, Membership.extra_time, Membership.extra_days)
    members = members.filter_by(course_id=quiz.course_id, role=Role.STUDENT, active=True)
    students: dict[int, tuple[Any, ...]] = {
        person_id: (Terms(), quiz.lms_terms, extra_time, extra_days)
        for person_id, extra_time, extra_days in session.execute(members)
    }
    seen = select(Participant.student_id, Participant.extension, Participant.lms_terms)
    seen = seen.add_columns(Participant.extra_time, Participant.extra_days)
    students |= {row[0]: row[1:] for row in session.execute(seen.filter_by(quiz_id=quiz.id))}
    return all(
        has_locked(_accommodated(_with_groups(quiz, person_id, lms_terms), *extras), extension)
        for person_id, (extension, lms_terms, *extras) in students.items()
    )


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

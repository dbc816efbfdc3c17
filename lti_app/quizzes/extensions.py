"""Other terms in one quiz, for one student or for a group."""

from datetime import UTC, datetime

from sqlalchemy import select
from sqlalchemy.orm import Session, joinedload

from lti_app.core.errors import BadField, Conflict
from lti_app.core.form_input import fingerprint
from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.courses.roster import students_of
from lti_app.db.actor import Actor
from lti_app.grades.attempts import enter_student
from lti_app.grades.history import record
from lti_app.models import (
    GroupTerms,
    Participant,
    Quiz,
    StudentGroup,
    Terms,
    follow_terms,
)
from lti_app.quizzes.operations import lock_to_change
from lti_app.quizzes.settings import check_terms


def extended(session: Session, quiz: Quiz) -> list[Participant]:
    """The students who have an extension."""
    everyone = select(Participant).filter_by(quiz_id=quiz.id)
    participants = session.scalars(everyone.options(joinedload(Participant.student)))
    found = [participant for participant in participants if participant.extension != Terms()]
    return sorted(found, key=lambda participant: participant.student.display_name)


def participant_for(session: Session, actor: Actor, quiz: Quiz, student_id: int) -> Participant:
    """A student on the roster, who need not have opened the quiz yet."""
    actor.require(Permission.MANAGE)
    if student_id not in {student.id for student in students_of(session, quiz.course)}:
        raise BadField("Choose one of this course's students.", "student")
    lock_to_change(session, actor, quiz)
    return enter_student(session, quiz, student_id)


def set_extension(
    session: Session, actor: Actor, participant: Participant, extension: Terms, *, seen: str
) -> None:
    """Empty terms take the extension away. `seen` is the fingerprint of the one replaced."""
    actor.require(Permission.MANAGE)
    check_terms(extension)
    lock_to_change(session, actor, participant.quiz)
    if extension == participant.extension:
        return
    if seen != fingerprint(participant.extension):
        raise Conflict(
            f"Someone else has just changed {participant.student.display_name}'s extension, so "
            "yours was not saved. Look at theirs in the quiz's settings."
        )
    participant.extension = extension
    record(session, participant, _describe_extension(extension), actor)


def terms_of_group(quiz: Quiz, group: StudentGroup) -> Terms:
    return next((each.terms for each in quiz.group_terms if each.group_id == group.id), Terms())


def set_group_terms(
    session: Session, actor: Actor, quiz: Quiz, group: StudentGroup, terms: Terms, *, seen: str
) -> None:
    """Empty terms take the group's away. `seen` is the fingerprint of those replaced."""
    actor.require(Permission.MANAGE)
    check_terms(terms)
    lock_to_change(session, actor, quiz)
    if terms == (before := terms_of_group(quiz, group)):
        return
    if seen != fingerprint(before):
        raise Conflict(
            f"{group.name} has just been given other dates, so yours were not saved. "
            "Look at them in the quiz's settings."
        )
    quiz.group_terms = [each for each in quiz.group_terms if each.group_id != group.id]
    session.flush()
    if terms != Terms():
        quiz.group_terms.append(GroupTerms(group=group, terms=terms))
    follow_terms(session.connection(), Participant.quiz_id == quiz.id)


def _describe_extension(terms: Terms) -> str:
    times = {"opens": terms.opens_at, "due": terms.due_at, "locks": terms.locks_at}
    parts = [f"{word} {_in_utc(time)}" for word, time in times.items() if time]
    if terms.attempts:
        parts.append(counted(terms.attempts, "attempt"))
    if terms.minutes:
        parts.append(counted(terms.minutes, "minute"))
    return f"Extension given: {'; '.join(parts)}" if parts else "Extension removed"


def _in_utc(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%d %b %Y, %H:%M UTC")

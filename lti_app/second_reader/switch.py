"""A teacher's say over whose answers are sent, and telling students."""

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from lti_app.core.errors import Conflict, Refusal
from lti_app.core.roles import Permission
from lti_app.core.settings import Settings
from lti_app.db.actor import Actor
from lti_app.db.audit import audit
from lti_app.db.locks import lock_quiz
from lti_app.grades.learning import request_learning
from lti_app.grades.opinions import request_missing_opinions
from lti_app.models import Attempt, Opinion, Participant, Question, Quiz


def is_sending(quiz: Quiz, settings: Settings) -> bool:
    return quiz.uses_second_reader and settings.second_reader is not None


def tell_student(participant: Participant, settings: Settings) -> None:
    """Call when showing the page on which they answer, which then has the notice or does not."""
    participant.was_told = is_sending(participant.quiz, settings)


def switch(session: Session, actor: Actor, quiz: Quiz, settings: Settings, *, on: bool) -> None:
    """Opinions are kept while it is off, so that switching it on again sends nothing twice."""
    _lock(session, actor, quiz)
    if on and settings.second_reader is None:
        raise Refusal("This installation has no second reader.")
    if quiz.uses_second_reader == on:
        return
    quiz.uses_second_reader = on
    if not on:
        questions = select(Question.id).filter_by(quiz_id=quiz.id)
        unanswered = delete(Opinion).filter_by(mark=None)
        session.execute(unanswered.where(Opinion.question_id.in_(questions)))
    for question in quiz.questions:
        request_missing_opinions(session, question)
        request_learning(session, question)
    change = f"Switched the second reader {'on' if on else 'off'} in {quiz.title}."
    audit(session, actor.person.display_name, change, quiz.course)


def count_untold(session: Session, quiz: Quiz) -> int:
    """Attempts that were imported, or made on a page that did not speak of the second reader."""
    return session.scalars(select(func.count()).where(_is_untold(quiz))).one()


def send_untold(session: Session, actor: Actor, quiz: Quiz, *, seen: int) -> None:
    """A teacher vouches that the students of `seen` attempts were told in another way."""
    _lock(session, actor, quiz)
    if not quiz.uses_second_reader:
        raise Conflict("The second reader has been switched off, so nothing was sent.")
    if count_untold(session, quiz) != seen:
        raise Conflict("The attempts have changed, so nothing was sent. Look at them again.")
    session.execute(update(Attempt).where(_is_untold(quiz)).values(may_be_sent=True))
    for question in quiz.questions:
        request_missing_opinions(session, question)
    word = f"Sent {seen} attempts at {quiz.title} to the second reader, having told the students."
    audit(session, actor.person.display_name, word, quiz.course)


def _lock(session: Session, actor: Actor, quiz: Quiz) -> None:
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    if quiz.finalised_at:
        raise Refusal("This quiz is finalised, so its marking cannot be changed.")


def _is_untold(quiz: Quiz) -> ColumnElement[bool]:
    in_quiz = select(Participant.id).filter_by(quiz_id=quiz.id)
    return Attempt.participant_id.in_(in_quiz) & ~Attempt.may_be_sent

"""Lets the grader's doubtful marks stand, once the marking is done to the quiz's tolerance."""

from sqlalchemy.orm import Session

from lti_app.core.errors import Conflict
from lti_app.core.formatting import number
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.grades.assessments import load_answers
from lti_app.grades.conditions import DOUBTED, counted_answers
from lti_app.grades.history import record_all
from lti_app.grades.settling import settle_answers
from lti_app.marking.progress import Stage, progress_of
from lti_app.models import Answer, Quiz


def accept_the_rest(session: Session, actor: Actor, quiz: Quiz) -> int:
    """Returns how many answers no longer wait for a person."""
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    progress = progress_of(session, quiz)
    if progress.stage is not Stage.DONE:
        raise Conflict("The marking is no longer done, so nothing was accepted. Reload the page.")
    answers = load_answers(
        session, session.scalars(counted_answers(quiz, Answer.id).where(DOUBTED)).all()
    )
    for answer in answers:
        answer.is_accepted = True
    why = (
        f"Accepted unread, with the marking done to a tolerance of {number(100 * quiz.tolerance)}%"
    )
    record_all(session, dict.fromkeys(answers, why), actor)
    settle_answers(session, answers)
    return len(answers)

"""Checking one answer before the attempt is submitted. Nothing here touches a grade."""

from dataclasses import dataclass

from flask_babel import _
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.attempts.draws import in_draw
from lti_app.attempts.submitting import check_length, lacks_draw
from lti_app.core.errors import Conflict, Refusal
from lti_app.db.database import Database
from lti_app.db.leases import Backlog
from lti_app.db.queue import Queue, wake
from lti_app.db.rows import insert_if_absent
from lti_app.feedback.explaining import Explainer, Feedback
from lti_app.grades.assessments import FAILED, to_columns
from lti_app.grades.examples import MAX_GRADING_TRIES
from lti_app.grades.graders import QuestionGrader
from lti_app.grades.grading import LEASE
from lti_app.grades.numbering import next_number
from lti_app.grades.terms import awaits_start, why_closed
from lti_app.models import AnswerTry, Assessment, Participant, Question, Scoring, Wording

TRIES = Backlog(AnswerTry, AnswerTry.due_at, LEASE, AnswerTry.grading_tries)


@dataclass(frozen=True)
class TryReport:
    """Where a student stands with one question."""

    left: int
    # Of the newest try. The number is 0 if there is none, and there is no feedback while it waits.
    number: int = 0
    feedback: Feedback | None = None
    is_outdated: bool = False


def start_try(
    session: Session, participant: Participant, question: Question, text: str, attempt_number: int
) -> None:
    """The same text again costs no try."""
    if reason := why_closed(participant):
        raise Conflict(reason)
    if attempt_number != next_number(participant):
        raise Conflict(_("This attempt has already been submitted."))
    if question not in _on_the_page(participant):
        raise Conflict(_("You have no checks left for this question."))
    if not text.strip():
        raise Refusal(_("Give an answer first."))
    check_length(text)
    last = _newest(session, participant).get(question.id)
    if last and (last.text, last.wording_id) == (text, question.wording.id):
        return
    number = last.number + 1 if last else 1
    if number > question.quiz.max_tries or question.scoring is Scoring.DROPPED:
        raise Conflict(_("You have no checks left for this question."))
    # Of two that arrive together, one is kept, and its text is shown with its feedback.
    insert_if_absent(
        session,
        AnswerTry,
        participant_id=participant.id,
        question_id=question.id,
        wording_id=question.wording.id,
        attempt_number=attempt_number,
        number=number,
        text=text,
    )
    wake(session, Queue.GRADING)


def report_on_tries(session: Session, participant: Participant) -> dict[int, TryReport]:
    """By question id. Empty if the quiz allows none."""
    quiz = participant.quiz
    if not quiz.max_tries:
        return {}
    newest = _newest(session, participant)
    return {
        each.id: _report(session, each, newest.get(each.id)) for each in _on_the_page(participant)
    }


def _on_the_page(participant: Participant) -> list[Question]:
    if awaits_start(participant) or lacks_draw(participant):
        return []
    return in_draw(participant.quiz.questions, participant.draw)


def _report(session: Session, question: Question, last: AnswerTry | None) -> TryReport:
    if last is None:
        return TryReport(question.quiz.max_tries)
    feedback = None
    if last.assessment is not None:
        # References stay hidden, as the answer can still be changed.
        explainer = Explainer(last.text, session.get_one(Wording, last.wording_id), question.points)
        feedback = explainer.by_grader(Assessment(**last.assessment))
    left = max(question.quiz.max_tries - last.number, 0)
    return TryReport(left, last.number, feedback, last.wording_id != question.wording.id)


def _newest(session: Session, participant: Participant) -> dict[int, AnswerTry]:
    query = select(AnswerTry).order_by(AnswerTry.number)
    query = query.filter_by(participant_id=participant.id, attempt_number=next_number(participant))
    return {each.question_id: each for each in session.scalars(query)}


def assess_next_try(database: Database) -> bool:
    """Returns whether one was waiting."""
    with database() as session:
        if (lease := TRIES.claim_next(session)) is None:
            return False
        text, question_id, claims = lease.row.text, lease.row.question_id, lease.row.grading_tries
        session.commit()
        if question := session.get(Question, question_id):
            grader = QuestionGrader(session, question) if claims <= MAX_GRADING_TRIES else None
            result = grader.assess([text])[0] if grader else FAILED
            wording_id = grader.wording_id if grader else question.wording.id
            lease.release(session, assessment=to_columns(result, wording_id), wording_id=wording_id)
            session.commit()
    return True

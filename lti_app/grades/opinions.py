"""Which answers the second reader is asked about, and the opinions that the grader may weigh."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.db.queue import Queue, wake
from lti_app.db.rows import insert_those_absent
from lti_app.models import (
    Answer,
    Attempt,
    Opinion,
    Question,
    ReleasePolicy,
    Scoring,
    Wording,
)
from lti_app.prose.syntax import in_words

# A grade that has been shown moves only by a regrade, so it is worth holding back this long for an
# opinion. The short wait is for a student who was promised a grade at once.
SHORT_WAIT = timedelta(seconds=15)
LONG_WAIT = timedelta(minutes=2)
MAX_PASSAGE_CHARACTERS = 8_000

IS_OF_ANSWER = (Opinion.question_id == Answer.question_id) & (Opinion.text_hash == Answer.text_hash)


def briefing(wording: Wording) -> dict[str, object]:
    """All that the second reader is told of a question."""
    parts = {
        "passage": in_words(wording.shown_passage)[:MAX_PASSAGE_CHARACTERS],
        "question": in_words(wording.prompt),
        "answer_kind": wording.kind.value,
        "references": wording.references,
        "ideas": [
            {"text": idea["text"], "percent": round(100 * idea["share"])} for idea in wording.ideas
        ],
        "known_wrong_answers": [wrong["text"] for wrong in wording.wrong_answers],
        "marking_notes": wording.marking_notes,
    }
    return {name: part for name, part in parts.items() if part}


def wording_read(question: Question) -> Wording:
    """The wording whose opinions count. An edit that the reader would not see keeps them."""
    current = briefing(question.wording)
    return next(wording for wording in question.wordings if briefing(wording) == current)


def is_read(question: Question) -> bool:
    """Whether the question's answers are the second reader's business."""
    return bool(question.quiz.uses_second_reader) and not (question.wording.kind.is_final)


def is_asked_about(question: Question) -> bool:
    counts = question.scoring is Scoring.COUNTED
    return is_read(question) and counts and not question.quiz.finalised_at


def stored_opinions(
    session: Session, question: Question, *conditions: ColumnElement[bool]
) -> dict[str, Opinion]:
    """By text hash, the opinions of the question as it stands. None while its quiz has it off."""
    if not is_read(question):
        return {}
    query = select(Opinion).filter_by(wording_id=wording_read(question).id)
    rows = session.scalars(query.where(Opinion.mark.is_not(None), *conditions))
    return {row.text_hash: row for row in rows}


def request_first_opinions(session: Session, attempt: Attempt, answers: Sequence[Answer]) -> None:
    """Ask about an attempt's new answers, and hold its grades meanwhile. Call under the lock."""
    quiz = attempt.quiz
    if not (quiz.uses_second_reader and attempt.may_be_sent):
        return
    asked = [each for each in answers if each.text.strip() and is_asked_about(each.question)]
    for answer in asked:
        _request(session, answer.question, {answer.text_hash}, in_background=answer.in_background)
        # A new answer first gets an identical one's grade, which may be from before the opinion.
        same = update(Opinion).filter_by(question_id=answer.question_id, text_hash=answer.text_hash)
        session.execute(same.where(Opinion.mark.is_not(None)).values(weighing_due_at=now()))
    if asked and quiz.release is not ReleasePolicy.AFTER_REVIEW:
        is_watched = quiz.release is ReleasePolicy.AT_ONCE and not asked[0].in_background
        attempt.awaits_opinions_until = now() + (SHORT_WAIT if is_watched else LONG_WAIT)


def request_missing_opinions(session: Session, question: Question) -> None:
    """Catch up after an edit, or after the quiz is switched on. Call under the lock."""
    if not is_asked_about(question):
        return
    has_row = select(Opinion.id).filter_by(wording_id=wording_read(question).id)
    lacking = select(Answer.attempt_id, Answer.text_hash, Answer.text).join(Answer.attempt)
    lacking = lacking.where(Answer.question_id == question.id, Attempt.may_be_sent)
    lacking = lacking.where(~has_row.where(Opinion.text_hash == Answer.text_hash).exists())
    rows = [row for row in session.execute(lacking) if row.text.strip()]
    if not rows:
        return
    _request(session, question, {row.text_hash for row in rows}, in_background=True)
    if question.quiz.release.holds_doubts:
        _hold(session, Attempt.id.in_({row.attempt_id for row in rows}))


def _hold(session: Session, chosen: ColumnElement[bool]) -> None:
    """Or the grader alone, once sure, would release what the two readers had disagreed on."""
    unseen = update(Attempt).filter_by(seen_at=None, released_at=None).where(chosen)
    session.execute(unseen.values(awaits_opinions_until=now() + LONG_WAIT))


def _request(
    session: Session, question: Question, text_hashes: set[str], *, in_background: bool
) -> None:
    row = {
        "question_id": question.id,
        "wording_id": wording_read(question).id,
        "due_at": now(),
        "in_background": in_background,
    }
    insert_those_absent(session, Opinion, [row | {"text_hash": each} for each in text_hashes])
    wake(session, Queue.OPINIONS)

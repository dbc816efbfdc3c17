"""After a mark or an edit, assesses a question's answers again, and ranks and groups them."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import select, update
from sqlalchemy.orm import Session, selectinload

from grader import types
from lti_app.core.clock import now
from lti_app.db.database import Database, lock_quiz
from lti_app.db.leases import Backlog
from lti_app.db.queue import Queue, wake
from lti_app.db.retries import run_leased
from lti_app.grades.assessments import offer, says_the_same, to_row
from lti_app.grades.graders import MAX_TRIES, QuestionGrader
from lti_app.grades.opinions import request_missing_opinions, stored_opinions
from lti_app.grades.settling import settle_answers
from lti_app.grades.verdicts import store_verdicts
from lti_app.models import Answer, Assessment, Attempt, Question

QUESTIONS = Backlog(Question, Question.learning_due_at, timedelta(minutes=5))
# Results are stored a few at a time, so that students submitting meanwhile hardly wait.
BATCH_SIZE = 100
# New answers are ranked and grouped many at a time, not once each.
RANKING_DELAY = timedelta(seconds=10)
OTHER_QUESTIONS_DELAY = timedelta(seconds=30)


def request_learning(session: Session, question: Question) -> None:
    """Call after a mark or an edit, holding the quiz's lock."""
    question.revision += 1
    question.learning_due_at = now()
    wake(session, Queue.TRAINING)


def request_learning_from_mark(session: Session, question: Question) -> None:
    """A mark teaches its question at once, and the rest of the quiz when there is time."""
    for other in question.quiz.questions:
        _request_within(other, OTHER_QUESTIONS_DELAY)
    request_learning(session, question)


def request_ranking(question: Question) -> None:
    """Call after new answers are assessed, holding the quiz's lock."""
    _request_within(question, RANKING_DELAY)


def _request_within(question: Question, delay: timedelta) -> None:
    due_at = now() + delay
    question.learning_due_at = min(question.learning_due_at or due_at, due_at)


def learn_next(database: Database) -> bool:
    """Bring one question's assessments up to date. Returns whether any was due."""
    with database() as session:
        if lease := QUESTIONS.claim_next(session):
            run_leased(session, lease, _learn)
            session.commit()
    return lease is not None


def _learn(session: Session, question: Question) -> None:
    revision = question.revision
    grader = QuestionGrader(session, question)
    answers = session.scalars(
        select(Answer).where(Answer.question_id == question.id, Answer.latest_id.is_not(None))
    ).all()
    # An answer that crashed its workers would crash this one too.
    texts = list({a.text: None for a in answers if a.grading_tries <= MAX_TRIES})
    results = dict(zip(texts, grader.assess(texts), strict=True))
    ranks = _ranks(grader, answers, texts)
    stale = [
        answer.id
        for answer in answers
        if (result := results.get(answer.text))
        and types.Reason.ERROR not in result.reasons
        and not says_the_same(answer.latest, result, grader.wording_id)
        # The grader repeats a teacher's mark, which would hide what it had thought itself.
        and (answer.mark is None or answer.mark.personal)
    ]

    lock_quiz(session, question.quiz_id)
    grader.cache.save()
    request_missing_opinions(session, question)
    # An answer may have been replaced or erased meanwhile.
    left = set(session.scalars(select(Answer.id).filter_by(question_id=question.id)))
    if ranks := [rank for rank in ranks if rank["id"] in left]:
        session.execute(update(Answer), ranks)
    if question.revision == revision:
        store_verdicts(session, question, grader.wording_id, results)
    session.commit()

    rows: dict[str, Assessment] = {}
    for start in range(0, len(stale), BATCH_SIZE):
        lock_quiz(session, question.quiz_id)
        if question.revision != revision:
            break  # A newer mark or edit has made these results stale.
        # The grading worker weighs an opinion that has arrived meanwhile.
        arrived = stored_opinions(session, question).keys() - grader.opinions.keys()
        batch = _load(session, stale[start : start + BATCH_SIZE])
        offered = [answer for answer in batch if answer.text_hash not in arrived]
        for answer in offered:
            if answer.text not in rows:
                rows[answer.text] = to_row(results[answer.text], grader.wording_id)
                session.add(rows[answer.text])
            offer(session, answer, rows[answer.text])
        # Even unapplied, an assessment's doubts decide whether "when sure" holds the attempt.
        settle_answers(session, offered)
        session.commit()


def _ranks(
    grader: QuestionGrader, answers: Sequence[Answer], texts: list[str]
) -> list[dict[str, float]]:
    """The changes to answers' worth and group, as rows for a bulk update."""
    worth_and_group = zip(grader.worth_marking(texts), grader.group(texts), strict=True)
    by_text = dict(zip(texts, worth_and_group, strict=True))
    return [
        {"id": answer.id, "worth": rank[0], "group": rank[1]}
        for answer in answers
        if (rank := by_text.get(answer.text)) and rank != (answer.worth, answer.group)
    ]


def _load(session: Session, answer_ids: list[int]) -> Sequence[Answer]:
    whole_attempt = selectinload(Answer.attempt).selectinload(Attempt.answers)
    return session.scalars(
        select(Answer).where(Answer.id.in_(answer_ids)).options(whole_attempt)
    ).all()

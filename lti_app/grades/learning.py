"""After a mark or an edit, assesses a question's answers again, and groups them."""

import logging
import time
from collections.abc import Mapping, Sequence
from datetime import timedelta

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from grader import types
from lti_app.core.clock import now
from lti_app.db.database import Database
from lti_app.db.leases import Backlog
from lti_app.db.locks import lock_quiz
from lti_app.db.queue import Queue, wake
from lti_app.db.retries import run_leased
from lti_app.grades.assessments import FAILED, insert_rows, load_answers, offer_all, says_the_same
from lti_app.grades.examples import MAX_GRADING_TRIES
from lti_app.grades.graders import QuestionGrader
from lti_app.grades.opinions import request_missing_opinions, stored_opinions
from lti_app.grades.settling import settle_answers
from lti_app.grades.texts import text_hash
from lti_app.grades.verdicts import store_verdicts
from lti_app.models import Answer, Assessment, Mark, Question, Quiz

log = logging.getLogger(__name__)

QUESTIONS = Backlog(Question, Question.learning_due_at, timedelta(minutes=5))
# A larger class is stored in parts, so that students submitting meanwhile hardly wait.
TEXTS_A_LOCK = 1000
# New answers are grouped many at a time, not once each.
GROUPING_DELAY = timedelta(seconds=10)
OTHER_QUESTIONS_DELAY = timedelta(seconds=30)
MAX_GIVING_WAY = timedelta(seconds=30)
LEARNING_FOR_SECONDS = 5


def request_learning(session: Session, question: Question) -> None:
    """Call after a mark or an edit, holding the quiz's lock."""
    question.revision += 1
    question.learns_from_twins = True
    question.learning_due_at = now()
    wake(session, Queue.TRAINING)


def request_learning_from_mark(session: Session, question: Question) -> None:
    """A mark teaches its question at once, and the rest of the quiz when there is time."""
    for other in question.quiz.questions:
        _request_within(other, OTHER_QUESTIONS_DELAY)
    request_learning(session, question)


def request_grouping(question: Question) -> None:
    """Call after new answers are assessed, holding the quiz's lock."""
    _request_within(question, GROUPING_DELAY)


def hasten_learning(session: Session, quiz: Quiz) -> None:
    """Call when a marker has nothing to do until the grader has caught up, holding the lock."""
    for question in quiz.questions:
        if question.learning_due_at and question.revision == question.learnt_revision:
            _request_within(question, timedelta())
            wake(session, Queue.TRAINING)


def _request_within(question: Question, delay: timedelta) -> None:
    due_at = now() + delay
    question.learning_due_at = min(question.learning_due_at or due_at, due_at)


def learn_next(database: Database) -> bool:
    """Bring one question's assessments up to date. Returns whether any was due."""
    # A marker is waiting for what their last mark taught. Other passes give way, for a while.
    is_urgent = (Question.revision > Question.learnt_revision) | (
        Question.learning_due_at < now() - MAX_GIVING_WAY
    )
    with database() as session:
        if lease := QUESTIONS.claim_next(session, is_urgent) or QUESTIONS.claim_next(session):
            run_leased(session, lease, _learn)
            session.commit()
    return lease is not None


def let_learning_pass(database: Database) -> None:
    """Call during long work. Learning shares its queue, and a teacher is waiting for it."""
    deadline = time.monotonic() + LEARNING_FOR_SECONDS
    try:
        while time.monotonic() < deadline and learn_next(database):
            pass
    except Exception:
        log.exception("Learning failed during other work")


def _learn(session: Session, question: Question) -> None:
    revision = question.revision
    grader = QuestionGrader(session, question)
    # Before the answers are read, so that a newer answer's features are never taken for stranded.
    cached = grader.cache.stored_keys()
    assessed = select(Answer.text).filter_by(question_id=question.id).order_by(Answer.id)
    # An answer that crashed its workers would crash this one too.
    assessed = assessed.where(
        Answer.latest_id.is_not(None), Answer.grading_tries <= MAX_GRADING_TRIES
    )
    texts = list(dict.fromkeys(session.scalars(assessed)))
    results = dict(zip(texts, grader.assess(texts), strict=True))
    groups = grader.group(results)
    has_news = revision > question.learnt_revision

    lock_quiz(session, question.quiz_id)
    grader.cache.save()
    if FAILED not in results.values():
        grader.cache.prune(cached)
    request_missing_opinions(session, question)
    # A mark given meanwhile has asked for the next pass, and does not hold this one back.
    for start in range(0, len(texts) or 1, TEXTS_A_LOCK):
        if start:
            session.commit()
            lock_quiz(session, question.quiz_id)
        if question.learnt_revision > revision:
            break  # Another worker began later, and has overtaken this one.
        if not start:
            _store_groups(session, question, groups)
        if grader.is_mistaught(session):
            request_learning(session, question)
            break
        some = {text: results[text] for text in texts[start : start + TEXTS_A_LOCK]}
        store_results(session, question, grader, some)
        store_verdicts(session, question, grader.wording_id, some)
        question.learnt_revision = revision
    session.commit()
    if has_news:
        _tell_twins(session, grader.twin_ids, question.course_id)


def _tell_twins(session: Session, twin_ids: Sequence[int], course_id: int) -> None:
    """Each takes its own quiz's lock. An earlier term's grades are left as they are."""
    twins = select(Question.id, Question.quiz_id).join(Question.quiz)
    twins = twins.where(Question.id.in_(twin_ids), Quiz.course_id == course_id)
    for twin_id, quiz_id in session.execute(twins.where(Quiz.finalised_at.is_(None))).all():
        lock_quiz(session, quiz_id)
        if twin := session.get(Question, twin_id):
            twin.learns_from_twins = True
            _request_within(twin, OTHER_QUESTIONS_DELAY)
        session.commit()


def store_results(
    session: Session,
    question: Question,
    grader: QuestionGrader,
    results: Mapping[str, types.Assessment],
) -> None:
    """Offer each answer the result for its text, where that is new. The caller holds the lock."""
    # The grading worker weighs an opinion that has arrived meanwhile.
    arrived = stored_opinions(session, question).keys() - grader.opinions.keys()
    newest = (
        select(Answer.id, Answer.text, Answer.text_hash, Answer.mark_id, Answer.expected_error)
        .add_columns(Assessment)
        .join(Answer.latest)
        .outerjoin(Answer.mark)
        .where(Answer.question_id == question.id)
        .where(Answer.text_hash.in_({text_hash(text) for text in results} - arrived))
        # The grader repeats a teacher's mark, which would hide what it had thought itself.
        .where(Answer.mark_id.is_(None) | Mark.personal)
    )
    stale, errors = {}, []
    for answer_id, text, key, mark_id, error, latest in session.execute(newest):
        if (result := results.get(text)) is None or types.Reason.ERROR in result.reasons:
            continue
        if not says_the_same(latest, result, grader.wording_id):
            stale[answer_id] = key, result
        if mark_id is None and error != result.expected_error:
            errors.append({"id": answer_id, "expected_error": result.expected_error})
    if errors:
        session.execute(update(Answer), errors)
    if not stale:
        return
    rows = insert_rows(session, dict(stale.values()), grader.wording_id)
    answers = load_answers(session, [*stale])
    offer_all(session, {answer: rows[answer.text_hash] for answer in answers})
    # Even unapplied, an assessment's doubts decide whether "when sure" holds the attempt.
    settle_answers(session, answers)


def _store_groups(session: Session, question: Question, groups: Mapping[str, int]) -> None:
    stored = select(Answer.id, Answer.text, Answer.group).filter_by(question_id=question.id)
    rows = [
        {"id": answer.id, "group": groups[answer.text]}
        for answer in session.execute(stored)
        if groups.get(answer.text, answer.group) != answer.group
    ]
    if rows:
        session.execute(update(Answer), rows)

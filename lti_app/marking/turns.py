"""The queue: which answer a marker sees next, beside their colleagues."""

import time
from collections.abc import Callable
from datetime import timedelta
from enum import StrEnum

from sqlalchemy import ColumnElement, delete, func, select, update
from sqlalchemy.orm import Session

from grader.stopping.entries import Entry
from grader.stopping.plan import Choice
from lti_app.core import chance
from lti_app.core.clock import now
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.grades.conditions import UNMARKED
from lti_app.grades.learning import hasten_learning
from lti_app.marking.markers import sharing_ids
from lti_app.marking.plans import add_check, plan_of
from lti_app.models import Answer, Attempt, Participant, Question, Quiz, Turn

# For this long, an answer on one marker's screen is served to nobody else.
LEASE = timedelta(minutes=3)
# The next screen waits this long for the grader to learn from the last mark.
MAX_WAIT_SECONDS, _POLL_SECONDS = 0.8, 0.04


class Scope(StrEnum):
    # What the quiz needs before it is done.
    NEEDED = "needed"
    # The same, as long as it is an answer to the question in hand.
    QUESTION = "question"
    # Every unmarked answer to the question in hand, whoever's portion it is in.
    ALL = "all"
    SAMPLE = "sample"


def serve(
    session: Session, actor: Actor, quiz: Quiz, question: Question | None, scope: Scope
) -> int | None:
    """The id of the marker's next answer, which is then kept from colleagues for a while."""
    actor.require(Permission.MARK)
    lock_quiz(session, quiz.id)
    choice = _choose(session, actor, quiz, question, scope)
    # The bound holds only if checks are drawn from the whole class. Another group's waits for them.
    while choice and choice.is_new_check and not _in_reach(session, actor, quiz)(choice.entry):
        add_check(session, choice.entry.id)
        choice = _choose(session, actor, quiz, question, scope)
    if choice is None:
        hasten_learning(session, quiz)
        return None
    if choice.is_new_check:
        add_check(session, choice.entry.id)
    _add_turn(session, actor, choice.entry.question, choice.entry.id)
    return choice.entry.id


def wait_for_learning(session: Session, question: Question) -> None:
    """Commits, and gives a worker a moment. One that is already a mark behind gets none."""
    behind = select(Question.revision - Question.learnt_revision).filter_by(id=question.id)
    session.commit()
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    while session.scalar(behind) == 1 and time.monotonic() < deadline:
        session.commit()
        time.sleep(_POLL_SECONDS)


def has_next(session: Session, actor: Actor, quiz: Quiz) -> bool:
    return _choose(session, actor, quiz, None, Scope.NEEDED) is not None


def skip(session: Session, actor: Actor, answer: Answer) -> None:
    """Leave an unmarked answer, and its group, to colleagues or for later."""
    actor.require(Permission.MARK)
    lock_quiz(session, answer.question.quiz_id)
    if answer.mark is None:
        _add_turn(session, actor, answer.question_id, answer.id, skipped=True)


def return_to_skipped(session: Session, actor: Actor, quiz: Quiz) -> None:
    actor.require(Permission.MARK)
    skipped = update(Turn).where(_is_theirs(actor, quiz), Turn.skipped)
    session.execute(skipped.values(skipped=False, served_at=now()))


def count_skipped(session: Session, actor: Actor, quiz: Quiz) -> int:
    skipped = select(func.count(Turn.id)).join(Answer).where(Turn.skipped, UNMARKED)
    return session.scalars(skipped.where(_is_theirs(actor, quiz))).one()


def served_before(session: Session, actor: Actor, quiz: Quiz, answer: Answer | None) -> int | None:
    """The id of the answer that the marker saw before this one, or else of the last they saw."""
    theirs = select(Turn.answer_id).where(_is_theirs(actor, quiz)).order_by(Turn.id)
    served = session.scalars(theirs).all()
    earlier = served[: served.index(answer.id)] if answer and answer.id in served else served
    return earlier[-1] if earlier else None


def _is_in(quiz: Quiz) -> ColumnElement[bool]:
    return Turn.question_id.in_([question.id for question in quiz.questions])


def _is_theirs(actor: Actor, quiz: Quiz) -> ColumnElement[bool]:
    return _is_in(quiz) & (Turn.marker_id == actor.person.id)


def _add_turn(
    session: Session, actor: Actor, question_id: int, answer_id: int, *, skipped: bool = False
) -> None:
    key = {"question_id": question_id, "marker_id": actor.person.id, "answer_id": answer_id}
    session.execute(delete(Turn).filter_by(**key))
    session.add(Turn(**key, skipped=skipped))


def _in_reach(session: Session, actor: Actor, quiz: Quiz) -> Callable[[Entry], bool]:
    if not actor.reach.is_limited:
        return lambda _entry: True
    theirs = select(Attempt.id).join(Participant).where(Participant.quiz_id == quiz.id)
    ids = set(session.scalars(theirs.where(actor.reach.has_student(Participant.student_id))))
    return lambda entry: entry.attempt in ids


def _choose(
    session: Session, actor: Actor, quiz: Quiz, question: Question | None, scope: Scope
) -> Choice | None:
    me, question_id = actor.person.id, question.id if question else None
    plan, entries, screens = plan_of(session, quiz)
    unmarked = {entry.id: entry for entry in entries if entry.teachers_mark is None}
    waiting = select(Turn).join(Answer).where(_is_in(quiz), UNMARKED).order_by(Turn.id)
    turns = [turn for turn in session.scalars(waiting) if turn.answer_id in unmarked]
    on_screen = {
        turn.marker_id: unmarked[turn.answer_id]
        for turn in turns
        if not turn.skipped and turn.served_at > now() - LEASE
    }
    in_reach = _in_reach(session, actor, quiz)
    if (
        (mine := on_screen.pop(me, None))
        and question_id in (None, mine.question)
        and in_reach(mine)
    ):
        return Choice(mine)

    barred = {screens[entry.id] for entry in on_screen.values()}
    barred |= {screens[turn.answer_id] for turn in turns if turn.skipped and turn.marker_id == me}
    has_portions = scope in (Scope.NEEDED, Scope.QUESTION) and not actor.reach.is_limited
    marker_ids = sharing_ids(session, quiz) if has_portions else []

    def is_free(entry: Entry) -> bool:
        if scope in (Scope.QUESTION, Scope.ALL) and entry.question != question_id:
            return False
        is_mine = me not in marker_ids or marker_ids[int(entry.text, 16) % len(marker_ids)] == me
        return is_mine and screens[entry.id] not in barred

    match scope:
        case Scope.ALL:
            free = [entry for entry in unmarked.values() if is_free(entry) and in_reach(entry)]
            return Choice(plan.best(free, question_id)) if free else None
        case Scope.SAMPLE:
            return None if actor.reach.is_limited else plan.draw(chance.RANDOM, is_free)
    choice = plan.choose(chance.RANDOM, question_id, is_free)
    if choice is None or choice.is_new_check or in_reach(choice.entry):
        return choice
    return plan.choose(chance.RANDOM, question_id, lambda each: is_free(each) and in_reach(each))

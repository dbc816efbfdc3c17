"""The queue: which answer a marker sees next."""

from collections.abc import Sequence
from datetime import timedelta
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import delete, func, select, update
from sqlalchemy.orm import Session

from grader.types import Reason
from lti_app.core.clock import now
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.database import lock_quiz
from lti_app.grades.conditions import FLAGGED, UNMARKED, Latest, has_reason, is_judged
from lti_app.marking import conditions, sample
from lti_app.marking.markers import sharing_ids
from lti_app.marking.progress import FIRST_MARKS, MarkingProgress, progress_of
from lti_app.models import Answer, Question, Turn

# For this long, an answer on one marker's screen is served to nobody else.
LEASE = timedelta(minutes=3)
CHECK_EVERY = 4


class Scope(StrEnum):
    NEEDED = "needed"
    # Every unmarked answer, whoever's portion it is in.
    ALL = "all"
    SAMPLE = "sample"


class _Waiting(NamedTuple):
    """An unmarked answer."""

    id: int
    text_hash: str
    group: int | None
    worth: float
    unjudged: bool | None
    pulled_out: bool
    needs_a_person: bool | None
    confident: bool | None
    readers_disagree: bool | None

    @property
    def shown_with(self) -> int | str:
        """Equal for answers that share a screen."""
        return self.text_hash if self.pulled_out or self.group is None else self.group


class _Choice(NamedTuple):
    """One of these answers comes next: the only one, or one drawn for the sample."""

    answer_ids: list[int]
    draws: bool = False


def serve(session: Session, actor: Actor, question: Question, scope: Scope) -> int | None:
    """The id of the marker's next answer, which is then kept from colleagues for a while."""
    actor.require(Permission.MARK)
    lock_quiz(session, question.quiz_id)
    choice = _choose(session, actor, question, scope)
    if not choice.answer_ids:
        return None
    answer_id = sample.draw(session, choice.answer_ids) if choice.draws else choice.answer_ids[0]
    _add_turn(session, actor, question.id, answer_id)
    return answer_id


def has_next(session: Session, actor: Actor, question: Question) -> bool:
    return bool(_choose(session, actor, question, Scope.NEEDED).answer_ids)


def skip(session: Session, actor: Actor, answer: Answer) -> None:
    """Leave an unmarked answer, and its group, to colleagues or for later."""
    actor.require(Permission.MARK)
    lock_quiz(session, answer.question.quiz_id)
    if answer.mark is None:
        _add_turn(session, actor, answer.question_id, answer.id, skipped=True)


def return_to_skipped(session: Session, actor: Actor, question: Question) -> None:
    actor.require(Permission.MARK)
    mine = {"question_id": question.id, "marker_id": actor.person.id}
    session.execute(
        update(Turn).filter_by(**mine, skipped=True).values(skipped=False, served_at=now())
    )


def count_skipped(session: Session, actor: Actor, question: Question) -> int:
    return session.scalars(
        select(func.count(Turn.id))
        .filter_by(question_id=question.id, marker_id=actor.person.id, skipped=True)
        .join(Answer)
        .where(UNMARKED)
    ).one()


def served_before(
    session: Session, actor: Actor, question: Question, answer: Answer | None
) -> int | None:
    """The id of the answer that the marker saw before this one, or else of the last they saw."""
    served = session.scalars(
        select(Turn.answer_id)
        .filter_by(question_id=question.id, marker_id=actor.person.id)
        .order_by(Turn.id)
    ).all()
    earlier = served[: served.index(answer.id)] if answer and answer.id in served else served
    return earlier[-1] if earlier else None


def _add_turn(
    session: Session, actor: Actor, question_id: int, answer_id: int, *, skipped: bool = False
) -> None:
    key = {"question_id": question_id, "marker_id": actor.person.id, "answer_id": answer_id}
    session.execute(delete(Turn).filter_by(**key))
    session.add(Turn(**key, skipped=skipped))


def _choose(session: Session, actor: Actor, question: Question, scope: Scope) -> _Choice:
    me = actor.person.id
    waiting = _waiting(session, question)
    turns = session.scalars(
        select(Turn).join(Answer).where(Turn.question_id == question.id, UNMARKED).order_by(Turn.id)
    ).all()
    on_screen = {
        turn.marker_id: turn.answer_id
        for turn in turns
        if not turn.skipped and turn.served_at > now() - LEASE
    }
    if me in on_screen:
        return _Choice([on_screen[me]])

    barred_ids = {*on_screen.values()}
    barred_ids |= {turn.answer_id for turn in turns if turn.skipped and turn.marker_id == me}
    barred = {answer.shown_with for answer in waiting if answer.id in barred_ids}
    free = [answer for answer in waiting if answer.shown_with not in barred]

    [progress] = progress_of(session, [question])
    drawn = progress.sample.unmarked_ids if progress.is_checked else set()
    if scope is Scope.NEEDED:
        mine = _portion(free, sharing_ids(session, question.quiz), me) if progress.counts else []
        is_new = progress.is_checked and progress.decisions < FIRST_MARKS
        due = [a for a in mine if a.needs_a_person or a.id in drawn or (is_new and a.confident)]
    else:
        due = [answer for answer in free if scope is Scope.ALL or answer.id in drawn]

    pool = [answer.id for answer in free if answer.confident and answer.id not in drawn]
    if pool and progress.is_checked and _is_time_to_draw(progress, scope, is_idle=not due):
        return _Choice(pool, draws=True)

    def urgency(answer: _Waiting) -> tuple[float, ...]:
        kinds = (answer.unjudged, answer.pulled_out, answer.needs_a_person, answer.id in drawn)
        return bool(answer.readers_disagree), *map(bool, kinds), answer.worth

    return _Choice([max(due, key=urgency).id] if due else [])


def _is_time_to_draw(progress: MarkingProgress, scope: Scope, *, is_idle: bool) -> bool:
    drawn = progress.sample.drawn
    is_its_turn = progress.decisions >= FIRST_MARKS + CHECK_EVERY * drawn
    if scope is not Scope.NEEDED:
        return is_idle if scope is Scope.SAMPLE else is_its_turn
    if not progress.counts:
        return False
    # Half the sample waits until the end, to check the grader as it will be left.
    if is_idle:
        return drawn < progress.sample_size and progress.decisions >= FIRST_MARKS
    return is_its_turn and drawn < progress.sample_size // 2


def _waiting(session: Session, question: Question) -> list[_Waiting]:
    query = conditions.select_answers(
        Answer.id,
        Answer.text_hash,
        Answer.group,
        Answer.worth,
        ~is_judged(Latest),
        Answer.pulled_out,
        FLAGGED,
        conditions.CONFIDENT,
        has_reason(Latest, Reason.READERS_DISAGREE),
    ).where(Answer.question_id == question.id, UNMARKED)
    return sorted(map(_Waiting._make, session.connection().execute(query)))


def _portion(answers: list[_Waiting], marker_ids: Sequence[int], me: int) -> list[_Waiting]:
    if me not in marker_ids:
        return answers
    # Groups are numbered afresh as answers arrive, so a group goes by the text of its first.
    owners: dict[int | str, int] = {}
    for answer in answers:
        owners.setdefault(
            answer.shown_with, marker_ids[int(answer.text_hash, 16) % len(marker_ids)]
        )
    return [answer for answer in answers if owners[answer.shown_with] == me]

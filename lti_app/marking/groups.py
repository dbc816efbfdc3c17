"""The answers that share a screen, and the one mark that they get."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, exists, func, select
from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.db.reach import EVERYONE, Reach
from lti_app.db.rows import insert_those_absent, is_id
from lti_app.grades.conditions import UNMARKED
from lti_app.grades.marks import give_mark, ticks_for
from lti_app.grades.settling import settle_answers
from lti_app.models import Answer, Attempt, Mark, Participant, Person, PulledOut, Question, Quiz

# More would not be read. The rest of a larger group stay in the queue.
MAX_TEXTS = 8
# A marker who has picked them out is ready to read more.
MAX_SELECTED = 100


@dataclass(frozen=True)
class Member:
    """One text in a group, with the id and student's name of each answer that has it."""

    answer: Answer
    students: list[tuple[int, str]]


def group_of(
    session: Session, answer: Answer, *, alone: bool = False, reach: Reach = EVERYONE
) -> list[Member]:
    """This answer's text first, then the commonest of those that are marked with it."""
    together = Answer.id == answer.id
    if not alone:
        together |= _together_with(session, answer) & reach.has_attempt(Answer.attempt_id)
    by_text = _students(session, answer, together)
    # A colleague's mark may have arrived since the answer was read.
    own = by_text.pop(answer.text_hash, [(answer.id, "")])
    others = sorted(by_text.values(), key=len, reverse=True)[: MAX_TEXTS - 1]
    firsts = select(Answer).where(Answer.id.in_([students[0][0] for students in others]))
    loaded = {each.id: each for each in session.scalars(firsts)}
    return [Member(answer, own), *(Member(loaded[each[0][0]], each) for each in others)]


def members_of(
    session: Session, shown: Sequence[Answer], *, alone: bool, reach: Reach
) -> list[Member]:
    """These answers, each with the identical ones that its mark will reach."""
    identical = Answer.text_hash.in_({each.text_hash for each in shown}) & Mark.personal.is_not(
        True
    )
    identical &= reach.has_attempt(Answer.attempt_id)
    together = Answer.id.in_([each.id for each in shown])
    by_text = _students(session, shown[0], together if alone else together | identical)
    return [Member(each, by_text.get(each.text_hash, [])) for each in shown]


def selection(
    session: Session, question: Question, answer_ids: Sequence[int], reach: Reach
) -> list[Answer]:
    """One of these answers for each text. Any that has been replaced or erased is left out."""
    if len(answer_ids) > MAX_SELECTED:
        raise Refusal(f"At most {MAX_SELECTED} answers can be marked together.")
    possible = [each for each in answer_ids if is_id(each)]
    chosen = (
        select(Answer)
        .filter_by(question_id=question.id)
        .where(Answer.id.in_(possible), reach.has_attempt(Answer.attempt_id))
    )
    answers = sorted(session.scalars(chosen), key=lambda each: answer_ids.index(each.id))
    if not answers:
        raise Refusal("Tick the answers that you want to mark together.")
    firsts = {each.text_hash: each for each in reversed(answers)}
    return [each for each in answers if firsts[each.text_hash] is each]


def _students(
    session: Session, first: Answer, together: ColumnElement[bool]
) -> dict[str, list[tuple[int, str]]]:
    rows = session.execute(
        select(Answer.id, Answer.text_hash, Person.name)
        .join(Answer.attempt)
        .join(Attempt.participant)
        .join(Participant.student)
        .outerjoin(Answer.mark)
        .where(Answer.question_id == first.question_id, together)
        .order_by(Answer.id != first.id, Answer.id)
    )
    by_text: dict[str, list[tuple[int, str]]] = {}
    for answer_id, text_hash, name in rows:
        by_text.setdefault(text_hash, []).append((answer_id, name))
    return by_text


def _together_with(session: Session, answer: Answer) -> ColumnElement[bool]:
    alike = Answer.text_hash == answer.text_hash
    may_join = not answer.pulled_out
    if answer.mark:
        decision = func.coalesce(Mark.source_id, Mark.id)
        given_together = decision == answer.mark.decision_id
        return given_together & (alike | ~Answer.pulled_out if may_join else alike)
    if may_join and answer.group is not None:
        alike |= (Answer.group == answer.group) & ~Answer.pulled_out
    return UNMARKED & alike


def has_identical(session: Session, answer: Answer) -> bool:
    identical = exists().where(
        Answer.question_id == answer.question_id,
        Answer.text_hash == answer.text_hash,
        Answer.id != answer.id,
    )
    return session.scalars(select(identical)).one()


def pull_out(session: Session, actor: Actor, answers: Sequence[Answer]) -> None:
    """Keep these texts out of every group from now on, and flag them until they are marked."""
    actor.require(Permission.MARK)
    if not answers:
        return
    question, hashes = answers[0].question, {answer.text_hash for answer in answers}
    lock_quiz(session, question.quiz_id)
    rows = [{"question_id": question.id, "text_hash": text_hash} for text_hash in hashes]
    insert_those_absent(session, PulledOut, rows)
    pulled = select(Answer).where(Answer.question_id == question.id, Answer.text_hash.in_(hashes))
    settle_answers(session, session.scalars(pulled).all())


def mark_group(
    session: Session,
    actor: Actor,
    answers: Sequence[Answer],
    share: float,
    *,
    seen_marks: Mapping[int, int | None],
    comment: str,
    personal: bool,
    ticked: Collection[str] | None = None,
) -> None:
    """Give one mark, unless it is the one that the answers already have."""
    actor.require(Permission.MARK)
    if not answers:
        raise Refusal("No answer is ticked, so there is nothing to mark. Tick one, or skip.")
    if personal and len(answers) > 1:
        raise Refusal("A mark for one student only cannot be given to a group.")
    lock_quiz(session, answers[0].question.quiz_id)
    wanted = share, comment, personal, ticks_for(answers[0].question, ticked, share)
    given = [(m := a.mark) and (m.share, m.comment, m.personal, m.ticks) for a in answers]
    if any(each != wanted for each in given):
        give_mark(
            session,
            actor,
            answers,
            share,
            seen_marks=seen_marks,
            comment=comment,
            personal=personal,
            ticked=ticked,
        )


def last_mark(session: Session, actor: Actor, quiz: Quiz) -> Mark | None:
    """The marker's latest decision in this quiz that still stands."""
    return session.scalar(
        select(Mark)
        .select_from(Answer)
        .join(Answer.mark)
        .where(Answer.question_id.in_([question.id for question in quiz.questions]))
        .where(Mark.marker_id == actor.person.id, Mark.source_id.is_(None))
        .order_by(Mark.id.desc())
        .limit(1)
    )


def count_covered(session: Session, mark: Mark) -> int:
    """How many answers have this mark, and would lose it if it were undone."""
    spread = select(func.count(Answer.id)).join(Answer.mark).where(Mark.source_id == mark.id)
    return 1 + session.scalars(spread).one()

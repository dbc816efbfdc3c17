"""Teachers' marks: giving, spreading and undoing them."""

from collections.abc import Collection, Mapping, Sequence
from math import isclose

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session, joinedload

from grader.types import MAX_TEXT_LENGTH
from lti_app.core.clock import now
from lti_app.core.errors import Conflict, Forbidden, Refusal
from lti_app.core.formatting import counted, number
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.grades.history import record
from lti_app.grades.learning import request_learning_from_mark
from lti_app.grades.rubrics import Rubric
from lti_app.grades.settling import settle_answers
from lti_app.models import Answer, Mark, Question


class MarkClash(Conflict):
    """The answer was marked behind the marker's page."""


def give_mark(
    session: Session,
    actor: Actor,
    answers: Sequence[Answer],
    share: float,
    *,
    seen_marks: Mapping[int, int | None],
    comment: str = "",
    personal: bool = False,
    ticked: Collection[str] | None = None,
) -> Mark:
    """Mark answers to one question, and those identical to them. The first is the example.

    `seen_marks` has, by answer id, the mark that the marker was looking at, so that nobody
    replaces a mark unawares: a colleague's, or their own from another tab.
    `ticked` has the keys of the rubric's items that earn the share. With None it is a plain number.
    """
    actor.require(Permission.MARK)
    if not 0 <= share <= 1:
        raise Refusal("A mark must lie between nothing and the question's points.")
    if len(comment) > MAX_TEXT_LENGTH:
        raise Refusal(f"A comment can have at most {MAX_TEXT_LENGTH:,} characters.")
    question = answers[0].question
    if any(answer.question_id != question.id for answer in answers):
        raise Refusal("Answers marked together must be to one question.")
    lock_quiz(session, question.quiz_id)

    given: dict[str, object]
    given = {"share": share, "comment": comment, "personal": personal, "marker_id": actor.person.id}
    given |= {"ticks": ticks_for(question, ticked, share), "revised_share": None}
    others = [] if personal else _identical(session, answers)
    for answer in answers:
        # A form that is sent twice does not clash with itself.
        if not _has_mark(answer, given):
            _check_replaceable(actor, answer, seen_marks.get(answer.id))
    spread = [answer for answer in others if _may_spread_to(actor, answer)]

    source = Mark(**given)
    _put(session, answers[0], source)
    record(session, answers[0], _describe(source, as_identical=False), actor)
    if rest := {answer.id: answer for answer in [*answers[1:], *spread]}:
        # One statement, as a group can hold hundreds of answers.
        rows = [{**given, "answer_id": answer_id, "source_id": source.id} for answer_id in rest]
        for mark in session.scalars(insert(Mark).returning(Mark), rows).all():
            answer = rest[mark.answer_id]
            answer.mark = mark
            record(session, answer, _describe(mark, as_identical=answer in others), actor)

    request_learning_from_mark(session, question)
    settle_answers(session, [*answers, *spread])
    return source


def ticks_for(
    question: Question, ticked: Collection[str] | None, share: float
) -> dict[str, bool] | None:
    """The ticks as they are stored. The caller holds the lock, so the rubric stands still."""
    if ticked is None:
        return None
    rubric = Rubric.of(question.wording)
    ticks = {item.key: item.key in ticked for item in rubric.items} if rubric else {}
    is_same = rubric and isclose(rubric.earned(ticked), share, abs_tol=1e-8)
    if not (is_same and ticks.keys() >= {*ticked}):
        raise Conflict(
            "The rubric changed while this answer was open, so your mark was not saved. "
            "Check the ticks and give it again."
        )
    return ticks


def undo_mark(session: Session, actor: Actor, mark: Mark) -> str:
    """Take back a mark wherever it spread. Each answer returns to what it had before.

    Returns what to tell the marker, whose page may have been out of date.
    """
    actor.require(Permission.MARK)
    question = mark.answer.question
    lock_quiz(session, question.quiz_id)
    if not may_replace(actor, mark):
        raise Forbidden("Only a teacher can undo someone else's mark.")
    if mark.undone_at:
        return f"That mark had already been undone.{_what_stands(actor, mark.answer)}"

    source_id = mark.decision_id
    given_together = (Mark.id == source_id) | (Mark.source_id == source_id)
    changed = []
    for undone in session.scalars(select(Mark).where(given_together, Mark.undone_at.is_(None))):
        undone.undone_at = now()
        if undone.answer.mark_id == undone.id:
            changed.append(undone.answer)
    for answer in changed:
        answer.mark = session.scalar(
            select(Mark).filter_by(answer_id=answer.id, undone_at=None).order_by(Mark.id.desc())
        )
    for answer in changed:
        record(session, answer, "Mark undone", actor)
    # Identical answers may have been marked again while one of these had a mark of its own.
    inherit_marks(session, [each for each in changed if not (each.mark and each.mark.personal)])
    request_learning_from_mark(session, question)
    settle_answers(session, changed)

    stands = _what_stands(actor, mark.answer)
    if mark.answer in changed:
        return f"The mark is undone.{stands}"
    if changed:
        others = counted(len(changed), "other answer")
        return f"That mark had been replaced here, so it is undone only on {others}.{stands}"
    return f"That mark had already been replaced, so no grade has changed.{stands}"


def _what_stands(actor: Actor, answer: Answer) -> str:
    if not (mark := answer.mark):
        return ""
    whose = "your" if mark.marker_id == actor.person.id else f"{mark.marker.display_name}'s"
    points = answer.question.points
    return f" This answer has {whose} mark of {number(mark.share * points)} / {number(points)}."


def inherit_marks(session: Session, answers: Sequence[Answer]) -> None:
    """Give each answer the newest mark that a teacher gave to an identical one."""
    newest = session.execute(
        select(Answer.question_id, Answer.text_hash, func.max(Mark.id))
        .join(Mark.answer)
        .where(Answer.question_id.in_({answer.question_id for answer in answers}))
        .where(Answer.text_hash.in_({answer.text_hash for answer in answers}))
        .where(~Mark.personal, Mark.undone_at.is_(None))
        .group_by(Answer.question_id, Answer.text_hash)
    )
    mark_ids = {(question_id, text_hash): mark_id for question_id, text_hash, mark_id in newest}
    for answer in answers:
        if mark_id := mark_ids.get((answer.question_id, answer.text_hash)):
            _inherit(session, answer, session.get_one(Mark, mark_id))


def _inherit(session: Session, answer: Answer, given: Mark) -> None:
    if answer.mark and answer.mark.decision_id == given.decision_id:
        return
    mark = Mark(
        share=given.share,
        ticks=given.ticks,
        revised_share=given.revised_share,
        comment=given.comment,
        marker_id=given.marker_id,
        source_id=given.decision_id,
    )
    _put(session, answer, mark)
    record(session, answer, f"Given {given.marker.display_name}'s mark for an identical answer")


def _put(session: Session, answer: Answer, mark: Mark) -> None:
    mark.answer_id = answer.id
    session.add(mark)
    answer.mark = mark
    session.flush()


def _identical(session: Session, answers: Sequence[Answer]) -> set[Answer]:
    query = select(Answer).where(
        Answer.question_id == answers[0].question_id,
        Answer.text_hash.in_({answer.text_hash for answer in answers}),
    )
    return set(session.scalars(query.options(joinedload(Answer.attempt)))) - set(answers)


def _has_mark(answer: Answer, given: Mapping[str, object]) -> bool:
    mark = answer.mark
    return mark is not None and all(getattr(mark, name) == value for name, value in given.items())


def _check_replaceable(actor: Actor, answer: Answer, seen_mark_id: int | None) -> None:
    if (mark := answer.mark) is None:
        return
    if mark.id != seen_mark_id:
        if mark.marker_id == actor.person.id:
            raise MarkClash(
                "You marked this answer on another page while this one was open. "
                "That mark stands, and this one was not saved."
            )
        raise MarkClash(
            f"{mark.marker.display_name} marked this answer while you were looking at it. "
            "Their mark stands, and yours was not saved."
        )
    if not may_replace(actor, mark):
        raise Forbidden(f"Only a teacher can replace {mark.marker.display_name}'s mark.")


def may_replace(actor: Actor, mark: Mark) -> bool:
    return mark.marker_id == actor.person.id or actor.may(Permission.MANAGE)


def _may_spread_to(actor: Actor, answer: Answer) -> bool:
    return answer.mark is None or (not answer.mark.personal and may_replace(actor, answer.mark))


def _describe(mark: Mark, *, as_identical: bool) -> str:
    if as_identical:
        how = "Marked with an identical answer"
    elif mark.personal:
        how = "Marked for this student only"
    else:
        how = "Marked with a group of like answers" if mark.source_id else "Marked"
    return f"{how}: {mark.comment}" if mark.comment else how

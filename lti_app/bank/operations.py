"""Writing, tagging, deleting and picking the bank's questions."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.errors import Conflict, Forbidden, Refusal
from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quizzes
from lti_app.models import BankQuestion, Course, CourseCopy, Membership, Question, Quiz
from lti_app.quizzes import bank, pools
from lti_app.quizzes.images import check_pictures, copy_pictures
from lti_app.quizzes.items import with_keys
from lti_app.quizzes.operations import lock_to_change
from lti_app.quizzes.questions import add_question, version_of
from lti_app.quizzes.values import QuestionValues, checked

# Between commits, so that SQLite's other writers get a turn.
COPIED_AT_ONCE = 100


def save(
    session: Session,
    actor: Actor,
    course: Course,
    banked: BankQuestion | None,
    values: QuestionValues,
    *,
    seen: str,
) -> None:
    actor.require(Permission.WRITE)
    values = with_keys(checked(values), QuestionValues.of(banked) if banked else None)
    check_pictures(session, course.id, values)
    if banked is None:
        bank.put_in_bank(session, course.id, values, is_kept=True)
        return
    if seen != version_of(banked):
        raise Conflict(
            "This question was changed while you were editing it, so yours was not saved. "
            "Compare the two, and save again to replace the other."
        )
    bank.write(banked, values)
    banked.is_kept = True


def tag(actor: Actor, chosen: Sequence[BankQuestion], typed: str, *, removes: bool) -> None:
    actor.require(Permission.WRITE)
    if not (tags := bank.tidy_tags([typed])):
        raise Refusal("Type a tag, or several with commas between them.")
    for each in chosen:
        wanted = {*each.tags} - {*tags} if removes else {*each.tags, *tags}
        if len(wanted) > bank.MAX_TAGS:
            raise Refusal(f"A question can have at most {bank.MAX_TAGS} tags.")
        each.tags = sorted(wanted)


def delete(session: Session, actor: Actor, course: Course, chosen: Sequence[BankQuestion]) -> None:
    actor.require(Permission.WRITE)
    lock_quizzes(session, session.scalars(select(Quiz.id).filter_by(course_id=course.id)).all())
    is_chosen = Question.bank_question_id.in_([each.id for each in chosen])
    if title := session.scalar(select(Quiz.title).join(Quiz.questions).where(is_chosen).limit(1)):
        raise Refusal(f"Nothing was deleted. “{title}” has one of these: remove it there first.")
    for each in chosen:
        session.delete(each)


def pick(
    session: Session,
    actor: Actor,
    quiz: Quiz,
    chosen: Sequence[BankQuestion],
    *,
    draws: int | None = None,
    points: float | None = None,
    pool_name: str = "",
) -> int:
    """Add those that the quiz lacks, as a pool if `draws` is given. Returns how many were added."""
    lock_to_change(session, actor, quiz)
    bank.stock_quiz(session, quiz)
    present = {question.bank_question_id for question in quiz.questions}
    if not (new := [each for each in chosen if each.id not in present]):
        raise Refusal(f"“{quiz.title}” has these questions already.")
    if draws and len(new) < min(draws, len(chosen)):
        lacking = counted(len(new), "of these is", "of these are")
        raise Refusal(f"Only {lacking} not in the quiz already, which is too few to draw {draws}.")
    ids = []
    for banked in new:
        values = QuestionValues.of(banked)
        question = add_question(
            session, actor, quiz, replace(values, points=points or values.points)
        )
        question.bank_question_id, banked.is_kept = banked.id, True
        ids.append(question.id)
    if draws is not None:
        pools.set_pool(session, actor, quiz, pools.unused_name(quiz, pool_name), draws, ids)
    return len(new)


def earlier_course(session: Session, actor: Actor, course: Course) -> Course | None:
    """The one that this was copied from, if this person may write questions there too."""
    if (copy := session.scalar(select(CourseCopy).filter_by(course_id=course.id))) is None:
        return None
    there = select(Membership).filter_by(course_id=copy.source_id, person_id=actor.person.id)
    member = session.scalar(there)
    may_write = member and (
        member.edits_course or member.acting_role(member.role).may(Permission.WRITE)
    )
    return copy.source if may_write else None


def copy_earlier_bank(session: Session, actor: Actor, course: Course) -> int:
    """Returns how many questions were new."""
    actor.require(Permission.WRITE)
    if (source := earlier_course(session, actor, course)) is None:
        raise Forbidden("Only someone who teaches the earlier course can copy its bank.")
    bank.stock_course(session, source.id)
    present = set(session.scalars(select(BankQuestion.digest).filter_by(course_id=course.id)))
    theirs = select(BankQuestion).filter_by(course_id=source.id).order_by(BankQuestion.id)
    new = [each for each in session.scalars(theirs) if each.digest not in present]
    for number, each in enumerate(new, 1):
        copy_pictures(session, each.wording.image_keys, source.id, course.id)
        values = QuestionValues.of(each)
        bank.put_in_bank(session, course.id, values, title=each.title, tags=each.tags, is_kept=True)
        if number % COPIED_AT_ONCE == 0:
            session.commit()
    return len(new)

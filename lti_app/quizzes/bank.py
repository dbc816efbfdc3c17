"""Keeps a course's bank in step with its quizzes, each of which has its own copy of a question."""

import re
from collections.abc import Iterable, Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal
from lti_app.core.form_input import fingerprint
from lti_app.db.locks import lock_quiz
from lti_app.models import BankQuestion, Question, Quiz, Wording
from lti_app.models.quizzes import text_key
from lti_app.prose.syntax import in_words
from lti_app.quizzes.values import MAX_TITLE_LENGTH, QuestionValues

MAX_BANK_QUESTIONS = 10_000
MAX_TAGS, MAX_TAG_LENGTH = 20, 60


class BankIsFull(Refusal):
    def __init__(self) -> None:
        super().__init__(f"A course's bank can hold at most {MAX_BANK_QUESTIONS:,} questions.")


def digest_of(wording: Wording) -> str:
    texts = [wording.prompt, wording.passage, *sorted(wording.references), *sorted(wording.options)]
    return fingerprint([text_key(text) for text in texts])


def tidy_tags(tags: Iterable[str]) -> list[str]:
    """In lower case, so that one tag is not spelt two ways."""
    parts = (part for tag in tags for part in re.split("[,;]", tag.replace("\0", "")))
    tidy = (" ".join(part.lower().split())[:MAX_TAG_LENGTH] for part in parts)
    return sorted(list(dict.fromkeys(filter(None, tidy)))[:MAX_TAGS])


def bank_size(session: Session, course_id: int) -> int:
    return session.scalars(select(func.count(BankQuestion.id)).filter_by(course_id=course_id)).one()


def is_full(session: Session, course_id: int) -> bool:
    return bank_size(session, course_id) >= MAX_BANK_QUESTIONS


def put_in_bank(
    session: Session,
    course_id: int,
    values: QuestionValues,
    *,
    title: str = "",
    tags: Sequence[str] = (),
    is_kept: bool = False,
) -> BankQuestion:
    """The bank's question that asks this, made if there is none. The values are `checked`."""
    digest = digest_of(Wording(**values.wording_columns()))
    same = select(BankQuestion).filter_by(course_id=course_id, digest=digest)
    if (banked := session.scalars(same.order_by(BankQuestion.id)).first()) is None:
        if is_full(session, course_id):
            raise BankIsFull
        banked = BankQuestion(course_id=course_id, title="", tags=[], is_kept=False)
    banked.title = banked.title or title[:MAX_TITLE_LENGTH]
    banked.tags = tidy_tags([*banked.tags, *tags])
    if is_kept or not banked.is_kept:
        write(banked, values)
    banked.is_kept |= is_kept
    session.add(banked)
    session.flush()
    return banked


def write(banked: BankQuestion, values: QuestionValues) -> None:
    banked.wording_columns, banked.points = values.wording_columns(), values.points
    wording = banked.wording
    texts = [banked.title, in_words(wording.prompt), *wording.references, *wording.options]
    banked.digest, banked.search_text = digest_of(wording), " ".join(texts).casefold()


def stock_question(
    session: Session, question: Question, *, title: str = "", tags: Sequence[str] = ()
) -> None:
    """The caller holds its quiz's lock. A full bank stops no quiz from being written."""
    try:
        values = QuestionValues.of(question)
        banked = put_in_bank(session, question.course_id, values, title=title, tags=tags)
    except BankIsFull:
        question.bank_question_id = None
    else:
        question.bank_question_id = banked.id


def stock_quiz(session: Session, quiz: Quiz) -> None:
    """The caller holds its lock."""
    for question in quiz.questions:
        if question.bank_question_id is None:
            stock_question(session, question)


def stock_course(session: Session, course_id: int) -> None:
    """Take in the questions that have been written since. This commits, quiz by quiz."""
    is_new = Quiz.questions.any(Question.bank_question_id.is_(None))
    for quiz_id in session.scalars(
        select(Quiz.id).filter_by(course_id=course_id).where(is_new)
    ).all():
        lock_quiz(session, quiz_id)
        if quiz := session.get(Quiz, quiz_id):
            stock_quiz(session, quiz)
        session.commit()


def banked_of(session: Session, question: Question) -> BankQuestion | None:
    return (
        session.get(BankQuestion, question.bank_question_id) if question.bank_question_id else None
    )


def follow_edit(session: Session, question: Question, before: QuestionValues) -> None:
    """A better key for the same prompt reaches the bank. A new prompt is a new question there,
    unless nothing else has used the old one."""
    if (banked := banked_of(session, question)) is None:
        return
    after = QuestionValues.of(question)
    others = select(Question.id).filter_by(bank_question_id=banked.id)
    is_shared = banked.is_kept or session.scalar(others.where(Question.id != question.id).limit(1))
    if is_shared and text_key(after.prompt) != text_key(before.prompt):
        stock_question(session, question, tags=banked.tags)
    elif not banked.is_kept or QuestionValues.of(banked).has_wording_of(before):
        write(banked, after)

"""A course's pictures: keeping, copying and forgetting them."""

from collections.abc import Collection, Iterable
from datetime import timedelta

from sqlalchemy import Text, cast, delete, exists, literal, or_, select, update
from sqlalchemy.orm import Session, undefer

from lti_app.core.clock import now
from lti_app.core.errors import BadField
from lti_app.db.rows import insert_if_absent
from lti_app.files.images import Picture
from lti_app.models import BankQuestion, Image, Question, Quiz, Wording
from lti_app.quizzes.values import QuestionValues

# One that no question has, such as one from a cancelled import, is deleted after this long.
KEPT_UNUSED = timedelta(days=30)


def keep_pictures(session: Session, course_id: int, pictures: Iterable[Picture]) -> None:
    for picture in sorted(pictures, key=lambda each: each.key):
        key = {"course_id": course_id, "key": picture.key}
        insert_if_absent(session, Image, **key, **vars(picture))
        session.execute(update(Image).filter_by(**key).values(used_at=now()))


def pictures_in(session: Session, course_id: int, keys: Collection[str]) -> dict[str, Picture]:
    """By key."""
    wanted = select(Image).filter_by(course_id=course_id).where(Image.key.in_(keys))
    images = session.scalars(wanted.options(undefer(Image.content))) if keys else ()
    return {image.key: Picture(image.content, image.media_type) for image in images}


def copy_pictures(session: Session, keys: Collection[str], source_id: int, course_id: int) -> None:
    for key in sorted(keys) if source_id != course_id else ():
        keep_pictures(session, course_id, pictures_in(session, source_id, [key]).values())


def check_pictures(session: Session, course_id: int, values: QuestionValues) -> None:
    """Text that is pasted from another course names pictures that this one lacks."""
    keys = Wording(**values.wording_columns()).image_keys
    present = select(Image.key).filter_by(course_id=course_id).where(Image.key.in_(keys))
    if missing := keys and keys - set(session.scalars(present)):
        raise BadField(
            f"The picture image:{min(missing)} is not in this course. Add it again, or remove it.",
            "prompt",
        )


def forget_unused_pictures(session: Session) -> None:
    is_due = Image.used_at < now() - KEPT_UNUSED
    named = literal("%") + Image.key + "%"
    texts = (Wording.prompt, Wording.passage, cast(Wording.answer_kind, Text))
    in_quiz = exists().where(
        Quiz.course_id == Image.course_id,
        Question.quiz_id == Quiz.id,
        Wording.question_id == Question.id,
        or_(*(text.like(named) for text in texts)),
    )
    in_bank = exists().where(
        BankQuestion.course_id == Image.course_id,
        cast(BankQuestion.wording_columns, Text).like(named),
    )
    # Looking first keeps the search out of SQLite's write lock.
    for image_id, is_used in session.execute(
        select(Image.id, in_quiz | in_bank).where(is_due)
    ).all():
        change = update(Image).values(used_at=now()) if is_used else delete(Image)
        session.execute(change.where(Image.id == image_id, is_due))

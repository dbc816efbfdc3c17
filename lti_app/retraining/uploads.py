"""Marked answers and course material that someone has given a course to learn from."""

import json
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.types import Label, MarkedAnswer, Question
from lti_app.core.errors import Conflict, NotFound
from lti_app.core.formatting import counted
from lti_app.core.tokens import hash_token
from lti_app.db.audit import audit
from lti_app.db.manager import Manager
from lti_app.files.answers import read_marks
from lti_app.files.errors import as_refusal, printable
from lti_app.models import Course, TrainingUpload, UploadUse
from lti_app.retraining.courses import lock_training, require_retraining
from lti_app.retraining.material import read_material


def uploads_of(session: Session, course: Course) -> Sequence[TrainingUpload]:
    return session.scalars(
        select(TrainingUpload).filter_by(course_id=course.id).order_by(TrainingUpload.id)
    ).all()


def add_upload(
    session: Session, manager: Manager, course: Course, kind: UploadUse, data: bytes, name: str
) -> str:
    """Store what the file holds. Returns what to tell the person who gave it."""
    require_retraining(session, manager, course)
    name = printable(name)
    with as_refusal():
        content, count, notes = (_marks if kind is UploadUse.MARKS else _material)(data, name)

    lock_training(session, course)
    content_hash = hash_token(content)
    same = select(TrainingUpload.name).filter_by(course_id=course.id, content_hash=content_hash)
    if earlier := session.scalar(same):
        raise Conflict(f"{name} holds the same as {earlier}, which is already uploaded.")
    upload = TrainingUpload(
        course_id=course.id,
        kind=kind,
        name=name,
        count=count,
        content=content,
        content_hash=content_hash,
    )
    session.add(upload)
    audit(session, manager.name, f"Uploaded {name} ({size_of(upload)}).", course)
    return " ".join([f"Added {size_of(upload)} from {name}.", *notes])


def remove_upload(session: Session, manager: Manager, course: Course, upload_id: int) -> None:
    """Versions already fitted on it stay as they are."""
    require_retraining(session, manager, course)
    lock_training(session, course)
    upload = next((each for each in uploads_of(session, course) if each.id == upload_id), None)
    if upload is None:
        raise NotFound(f"This course has no upload {upload_id}.")
    session.delete(upload)
    audit(session, manager.name, f"Removed {upload.name}.", course)


def size_of(upload: TrainingUpload) -> str:
    return counted(upload.count, "marked answer" if upload.kind is UploadUse.MARKS else "word")


def marks_in(upload: TrainingUpload) -> list[MarkedAnswer]:
    stored = json.loads(upload.content)
    languages = stored.get("languages") or [None] * len(stored["questions"])
    questions = [
        Question(prompt, tuple(references), answer_language=language)
        for (prompt, references), language in zip(stored["questions"], languages, strict=True)
    ]
    return [
        MarkedAnswer(questions[question], answer, mark, Label(label) if label else None)
        for question, answer, mark, label in stored["answers"]
    ]


def _marks(data: bytes, name: str) -> tuple[str, int, list[str]]:
    table, rows = read_marks(data, name)
    numbers: dict[Question, int] = {}
    answers = [
        (numbers.setdefault(each.question, len(numbers)), each.answer, each.mark, each.label)
        for _, each in rows
    ]
    questions = [(question.prompt, question.references) for question in numbers]
    notes = list(table.notes)
    if unmarked := len(table.rows) - len(rows):
        notes.append(f"Left out {counted(unmarked, 'row')} with no score or label.")
    stored: dict[str, object] = {"questions": questions, "answers": answers}
    if any(languages := [question.answer_language for question in numbers]):
        stored["languages"] = languages
    return json.dumps(stored), len(answers), notes


def _material(data: bytes, name: str) -> tuple[str, int, list[str]]:
    text = read_material(data, name)
    return text, text.count(" ") + 1, []

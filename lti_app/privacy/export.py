"""Everything stored about one student, as plain data."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from lti_app.models import (
    Answer,
    AnswerTry,
    Appeal,
    Base,
    Delivery,
    Draft,
    Event,
    GroupMember,
    ImportedStudent,
    Mark,
    Membership,
    Opinion,
    Participant,
    Person,
    StudentGroup,
)


def find_people(session: Session, words: str) -> Sequence[Person]:
    fields = (Person.name, Person.email, Person.sis_id, Person.lms_id)
    matches = or_(*(field.icontains(words, autoescape=True) for field in fields))
    return session.scalars(select(Person).where(matches).order_by(Person.id)).all()


def export_student(session: Session, student: Person) -> dict[str, Any]:
    memberships = session.scalars(select(Membership).filter_by(person_id=student.id))
    participants = session.scalars(select(Participant).filter_by(student_id=student.id))
    groups = select(StudentGroup.name).join(GroupMember).where(GroupMember.person_id == student.id)
    return {
        "person": _columns(student),
        "courses": [{"title": each.course.title, **_columns(each)} for each in memberships],
        "groups": session.scalars(groups).all(),
        "quizzes": [_quiz(session, participant) for participant in participants.all()],
    }


def _quiz(session: Session, participant: Participant) -> dict[str, Any]:
    return {
        "title": participant.quiz.title,
        **_columns(participant),
        "attempts": [
            {**_columns(attempt), "answers": [_answer(session, each) for each in attempt.answers]}
            for attempt in participant.attempts
        ],
        "drafts": _rows(session, Draft, participant_id=participant.id),
        "tries": _rows(session, AnswerTry, participant_id=participant.id),
        "history": _rows(session, Event, participant_id=participant.id),
        "deliveries": _rows(session, Delivery, participant_id=participant.id),
        "imported_as": _rows(session, ImportedStudent, participant_id=participant.id),
    }


def _answer(session: Session, answer: Answer) -> dict[str, Any]:
    assessments = dict.fromkeys(filter(None, [answer.assessment, answer.latest]))
    return {
        "prompt": answer.wording.prompt,
        "points": answer.question.points,
        "text": answer.text,
        "grade": answer.grade,
        "assessments": [_columns(assessment) for assessment in assessments],
        "opinions": _rows(
            session, Opinion, question_id=answer.question_id, text_hash=answer.text_hash
        ),
        "marks": _rows(session, Mark, answer_id=answer.id),
        "appeals": _rows(session, Appeal, answer_id=answer.id),
    }


def _rows(session: Session, model: type[Base], **key: int | str) -> list[dict[str, Any]]:
    rows = session.scalars(select(model).filter_by(**key).order_by(model.id))
    return [_columns(row) for row in rows]


def _columns(row: Base) -> dict[str, Any]:
    return {column.key: getattr(row, column.key) for column in row.__table__.columns}

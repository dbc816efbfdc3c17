from sqlalchemy.orm import Session

from lti_app.models import Course, Question, Quiz, Terms, Wording
from lti_app.quizzes.bank import banked_of, stock_question
from lti_app.quizzes.images import copy_pictures

_WORDING_FIELDS = [
    column.key
    for column in Wording.__table__.columns
    if column.key not in {"id", "question_id", "created_at"}
]


def copy_quiz(session: Session, source: Quiz, course: Course) -> Quiz:
    """A quiz with the same questions and policies, and no dates, link or students' data."""
    copy = Quiz(
        course=course,
        title=source.title,
        terms=Terms(attempts=source.terms.attempts, minutes=source.terms.minutes),
        pools=source.pools,
        shuffles_questions=source.shuffles_questions,
        shuffles_options=source.shuffles_options,
        release=source.release,
        counting=source.counting,
        reveal=source.reveal,
        max_tries=source.max_tries,
        tolerance=source.tolerance,
        boundaries=source.boundaries,
        # Another course's teacher chooses for themselves whether answers are sent.
        uses_second_reader=source.uses_second_reader and source.course_id == course.id,
        copied_from_id=source.id,
        questions=[
            Question(
                position=question.position,
                points=question.points,
                scoring=question.scoring,
                pool=question.pool,
                wordings=[Wording(**{f: getattr(question.wording, f) for f in _WORDING_FIELDS})],
            )
            for question in source.questions
        ],
    )
    session.add(copy)
    session.flush()
    for original, question in zip(source.questions, copy.questions, strict=True):
        copy_pictures(session, question.wording.image_keys, source.course_id, course.id)
        if source.course_id == course.id:
            question.bank_question_id = original.bank_question_id
        elif banked := banked_of(session, original):
            stock_question(session, question, title=banked.title, tags=banked.tags)
    return copy

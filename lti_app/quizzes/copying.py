from sqlalchemy.orm import Session

from lti_app.models import Course, Question, Quiz, Terms, Wording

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
        terms=Terms(attempts=source.terms.attempts),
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
                wordings=[Wording(**{f: getattr(question.wording, f) for f in _WORDING_FIELDS})],
            )
            for question in source.questions
        ],
    )
    session.add(copy)
    session.flush()
    return copy

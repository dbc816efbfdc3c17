"""A quiz's column in the gradebook, which has a scale of its own."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.roles import Role
from lti_app.grades.totals import Total
from lti_app.lti import names
from lti_app.lti.deep_linking import line_item_for
from lti_app.lti.message import CANVAS
from lti_app.models import Membership, Participant, Quiz


def column_maximum(quiz: Quiz) -> float:
    """What the column is out of: as last read from the LMS, or else as Shortmark would make it."""
    return quiz.line_item_maximum or line_item_for(quiz)["scoreMaximum"]


def in_column(quiz: Quiz, total: Total | None) -> Total | None:
    """The total as the gradebook shows it. Every LMS scales a score to the column's maximum."""
    if total is None:
        return None
    maximum = column_maximum(quiz)
    return Total(round(total.share * maximum, 6), maximum)


def can_read_grade(session: Session, participant: Participant) -> bool:
    is_allowed = names.RESULT_SCOPE in participant.quiz.course.scopes
    return is_allowed and not is_hidden_from_results(session, participant)


def is_hidden_from_results(session: Session, participant: Participant) -> bool:
    """Canvas takes the Test Student's scores, and leaves them out of its results."""
    course = participant.quiz.course
    role = select(Membership.role).filter_by(course_id=course.id, person_id=participant.student_id)
    return course.institution.product == CANVAS and session.scalar(role) is Role.TEST_STUDENT

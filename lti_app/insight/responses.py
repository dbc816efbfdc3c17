"""The graded answers that speak for a class: each student's first, given before any feedback."""

from collections import defaultdict
from typing import NamedTuple

from sqlalchemy import case, select
from sqlalchemy.orm import Session

from lti_app.core.roles import Role
from lti_app.db.reach import EVERYONE, Reach
from lti_app.grades.conditions import GRADE, Applied, Latest, select_answers
from lti_app.models import Answer, Attempt, Mark, MarkedVerdicts, Membership, Participant, Quiz


class Response(NamedTuple):
    answer_id: int
    attempt_id: int
    text: str
    grade: float
    is_marked: bool
    # A penalty, say, which tells nothing of the answer.
    is_personal: bool
    # None until the grader has grouped it, and once a marker has pulled it out.
    group: int | None
    # The grader's newest, by idea, and the wording that they belong to.
    verdicts: dict[str, str]
    wording_id: int | None


def responses_to(
    session: Session, quiz: Quiz, reach: Reach = EVERYONE
) -> dict[int, list[Response]]:
    """By question id. Answers with no grade yet, and the LMS's test student's, are left out."""
    testers = select(Membership.person_id).filter_by(
        course_id=quiz.course_id, role=Role.TEST_STUDENT
    )
    session.flush()
    rows = session.connection().execute(
        select_answers(
            Answer.question_id,
            Answer.id,
            Answer.attempt_id,
            Answer.text,
            GRADE,
            Answer.mark_id.is_not(None),
            Mark.personal.is_(True),
            case((~Answer.pulled_out, Answer.group)),
            Latest.findings,
            Latest.wording_id,
            MarkedVerdicts.verdicts,
            MarkedVerdicts.wording_id,
        )
        .join(Answer.attempt)
        .join(Attempt.participant)
        .outerjoin(Answer.mark)
        .outerjoin(Applied, Answer.assessment_id == Applied.id)
        .outerjoin(MarkedVerdicts, (MarkedVerdicts.answer_id == Answer.id) & ~Mark.personal)
        .where(Participant.quiz_id == quiz.id, Participant.student_id.not_in(testers))
        .where(Attempt.number == 1, GRADE.is_not(None), reach.has_student(Participant.student_id))
        .order_by(Answer.id)
    )
    responses = defaultdict(list)
    for question_id, *answer, findings, wording_id, given_mark, marked_wording_id in rows:
        verdicts = {finding["idea"]: finding["verdict"] for finding in findings or []}
        if given_mark:
            verdicts, wording_id = given_mark, marked_wording_id
        responses[question_id].append(Response._make([*answer, verdicts, wording_id]))
    return responses

"""Asking for a question's check, and reading its report."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.difficulty.types import CheckReport, QuestionRemark, Stretch
from lti_app.core.errors import NotFound
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.db.queue import Queue, wake
from lti_app.db.rows import insert_if_absent
from lti_app.models import Question, QuestionCheck, Wording


def report_on(session: Session, actor: Actor, question: Question) -> CheckReport | None:
    """The report on the question as it stands. Until there is one, a worker is asked for it."""
    actor.require(Permission.WRITE)
    check = session.scalar(select(QuestionCheck).filter_by(wording_id=question.wording.id))
    if check is None:
        request_check(session, actor, question)
    if check is None or check.report is None:
        return None
    report = CheckReport(**check.report)
    report.remarks = [QuestionRemark(*remark) for remark in report.remarks]
    report.stretches = [Stretch(*stretch) for stretch in report.stretches]
    return report


def request_check(session: Session, actor: Actor, question: Question) -> None:
    """Replace any finished check: new marks or a new model may have changed what it says."""
    actor.require(Permission.WRITE)
    wording_id = question.wording.id
    lock_quiz(session, question.quiz_id)
    if not session.scalar(select(Wording.id).filter_by(id=wording_id)):
        raise NotFound("This question has just been removed.")
    session.execute(delete(QuestionCheck).filter_by(wording_id=wording_id, due_at=None))
    insert_if_absent(session, QuestionCheck, wording_id=wording_id)
    wake(session, Queue.GRADING)

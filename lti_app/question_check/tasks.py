"""Runs question checks. Workers only."""

import logging
from datetime import timedelta

from sqlalchemy import update
from sqlalchemy.orm import Session

from grader.difficulty.types import CheckReport
from lti_app.db.database import Database
from lti_app.db.leases import Backlog
from lti_app.db.rows import delete_old
from lti_app.grades.examples import MAX_GRADING_TRIES
from lti_app.grades.graders import QuestionGrader
from lti_app.grades.grading import LEASE
from lti_app.models import Question, QuestionCheck, Wording

log = logging.getLogger(__name__)

CHECKS = Backlog(QuestionCheck, QuestionCheck.due_at, LEASE, QuestionCheck.tries)
KEPT_FOR = timedelta(hours=1)
FAILED = CheckReport(message="The check failed on this question. Grading is not affected.")


def check_next_question(database: Database) -> bool:
    """Delete old checks, and run one that waits. Returns whether there was one."""
    with database() as session:
        delete_old(session, QuestionCheck, KEPT_FOR)
        lease = CHECKS.claim_next(session)
        session.commit()
        if lease is None:
            return False
        check_id, wording_id = lease.row_id, lease.row.wording_id
        report = FAILED if lease.row.tries > MAX_GRADING_TRIES else _run(session, wording_id)
        session.rollback()
        done = update(QuestionCheck).filter_by(id=check_id, wording_id=wording_id)
        session.execute(done.values(report=vars(report), due_at=None))
        session.commit()
    return True


def _run(session: Session, wording_id: int) -> CheckReport:
    from grader.difficulty.check import check_question

    try:
        wording = session.get_one(Wording, wording_id)
        grader = QuestionGrader(session, session.get_one(Question, wording.question_id))
        return check_question(wording.for_grader(), wording.passage, grader.assess)
    except Exception:
        log.exception("The question check failed on wording %d", wording_id)
        return FAILED

"""Plays a rehearsal in the training worker. Safe to kill: it stores a whole report, or nothing."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from lti_app.core.formatting import counted
from lti_app.db.database import Database
from lti_app.db.leases import Backlog, LeaseLost
from lti_app.db.rows import delete_old
from lti_app.files.answers import read_marks
from lti_app.grades.learning import let_learning_pass
from lti_app.marking.progress import TYPED_ROUNDING
from lti_app.models import Rehearsal
from lti_app.rehearsals.operations import KEPT_FOR

log = logging.getLogger(__name__)

REHEARSALS = Backlog(Rehearsal, Rehearsal.due_at, timedelta(minutes=5), Rehearsal.tries)
MAX_TRIES = 2
_REPORT_EVERY_SECONDS = 0.5
_MAX_DISAGREEMENTS, _MAX_POINTS_PLOTTED = 10, 150


def rehearse_next(database: Database) -> bool:
    """Delete old rehearsals, and play one that waits. Returns whether there was one."""
    with database() as session:
        delete_old(session, Rehearsal, KEPT_FOR)
        lease = REHEARSALS.claim_next(session)
        session.commit()
        if lease is None:
            return False
        due = 0.0

        def show(progress: str) -> None:
            nonlocal due
            if time.monotonic() >= due:
                lease.renew(session, progress=progress)
                session.commit()
                let_learning_pass(database)
                due = time.monotonic() + _REPORT_EVERY_SECONDS

        ending: dict[str, Any] = {"failure": "Its worker stopped. It may be short of memory."}
        try:
            if lease.row.tries <= MAX_TRIES:
                ending = {"report": _rehearse(lease.row, show)}
        except LeaseLost:
            return True
        except Exception:
            session.rollback()
            log.exception("Rehearsal %d failed", lease.row_id)
            ending = {"failure": "Shortmark failed. The training worker's log has the cause."}
        lease.release(session, file=b"", **ending)
        session.commit()
    return True


def _rehearse(row: Rehearsal, show: Callable[[str], None]) -> dict[str, Any]:
    from grader.grading import Grader
    from grader.rehearsal import Script, Simulation, mean_error

    table, marked = read_marks(row.file, row.name)
    marks = [each.mark for _, each in marked]
    scripts = [Script(item.question, item.answer, item.max_score) for item, _ in marked]
    # The course's own model may have been fitted on these very marks.
    simulation = Simulation(Grader(), scripts, marks.__getitem__)
    for count in simulation.read():
        show(f"Reading the answers: {count:,} of {len(scripts):,}")
    curve = []
    for plan in simulation.play(row.tolerance):
        curve.append((len(simulation.asked), mean_error(plan.entries, marks), min(plan.bound, 1)))
        show(f"Marking: {counted(len(simulation.asked), 'mark')} so far")

    entries = simulation.entries
    worst = sorted(entries, key=lambda entry: -entry.points * abs(entry.grade - marks[entry.id]))
    return {
        "answers": len(scripts),
        "left_out": len(table.rows) - len(scripts),
        "questions": len({script.question for script in scripts}),
        "curve": [*curve[: -1 : 1 + len(curve) // _MAX_POINTS_PLOTTED], curve[-1]],
        "disagreements": [
            {
                "row": marked[entry.id][0].row.number,
                "question": scripts[entry.id].question.prompt[:300],
                "answer": scripts[entry.id].answer[:600],
                "points": entry.points,
                "teacher": marks[entry.id],
                "grader": entry.grade,
            }
            for entry in worst[:_MAX_DISAGREEMENTS]
            if abs(entry.grade - marks[entry.id]) > TYPED_ROUNDING
        ],
    }

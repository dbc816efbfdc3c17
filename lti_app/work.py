"""What each queue's worker does when it is woken."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial, update_wrapper

from sqlalchemy.exc import SQLAlchemyError

from lti_app.attempts.collecting import submit_due_drafts
from lti_app.attempts.tries import assess_next_try
from lti_app.core.settings import Settings
from lti_app.courses.roster import read_next_roster
from lti_app.db.database import Database
from lti_app.db.queue import Queue
from lti_app.deliveries.sending import deliver_next
from lti_app.grades.graders import warm_up
from lti_app.grades.grading import grade_next
from lti_app.grades.learning import learn_next
from lti_app.grades.settling import settle_next
from lti_app.imports.tasks import import_next
from lti_app.operating.failures import noting_failure
from lti_app.operating.heartbeats import EVERY_SECONDS, beat
from lti_app.proposals.tasks import propose_next
from lti_app.question_check.tasks import check_next_question
from lti_app.quizzes.trials import assess_next_trial
from lti_app.rehearsals.tasks import rehearse_next
from lti_app.retraining.jobs import schedule_next
from lti_app.retraining.retiring import check_next_version
from lti_app.retraining.training import train_next
from lti_app.second_reader.tasks import ask_next
from lti_app.second_reader.weighing import end_waits, weigh_next

# Does one piece of due work, and says whether there was any.
Step = Callable[[Database], bool]


def do_due_work(queue: Queue, database: Database, settings: Settings) -> None:
    """Take the queue's steps in turn, until none finds anything to do."""
    reader = settings.second_reader
    steps: dict[Queue, list[Step]] = {
        Queue.GRADING: [
            grade_next,
            weigh_next,
            _with(end_waits, reader=reader),
            assess_next_try,
            assess_next_trial,
            submit_due_drafts,
            check_next_question,
        ],
        Queue.DELIVERY: [settle_next, _with(deliver_next, settings=settings), read_next_roster],
        Queue.TRAINING: [
            learn_next,
            import_next,
            check_next_version,
            schedule_next,
            train_next,
            rehearse_next,
        ],
        Queue.OPINIONS: [_with(step, reader=reader) for step in (propose_next, ask_next) if reader],
    }
    if queue is Queue.GRADING:
        warm_up()
    with _beating(database, queue):
        _take_turns(steps[queue], database)


def _with(step: Callable[..., bool], **arguments: object) -> Step:
    return update_wrapper(partial(step, **arguments), step)


def _take_turns(steps: list[Step], database: Database) -> None:
    found_work = True
    while found_work:
        found_work = False
        for step in steps:
            try:
                with noting_failure(database, step.__name__):
                    found_work |= step(database)
            except Exception:
                # A step that always fails must not starve the others.
                _take_turns([other for other in steps if other is not step], database)
                raise


@contextmanager
def _beating(database: Database, queue: Queue) -> Iterator[None]:
    """Keep up the heartbeat, however long one piece of work takes."""
    beat(database, queue)
    done = threading.Event()

    def keep_beating() -> None:
        while not done.wait(EVERY_SECONDS):
            with suppress(SQLAlchemyError):  # The work itself will report it.
                beat(database, queue)

    thread = threading.Thread(target=keep_beating, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()

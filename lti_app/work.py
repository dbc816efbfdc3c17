"""What each queue's worker does when it is woken."""

from collections.abc import Callable
from functools import partial

from lti_app.attempts.drafts import submit_due_drafts
from lti_app.courses.roster import read_next_roster
from lti_app.database import Database
from lti_app.deliveries.sending import deliver_next
from lti_app.grades.graders import warm_up
from lti_app.grades.grading import grade_next
from lti_app.grades.learning import learn_next
from lti_app.imports.working import import_next
from lti_app.operating.heartbeats import beat
from lti_app.queue import Queue
from lti_app.quizzes.trials import try_next
from lti_app.retraining.jobs import schedule_next
from lti_app.retraining.retiring import check_next
from lti_app.retraining.training import train_next
from lti_app.settings import Settings

# Does one piece of due work, and says whether there was any.
Step = Callable[[Database], bool]


def do_due_work(queue: Queue, database: Database, settings: Settings) -> None:
    """Take the queue's steps in turn, until none finds anything to do."""
    steps: dict[Queue, list[Step]] = {
        Queue.GRADING: [grade_next, try_next, submit_due_drafts],
        Queue.DELIVERY: [partial(deliver_next, settings=settings), read_next_roster],
        Queue.TRAINING: [learn_next, import_next, check_next, schedule_next, train_next],
    }
    if queue is Queue.GRADING:
        warm_up()
    while True:
        beat(database, queue)
        if not sum(step(database) for step in steps[queue]):
            return

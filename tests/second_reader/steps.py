from sqlalchemy import update

from lti_app.core.clock import now
from lti_app.db.queue import Queue
from lti_app.models import Attempt, Opinion, ReaderState
from lti_app.work import do_due_work
from tests.support.students import submit

# The grader alone is sure that this is right.
RIGHT = "Ice is less dense than the liquid water around it."


def hand_in(quiz, student_id, *texts):
    """Answer on the student's page. Returns the student, who has asked for feedback once."""
    student = quiz.launch(student_id)
    assert submit(student, *texts).status == 200
    return student


def launch_in(page, quiz, user_id):
    page.goto(quiz.site.lms.launch_url(quiz.activity.id, user_id))


def run(site, *queues):
    for queue in queues or [Queue.OPINIONS]:
        do_due_work(queue, site.database, site.settings)


def skip_delays(site):
    with site.database.begin() as session:
        session.execute(update(ReaderState).values(resting_until=now()))
        # The due time of a request that is out is its worker's lease.
        put_off = update(Opinion).where(Opinion.due_at > now(), Opinion.leased_until.is_(None))
        session.execute(put_off.values(due_at=now()))


def end_the_wait(site):
    with site.database.begin() as session:
        until = Attempt.awaits_opinions_until
        session.execute(update(Attempt).where(until.is_not(None)).values({until: now()}))

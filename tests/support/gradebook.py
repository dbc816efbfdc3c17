"""Getting scores to the gradebook without waiting, and reading the Gradebook tab."""

import time

from sqlalchemy import update

from lti_app.core.clock import now
from lti_app.models import Delivery, DeliveryState


def send_due(site):
    """Run the delivery worker, skipping the second that it leaves between one student's scores."""
    while True:
        if site.manner == "moodle":  # It refuses two changes to a grade in one whole second.
            time.sleep(1 - time.time() % 1)
        with site.database.begin() as session:
            session.execute(update(Delivery).values(leased_until=now()))
        site.deliver()
        with site.database() as session:
            if not session.query(Delivery).filter_by(state=DeliveryState.WAITING, tries=0).count():
                return


def tab(quiz):
    """A teacher who has just opened the quiz, at its Gradebook tab once the worker is done."""
    teacher = quiz.launch("teacher")
    send_due(quiz.site)
    teacher.follow("Gradebook")
    return teacher

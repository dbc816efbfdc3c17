"""A class that submits all at once to real processes, and ways to disturb them."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import requests
from sqlalchemy import func, select, update

from lti_app.core.clock import now
from lti_app.models import (
    Answer,
    Attempt,
    Delivery,
    DeliveryState,
    Institution,
    Question,
)
from tests.support.site import ICE, LEAVES, wait_until
from tests.support.students import form_fields

ABOUT_ICE = [ICE[1], "It is lighter", "Its density is lower than water's", "Fish push it up"]
ABOUT_LEAVES = [LEAVES[1], "They hold chlorophyll", "They reflect green light", "They are painted"]
# A loaded machine is slow to start workers, and a healthy run never waits this long.
PATIENCE = 400


class Rush:
    """Students and a teacher at work, who remember what Shortmark told them was saved."""

    def __init__(self, site):
        self.site, self.deployment = site, site.deployment
        self.random = random.Random(8)
        self.quiz = site.place_quiz(ICE, LEAVES)
        self.teacher = self.quiz.launch("teacher")
        self.students = (f"student-{number}" for number in range(1, 25))
        # By student: the attempt's id and texts. By answer id: the teacher's points.
        self.acknowledged, self.marks = {}, {}
        self.pool = site.exits.enter_context(ThreadPoolExecutor(4))

    def submit(self, count=2, first=None, during=lambda: None):
        """Students press Submit at the same moment, and again until it is acknowledged."""
        sheets = []
        for _ in range(count):
            student_id = next(self.students)
            ending = f", says {self.random.randrange(1000)}."
            texts = (
                first or self.random.choice(ABOUT_ICE),
                self.random.choice(ABOUT_LEAVES) + ending,
            )
            sheets.append((student_id, self.quiz.launch(student_id), texts))
        submissions = [self.pool.submit(self._press_submit, *sheet) for sheet in sheets]
        during()
        for submission in submissions:
            submission.result()
        return [self.acknowledged[student_id][0] for student_id, _, _ in sheets]

    def _press_submit(self, student_id, student, texts):
        url, fields = student.page.soup.form["action"], form_fields(student.page, *texts)

        def is_acknowledged():
            with suppress(requests.RequestException):
                return student.post(url, fields).status == 200

        wait_until(is_acknowledged, "a submission is acknowledged", PATIENCE)
        self.acknowledged[student_id] = int(student.page.url.rpartition("/")[2]), texts

    def mark(self, attempt_id, question, points):
        with self.site.database() as session:
            answer = session.get(Attempt, attempt_id).answers[question]
        fields = {"points": str(points), "seen_mark": answer.mark_id or ""}
        page = self.teacher.send(f"/results/answers/{answer.id}/mark", **fields)
        assert page.status == 200, page
        self.marks[answer.id] = points

    def mark_any(self):
        attempt_id, _ = self.random.choice(
            [self.acknowledged[s] for s in sorted(self.acknowledged)]
        )
        self.mark(attempt_id, 1, self.random.choice([0.25, 1.25, 2.75]))

    def count(self, model, *conditions):
        with self.site.database() as session:
            return session.scalar(select(func.count(model.id)).where(*conditions))

    def kill_graders(self):
        for name in self.deployment.programs:
            if name.startswith("grading"):
                self.deployment.restart(name)

    def expire_leases(self):
        """As if the workers that died had been gone for some minutes."""
        with self.site.database.begin() as session:
            session.execute(update(Delivery).values(leased_until=now()))
        for due_at in (Answer.grading_due_at, Question.learning_due_at):
            with self.site.database.begin() as session:
                session.execute(update(due_at.class_).where(due_at > now()).values({due_at: now()}))

    def wait(self, condition, what):
        wait_until(condition, what, PATIENCE)

    def hurry_until(self, condition, what):
        """Wait, but not for retries to fall due."""

        def hurry():
            time.sleep(0.2)
            with self.site.database.begin() as session:
                session.execute(update(Institution).values(throttled_until=None))
            with self.site.database.begin() as session:
                is_later = Delivery.due_at > now()
                session.execute(update(Delivery).where(is_later).values(due_at=now()))
            return condition()

        self.wait(hurry, what)

    def wait_for_failed_delivery(self, words):
        self.hurry_until(lambda: self.count(Delivery, Delivery.cause.contains(words)), words)

    def wait_until_settled(self):
        self.hurry_until(
            lambda: (
                not self.count(Answer, Answer.grading_due_at.is_not(None))
                and not self.count(Delivery, Delivery.state == DeliveryState.WAITING)
            ),
            "every answer is graded and every score delivered",
        )


def start_post(site, url, fields, held_back=0):
    """Send all but the last bytes of a form, and return a function that finishes and waits."""
    body = urlencode(fields).encode()
    address, cut = urlsplit(url), len(body) - held_back
    connection = HTTPConnection(address.netloc, timeout=PATIENCE)
    site.exits.enter_context(closing(connection))
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Content-Length": len(body)}
    connection.request("POST", address.path, body[:cut], headers)

    def finish():
        if held_back:
            connection.send(body[cut:])
        with connection.getresponse() as reply:
            reply.read()
            return reply.status

    return finish

"""A Shortmark and a practice LMS, each on its own loopback port and its own site."""

import socket
import threading
import time
from contextlib import contextmanager
from datetime import timedelta
from uuid import uuid4

from jinja2 import BytecodeCache
from sqlalchemy import func, select, update
from werkzeug.serving import WSGIRequestHandler, make_server

from lti_app.core.clock import now
from lti_app.db.locks import lock_quiz
from lti_app.db.queue import Queue
from lti_app.db.rows import get_or_create
from lti_app.grades.attempts import add_attempt
from lti_app.grades.settling import GAP_BETWEEN_SCORES
from lti_app.lti import services
from lti_app.lti.platforms import add_platform
from lti_app.models import (
    Answer,
    Delivery,
    DeliveryState,
    Institution,
    Launch,
    Participant,
    Person,
    Question,
    Quiz,
    Wording,
)
from lti_app.practice.app import create_app as create_lms
from lti_app.practice.control_client import Control
from lti_app.practice.visitor import Visitor
from lti_app.work import do_due_work

# Prompt, reference, points.
ICE = ("Why does ice float on water?", "Ice is less dense than liquid water.", 2)
LEAVES = ("Why are leaves green?", "They contain chlorophyll, which reflects green light.", 3)
OFF_TOPIC = "My bicycle has a flat tyre."


class QuietHandler(WSGIRequestHandler):
    def log(self, *_):
        pass


class CompiledTemplates(BytecodeCache):
    """Every test has applications of its own, which need not each compile the templates."""

    def __init__(self):
        self._compiled = {}

    def load_bytecode(self, bucket):
        bucket.code = self._compiled.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self._compiled[bucket.key, bucket.checksum] = bucket.code


_TEMPLATES = CompiledTemplates()


@contextmanager
def serving(make_app, host):
    """Serve the app made for a free port's address, and yield that address."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://{host}:{listener.getsockname()[1]}"
        app = make_app(url)
        app.jinja_env.bytecode_cache = _TEMPLATES
        server = make_server(
            "127.0.0.1", 0, app, threaded=True, request_handler=QuietHandler, fd=listener.fileno()
        )
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield url
        finally:
            server.shutdown()
            thread.join()


@contextmanager
def practice_lms(manner):
    # It may get an earlier test's port and client id, and would be sent that test's tokens.
    services._access_tokens.clear()
    with serving(lambda url: create_lms(url, manner), "localhost") as url:
        yield Control(url)


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting until {what}"
        time.sleep(0.05)
    return result


class User(Visitor):
    """Someone who has launched Shortmark."""

    def launch(self, url):
        self.open(url)
        body = self.page.soup.body
        self.key, self.token = body.get("data-launch"), body.get("data-token")
        return self

    def visit(self, path):
        """Go to a page of this launch, such as "/quizzes"."""
        return self.get(f"/l/{self.key}{path}")

    def send(self, path, **fields):
        """Post to a route of this launch, as if from a form that the page does not offer."""
        return self.post(f"/l/{self.key}{path}", {"launch_token": self.token, **fields})


class PlacedQuiz:
    """A quiz and the LMS activity that opens it."""

    def __init__(self, site, quiz_id, activity):
        self.site, self.id, self.activity = site, quiz_id, activity

    def _confirm_if_admin(self, user_id):
        """The operator has confirmed the practice LMS's own administrator, and nobody else."""
        if user_id == "admin":
            lms_id = self.site.lms.people()[user_id].sub
            with self.site.database.begin() as session:
                home = session.get(Quiz, self.id).course.institution_id
                admin = get_or_create(session, Person, institution_id=home, lms_id=lms_id)
                admin.is_confirmed_admin = True

    def url(self, user_id):
        self._confirm_if_admin(user_id)
        return self.site.lms.activity_url(self.activity.id, user_id)

    def launch(self, user_id):
        self._confirm_if_admin(user_id)
        return self.site.user().launch(self.site.lms.launch_url(self.activity.id, user_id))

    def submit(self, student_id, *texts):
        """Store an attempt without filling in the page. Returns its id."""
        person_id = self.site.person_id(self.launch(student_id))
        with self.site.database.begin() as session:
            lock_quiz(session, self.id)
            participant = session.scalars(
                select(Participant).filter_by(quiz_id=self.id, student_id=person_id)
            ).one()
            wordings = [question.wording for question in participant.quiz.questions]
            answers = list(zip(wordings, texts, strict=True))
            return add_attempt(session, participant, answers, submission_key=uuid4().hex).id

    def score(self, student_id):
        """What the gradebook shows."""
        return self.site.lms.grade(self.activity.id, student_id).score


class Site:
    def __init__(self, settings, database, lms, manner, exits):
        self.settings, self.database, self.lms, self.manner = settings, database, lms, manner
        self.url = settings.base_url
        self.exits = exits

    def install(self, **options):
        """Register Shortmark and the LMS with each other, by hand."""
        urls = (f"{self.url}/lti/login", [f"{self.url}/lti/launch"], f"{self.url}/lti/jwks")
        return self.trust(self.lms.register_tool(*urls, **options))

    def trust(self, registration):
        with self.database.begin() as session:
            add_platform(
                session,
                issuer=registration.issuer,
                client_id=registration.client_id,
                auth_url=registration.auth_url,
                token_url=registration.token_url,
                jwks_url=registration.jwks_url,
                deployment_ids=[registration.deployment_id],
                allow_loopback=True,
                may_update=True,
            )
        return registration

    def beside(self, manner):
        """The same Shortmark, with another LMS that is not installed yet."""
        lms = self.exits.enter_context(practice_lms(manner))
        return Site(self.settings, self.database, lms, manner, self.exits)

    def user(self, **options):
        return self.exits.enter_context(User(**options))

    def person_id(self, user):
        with self.database() as session:
            launch = session.scalars(select(Launch).filter_by(key=user.key)).one()
            return launch.membership.person_id

    def place_quiz(self, *questions, course_id=1, placement=None, replace=None, **settings):
        """Store a quiz, place it by deep linking and open it as the teacher.

        A question is (prompt, reference, points), and may end with more fields of its Wording.
        """
        adding = self.lms.add_quiz_url("teacher", course_id, placement=placement, replace=replace)
        teacher = self.user().launch(adding)
        with self.database.begin() as session:
            launch = session.scalars(select(Launch).filter_by(key=teacher.key)).one()
            quiz = Quiz(course=launch.membership.course, **{"title": "Week 1", **settings})
            for position, (prompt, reference, points, *more) in enumerate(questions or [ICE]):
                wording = Wording(prompt=prompt, references=[reference], **dict(*more))
                quiz.questions.append(
                    Question(position=position, points=points, wordings=[wording])
                )
            session.add(quiz)
        teacher.send(f"/quizzes/{quiz.id}/place")
        activity = next(a for a in self.lms.activities(course_id) if a.custom["quiz"] == quiz.key)
        placed = PlacedQuiz(self, quiz.id, activity)
        placed.launch("teacher")
        return placed

    def work(self):
        """Do what the workers would, here and now, until nothing is due."""
        while True:
            for queue in (Queue.OPINIONS, Queue.GRADING, Queue.TRAINING, Queue.DELIVERY):
                do_due_work(queue, self.database, self.settings)
            with self.database() as session:
                # Scores for one student leave a second apart.
                rests_until = session.scalar(
                    select(func.min(Delivery.leased_until)).where(
                        Delivery.state == DeliveryState.WAITING, Delivery.tries == 0
                    )
                )
            if rests_until is None or rests_until < now() - timedelta(seconds=2):
                return
            self.end_rests()

    def end_rests(self):
        """Only Moodle needs the second that is left between one student's scores."""
        if self.manner == "moodle":
            time.sleep(0.25)
            return
        is_resting = Delivery.leased_until.between(now(), now() + GAP_BETWEEN_SCORES)
        with self.database.begin() as session:
            skipped = session.execute(update(Delivery).where(is_resting).values(leased_until=now()))
        if not skipped.rowcount:
            time.sleep(0.05)

    def deliver(self):
        """Make one pass of the delivery worker, waiting for nothing."""
        do_due_work(Queue.DELIVERY, self.database, self.settings)

    def skip_waiting(self):
        """Make every retry and delayed piece of work due now."""
        with self.database.begin() as session:
            session.execute(update(Delivery).values(due_at=now()))
            session.execute(update(Institution).values(throttled_until=None))
            for due_at in (Question.learning_due_at, Answer.grading_due_at):
                session.execute(
                    update(due_at.class_).where(due_at.is_not(None)).values({due_at: now()})
                )

    def keep_working(self):
        """Work in the background for the rest of the test, for pages that wait for a worker."""
        stop = threading.Event()

        def loop():
            while not stop.wait(0.1):
                self.work()

        thread = threading.Thread(target=loop)
        thread.start()
        self.exits.callback(thread.join)
        self.exits.callback(stop.set)

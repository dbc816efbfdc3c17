"""An invented course whose teacher gives a good answer only half the points."""

from sqlalchemy import select

from grader.types import MarkedAnswer, Question
from lti_app.db.manager import COMMAND_LINE
from lti_app.db.queue import Queue
from lti_app.files.spreadsheet import write_csv
from lti_app.models import Course, ModelVersion, TrainingJob
from lti_app.retraining import jobs, versions
from lti_app.work import do_due_work
from tests.support.site import ICE, LEAVES
from tests.support.staff import mark

BOILING = ("Why does a kettle steam?", "Heat turns the liquid water into a gas.", 2)
UNMARKED_ANSWER = "The heat turns liquid water into a gas, which is steam."
# For each student: the answers about ice and leaves, and the mark for both.
WORK = [
    ("Ice has a lower density than liquid water.", "Their chlorophyll reflects green light.", 0.5),
    ("Because ice is less dense than the water.", "Chlorophyll in them reflects green light.", 0.5),
    ("Liquid water is denser than ice.", "They have chlorophyll and it reflects green.", 0.5),
    (
        "It is less dense than liquid water is.",
        "They hold chlorophyll, reflecting green light.",
        0.5,
    ),
    ("Solid ice is not as dense as liquid water.", "Green light is reflected by chlorophyll.", 0.5),
    (
        "Frozen water is less dense than liquid water.",
        "The pigment chlorophyll reflects green.",
        0.5,
    ),
    (
        "The density of ice is below that of water.",
        "Leaf chlorophyll reflects the green light.",
        0.5,
    ),
    ("Fish push it up from underneath.", "Gardeners paint them every spring.", 0),
    ("The wind holds it on the surface.", "They copy the colour of the grass.", 0),
    ("Salt sticks to the bottom of it.", "Caterpillars prefer them that way.", 0),
]
MARKED = [
    MarkedAnswer(Question(prompt, (reference,)), row[place], row[2])
    for place, (prompt, reference, _) in enumerate([ICE, LEAVES])
    for row in WORK
]


def as_table(marked=MARKED):
    rows = [(m.question.prompt, m.question.references[0], m.answer, m.mark) for m in marked]
    return write_csv([("question", "reference", "answer", "score"), *rows])


def answered_quiz(site):
    quiz = site.place_quiz(ICE, LEAVES)
    quiz.attempts = [
        quiz.submit(f"student-{number}", ice, leaves)
        for number, (ice, leaves, _) in enumerate(WORK, 1)
    ]
    do_due_work(Queue.GRADING, site.database, site.settings)
    return quiz


def next_quiz(site, **settings):
    """A later quiz, with two good answers that are alike, and no marks to learn from."""
    quiz = site.place_quiz(BOILING, title="Week 2", **settings)
    quiz.attempts = [quiz.submit(f"student-{number}", UNMARKED_ANSWER) for number in (1, 2)]
    do_due_work(Queue.GRADING, site.database, site.settings)
    return quiz


def mark_all(site, quiz):
    for attempt, (_, _, share) in zip(quiz.attempts, WORK, strict=True):
        mark(site, attempt, share, question=0)
        mark(site, attempt, share, question=1)


def train(site):
    """Do the training queue's work."""
    do_due_work(Queue.TRAINING, site.database, site.settings)


def request_retraining(site, course_id=1):
    with site.database.begin() as session:
        return jobs.request_retraining(session, COMMAND_LINE, session.get(Course, course_id)).id


def activate(site, number, course_id=1):
    with site.database.begin() as session:
        course = session.get(Course, course_id)
        versions.activate(session, COMMAND_LINE, course, number, insist=True)


def job_row(site, job_id):
    with site.database() as session:
        return session.get(TrainingJob, job_id)


def version_rows(site, course_id=1):
    with site.database() as session:
        query = select(ModelVersion).filter_by(course_id=course_id).order_by(ModelVersion.number)
        found = session.scalars(query).all()
        for version in found:
            session.refresh(version, ["file", "report"])
        return found

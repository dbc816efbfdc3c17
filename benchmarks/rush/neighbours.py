"""Heavy work that a live student should hardly notice. Each yields a test that it still goes on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from benchmarks.rush.exam import Exam, with_long_answers
from benchmarks.rush.stage import Stage
from benchmarks.rush.students import submit_and_leave
from grader.types import MAX_TEXT_LENGTH
from lti_app.db.manager import COMMAND_LINE
from lti_app.models import Answer, Course, JobState, TrainingJob, Upload, UploadState, UploadUse
from lti_app.practice.visitor import Upload as File
from lti_app.retraining import jobs
from lti_app.retraining.uploads import add_upload
from tests.support.imports import as_csv
from tests.support.site import wait_until
from tests.support.strict_course import as_table

IMPORTED_STUDENTS = 3000
TRAINING_MARKS = 5000
LONG_ANSWERS = 20
SLOW_STUDENTS, SLOW_SECONDS = 30, 10

Ongoing = Iterator[Callable[[], bool]]


@contextmanager
def slow_lms(stage: Stage, exam: Exam) -> Ongoing:
    site = stage.add_lms()
    students = stage.seat(exam.sections(SLOW_STUDENTS), site)
    site.lms.add_fault("slow", seconds=SLOW_SECONDS, services=["results", "scores"])
    for student in students:
        submit_and_leave(student)
    wait_until(lambda: not stage.has(Answer.grading_due_at.is_not(None)), "they are graded")
    yield lambda: not stage.is_settled()
    site.lms.clear_faults()


@contextmanager
def long_answers(stage: Stage, exam: Exam) -> Ongoing:
    section = with_long_answers(exam.sections(30)[0], every=1, length=MAX_TEXT_LENGTH)
    section = replace(section, sheets=section.sheets[: LONG_ANSWERS // len(section.questions)])
    for student in stage.seat([section], course_id=stage.site.lms.add_course("Essays")):
        submit_and_leave(student)
    yield lambda: stage.has(Answer.grading_due_at.is_not(None))
    wait_until(stage.is_settled, "they are graded", 900)


@contextmanager
def training(stage: Stage, exam: Exam) -> Ongoing:
    table = as_table(exam.marked[:TRAINING_MARKS])
    with stage.database.begin() as session:
        course = session.get_one(Course, 1)
        add_upload(session, COMMAND_LINE, course, UploadUse.MARKS, table, "marks.csv")
        jobs.request_retraining(session, COMMAND_LINE, course)

    def is_running() -> bool:
        return stage.has(TrainingJob.state == JobState.RUNNING)

    wait_until(lambda: stage.has(TrainingJob.done > 0), "training is under way")
    yield is_running
    if is_running():
        with stage.database.begin() as session:
            jobs.cancel(session, COMMAND_LINE, session.get_one(Course, 1))


@contextmanager
def big_import(stage: Stage, exam: Exam) -> Ongoing:
    """Nothing stops an import's grading, so this comes last."""
    section = exam.one_section(IMPORTED_STUDENTS)
    header = ["Last name", "First name", "Email address", "Status", "Started", "Completed"]
    header += ["Duration", "Grade/10.00"]
    fields = {}
    for n, question in enumerate(section.questions, 1):
        header += [f"Question {n}", f"Response {n}"]
        fields |= {f"chosen-{n}": True, f"reference-{n}": question.references[0], f"points-{n}": 2}
    rows, when = [header], "2 March 2026  1:00 PM"
    for n, sheet in enumerate(section.sheets):
        rows.append(["Student", f"No. {n}", f"{n}@school.example", "Finished", when, when, "", "0"])
        for question, answer in zip(section.questions, sheet, strict=True):
            rows[-1] += [question.prompt, answer]

    teacher = stage.site.place_quiz().launch("teacher")
    teacher.visit("/imports/answers")
    teacher.submit("Preview", {"file": File("responses.csv", as_csv(rows))})
    wait_until(lambda: stage.has(Upload.state == UploadState.READY), "the file is read")
    teacher.reload()
    teacher.submit("Import", fields)

    def is_being_graded() -> bool:
        return stage.has(Answer.in_background & Answer.grading_due_at.is_not(None))

    wait_until(is_being_graded, "the import is under way")
    yield is_being_graded


NEIGHBOURS = {
    "slow-lms": (f"Another LMS takes {SLOW_SECONDS} s over each call", slow_lms),
    "long-answers": (
        f"Another course has {LONG_ANSWERS} answers of {MAX_TEXT_LENGTH:,} characters",
        long_answers,
    ),
    "training": (f"A model is trained on {TRAINING_MARKS:,} marks", training),
    "import": (f"{IMPORTED_STUDENTS:,} students' answers are imported", big_import),
}

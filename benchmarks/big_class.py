"""Times a teacher's heaviest pages on a large quiz, and what they cost a student elsewhere.

    python -m benchmarks.big_class --data DIR --embedded

Run it from the checkout, on a quiet Linux machine.
"""

import argparse
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import requests
from sqlalchemy.orm import Session

import grader
from benchmarks.rush.exam import Exam
from benchmarks.rush.stage import Stage
from benchmarks.rush.staging import staged
from grader.evaluation.metrics import markdown_table
from lti_app.core.clock import now
from lti_app.db.rows import get_or_create
from lti_app.grades.assessments import to_row
from lti_app.grades.texts import text_hash
from lti_app.models import Answer, Attempt, Participant, Person, Quiz
from lti_app.practice.visitor import Page
from tests.support.drafts import save
from tests.support.site import PlacedQuiz, wait_until

_SAVE_EVERY_SECONDS = 0.2


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.big_class", description=__doc__.splitlines()[0]
    )
    parser.add_argument("--students", type=int, default=2000)
    with staged(parser) as (stage, exam, options):
        quiz = awaiting_regrade(stage, exam, options.students)
        elsewhere = stage.site.place_quiz(course_id=stage.site.lms.add_course("Chemistry"))
        typist, teacher = elsewhere.launch("student-1").page, quiz.launch("teacher")
        home, first = f"/quizzes/{quiz.id}", "/questions/1/scoring"

        def export(file: str) -> requests.Response:
            url, fields = teacher.page.url.partition(home)[0], {"file": file}
            fields["launch_token"] = teacher.token
            return requests.post(f"{url}{home}/results/export", fields, timeout=600)

        steps: dict[str, Callable[[], object]] = {
            "Results": lambda: teacher.visit(f"{home}/results"),
            "Insight": lambda: teacher.visit(f"{home}/insight"),
            "Answers as xlsx": lambda: export("answers.xlsx"),
            "Answers as CSV": lambda: export("answers.csv"),
            "The exam board's zip": lambda: export("board.zip"),
            "Regrade preview": lambda: teacher.visit(f"{home}/regrade"),
            "Applying the regrade": lambda: teacher.submit("Apply all", {"confirmed": True}),
            "Preview of a dropped question": lambda: teacher.visit(
                f"{first}?scoring=dropped&points=2"
            ),
            "Dropping it": lambda: teacher.submit("Apply", {"confirmed": True}),
        }
        rows = [[name, *measure(stage, step, typist)] for name, step in steps.items()]
    header = ["", "Takes", "Web CPU", "Web's peak memory so far", "Slowest draft elsewhere"]
    print(markdown_table(header, rows))


def measure(stage: Stage, step: Callable[[], object], typist: Page) -> list[str]:
    """A student in another course saves drafts during the step, and for two seconds after it."""
    wait_until(stage.is_settled, "every score is sent", 900)

    def timed() -> tuple[float, float]:
        start, before = time.monotonic(), stage.usage()["web"].cpu_seconds
        reply = step()
        assert getattr(reply, "status", None) == 200 or getattr(reply, "ok", False), reply
        spent = time.monotonic() - start, stage.usage()["web"].cpu_seconds - before
        time.sleep(2)
        return spent

    with ThreadPoolExecutor(1) as pool:
        working, waits = pool.submit(timed), []
        while not working.done():
            start = time.monotonic()
            save(typist, f"Typed at {start}").raise_for_status()
            waits.append(time.monotonic() - start)
            time.sleep(_SAVE_EVERY_SECONDS)
    seconds, cpu = working.result()
    memory = stage.usage()["web"].largest_megabytes
    return [f"{seconds:.1f} s", f"{cpu:.1f} s", f"{memory:,.0f} MB", f"{max(waits):.2f} s"]


def awaiting_regrade(stage: Stage, exam: Exam, students: int) -> PlacedQuiz:
    """Ten questions. Each student has seen their grades, and a regrade would move most of them.

    The grader assesses a few dozen answers to each question, and the class repeats those.
    """
    sections = [exam.sections(30)[0] for _ in range(2)]
    columns = [c for each in sections for c in zip(each.questions, *each.sheets, strict=True)]
    bare = grader.Grader()
    assessed = [[*zip(texts, bare.assess(asked, texts), strict=True)] for asked, *texts in columns]
    lms = stage.site.lms
    quiz = stage.site.place_quiz(*((q.prompt, q.references[0], 2) for q, *_ in columns))
    wait_until(lambda: not stage.has(Quiz.column_due_at.is_not(None)), "the column is read")
    user_ids, people = lms.add_students(students), lms.people()
    with stage.database.begin() as session:
        row, stored = session.get_one(Quiz, quiz.id), []
        for person in (people[user_id] for user_id in user_ids):
            # A worker may be reading the roster, and have stored them already.
            stored.append(get_or_create(session, Person, institution_id=1, lms_id=person.sub))
            stored[-1].name = person.name
        with session.no_autoflush:
            for number, student in enumerate(stored):
                _add_attempt(session, Participant(quiz=row, student=student), assessed, number)
    return quiz


def _add_attempt(
    session: Session,
    participant: Participant,
    assessed: list[list[tuple[str, grader.Assessment]]],
    number: int,
) -> None:
    attempt = Attempt(participant=participant, number=1, submission_key="1", seen_at=now())
    for question, pairs in zip(participant.quiz.questions, assessed, strict=True):
        text, result = pairs[number % len(pairs)]
        text, wording_id = f"{text} {number}", question.wording.id
        applied, latest = to_row(result, wording_id), to_row(result, wording_id)
        applied.mark = 0.5
        answer = Answer(question_id=question.id, wording_id=wording_id, text=text)
        answer.text_hash, answer.assessment, answer.latest = text_hash(text), applied, latest
        answer.group, answer.expected_error = number % len(pairs), result.expected_error
        attempt.answers.append(answer)
    session.add(attempt)


if __name__ == "__main__":
    main()

"""Times a teacher who marks a large class quickly, while the workers learn from each mark.

    python -m benchmarks.marking_speed --data DIR

Run it from the checkout, on a quiet Linux machine.
"""

import argparse
import statistics
import time
from collections import defaultdict
from typing import NamedTuple

from tqdm import trange

from benchmarks.rush.exam import Exam
from benchmarks.rush.stage import Stage
from benchmarks.rush.staging import staged
from grader.evaluation.metrics import markdown_table
from lti_app.grades.attempts import add_attempt
from lti_app.models import Answer, Participant, Person, Question, Quiz
from lti_app.models.courses import UNMATCHED_PREFIX
from tests.support.site import PlacedQuiz, User, wait_until

MOVES, EVERY_SECONDS = 100, 1.5
_POLL_SECONDS = 0.02


class Move(NamedTuple):
    """Seconds from the mark until the next answer's page, and until the mark has been learnt."""

    page: float
    learnt: float


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.marking_speed", description=__doc__.splitlines()[0]
    )
    parser.add_argument("--answers", type=int, default=1000)
    with staged(parser) as (stage, exam, options):
        quiz = graded_quiz(stage, exam, options.answers)
        teacher = quiz.launch("teacher")
        teacher.visit(f"/quizzes/{quiz.id}/marking")
        teacher.follow("Mark question 1")
        moves = [move(stage, teacher, share=count % 3 / 2) for count in trange(MOVES)]

    titles = ["The next answer's page", "The mark learnt, and every suggestion stored"]
    rows = [
        [
            title,
            *(f"{each:.2f} s" for each in (*statistics.quantiles(times, n=10)[4::4], max(times))),
        ]
        for title, times in zip(titles, zip(*moves, strict=True), strict=True)
    ]
    print(markdown_table(["From a mark until", "Median", "Nine in ten", "Slowest"], rows))
    print(f"\n{sum(each.learnt == each.page for each in moves)} of {MOVES} pages came after that.")


def graded_quiz(stage: Stage, exam: Exam, count: int) -> PlacedQuiz:
    section = exam.one_section(count)
    quiz = stage.site.place_quiz((section.questions[0].prompt, *section.questions[0].references, 2))
    with stage.database.begin() as session:
        row = session.get_one(Quiz, quiz.id)
        for number, (text, *_) in enumerate(section.sheets):
            lms_id = f"{UNMATCHED_PREFIX}{number}"
            student = Person(institution_id=row.course.institution_id, lms_id=lms_id)
            session.add(participant := Participant(quiz=row, student=student))
            answers = [(row.questions[0].wording, text)]
            add_attempt(session, participant, answers, submission_key="1")
    waiting = Answer.grading_due_at.is_not(None), Question.learning_due_at.is_not(None)
    wait_until(lambda: not any(map(stage.has, waiting)), "all is graded and grouped", 900)
    return quiz


def move(stage: Stage, teacher: User, share: float) -> Move:
    [form] = teacher.page.soup.select("form#marking")
    fields = defaultdict(list, share=[str(share)])
    for each in form.select("[type=hidden], [checked]"):
        fields[each["name"]].append(each["value"])
    start = time.perf_counter()
    teacher.post(form["action"], fields)
    page = learnt = time.perf_counter() - start
    while stage.has(Question.revision > Question.learnt_revision):
        time.sleep(_POLL_SECONDS)
        learnt = time.perf_counter() - start
    time.sleep(max(EVERY_SECONDS - learnt, 0))
    return Move(page, learnt)


if __name__ == "__main__":
    main()

"""The grader with nothing around it, in a process set up like a grading worker's."""

import os
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from unittest.mock import patch

from benchmarks.rush.exam import QUESTIONS, Section
from lti_app.cli.programs import worker_program
from lti_app.db.queue import Queue


def bare_grader(sections: list[Section], most_answers: int) -> tuple[float, float]:
    """Answers a second, and CPU seconds an answer, on an even sample of the students."""
    every = -(-QUESTIONS * sum(len(each.sheets) for each in sections) // most_answers)
    # Whole quizzes where there are enough, as the grader is quickest on many answers at once.
    if len(sections) >= 5 * every:
        sample = sections[::every]
    else:
        sample = [Section(each.questions, each.sheets[::every]) for each in sections]
    with (
        patch.dict(os.environ, worker_program(Queue.GRADING).environment),
        ProcessPoolExecutor(1, get_context("spawn")) as pool,
    ):
        return pool.submit(_time, sample).result()


def _time(sections: list[Section]) -> tuple[float, float]:
    from grader import Grader, Question

    grader = Grader()
    grader.assess(Question("Why does ice float?", ("It is less dense.",)), ["It is 2 g lighter."])
    wall, cpu, count = time.monotonic(), time.process_time(), 0
    for section in sections:
        for question, *answers in zip(section.questions, *section.sheets, strict=True):
            count += len(grader.assess(question, answers))
    return count / (time.monotonic() - wall), (time.process_time() - cpu) / count

"""Times a deadline rush, in which students submit five answers each.

    python -m benchmarks.rush --data DIR

Run it from the checkout, on a quiet Linux machine.
"""

import argparse
import asyncio
import math
import os
import sys
import time
from collections.abc import Callable, Sequence

from benchmarks.rush import report
from benchmarks.rush.bare import bare_grader
from benchmarks.rush.client import Student
from benchmarks.rush.exam import Exam
from benchmarks.rush.measuring import time_rush
from benchmarks.rush.neighbours import NEIGHBOURS
from benchmarks.rush.stage import Stage
from benchmarks.rush.staging import positive, say, staged
from benchmarks.rush.students import Waits, rush, submit_alone
from lti_app.models import Question
from tests.support.site import wait_until

IDLE_SECONDS = 5
POLLS = 300


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.rush", description=__doc__.splitlines()[0]
    )
    add = parser.add_argument
    add("--students", type=positive, default=300)
    add("--seconds", type=positive, help="to submit within (default: one for ten students)")
    add("--one-quiz", action="store_true", help="put every student in the same quiz")
    add("--probes", type=positive, default=20, help="students who submit one at a time")
    add("--bare-answers", type=positive, default=1500, help="to time the bare grader on")
    add(
        "--beside",
        nargs="+",
        choices=NEIGHBOURS,
        default=[],
        help="also time students beside these",
    )
    with staged(parser) as (stage, exam, options):
        run(stage, exam, options)


def run(stage: Stage, exam: Exam, options: argparse.Namespace) -> None:
    count, seconds = options.students, options.seconds or options.students / 10
    sections = [exam.one_section(count)] if options.one_quiz else exam.sections(count)
    students = stage.seat(sections)
    first, *probes = stage.seat(exam.sections(1 + options.probes))
    say("Waiting for the workers to load")
    polls = time_polls(stage, first, submit_alone(first))
    say("Timing the bare grader")
    bare_rate, bare_cpu = bare_grader(sections, options.bare_answers)
    say("Timing an idle Shortmark")
    waits = {"Nothing": one_by_one(probes)}
    wait_until(lambda: not stage.has(Question.learning_due_at.is_not(None)), "all is quiet")
    before = stage.usage()
    time.sleep(IDLE_SECONDS)
    idle = {name: spent / IDLE_SECONDS for name, spent in stage.cpu_since(before).items()}

    result = time_rush(stage, students, lambda: rush(students, seconds))
    print(
        f"{count:,} students in {len(sections)} quizzes within {seconds:g} s, on "
        f"{'SQLite' if options.embedded else 'PostgreSQL and Redis'} and "
        f"{len(os.sched_getaffinity(0))} cores.",
        report.summary(result, waits["Nothing"], bare_rate, seconds),
        report.costs(result, idle, bare_cpu),
        report.polls(*polls),
        sep="\n\n",
        flush=True,
    )

    for name, (description, neighbour) in NEIGHBOURS.items():
        if name in options.beside:
            say(description)
            probes = stage.seat(exam.sections(math.ceil(options.probes / 2)))
            with neighbour(stage, exam) as goes_on:
                waits[description] = one_by_one(probes, goes_on)
    if options.beside:
        print(f"\n{report.delays(waits)}")


def one_by_one(
    students: Sequence[Student], goes_on: Callable[[], bool] = lambda: True
) -> list[Waits]:
    """The waits of those who finish while the other work goes on."""
    waits = []
    for student in students:
        wait = submit_alone(student)
        if not goes_on():
            break
        waits.append(wait)
    if not waits:
        sys.exit("The other work ended before the first student had a score, so nothing is shown.")
    return waits


def time_polls(stage: Stage, student: Student, waits: Waits) -> list[float]:
    """The CPU seconds of a probe, and of the whole page of feedback."""
    page = f"{student.path().partition('/quizzes')[0]}/attempts/{waits.attempt_id}"

    async def poll(path: str) -> None:
        for _ in range(POLLS):
            await student.get(path)

    costs = []
    for path in (f"/probe/{waits.attempt_id}/outdated", page):
        before = stage.usage()
        asyncio.run(poll(path))
        spent = stage.cpu_since(before)
        costs.append((spent["web"] + spent.get("database", 0)) / POLLS)
    return costs


if __name__ == "__main__":
    main()

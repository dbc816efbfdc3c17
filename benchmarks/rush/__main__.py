"""Times a deadline rush, in which students submit five answers each.

    python -m benchmarks.rush --data DIR

Run it from the checkout, on a quiet Linux machine.
"""

import argparse
import math
import os
import sys
import time
from collections.abc import Callable, Sequence

from sqlalchemy import func, select

from benchmarks.rush import report
from benchmarks.rush.bare import bare_grader
from benchmarks.rush.exam import Exam
from benchmarks.rush.neighbours import NEIGHBOURS
from benchmarks.rush.stage import Stage
from benchmarks.rush.staging import staged
from benchmarks.rush.students import Student, Waits, rush, submit_alone
from benchmarks.rush.usage import Usage
from lti_app.grades.settling import participants_with_work
from lti_app.grades.totals import gradebook_total
from lti_app.models import Assessment, Question, Quiz
from tests.support.site import wait_until

IDLE_SECONDS = 5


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


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def run(stage: Stage, exam: Exam, options: argparse.Namespace) -> None:
    count, seconds = options.students, options.seconds or options.students / 10
    sections = [exam.one_section(count)] if options.one_quiz else exam.sections(count)
    students = stage.seat(sections)
    first, *probes = stage.seat(exam.sections(1 + options.probes))
    say("Waiting for the workers to load")
    submit_alone(first)
    say("Timing the bare grader")
    bare_rate, bare_cpu = bare_grader(sections, options.bare_answers)
    say("Timing an idle Shortmark")
    waits = {"Nothing": one_by_one(probes)}
    wait_until(lambda: not stage.has(Question.learning_due_at.is_not(None)), "all is quiet")
    before = stage.usage()
    time.sleep(IDLE_SECONDS)
    idle = {name: spent / IDLE_SECONDS for name, spent in cpu_since(before, stage).items()}

    result = time_rush(stage, students, seconds)
    print(
        f"{count:,} students in {len(sections)} quizzes within {seconds:g} s, on "
        f"{'SQLite' if options.embedded else 'PostgreSQL and Redis'} and "
        f"{len(os.sched_getaffinity(0))} cores.",
        report.summary(result, waits["Nothing"], bare_rate),
        report.costs(result, idle, bare_cpu),
        report.sizing(result),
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


def time_rush(stage: Stage, students: Sequence[Student], seconds: float) -> report.Rush:
    scores_before = len(stage.site.lms.received_scores())
    before, start = stage.usage(), time.time()
    waits = rush(students, seconds)
    wait_until(stage.is_settled, "every score is sent")
    # Ranking the answers for the teacher is part of the cost.
    wait_until(lambda: not stage.has(Question.learning_due_at.is_not(None)), "all is ranked", 900)
    cpu_seconds, usage = cpu_since(before, stage), stage.usage()

    check_gradebook(stage)
    scores = [each for each in stage.site.lms.received_scores()[scores_before:] if each.accepted]
    with stage.database() as session:
        firsts = select(func.max(Assessment.created_at)).where(Assessment.seconds.is_not(None))
        last_assessment = session.scalars(firsts).one().timestamp() - start
    return report.Rush(
        waits=waits,
        seconds=seconds,
        last_assessment=last_assessment,
        last_score=max(each.received_at for each in scores) - start,
        scores=len({(each.activity_id, each.user_id) for each in scores}),
        cpu_seconds=cpu_seconds,
        usage=usage,
    )


def check_gradebook(stage: Stage) -> None:
    lms = stage.site.lms
    user_ids = {person.sub: person.id for person in lms.people().values()}
    with stage.database() as session:
        for activity in lms.activities():
            quiz = session.scalars(select(Quiz).filter_by(key=activity.custom["quiz"])).one()
            shown = {key: round(cell.score, 4) for key, cell in lms.gradebook(activity.id).items()}
            owed = {
                user_ids[participant.student.lms_id]: round(total.earned, 4)
                for participant in participants_with_work(session, quiz)
                if (total := gradebook_total(participant))
            }
            if shown != owed:
                sys.exit(f"The gradebook of quiz {quiz.id} differs from the database.")


def cpu_since(before: dict[str, Usage], stage: Stage) -> dict[str, float]:
    return {name: now.cpu_seconds - before[name].cpu_seconds for name, now in stage.usage().items()}


def say(news: str) -> None:
    print(f"{news}...", file=sys.stderr)


if __name__ == "__main__":
    main()

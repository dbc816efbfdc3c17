"""Times an exam: everyone types, some answers are long, and the timer ends for all at once.

    python -m benchmarks.exam_day --data DIR

Run it from the checkout, on a quiet Linux machine.
"""

import argparse
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from math import ceil

from sqlalchemy import update

from benchmarks.rush import report
from benchmarks.rush.exam import LONG_CHARACTERS, QUESTIONS, Exam, with_long_answers
from benchmarks.rush.measuring import time_rush
from benchmarks.rush.stage import Stage
from benchmarks.rush.staging import positive, say, staged
from benchmarks.rush.students import submit_alone
from benchmarks.rush.typists import Sitting
from grader.evaluation.metrics import markdown_table
from lti_app.core.clock import now
from lti_app.models import Draft, Participant, Terms

MINUTES = 600
# In seconds, one after another: every draft's first saves, typing alone, and submitting too.
SETTLING, TYPING, SUBMITTING = 30, 40, 60

SIZES = (300, 1_000, 3_000, 10_000, 30_000, 100_000)
WINDOW_SECONDS = 600
HEADROOM = 0.7
# The parts that each column of the sizing table stands for.
ROLES = {
    "Web processes": ("web",),
    "Grading cores": ("grading", "training"),
    "Delivery workers": ("delivery",),
    "Database cores": ("database", "broker"),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.exam_day", description=__doc__.splitlines()[0]
    )
    parser.add_argument("--students", type=positive, default=1000)
    with staged(parser) as (stage, exam, options):
        run(stage, exam, options.students)


def run(stage: Stage, exam: Exam, count: int) -> None:
    say("Waiting for the workers to load")
    submit_alone(*stage.seat(exam.sections(1)))
    sections = [with_long_answers(each) for each in exam.sections(count)]
    students = stage.seat(sections, terms=Terms(attempts=1, minutes=MINUTES))
    sitting = Sitting(time.time() + SETTLING + TYPING + SUBMITTING, SUBMITTING)
    end_every_timer(stage, sitting.ends_at)

    with ThreadPoolExecutor(1) as pool:
        before = stage.usage()
        rush = pool.submit(time_rush, stage, students, lambda: sitting.run(students))
        time.sleep(SETTLING)
        settled, start = stage.usage(), time.time()
        time.sleep(TYPING)
        cores = {name: spent / TYPING for name, spent in stage.cpu_since(settled).items()}
        saves = [seconds for at, seconds in sitting.saves if at >= start]
        typed, result = stage.cpu_since(before), rush.result()

    spent = {name: seconds - typed[name] for name, seconds in result.cpu_seconds.items()}
    result = replace(result, cpu_seconds=spent)
    print(
        f"{count:,} students in {len(sections)} quizzes. One answer in ten has "
        f"{LONG_CHARACTERS:,} characters.",
        summary(result, sitting, cores, saves),
        costs(result, cores),
        sizing(result, cores),
        sep="\n\n",
    )


def end_every_timer(stage: Stage, at: float) -> None:
    started_at = datetime.fromtimestamp(at, UTC) - timedelta(minutes=MINUTES)
    with stage.database.begin() as session:
        running = update(Participant).where(Participant.started_at.is_not(None))
        session.execute(running.values(started_at=started_at))
        session.execute(update(Draft).values(due_at=now()))


def summary(
    rush: report.Rush, sitting: Sitting, cores: Mapping[str, float], saves: Sequence[float]
) -> str:
    typing = cores["web"] + cores.get("database", 0)
    submitted = [each for each in rush.waits if each.started_at < sitting.ends_at]
    timed_out = [each for each in rush.waits if each.started_at == sitting.ends_at]
    rows = [
        ("Cores for typing: web server and database", f"{typing:.2f}"),
        (
            "CPU time a save",
            f"{1000 * typing * TYPING / len(saves):.1f} ms",
        ),
        ("Draft saved, p95", f"{1000 * report.p95(saves):,.0f} ms"),
        ("Slowest of the last saves", f"{max(s for _, s in sitting.saves):.1f} s"),
        (
            "Submission acknowledged, p95",
            f"{report.p95([w.acknowledged for w in submitted]):.1f} s",
        ),
        (
            "End of the time to the next page, p95",
            f"{report.p95([w.next_page for w in timed_out]):.1f} s",
        ),
        ("Every score in the gradebook", f"{rush.last_score:,.0f} s"),
        *report.common_rows(rush),
    ]
    return f"{markdown_table(['', 'Measured'], rows)}\n\n{report.outcome(rush)}"


def costs(rush: report.Rush, cores: Mapping[str, float]) -> str:
    count = len(rush.waits)
    rows = [
        (name, f"{1000 * cores[name] / count:.2f}", f"{1000 * seconds / count:.0f}")
        for name, seconds in rush.cpu_seconds.items()
    ]
    return markdown_table(["Part", "Cores for 1,000 typing", "CPU ms a submission"], rows)


def sizing(rush: report.Rush, cores: Mapping[str, float]) -> str:
    count = len(rush.waits)
    roles = {role: parts for role, parts in ROLES.items() if parts[0] in cores}
    needs = [
        sum(cores[part] + rush.cpu_seconds[part] / WINDOW_SECONDS for part in parts) / count
        for parts in roles.values()
    ]
    rows = [
        (
            f"{size:,}",
            *(ceil(size * each / HEADROOM) for each in needs),
            f"{size * rush.stored_bytes / count / 1e6:,.0f} MB",
        )
        for size in SIZES
    ]
    table = markdown_table(["Students", *roles, f"Disk for {QUESTIONS} answers each"], rows)
    return f"Calculated from the figures above, not measured:\n\n{table}"


if __name__ == "__main__":
    main()

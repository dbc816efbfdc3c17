"""The tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

from benchmarks.rush.exam import QUESTIONS
from benchmarks.rush.students import Waits
from benchmarks.rush.usage import Usage
from grader.evaluation.metrics import markdown_table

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


@dataclass(frozen=True)
class Rush:
    waits: Sequence[Waits]
    seconds: float
    # From the first submission.
    last_assessment: float
    last_score: float
    scores: int
    cpu_seconds: Mapping[str, float]
    usage: Mapping[str, Usage]


def p95(values: Sequence[float]) -> float:
    return sorted(values)[ceil(0.95 * len(values)) - 1]


def summary(rush: Rush, idle: Sequence[Waits], bare_rate: float) -> str:
    students = len(rush.waits)
    rate = QUESTIONS * students / rush.last_assessment
    acknowledged = p95([w.acknowledged for w in rush.waits])
    share = f"{rate / bare_rate:.0%} ({rate:.1f} of {bare_rate:.1f} answers a second)"
    rows = [
        ("Submission acknowledged, p95", f"{1000 * acknowledged:,.0f} ms"),
        ("Every score in the gradebook", f"{rush.last_score:,.0f} s"),
        ("Share of the bare grader's throughput", share),
        ("Submission to feedback when idle, p95", f"{p95([w.feedback for w in idle]):.1f} s"),
        ("Web process, peak memory", f"{rush.usage['web'].largest_megabytes:,.0f} MB"),
        ("Grading worker, peak memory", f"{rush.usage['grading'].peak_megabytes:,.0f} MB"),
    ]
    table = markdown_table(["", "Measured"], rows)
    notes = (
        f"{rush.scores:,} of {students:,} scores were sent and equal the database; any others wait "
        "for a teacher to mark an answer that could not be judged. At p95, students had their next "
        f"page after {p95([w.next_page for w in rush.waits]):.2f} s and their feedback after "
        f"{p95([w.feedback for w in rush.waits]):.1f} s. They loaded that page "
        f"{sum(w.pages for w in rush.waits) / students:.1f} times each."
    )
    if QUESTIONS * students / rush.seconds < bare_rate:
        notes += " Answers arrived more slowly than the bare grader works, which caps the share."
    return f"{table}\n\n{notes}"


def costs(rush: Rush, idle_cores: Mapping[str, float], bare_cpu: float) -> str:
    rows = [
        (name, f"{1000 * seconds / len(rush.waits):.0f}", f"{idle_cores[name]:.1%}")
        for name, seconds in rush.cpu_seconds.items()
    ]
    rows.append(("bare grader", f"{1000 * QUESTIONS * bare_cpu:.0f}", "–"))
    return markdown_table(["Part", "CPU ms a submission", "Share of a core when idle"], rows)


def delays(waits: Mapping[str, Sequence[Waits]]) -> str:
    rows = [
        (
            name,
            len(each),
            f"{1000 * max(w.acknowledged for w in each):,.0f} ms",
            f"{max(w.feedback for w in each):.1f} s",
            f"{max(w.finished for w in each):.1f} s",
        )
        for name, each in waits.items()
    ]
    header = [
        "Meanwhile",
        "Students",
        "Slowest acknowledgement",
        "Slowest feedback",
        "Slowest score",
    ]
    return markdown_table(header, rows)


def sizing(rush: Rush) -> str:
    roles = {role: parts for role, parts in ROLES.items() if parts[0] in rush.cpu_seconds}
    seconds = [sum(map(rush.cpu_seconds.get, parts)) / len(rush.waits) for parts in roles.values()]
    rows = [
        (f"{size:,}", *(ceil(size * each / WINDOW_SECONDS / HEADROOM) for each in seconds))
        for size in SIZES
    ]
    table = markdown_table([f"Students in {WINDOW_SECONDS // 60} minutes", *roles], rows)
    return f"Calculated from the CPU times above, not measured:\n\n{table}"

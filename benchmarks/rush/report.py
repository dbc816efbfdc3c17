"""The tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

from benchmarks.rush.exam import QUESTIONS
from benchmarks.rush.students import Waits
from benchmarks.rush.usage import Usage
from grader.evaluation.metrics import markdown_table


@dataclass(frozen=True)
class Rush:
    waits: Sequence[Waits]
    # From the first submission.
    last_assessment: float
    last_score: float
    scores: int
    # For each student, from their last assessment to a page that shows it.
    feedback_lags: Sequence[float]
    cpu_seconds: Mapping[str, float]
    usage: Mapping[str, Usage]
    stored_bytes: int


def p95(values: Sequence[float]) -> float:
    return sorted(values)[ceil(0.95 * len(values)) - 1]


def summary(rush: Rush, idle: Sequence[Waits], bare_rate: float, seconds: float) -> str:
    students = len(rush.waits)
    rate = QUESTIONS * students / rush.last_assessment
    acknowledged = p95([w.acknowledged for w in rush.waits])
    share = f"{rate / bare_rate:.0%} ({rate:.1f} of {bare_rate:.1f} answers a second)"
    rows = [
        ("Submission acknowledged, p95", f"{1000 * acknowledged:,.0f} ms"),
        ("Every score in the gradebook", f"{rush.last_score:,.0f} s"),
        ("Share of the bare grader's throughput", share),
        ("Submission to feedback when idle, p95", f"{p95([w.feedback for w in idle]):.1f} s"),
        *common_rows(rush),
    ]
    notes = outcome(rush)
    if QUESTIONS * students / seconds < bare_rate:
        notes += " Answers arrived more slowly than the bare grader works, which caps the share."
    return f"{markdown_table(['', 'Measured'], rows)}\n\n{notes}"


def common_rows(rush: Rush) -> list[tuple[str, str]]:
    lags, answers = rush.feedback_lags, QUESTIONS * len(rush.waits)
    return [
        ("Feedback ready to shown, p95 and slowest", f"{p95(lags):.1f} s, {max(lags):.1f} s"),
        ("Web process, peak memory", f"{rush.usage['web'].largest_megabytes:,.0f} MB"),
        ("Grading worker, peak memory", f"{rush.usage['grading'].peak_megabytes:,.0f} MB"),
        ("Growth of the database, an answer", f"{rush.stored_bytes / answers / 1000:.1f} KB"),
    ]


def outcome(rush: Rush) -> str:
    students = len(rush.waits)
    return (
        f"{rush.scores:,} of {students:,} scores were sent and equal the database; any others wait "
        "for a teacher to mark an answer that could not be judged. At p95, students had their next "
        f"page after {p95([w.next_page for w in rush.waits]):.2f} s and their feedback after "
        f"{p95([w.feedback for w in rush.waits]):.1f} s. Each loaded that page "
        f"{sum(w.pages for w in rush.waits) / students:.1f} times, and probed "
        f"{sum(w.probes for w in rush.waits) / students:.1f} times."
    )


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


def polls(probe_seconds: float, page_seconds: float) -> str:
    return (
        f"In the web server and the database, a probe takes {1000 * probe_seconds:.1f} ms of CPU "
        f"and the page of feedback {1000 * page_seconds:.0f} ms."
    )

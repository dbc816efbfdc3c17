"""What the benchmarks of Shortmark's own grader share."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from grader.evaluation.datasets import Row
from grader.grading import Grader
from grader.types import Assessment, Label, MarkedAnswer, Question


class DiskCache:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / "evidence.sqlite"
        self._run("CREATE TABLE IF NOT EXISTS evidence (key TEXT PRIMARY KEY, value BLOB)")

    @classmethod
    def at(cls, folder: Path | None) -> "DiskCache | None":
        return cls(folder) if folder else None

    def get(self, key: str) -> bytes | None:
        rows = self._run("SELECT value FROM evidence WHERE key = ?", key)
        return rows[0][0] if rows else None

    def put(self, key: str, value: bytes) -> None:
        self._run("INSERT OR REPLACE INTO evidence VALUES (?, ?)", key, value)

    def _run(self, statement: str, *values: str | bytes) -> list[tuple[bytes]]:
        with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
            database.execute("PRAGMA synchronous = OFF")
            return database.execute(statement, values).fetchall()


def as_marked(rows: Iterable[Row]) -> list[MarkedAnswer]:
    return [
        MarkedAnswer(
            Question(row.question, row.references),
            row.answer,
            row.mark,
            Label(row.label) if row.label else None,
        )
        for row in rows
    ]


def by_question(marked: Sequence[MarkedAnswer]) -> dict[Question, list[int]]:
    rows = defaultdict(list)
    for row, each in enumerate(marked):
        rows[each.question].append(row)
    return rows


def assess_all(
    grader: Grader, unseen: Sequence[MarkedAnswer], marks: Sequence[MarkedAnswer] = ()
) -> list[Assessment]:
    """An assessment of each answer in `unseen`, whose own marks the grader is not shown."""
    results: dict[int, Assessment] = {}
    for question, rows in tqdm(by_question(unseen).items(), unit="question", delay=5, leave=False):
        answers = [unseen[row].answer for row in rows]
        results.update(zip(rows, grader.assess(question, answers, marks), strict=True))
    return [results[row] for row in range(len(unseen))]

"""Small invented answers, each with what a grader must make of it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.evaluation.common import DiskCache
from grader.evaluation.datasets import DataError, read_records, references_of
from grader.evaluation.metrics import markdown_table
from grader.grading import Grader
from grader.types import Assessment, Question

_COLUMNS = ("kind", "question", "reference", "answer", "expect")
_PASSES: dict[str, Callable[[Assessment], bool]] = {
    "full": lambda result: result.mark >= 0.75,
    "partial": lambda result: 0.25 < result.mark < 0.75,
    "none": lambda result: result.mark <= 0.25,
    "not_full": lambda result: result.mark < 0.75,
    "review": lambda result: result.needs_review,
    "full_or_review": lambda result: result.mark >= 0.75 or result.needs_review,
}


@dataclass(frozen=True)
class Case:
    kind: str
    question: Question
    answer: str
    expect: str

    def passes(self, assessment: Assessment) -> bool:
        return _PASSES[self.expect](assessment)


def read_cases(path: Path) -> list[Case]:
    found = []
    for line, row in read_records(path, _COLUMNS):
        if row["expect"] not in _PASSES:
            raise DataError(f"{path}, line {line}: expect must be one of {', '.join(_PASSES)}.")
        question = Question(row["question"], references_of(row))
        found.append(Case(row["kind"], question, row["answer"], row["expect"]))
    return found


def cases(data: Path, cache: Path | None) -> Iterator[str]:
    """Scores every CSV file of cases in the folder."""
    paths = [path for path in sorted(data.glob("*.csv")) if _holds_cases(path)]
    if not paths:
        raise DataError(f"{data} holds no CSV file of cases: none has an expect column.")
    grader = Grader(cache=DiskCache.at(cache))
    for path in paths:
        results = defaultdict(list)
        for case in read_cases(path):
            (assessment,) = grader.assess(case.question, [case.answer])
            passed, is_flagged = case.passes(assessment), assessment.needs_review
            for group in ("all", f"expect {case.expect}", case.kind):
                results[group].append((passed, 1, not passed and not is_flagged, is_flagged))
        order = sorted(results, key=lambda group: (group != "all", " " not in group, group))
        rows = [(group, *map(sum, zip(*results[group], strict=True))) for group in order]
        header = ["Cases", "Passed", "Of", "Failed unflagged", "Flagged"]
        yield f"{path.name}\n\n{markdown_table(header, rows)}"


def _holds_cases(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return "expect" in re.findall(r"\w+", file.readline().lower())

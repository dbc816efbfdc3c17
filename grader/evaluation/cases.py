"""Small invented answers, each with what a grader must make of it."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.evaluation.common import DiskCache
from grader.evaluation.datasets import DataError, read_records
from grader.evaluation.metrics import markdown_table
from grader.grading import Grader
from grader.types import Assessment, Question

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
    for line, row in read_records(path, ("kind", "question", "reference", "answer", "expect")):
        if row["expect"] not in _PASSES:
            raise DataError(f"{path}, line {line}: expect must be one of {', '.join(_PASSES)}.")
        question = Question(row["question"], (row["reference"],))
        found.append(Case(row["kind"], question, row["answer"], row["expect"]))
    return found


def cases(data: Path, cache: Path | None) -> Iterator[str]:
    """Scores every CSV file of cases in the folder."""
    paths = sorted(data.glob("*.csv"))
    if not paths:
        raise DataError(f"{data} holds no CSV file of cases.")
    grader = Grader(cache=DiskCache.at(cache))
    for path in paths:
        results = defaultdict(list)
        for case in read_cases(path):
            passed = case.passes(grader.assess(case.question, [case.answer])[0])
            for group in ("all", f"expect {case.expect}", case.kind):
                results[group].append(passed)
        order = sorted(results, key=lambda group: (group != "all", " " not in group, group))
        rows = [(group, sum(results[group]), len(results[group])) for group in order]
        yield f"{path.name}\n\n{markdown_table(['Cases', 'Passed', 'Of'], rows)}"

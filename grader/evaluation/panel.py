"""The grader on the panel's classes, cold and after a teacher's first marks."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from grader.evaluation.classes import CLASSES, OTHER_CLASSES, load_panel
from grader.evaluation.common import DiskCache, assess_all, model_named
from grader.evaluation.first_marks import COUNTS, split
from grader.evaluation.metrics import is_blunder, markdown_table, score_metrics
from grader.grading import Grader
from grader.scoring.learning import by_question
from grader.types import MarkedAnswer

DRAWS = 5
_NEARLY_NOTHING = 0.25
_HEADER = ["Class", "r", "Length's r", "Bias", "Mean error", "The median's error"]
_HEADER += ["Unflagged", "Blunders among those", "Zeros given full marks, unflagged"]


class Figures(NamedTuple):
    """r is of the expected mark, and the errors are of the mark given."""

    pearson: float
    pearson_of_length: float
    bias: float
    mean_error: float
    mean_error_of_median: float  # NaN when the teacher has marked nothing.
    unflagged: float
    unflagged_blunders: float
    # Of the answers that the teacher gives a quarter of the points or less.
    surely_lifted: float

    def cells(self) -> list[object]:
        shares = [self.unflagged, self.unflagged_blunders, self.surely_lifted]
        return [
            *(self.pearson, self.pearson_of_length, f"{self.bias:+.3f}"),
            *(self.mean_error, self.mean_error_of_median),
            *(None if np.isnan(share) else f"{share:.1%}" for share in shares),
        ]


def panel(
    data: Path,
    cache: Path | None,
    *,
    classes: str = "",
    quick: bool = False,
    cold: bool = False,
    model: str | None = None,
) -> Iterator[str]:
    courses = load_panel(data, classes, quick=quick)
    grader = Grader(model_named(model), DiskCache.at(cache))
    sizes = [
        f"{CLASSES[name].title} {len(course)} ({len(by_question(course))})"
        for name, course in courses.items()
    ]
    yield f"Answers (questions): {', '.join(sizes)}"
    for count in (0,) if cold else COUNTS:
        results = {
            CLASSES[name].title: measure(grader, course, count) for name, course in courses.items()
        }
        title = f"After {count} marks a question" if count else "With no marks"
        yield f"{title}\n\n{table(results)}"


def languages(
    data: Path, cache: Path | None, *, quick: bool = False, cold: bool = False
) -> Iterator[str]:
    return panel(data, cache, classes=",".join(OTHER_CLASSES), quick=quick, cold=cold)


def measure(
    grader: Grader, course: Sequence[MarkedAnswer], count: int, draws: int = DRAWS
) -> Figures:
    """The teacher marks `count` random answers to every question, and the rest are graded."""
    rows = []
    for draw in range(draws if count else 1):
        marks, rest = split(course, count, Random(draw))
        medians = {
            question: np.median([marks[row].mark for row in own])
            for question, own in by_question(marks).items()
        }
        rows += [
            (
                *(true.mark, len(true.answer.split()), medians.get(true.question, np.nan)),
                *(got.mark, got.expected_mark, not got.needs_review),
            )
            for true, got in zip(rest, assess_all(grader, rest, marks), strict=True)
        ]
    true, length, median, given, expected, unflagged = np.array(rows).T
    errors = given - true
    blunders = is_blunder(errors[unflagged > 0])
    lifted = ((given == 1) & (unflagged > 0))[true <= _NEARLY_NOTHING]
    return Figures(
        pearson=score_metrics(true, expected).pearson,
        pearson_of_length=score_metrics(true, length).pearson,
        bias=errors.mean(),
        mean_error=np.abs(errors).mean(),
        mean_error_of_median=np.abs(median - true).mean(),
        unflagged=unflagged.mean(),
        unflagged_blunders=blunders.mean() if blunders.size else np.nan,
        surely_lifted=lifted.mean() if lifted.size else np.nan,
    )


def table(results: Mapping[str, Figures]) -> str:
    rows = dict(results)
    if len(results) > 1:
        rows["Mean"] = Figures(*np.mean(list(results.values()), axis=0))
    return markdown_table(_HEADER, [[name, *each.cells()] for name, each in rows.items()])

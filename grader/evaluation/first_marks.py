"""How the error falls with a teacher's first marks, and how well the grader knows its doubts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from random import Random

import numpy as np

from grader.evaluation.common import DiskCache, as_marked, assess_all
from grader.evaluation.datasets import DataError, load
from grader.evaluation.metrics import is_blunder, markdown_table
from grader.grading import Grader
from grader.scoring.curves import Array
from grader.scoring.learning import by_question
from grader.types import Assessment, MarkedAnswer

COUNTS = (0, 5, 10, 20)
_DRAWS = 3
_HEADER = ["Marks a question", "Mean error", "Bias", "Blunders", "Unflagged"]
_HEADER += ["Blunders among unflagged", "Mean confidence"]


@dataclass(frozen=True)
class Course:
    """Marks are drawn from `pool`. Without `unseen`, the rest of the pool is graded."""

    pool: list[MarkedAnswer]
    unseen: list[MarkedAnswer] | None = None


@dataclass(frozen=True)
class Outcome:
    errors: Array
    confidence: Array
    unflagged: Array

    @classmethod
    def of(cls, pairs: Sequence[tuple[MarkedAnswer, Assessment]]) -> "Outcome":
        rows = [(got.mark - true.mark, got.confidence, not got.needs_review) for true, got in pairs]
        return cls(*np.array(rows).T)

    @property
    def blunders(self) -> Array:
        return is_blunder(self.errors).astype(float)

    def row(self) -> list[object]:
        among = self.blunders @ self.unflagged / max(1, self.unflagged.sum())
        shares = [self.blunders.mean(), self.unflagged.mean(), among, self.confidence.mean()]
        errors = [np.abs(self.errors).mean(), f"{self.errors.mean():+.3f}"]
        return [*errors, *(f"{share:.1%}" for share in shares)]


def first_marks(data: Path, cache: Path | None, plot: Path | None = None) -> Iterator[str]:
    if plot and not find_spec("matplotlib"):
        raise DataError("--plot needs matplotlib. Run `pip install matplotlib`.")
    # SAF's answers are long, so only as many are read as can be drawn.
    saf = split(as_marked(load(data, "saf", "train")), max(COUNTS), Random(0))[0]
    courses = {
        "SciEntsBank, unseen domains": Course(as_marked(load(data, "scientsbank", "test_ud"))),
        "Mohler": Course(as_marked(load(data, "mohler", "all"))),
        "SAF, unseen answers": Course(saf, as_marked(load(data, "saf", "test_ua"))),
    }
    grader = Grader(cache=DiskCache.at(cache))
    results = {}
    for name, course in courses.items():
        results[name] = {count: with_random_marks(grader, course, count) for count in COUNTS}
        rows: list[list[object]] = [[count, *each.row()] for count, each in results[name].items()]
        if not course.unseen:
            chosen = with_chosen_marks(grader, course, 10)
            rows.append(["10, of the grader's choosing", *chosen.row()])
        lost = 1 - np.array([each.mark for each in course.unseen or course.pool])
        constant = [lost.mean(), f"{lost.mean():+.3f}", f"{np.mean(lost >= 0.5):.1%}"]
        rows.append(["Full marks for everyone", *constant, None, None, None])
        yield f"{name}\n\n{markdown_table(_HEADER, rows)}"
    if plot:
        _draw(results, plot)


def split(
    pool: Sequence[MarkedAnswer], count: int, random: Random
) -> tuple[list[MarkedAnswer], list[MarkedAnswer]]:
    """So many answers to each question, and the rest."""
    orders = [random.sample(rows, len(rows)) for rows in by_question(pool).values()]
    first = [pool[row] for order in orders for row in order[:count]]
    return first, [pool[row] for order in orders for row in order[count:]]


def with_random_marks(grader: Grader, course: Course, count: int) -> Outcome:
    pairs: list[tuple[MarkedAnswer, Assessment]] = []
    for draw in range(_DRAWS if count else 1):
        marks, rest = split(course.pool, count, Random(draw))
        unseen = course.unseen or rest
        pairs += zip(unseen, assess_all(grader, unseen, marks), strict=True)
    return Outcome.of(pairs)


def with_chosen_marks(grader: Grader, course: Course, count: int) -> Outcome:
    marks: list[MarkedAnswer] = []
    unseen: list[MarkedAnswer] = []
    for question, rows in by_question(course.pool).items():
        rest = [course.pool[row] for row in rows]
        own: list[MarkedAnswer] = []
        while rest and len(own) < count:
            worth = grader.worth_marking(question, [each.answer for each in rest], own)
            own.append(rest.pop(int(np.argmax(worth))))
        marks, unseen = marks + own, unseen + rest
    return Outcome.of(list(zip(unseen, assess_all(grader, unseen, marks), strict=True)))


def _draw(results: dict[str, dict[int, Outcome]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.8), layout="constrained")
    learning, release = figure.subplots(1, 2)
    for name, outcomes in results.items():
        errors = [np.abs(outcome.errors).mean() for outcome in outcomes.values()]
        (line,) = learning.plot(COUNTS, errors, marker="o", label=name)
        for count, style in [(0, ":"), (10, "-")]:
            blunders = outcomes[count].blunders[
                np.argsort(-outcomes[count].confidence, kind="stable")
            ]
            released = np.arange(1, len(blunders) + 1)
            shown = released > len(blunders) / 20
            x, y = 100 * released / len(blunders), 100 * blunders.cumsum() / released
            release.plot(x[shown], y[shown], style, color=line.get_color())
    learning.set(xlabel="Teacher's marks a question", ylabel="Mean error (share of the points)")
    learning.set(xticks=COUNTS, ylim=(0, None), title="Learning from marks")
    learning.legend(frameon=False)
    release.axhline(10, color="grey", linewidth=0.8)
    release.set(xlabel="Answers released, surest first (%)", ylabel="Off by half or more (%)")
    release.set(xlim=(0, 100), ylim=(0, None), title="With no marks (dotted) and ten (solid)")
    figure.savefig(path, dpi=110)

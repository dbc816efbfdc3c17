"""How often tricks earn full marks, and how many honest answers the guards against them cost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np

from grader.courses.tricks import UNAIDED, attempts_on, builds_on_unaided
from grader.evaluation.common import DiskCache, as_marked
from grader.evaluation.datasets import load
from grader.evaluation.metrics import markdown_table
from grader.evidence.store import EvidenceStore
from grader.evidence.types import Category
from grader.grading import Grader
from grader.scoring.learning import by_question
from grader.types import MarkedAnswer

TRICK_SPLITS = [("scientsbank", "test_uq"), ("scientsbank", "test_ud"), ("mohler", "all")]


def tricks(data: Path, cache: Path | None) -> Iterator[str]:
    """Each trick is tried on every question of SciEntsBank's unseen splits and of Mohler."""
    marked = as_marked(row for name, split in TRICK_SPLITS for row in load(data, name, split))
    yield from measure(marked, DiskCache.at(cache))


def measure(marked: Sequence[MarkedAnswer], cache: DiskCache | None) -> Iterator[str]:
    grader, random = Grader(cache=cache), Random(0)
    results = defaultdict(list)
    for question, rows in by_question(marked).items():
        attempts = attempts_on([marked[row] for row in rows], random)
        marks = dict(zip(attempts, grader.assess(question, [*attempts.values()]), strict=True))
        for name, result in marks.items():
            if builds_on_unaided(name) and marks[UNAIDED].mark == 1:
                continue
            results[name].append((result.mark == 1, result.mark == 1 and not result.needs_review))
    table = [
        (name, len(each), *(f"{share:.1%}" for share in np.mean(each, axis=0)))
        for name, each in results.items()
    ]
    yield markdown_table(["Trick", "Tried", "Full marks", "Full marks, unflagged"], table)

    honest = [(each.question, each.answer) for each in marked if each.mark == 1]
    evidence = EvidenceStore(grader.model.reader, cache).evidence(honest)
    stopped = sum(
        each.category not in (Category.ORDINARY, Category.REFERENCE, Category.BLANK)
        or each.has_note
        or each.is_inconsistent
        for each in evidence
    )
    yield f"Guards stop {stopped} of {len(honest)} correct answers ({stopped / len(honest):.1%})."

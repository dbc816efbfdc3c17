"""How many screens the groups save, and how often their members deserve different marks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np

from grader.evaluation.classes import CLASSES, load_panel
from grader.evaluation.common import DiskCache
from grader.evaluation.first_marks import split
from grader.evaluation.metrics import markdown_table
from grader.grading import Grader
from grader.scoring.learning import by_question
from grader.types import MarkedAnswer

MARKS = 5
_HEADER = ["Class", "Screens saved", "Groups with different marks", "Members to untick"]


def groups(data: Path, cache: Path | None) -> Iterator[str]:
    grader, panel = Grader(cache=DiskCache.at(cache)), load_panel(data)
    for title, by_meaning in (("By meaning", True), ("By wording alone", False)):
        found = {CLASSES[name].title: _groups(grader, c, by_meaning) for name, c in panel.items()}
        found["All"] = [group for each in found.values() for group in each]
        table = markdown_table(_HEADER, [[name, *_figures(each)] for name, each in found.items()])
        yield f"{title}, after {MARKS} marks a question\n\n{table}"


def _groups(grader: Grader, course: Sequence[MarkedAnswer], by_meaning: bool) -> list[list[float]]:
    """The true marks of each group's members."""
    marks, rest = split(course, MARKS, Random(0))
    members = defaultdict(list)
    for question, rows in by_question(rest).items():
        texts = [rest[row].answer for row in rows]
        assessments = grader.assess(question, texts, marks) if by_meaning else []
        for row, group in zip(rows, grader.group(question, texts, assessments), strict=True):
            members[question, group].append(rest[row].mark)
    return list(members.values())


def _figures(found: Sequence[list[float]]) -> list[str | None]:
    shared = [group for group in found if len(group) > 1]
    saved = f"{1 - len(found) / sum(map(len, found)):.0%}"
    if not shared:
        return [saved, None, None]
    odd = [len(group) - max(Counter(group).values()) for group in shared]
    mixed = f"{np.count_nonzero(odd)} of {len(shared)}"
    return [saved, mixed, f"{sum(odd) / sum(map(len, shared)):.0%}"]

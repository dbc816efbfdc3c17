"""The panel: seeded samples of real classes that nothing shipped was fitted on."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from random import Random

from grader.evaluation.common import as_marked
from grader.evaluation.datasets import DataError, Row, load
from grader.types import MarkedAnswer

# A question needs answers left to grade once the teacher has marked twenty.
_MIN_ANSWERS = 25
_QUICK_ANSWERS = 25


@dataclass(frozen=True)
class Source:
    """Where a class is, and the most questions, and answers to each, that are taken from it."""

    title: str
    split: str
    questions: int
    answers: int
    quick_questions: int


CLASSES = {
    "scientsbank": Source("SciEntsBank", "test_uq", questions=15, answers=40, quick_questions=8),
    "mohler": Source("Mohler", "all", questions=24, answers=30, quick_questions=8),
    "khan": Source("Khan", "all", questions=20, answers=40, quick_questions=8),
    "sprag": Source("SPRAG", "all", questions=20, answers=35, quick_questions=8),
    "asap": Source("ASAP", "odd_prompts", questions=5, answers=70, quick_questions=5),
    "saf_german": Source("German", "all", questions=8, answers=40, quick_questions=4),
    "pt_asag": Source("Portuguese", "sample", questions=10, answers=30, quick_questions=4),
    "chinese_ads": Source("Chinese", "all", questions=10, answers=30, quick_questions=4),
    "indonesian": Source("Indonesian", "all", questions=10, answers=30, quick_questions=4),
}
ENGLISH_CLASSES, OTHER_CLASSES = list(CLASSES)[:5], list(CLASSES)[5:]


def load_panel(
    data: Path, classes: str = "", *, quick: bool = False
) -> dict[str, list[MarkedAnswer]]:
    """These classes, as "khan,asap", or the English ones. The quick sample is part of the full."""
    names = [name.strip().lower() for name in classes.split(",") if name.strip()]
    if unknown := [name for name in names if name not in CLASSES]:
        raise DataError(f"There is no class {unknown[0]!r}. Choose from {', '.join(CLASSES)}.")
    return {name: as_marked(sample(data, name, quick=quick)) for name in names or ENGLISH_CLASSES}


def sample(data: Path, name: str, *, quick: bool = False, answers: int = 0) -> list[Row]:
    """One class's rows, question by question. `answers` takes so many to each, for its usual."""
    source, random = CLASSES[name], Random(0)
    rows_of = defaultdict(list)
    for row in load(data, name, source.split):
        rows_of[row.question_id].append(row)
    questions = [rows for rows in rows_of.values() if len(rows) >= _MIN_ANSWERS]
    if not questions:
        raise DataError(f"No question in {data / name} has {_MIN_ANSWERS} answers.")
    random.shuffle(questions)
    for rows in questions:
        random.shuffle(rows)
    if quick:
        return [
            row for rows in questions[: source.quick_questions] for row in rows[:_QUICK_ANSWERS]
        ]
    return [
        row for rows in questions[: source.questions] for row in rows[: answers or source.answers]
    ]

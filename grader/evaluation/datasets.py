"""The public sets of marked answers, read from DIR/<set>/<split>.csv."""

import csv
import io
import math
from dataclasses import dataclass
from pathlib import Path

from grader.types import Label

SPLITS = {
    "scientsbank": ("train", "test_ua", "test_uq", "test_ud"),
    "beetle": ("train", "test_ua", "test_uq"),
    "mohler": ("all",),
    "saf": ("train", "test_ua"),
    "khan": ("all",),
    "sprag": ("all",),
    "asap": ("odd_prompts",),
    "saf_german": ("all",),
    "pt_asag": ("sample",),
    "chinese_ads": ("all",),
    "indonesian": ("all",),
}
SPLIT_NAMES = {
    "test_ua": "Unseen answers",
    "test_uq": "Unseen questions",
    "test_ud": "Unseen domains",
}
LABELS = tuple(label.value for label in Label)

_TEXT_COLUMNS = ("question_id", "question", "reference", "answer")
_MARK_COLUMNS = {
    "scientsbank": ("label",),
    "beetle": ("label", "other_references"),
    "mohler": ("score", "assignment"),
    "saf": ("score", "max_score"),
    "khan": ("score", "max_score", "other_references"),
    "sprag": ("score", "max_score"),
    "asap": ("score", "max_score", "other_references"),
    "saf_german": ("score", "max_score"),
    "pt_asag": ("score", "max_score", "other_references"),
    "chinese_ads": ("score", "max_score", "other_references"),
    "indonesian": ("score", "max_score"),
}
_MOHLER_MAX_SCORE = 5.0
_MARKS = {"correct": 1.0, "partially_correct_incomplete": 0.5}


class DataError(ValueError):
    """A benchmark's input is missing or malformed. The message names the file and the cause."""


@dataclass(frozen=True, slots=True)
class Row:
    """A marked answer. Where the set has only labels, the score is 1, ½ (partial) or 0."""

    question_id: str
    question: str
    references: tuple[str, ...]
    answer: str
    score: float
    max_score: float = 1.0
    label: str = ""  # SciEntsBank and Beetle
    assignment: str = ""  # Mohler

    @property
    def reference(self) -> str:
        return self.references[0]

    @property
    def mark(self) -> float:
        return self.score / self.max_score


def collapse(label: str, ways: int) -> str:
    """A 5-way label as SemEval's 2-, 3- or 5-way task has it."""
    kept = {2: ("correct",), 3: ("correct", "contradictory"), 5: LABELS}[ways]
    return label if label in kept else "incorrect"


def load(data: Path, name: str, split: str) -> list[Row]:
    """One split of one set, in the file's order. `SPLITS` lists them."""
    path = data / name / f"{split}.csv"
    columns = (*_TEXT_COLUMNS, *_MARK_COLUMNS[name])
    rows = []
    for line, record in read_records(path, columns):
        try:
            rows.append(_row({column: record[column] for column in columns}))
        except ValueError as error:
            raise DataError(f"{path}, line {line}: {error}.") from error
    return rows


def read_records(path: Path, columns: tuple[str, ...]) -> list[tuple[int, dict[str, str]]]:
    """The line number and cells of each record in a UTF-8 CSV file that has these columns."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8. Save it as CSV in UTF-8.") from error
    reader = csv.reader(io.StringIO(text), strict=True)
    try:
        lines = [(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
    except csv.Error as error:
        raise DataError(
            f"{path}, line {reader.line_num}: not comma-separated values ({error})."
        ) from error
    if len(lines) < 2:
        raise DataError(f"{path} has no rows.")
    header = [name.strip().lower() for name in lines[0][1]]
    if wrong := [column for column in columns if header.count(column) != 1]:
        raise DataError(
            f"{path} must start with a comma-separated header that has each of these "
            f"columns once: {', '.join(wrong)}."
        )
    records = []
    for line, cells in lines[1:]:
        if len(cells) != len(header):
            raise DataError(f"{path}, line {line}: {len(cells)} cells for {len(header)} columns.")
        records.append((line, dict(zip(header, map(str.strip, cells), strict=True))))
    return records


def references_of(record: dict[str, str]) -> tuple[str, ...]:
    others = map(str.strip, record.get("other_references", "").split(" || "))
    return (record["reference"], *filter(None, others))


def is_number(text: str | bytes) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _row(record: dict[str, str]) -> Row:
    for column, value in record.items():
        if not value and column not in ("answer", "other_references"):
            raise ValueError(f"{column} is empty")
    label = record.get("label", "")
    if label:
        if label not in LABELS:
            raise ValueError(f"the label {label!r} is not one of {', '.join(LABELS)}")
        score, max_score = _MARKS.get(label, 0.0), 1.0
    else:
        score = _number(record, "score")
        max_score = _number(record, "max_score") if "max_score" in record else _MOHLER_MAX_SCORE
        if max_score <= 0 or not 0 <= score <= max_score:
            raise ValueError(f"a score of {score:g} out of {max_score:g} is impossible")
    return Row(
        question_id=record["question_id"],
        question=record["question"],
        references=references_of(record),
        answer=record["answer"],
        score=score,
        max_score=max_score,
        label=label,
        assignment=record.get("assignment", ""),
    )


def _number(record: dict[str, str], column: str) -> float:
    if not is_number(record[column]) or not math.isfinite(float(record[column])):
        raise ValueError(f"{column} is {record[column]!r}, not a number such as 2.5")
    return float(record[column])

"""What the benchmarks of Shortmark's own grader share."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from tqdm import tqdm

from grader.evaluation.datasets import DataError, Row
from grader.evidence.readers import READERS
from grader.grading import Grader
from grader.model import Model, base_of
from grader.scoring.learning import by_question
from grader.types import Assessment, Label, MarkedAnswer, ModelError, Question


class DiskCache:
    """A file for each entry. Several processes may share a folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / "entries"
        self.folder.mkdir(parents=True, exist_ok=True)

    @classmethod
    def at(cls, folder: Path | None) -> "DiskCache | None":
        return cls(folder) if folder else None

    def get(self, key: str) -> bytes | None:
        return path.read_bytes() if (path := self.folder / key).exists() else None

    def put(self, key: str, value: bytes) -> None:
        partial = self.folder / f"{os.getpid()}.part"
        partial.write_bytes(value)
        partial.replace(self.folder / key)


def model_named(name: str | None) -> Model:
    """The base model of the reader with this name, or the model in this folder."""
    if name is None:
        return Model.base()
    readers = {reader.id: reader for reader in READERS if reader.base_model}
    if name in readers:
        return base_of(readers[name])
    if not Path(name).is_dir():
        raise DataError(f"{name} is neither a model's folder nor a reader ({', '.join(readers)}).")
    try:
        return Model.load(name)
    except ModelError as error:
        raise DataError(str(error)) from error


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


def assess_all(
    grader: Grader, unseen: Sequence[MarkedAnswer], marks: Sequence[MarkedAnswer] = ()
) -> list[Assessment]:
    """An assessment of each answer in `unseen`, whose own marks the grader is not shown."""
    results: dict[int, Assessment] = {}
    for question, rows in tqdm(by_question(unseen).items(), unit="question", delay=5, leave=False):
        answers = [unseen[row].answer for row in rows]
        opinions = [unseen[row].opinion for row in rows]
        results.update(zip(rows, grader.assess(question, answers, marks, opinions), strict=True))
    return [results[row] for row in range(len(unseen))]

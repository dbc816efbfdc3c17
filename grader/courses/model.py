"""A model with any word vectors of its course, and a grader that uses both."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from safetensors import SafetensorError

from grader.courses import file
from grader.courses.words import PARTS, CourseWords
from grader.evidence.validation import validate_answers
from grader.grading import Grader
from grader.model import Model, from_files, to_files
from grader.types import Assessment, Cache, MarkedAnswer, ModelError, Opinion, Question


@dataclass(frozen=True)
class CourseModel:
    model: Model
    words: CourseWords | None = None

    @classmethod
    def base(cls) -> "CourseModel":
        return cls(Model.base())

    @cached_property
    def version(self) -> str:
        if self.words is None:
            return self.model.version
        digest = hashlib.sha256(b"".join(self.words.parts().values())).hexdigest()
        return f"{self.model.version}+{digest[:6]}"

    @property
    def encoders(self) -> str:
        return self.model.reader.encoders

    def to_bytes(self) -> bytes:
        return file.pack(to_files(self.model) | (self.words.parts() if self.words else {}))

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> "CourseModel":
        """Errors call the file `name`."""
        parts = file.unpack(data, name)
        model = from_files(parts, name)
        try:
            return cls(model, CourseWords.from_parts(parts) if parts.keys() & PARTS else None)
        except (ValueError, KeyError, TypeError, SafetensorError) as error:
            raise ModelError(f"{name} is damaged: its word vectors cannot be read.") from error


class CourseGrader(Grader):
    def __init__(self, model: CourseModel, cache: Cache | None = None) -> None:
        super().__init__(model.model, cache)
        self._course_model = model

    def assess(
        self,
        question: Question,
        answers: Sequence[str],
        marks: Sequence[MarkedAnswer] = (),
        opinions: Sequence[Opinion | None] = (),
    ) -> list[Assessment]:
        words = self._course_model.words
        if words is None:
            return super().assess(question, answers, marks, opinions)
        validate_answers(answers, opinions)
        by_strictness = defaultdict(list)
        for row, answer in enumerate(answers):
            by_strictness[words.strictness(question, answer)].append(row)
        results: dict[int, Assessment] = {}
        for strictness, rows in by_strictness.items():
            assessments = super().assess(
                replace(question, strictness=strictness),
                [answers[row] for row in rows],
                marks,
                [opinions[row] for row in rows if opinions],
            )
            results.update(zip(rows, assessments, strict=True))
        version = self._course_model.version
        return [replace(results[row], model_version=version) for row in range(len(answers))]

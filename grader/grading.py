"""The grader's front door."""

from collections.abc import Sequence

import numpy as np

from grader.evidence.store import EvidenceStore, validate_question
from grader.evidence.types import Category, Evidence
from grader.model import Model
from grader.networks.encoder import Vectors
from grader.scoring.learning import question_key
from grader.scoring.scorer import Scorer
from grader.types import Assessment, Cache, MarkedAnswer, Question


class Grader:
    """Marks answers. Cheap to make, as all graders share the encoders. Use one in each thread."""

    def __init__(self, model: Model | None = None, cache: Cache | None = None) -> None:
        self.model = model or Model.base()
        self._store = EvidenceStore(self.model.reader, cache)

    def assess(
        self, question: Question, answers: Sequence[str], marks: Sequence[MarkedAnswer] = ()
    ) -> list[Assessment]:
        """One assessment for each answer. `marks` are the teacher's, oldest first."""
        validate_question(question)
        scorer = Scorer(self.model, question, marks, self._marked_evidence(marks))
        return list(map(scorer.assess, answers, self._evidence(question, answers)))

    def worth_marking(
        self, question: Question, answers: Sequence[str], marks: Sequence[MarkedAnswer] = ()
    ) -> list[float]:
        """From 0 to 1: high where the grader is unsure and many unmarked answers are alike."""
        assessments = self.assess(question, answers, marks)
        doubt = np.array([1 - assessment.confidence for assessment in assessments])
        evidence = self._evidence(question, answers)
        rows = [row for row, each in enumerate(evidence) if each.blocks and doubt[row]]
        if rows:
            key = question_key(question)
            own = self._marked_evidence([m for m in marks if question_key(m.question) == key])
            open_ = np.array([evidence[row].blocks["meaning"] for row in rows], np.float32)
            done = [each.blocks["meaning"] for each in own if each.blocks]
            sample = slice(None, None, 1 + len(rows) // 1000)
            reach = _likeness(open_, open_[sample]) @ doubt[rows][sample]
            covered = _likeness(open_, np.array(done, np.float32)).max(axis=1) if done else 0
            doubt[rows] *= (0.5 + 0.5 * reach / reach.max()) * (1 - 0.7 * covered)
        return doubt.tolist()

    def group(self, question: Question, answers: Sequence[str]) -> list[int]:
        """A number for each answer, shared by those whose differences should not change a mark."""
        numbers: dict[object, int] = {}
        return [
            numbers.setdefault(
                row if each.category is Category.FAILED else each.group, len(numbers)
            )
            for row, each in enumerate(self._evidence(question, answers))
        ]

    def _evidence(self, question: Question, answers: Sequence[str]) -> list[Evidence]:
        return self._store.evidence([(question, answer) for answer in answers])

    def _marked_evidence(self, marks: Sequence[MarkedAnswer]) -> list[Evidence]:
        validate_marks(marks)
        return self._store.evidence([(marked.question, marked.answer) for marked in marks])


def validate_marks(marks: Sequence[MarkedAnswer]) -> None:
    for marked in marks:
        if not 0 <= marked.mark <= 1:
            raise ValueError(f"A mark is a share of the points, from 0 to 1, not {marked.mark}.")


def _likeness(vectors: Vectors, others: Vectors) -> Vectors:
    return np.exp(8 * (np.minimum(vectors @ others.T, 1) - 1))

"""Fits a course's model on its teachers' marks."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from grader.beliefs import first_belief
from grader.grading import check_marks
from grader.head import fit_head, label_shares
from grader.learning import Lesson, learn, question_key
from grader.marks import DEFAULT_STEP, step_of
from grader.model import Model
from grader.store import EvidenceStore, Progress
from grader.types import Cache, MarkedAnswer

FEWEST_MARKS = 10
# A question's own weights are an average over its marked answers. Fewer would be too personal.
_FEWEST_FOR_A_QUESTION = 5
_SCRATCH_FREEDOM = {"entailment": 0.3, "ideas": 0.2, "nearness": 0.2, "extra": 0.2}
_SCRATCH_FREEDOM |= {"token": 0.05, "sentence": 0.015, "state": 0.04}


def train(
    marked: Sequence[MarkedAnswer],
    *,
    from_scratch: bool = False,
    cache: Cache | None = None,
    progress: Progress | None = None,
) -> Model:
    """The base model, corrected by these marks.

    With `from_scratch`, no other graded answers are behind the model: it has a head of its own,
    over the entailment network as it was before tuning.
    """
    check_marks(marked)
    _check_enough(marked)
    store = EvidenceStore(cache, tuned=not from_scratch)
    evidence = store.evidence([(each.question, each.answer) for each in marked], progress)
    usable = [pair for pair in zip(marked, evidence, strict=True) if pair[1].can_teach]
    if not usable:
        raise ValueError(
            "There is nothing to learn from: every marked answer is blank, unreadable, "
            "or a copy of its reference or question."
        )

    if from_scratch:
        shares = np.array([label_shares(each) for each, _ in usable])
        head = fit_head([each for _, each in usable], shares, _SCRATCH_FREEDOM)
    else:
        head = Model.base().head
    lessons = [Lesson(m, each, first_belief(head, m.question, each)) for m, each in usable]
    correction = learn(lessons, fewest=_FEWEST_FOR_A_QUESTION)
    name = "scratch" if from_scratch else "course"
    return Model.assemble(name, head, correction, _steps(marked), tuned=not from_scratch)


def _check_enough(marked: Sequence[MarkedAnswer]) -> None:
    if len(marked) < FEWEST_MARKS:
        raise ValueError(
            f"Training needs at least {FEWEST_MARKS} marked answers, not {len(marked)}."
        )
    if len({each.mark for each in marked}) == 1:
        raise ValueError(
            f"All {len(marked)} answers have the same mark. Training needs better and worse ones."
        )


def _steps(marked: Sequence[MarkedAnswer]) -> dict[str, float]:
    marks = defaultdict(list)
    for each in marked:
        marks[question_key(each.question)].append(each.mark)
    steps = {
        key: step_of(own) or 0.1 for key, own in marks.items() if len(own) >= _FEWEST_FOR_A_QUESTION
    }
    return steps | {"course": step_of([each.mark for each in marked], share=0.9) or DEFAULT_STEP}

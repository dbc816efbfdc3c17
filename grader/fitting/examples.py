"""Examples for tuning, and the public answers that they come from."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from grader.evaluation.common import as_marked
from grader.evaluation.datasets import load
from grader.scoring.head import label_shares
from grader.types import Label, MarkedAnswer

# One question in this many is kept from tuning, to fit and calibrate the head on.
_HOLD_OUT_ONE_IN = {"scientsbank": 7, "beetle": 5, "saf": 2}

# A share for each label.
Target = tuple[float, ...]
# A prompt, its reference, and answers to choose from. An empty answer is an edit that failed.
Draft = tuple[str, str, list[tuple[str, Target]]]


def _one_hot(label: Label) -> Target:
    return tuple(float(label is other) for other in Label)


CORRECT = _one_hot(Label.CORRECT)
PARTIAL = _one_hot(Label.PARTIALLY_CORRECT)
CONTRADICTORY = _one_hot(Label.CONTRADICTORY)
IRRELEVANT = _one_hot(Label.IRRELEVANT)
# Wrong, whether one calls it contradictory or irrelevant.
WRONG = (0.0, 0.0, 0.5, 0.5, 0.0)
# Word salad teaches only its own output: the labels stay lenient about grammar.
SALAD = (0.0,) * len(Label)


@dataclass(frozen=True)
class Sample:
    prompt: str
    reference: str
    answer: str
    target: Target


def read_training(data: Path, name: str) -> tuple[list[MarkedAnswer], list[MarkedAnswer]]:
    """A data set's training split: the answers to tune on, and those held out by question."""
    rows = load(data, name, "train")
    questions = sorted(
        {row.question_id for row in rows}, key=lambda key: hashlib.sha256(key.encode()).digest()
    )
    held = set(questions[:: _HOLD_OUT_ONE_IN[name]])
    tuning = as_marked(row for row in rows if row.question_id not in held)
    return tuning, as_marked(row for row in rows if row.question_id in held)


def sample_of(marked: MarkedAnswer) -> Sample:
    """The answer beside the reference that shares most words with it."""
    words = set(marked.answer.lower().split())

    def jaccard(reference: str) -> float:
        others = set(reference.lower().split())
        return len(words & others) / len(words | others)

    reference = max(marked.question.references, key=jaccard)
    return Sample(marked.question.prompt, reference, marked.answer, label_shares(marked))

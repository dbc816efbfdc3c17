"""Learns from a teacher's ticks which answers say each idea, and which make each mistake."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grader.evidence.types import Category, Evidence, IdeaEvidence
from grader.scoring import ordinal
from grader.scoring.curves import CURVE_LENGTH, Array, curve_of
from grader.scoring.rubric import credit_for
from grader.types import MarkedAnswer, Question

_INTERCEPT_SCALE = 1.5
_PRIOR_SCALE = {"meaning": 4.0, "words": 4.0}
# The probability of a mistake that the reader saw, and of one that it did not.
_SEEN, _UNSEEN = 0.85, 0.1


class TickCorrection:
    """A logistic regression for each item of a question's rubric that has been weighed."""

    def __init__(self, question: Question, own: Sequence[tuple[MarkedAnswer, Evidence]]) -> None:
        self._question = question
        count = len(question.ideas) + len(question.wrong_answers)
        ticked = [(m.ticks, each) for m, each in own if len(m.ticks) == count and _is_read(each)]
        self._weights: dict[int, Array] = {}
        for item in range(count):
            if cases := [(ticks[item], each) for ticks, each in ticked if ticks[item] is not None]:
                before = np.array([[self._probabilities(each)[item]] for _, each in cases])
                self._weights[item] = ordinal.fit(
                    np.array([_features(each) for _, each in cases]),
                    ordinal.log_odds(before).repeat(CURVE_LENGTH, axis=1),
                    curve_of([float(bool(tick)) for tick, _ in cases]),
                ).mean(axis=1)

    def apply(self, evidence: Evidence) -> tuple[Evidence, tuple[int, ...]]:
        """The evidence as the teacher would tick it, and the positions of its known mistakes."""
        if not (self._weights and _is_read(evidence)):
            return evidence, () if evidence.wrong_answer is None else (evidence.wrong_answer,)
        before, features = self._probabilities(evidence), _features(evidence)
        shifts = np.zeros(len(before))
        shifts[[*self._weights]] = [features @ weights for weights in self._weights.values()]
        after, count = ordinal.shifted(before, shifts).tolist(), len(self._question.ideas)
        made = tuple(at for at, probability in enumerate(after[count:]) if probability > 0.5)
        if count:
            found = zip(evidence.ideas, after, strict=False)
            evidence = replace(evidence, ideas=tuple(_found(*pair) for pair in found))
        if evidence.category is Category.KNOWN_WRONG and not made:
            evidence = replace(evidence, category=Category.ORDINARY)
        return replace(evidence, wrong_answer=made[0] if made else None), made

    def _probabilities(self, evidence: Evidence) -> Array:
        ideas = [idea.found for idea in evidence.ideas] if self._question.ideas else []
        mistakes = range(len(self._question.wrong_answers))
        seen = [_SEEN if at == evidence.wrong_answer else _UNSEEN for at in mistakes]
        return np.array([*ideas, *seen])


def mistakes_ticked(marked: MarkedAnswer) -> tuple[int, ...]:
    return tuple(at for at, tick in enumerate(marked.ticks[len(marked.question.ideas) :]) if tick)


def before_mistakes(marked: MarkedAnswer) -> MarkedAnswer:
    """With the mark that its ideas earned. The grader takes off what mistakes cost by itself."""
    question = marked.question
    made = [question.wrong_answers[at] for at in mistakes_ticked(marked)]
    if not any(mistake.lowers_marks for mistake in made):
        return marked
    if question.ideas:
        return replace(marked, mark=credit_for(question, marked.ticks[: len(question.ideas)]))
    return replace(marked, mark=float(marked.mark > 0))


def with_ticks(evidence: Evidence, marked: MarkedAnswer) -> Evidence:
    """The evidence on an answer that the teacher has ticked, with what they found in it."""
    if not (marked.ticks and marked.question.ideas):
        return evidence
    ideas = zip(evidence.ideas, marked.ticks, strict=False)
    ticked = tuple(i if tick is None else _found(i, float(tick)) for i, tick in ideas)
    return replace(evidence, ideas=ticked)


def _found(idea: IdeaEvidence, probability: float) -> IdeaEvidence:
    return replace(idea, found=probability, contradicted=min(idea.contradicted, 1 - probability))


def _is_read(evidence: Evidence) -> bool:
    return bool(evidence.blocks) and evidence.category in (Category.ORDINARY, Category.KNOWN_WRONG)


def _features(evidence: Evidence) -> Array:
    blocks = [evidence.blocks[name].astype(float) * size for name, size in _PRIOR_SCALE.items()]
    return np.concatenate([[_INTERCEPT_SCALE], *blocks])

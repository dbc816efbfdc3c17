"""A head's prediction of an answer's mark, before any correction."""

import numpy as np

from grader.evidence.comparison import apply_rules
from grader.evidence.rules import RuleResult
from grader.evidence.types import Evidence
from grader.scoring.curves import CURVE_LENGTH, Array, curve_of
from grader.scoring.explanation import clearest_first
from grader.scoring.head import Head
from grader.scoring.rubric import on_step
from grader.types import Question

_LABEL_CURVES = curve_of([1, 0.5, 0, 0, 0])


def predict(head: Head, question: Question, evidence: Evidence) -> Array:
    labels = apply_rules(head.predict_proba(evidence), evidence.rule_result)
    curve = np.array(labels) @ _LABEL_CURVES
    if question.ideas and evidence.rule_result is not RuleResult.SAME:
        curve = _curve_of_ideas(evidence, labels.correct, question)
    return np.append(curve, [labels.contradictory, labels.irrelevant, labels.non_domain])


def _curve_of_ideas(evidence: Evidence, correct: float, question: Question) -> Array:
    """A marker who credits one idea would credit any that is said more clearly."""
    curve, total, below = np.zeros(CURVE_LENGTH), 0.0, curve_of(0)
    for idea in clearest_first(evidence):
        total += idea.share * question.ideas_total
        reached = curve_of(on_step(total, question.step))
        # An answer that plainly matches a reference has every idea, in whatever words.
        found = idea.found + (1 - idea.found) * correct**3
        curve, below = curve + found * (reached - below), reached
    return curve

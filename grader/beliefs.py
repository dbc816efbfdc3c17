"""What a model believes of an answer's mark, before any marks that it was not trained on."""

import numpy as np

from grader.checks import Check
from grader.comparison import apply_check
from grader.evidence import Evidence
from grader.head import Head
from grader.marks import CURVE_LENGTH, Array, curve_of, on_step
from grader.types import Question

_LABEL_CURVES = curve_of([1, 0.5, 0, 0, 0])


def first_belief(head: Head, question: Question, evidence: Evidence) -> Array:
    chances = apply_check(head.chances(evidence), evidence.check)
    curve = chances @ _LABEL_CURVES
    if question.ideas and evidence.check is not Check.SAME:
        curve = _curve_of_ideas(evidence, chances[0], question.step)
    return np.concatenate([curve, chances[2:]])


def _curve_of_ideas(evidence: Evidence, is_right: float, step: float | None) -> Array:
    """A marker who credits one idea would credit any that is said more clearly."""
    ideas = sorted(evidence.ideas, key=lambda idea: -idea.found)
    curve, total, below = np.zeros(CURVE_LENGTH), 0.0, curve_of(0)
    for idea in ideas:
        total += idea.share
        reached = curve_of(on_step(total, step))
        # An answer that plainly matches a reference has every idea, in whatever words.
        found = idea.found + (1 - idea.found) * is_right**3
        curve, below = curve + found * (reached - below), reached
    return curve

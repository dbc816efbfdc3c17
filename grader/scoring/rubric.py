"""The mark that a rubric's ticks earn. Imports nothing heavy."""

import math
from collections.abc import Iterable, Sequence

from grader.types import Question, WrongAnswer

_ROUNDING = 1e-6


def on_step(share: float, step: float | None) -> float:
    """The nearest multiple of the step, if any, ties upward. Full marks are always a step."""
    nearest = math.floor(share / step + 0.5 + _ROUNDING) * step if step else share
    return (
        1.0 if nearest > 1 - _ROUNDING or 1 - share <= abs(nearest - share) else round(nearest, 12)
    )


def credit_for(question: Question, said: Sequence[bool | None]) -> float:
    """What these of its ideas earn, before any mistake."""
    shares = [idea.share for idea in question.ideas]
    earned = sum(share for share, is_said in zip(shares, said, strict=True) if is_said)
    return on_step(question.ideas_total * earned / sum(shares), question.step)


def after_mistakes(credit: float, mistakes: Iterable[WrongAnswer], step: float | None) -> float:
    made = list(mistakes)
    if penalty := sum(mistake.penalty for mistake in made):
        credit = on_step(max(credit - penalty, 0.0), step)
    # A cap comes last, so that rounding never lifts a mark over it.
    return min([credit, *(mistake.cap for mistake in made if mistake.cap is not None)])

"""The marks on offer for a question, and the key for each."""

import math
from typing import NamedTuple

from lti_app.models import Question

_HALF = 0.5
_MOST_STEPS = 20


class Step(NamedTuple):
    share: float
    # The first is shown on the button.
    keys: list[str]


def steps_of(question: Question) -> list[Step]:
    """A digit gives that many points where it can. Otherwise digits count steps up from nothing."""
    points, step = question.points, question.wording.step
    fits_digits = points < 10 and float(points).is_integer()
    size = max(step or (1 / points if fits_digits else _HALF), 1 / _MOST_STEPS)
    below_full = (round(count * size, 12) for count in range(math.ceil(1 / size - 1e-6)))
    shares = sorted({*below_full, 1.0 if step else _HALF, 1.0})

    whole = {s: round(s * points) for s in shares if abs(s * points - round(s * points)) < 1e-6}
    if fits_digits and set(shares) <= {*whole, _HALF}:
        digits = whole
    else:
        digits = {share: count for count, share in enumerate(shares[:10])}
    letters = {_HALF: "h", 1.0: "f"}
    return [Step(s, [str(keys[s]) for keys in (digits, letters) if s in keys]) for s in shares]

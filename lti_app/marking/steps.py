"""The marks on offer for a question, and the key for each."""

import math
from typing import NamedTuple

from lti_app.models import Question, Wording

_HALF = 0.5
_MAX_STEPS = 20


class Step(NamedTuple):
    share: float
    # The first is shown on the button.
    keys: list[str]


def steps_of(question: Question) -> list[Step]:
    """A digit gives that many points where it can. Otherwise digits count steps up from nothing."""
    points, step = question.points, question.wording.step
    fits_digits = points < 10 and float(points).is_integer()
    size = max(step or (1 / points if fits_digits else _HALF), 1 / _MAX_STEPS)
    below_full = (round(count * size, 12) for count in range(math.ceil(1 / size - 1e-6)))
    shares = sorted({*below_full, 1.0 if step else _HALF, 1.0})

    if not step and (earned := _sums_of_shares(question.wording)):
        is_whole = len(_whole(earned, points)) == len(earned)
        shares = sorted({*shares, *earned}) if fits_digits and is_whole else earned
        fits_digits = is_whole and points <= 10

    whole = _whole(shares, points)
    if fits_digits and set(shares) <= {*whole, _HALF}:
        digits = {share: digit for share, digit in whole.items() if digit < 10}
    else:
        digits = {share: count for count, share in enumerate(shares[:10])}
    letters = {_HALF: "h", 1.0: "f"}
    return [Step(s, [str(keys[s]) for keys in (digits, letters) if s in keys]) for s in shares]


def _whole(shares: list[float], points: float) -> dict[float, int]:
    """The shares that are whole numbers of points."""
    return {s: round(s * points) for s in shares if abs(s * points - round(s * points)) < 1e-6}


def _sums_of_shares(wording: Wording) -> list[float]:
    """Every mark that some of the ideas earn together, unless they are too many for buttons."""
    if len(wording.ideas or []) < 2 or wording.kind.is_final:
        return []
    sums = {0.0: 0.0}
    for idea in wording.ideas:
        # Keyed by a rounded value, as sums of thirds differ in their last digits.
        sums = {round(s + idea["share"], 6): s + idea["share"] for s in sums.values()} | sums
        if len(sums) > _MAX_STEPS + 1:
            return []
    return sorted(round(each, 12) for each in sums.values())

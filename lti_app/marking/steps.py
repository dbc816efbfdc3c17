"""The marks on offer for a question, and the key for each."""

import math
from typing import NamedTuple

from lti_app.models import Question, Wording

_HALF = 0.5
_MAX_STEPS = 20
# Pressed before a digit, it adds half a point.
_AND_A_HALF = "."


class Step(NamedTuple):
    share: float
    # The first is shown on the button.
    keys: list[str]


def steps_of(question: Question) -> list[Step]:
    """A digit gives that many points, and nothing else."""
    points, step = question.points, question.wording.step
    earned = [] if step else _sums_of_shares(question.wording)
    in_half_points = 2 * points <= _MAX_STEPS and all(
        _halves(s * points) is not None for s in [*earned, 1]
    )
    size = max(step or (_HALF / points if in_half_points else _HALF), 1 / _MAX_STEPS)
    below_full = (round(count * size, 12) for count in range(math.ceil(1 / size - 1e-6)))
    shares = sorted({*below_full, 1.0 if step else _HALF, 1.0})
    if earned and not in_half_points:
        shares = earned
    return [Step(share, _keys(share, points)) for share in shares]


def _keys(share: float, points: float) -> list[str]:
    letters = [{_HALF: "h", 1.0: "f"}[share]] if share in (_HALF, 1.0) else []
    if (halves := _halves(share * points)) is None or halves >= 20:
        return letters
    digit = str(halves // 2)
    return [*letters, _AND_A_HALF + digit] if halves % 2 else [digit, *letters]


def _halves(points: float) -> int | None:
    """How many half points these are, if that is a whole number."""
    return round(2 * points) if abs(2 * points - round(2 * points)) < 1e-6 else None


def _sums_of_shares(wording: Wording) -> list[float]:
    """Every mark that some of the ideas earn together, unless they are too many for buttons."""
    if len(wording.ideas or []) < 2 or wording.kind.is_final:
        return []
    sums = {0.0: 0.0}
    for idea in wording.ideas:
        # Keyed by a rounded value, as sums of thirds differ in their last digits.
        more = [min(each + idea["share"], 1.0) for each in sums.values()]
        sums = {round(each, 6): each for each in more} | sums
        if len(sums) > _MAX_STEPS + 1:
            return []
    return sorted(round(each, 12) for each in sums.values())

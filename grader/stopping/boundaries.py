"""The attempts whose totals could lie on the other side of a pass mark or a grade boundary."""

from collections import defaultdict
from collections.abc import Sequence

from grader.stopping.bound import Calibration
from grader.stopping.entries import Entry

# An attempt is left alone if fewer errors than this are expected in it.
_MIN_ERRORS = 0.05
_ROUNDING = 1e-6


def near_boundaries(
    entries: Sequence[Entry], calibration: Calibration, boundaries: Sequence[float]
) -> list[Entry]:
    """Of each such attempt, the answer that most needs a mark. Boundaries are shares of a total."""
    attempts = defaultdict(list)
    for entry in entries if boundaries else ():
        attempts[entry.attempt].append(entry)
    found = (_most_doubtful(each, calibration, boundaries) for each in attempts.values())
    return [entry for entry in found if entry]


def _most_doubtful(
    attempt: Sequence[Entry], calibration: Calibration, boundaries: Sequence[float]
) -> Entry | None:
    possible = sum(entry.points for entry in attempt)
    total = sum(entry.points * entry.grade for entry in attempt)
    for boundary in boundaries:
        # A total on the boundary has reached it.
        gap = boundary * possible - _ROUNDING - total
        room = {
            entry: entry.points * (1 - entry.grade if gap > 0 else entry.grade)
            for entry in attempt
            if entry.is_open
        }
        movable = [entry for entry in room if room[entry] > 0]
        if (
            calibration.multiple * sum(map(calibration.rate, movable))
            < _MIN_ERRORS * calibration.lump
        ):
            continue
        reach = calibration.bound(
            sum(entry.points * calibration.rate(entry) for entry in movable),
            sum(entry.points**2 * calibration.rate(entry) for entry in movable),
        )
        if abs(gap) <= min(reach, sum(room.values())):
            return max(movable, key=lambda entry: entry.points * calibration.rate(entry))
    return None

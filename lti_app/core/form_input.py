"""Text and numbers as people type them into a form."""

from math import nan

from lti_app.core.errors import Conflict, Refusal
from lti_app.core.formatting import counted, number


def as_typed(text: str) -> str:
    """Browsers send each line break as CRLF, and PostgreSQL cannot store NUL."""
    return text.replace("\r\n", "\n").replace("\0", "\N{REPLACEMENT CHARACTER}")


def read_number(text: str) -> float:
    """With a decimal point or comma. Anything else is NaN, which fails every test of a range."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return nan


def read_share(text: str, points: float, seen_points: float | None) -> float:
    """A mark typed in points. `seen_points` is what the marker was told the question is worth."""
    if seen_points not in {None, points}:
        raise Conflict(
            f"This question is now worth {counted(points, 'point')}, so your mark was not saved. "
            "Check it and give it again."
        )
    # Pages round the points and group their digits. Typed as shown, they are full marks.
    earned = points if text.strip() == number(points) else read_number(text)
    if not 0 <= earned <= points:
        raise Refusal(f"Give the mark as a number from 0 to {counted(points, 'point')}.")
    return round(abs(earned) / points, 12)

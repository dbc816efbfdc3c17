"""Text and numbers as people type them, into a form or a file."""

import re
import unicodedata

from lti_app.core.errors import Conflict, Refusal
from lti_app.core.formatting import counted, number

_NUMBER = re.compile(r"[-+]?(\d{1,15}([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")


def as_typed(text: str) -> str:
    """Browsers send each line break as CRLF, and PostgreSQL cannot store NUL."""
    return text.replace("\r\n", "\n").replace("\0", "\N{REPLACEMENT CHARACTER}")


def parse_number(text: str) -> float | None:
    """A finite number with a decimal point or comma, or None."""
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def read_share(text: str, points: float, seen_points: float | None) -> float:
    """A mark typed in points. `seen_points` is what the marker was told the question is worth."""
    if seen_points not in {None, points}:
        raise Conflict(
            f"This question is now worth {counted(points, 'point')}, so your mark was not saved. "
            "Check it and give it again."
        )
    # Pages round the points and group their digits. Typed as shown, they are full marks.
    earned = points if text.strip() == number(points) else parse_number(text)
    if earned is None or not 0 <= earned <= points:
        raise Refusal(f"Give the mark as a number from 0 to {counted(points, 'point')}.")
    return round(abs(earned) / points, 12)

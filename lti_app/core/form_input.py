"""Text and numbers as people type them, into a form or a file."""

import hashlib
import re
import unicodedata

from werkzeug.datastructures import MultiDict

from grader.types import MAX_TEXT_LENGTH
from lti_app.core.errors import BadField, Conflict, Refusal
from lti_app.core.formatting import counted, number

# A page is always drawn from these, so that a refused form comes back as it was typed.
Fields = MultiDict[str, str]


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


def checked_text(
    text: str, what: str, field: str, index: int = 0, limit: int = MAX_TEXT_LENGTH
) -> str:
    text = re.sub(r"\r\n?", "\n", text).replace("\0", "").rstrip()
    # Blank lines go, but indentation stays: in Markdown it means code.
    text = re.sub(r"\A\s*\n", "", text)
    if len(text) > limit:
        message = f"{what} has {len(text):,} characters, and the limit is {limit:,}."
        raise BadField(message, field, index)
    return text


def fingerprint(state: object) -> str:
    """Goes out with a form and comes back, to show whether its author saw the present state."""
    return hashlib.sha256(repr(state).encode()).hexdigest()[:20]


def read_whole_number(typed: str, what: str, field: str) -> int:
    if not (value := read_number(typed, what, field)).is_integer():
        raise BadField(f"{what} must be a whole number.", field)
    return int(value)


def read_number(typed: str, what: str, field: str, index: int = 0) -> float:
    if (value := parse_number(typed)) is None:
        raise BadField(f"{what} must be a number.", field, index)
    return value


def read_percentage(typed: str, what: str, field: str, index: int = 0) -> float:
    return round(read_number(typed.strip(" %"), what, field, index) / 100, 12)


def percentage_text(share: float | None) -> str:
    return "" if share is None else number_text(round(share * 100, 10))


def number_text(value: float) -> str:
    """Digits that read back as the same number, so that saving an untouched form changes none."""
    return repr(float(value)).removesuffix(".0")

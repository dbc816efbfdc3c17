"""The times in a report, which are localised, and which a spreadsheet may have rewritten."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache

# Moodle's, in English. Dates such as 02/03/2026 are ambiguous, and are never guessed at.
_FORMATS = [
    f"{date} {time}"
    for date in ("%d %B %Y", "%B %d %Y", "%d %b %Y", "%b %d %Y", "%Y/%m/%d")
    for time in ("%I:%M %p", "%H:%M", "%I:%M:%S %p", "%H:%M:%S")
]
_GOOGLES_ZONE = re.compile(r"(.{1,40}) GMT([-+])(\d{1,2})(?::(\d\d))?")
_CLOCK = re.compile(r"(\d{1,2}):(\d\d)|\s(\d{1,2})[.h](\d\d)(?![\d.])")


@lru_cache(maxsize=2**16)
def parse_time(text: str) -> datetime | None:
    """The time, with a zone only if it names one; None if it cannot be read for sure."""
    text = " ".join(text.replace(",", " ").split())
    if zoned := _GOOGLES_ZONE.fullmatch(text):
        local, offset = (
            parse_time(zoned[1]),
            timedelta(hours=int(zoned[3]), minutes=int(zoned[4] or 0)),
        )
        return local and local.replace(tzinfo=UTC) - (offset if zoned[2] == "+" else -offset)
    time = None
    with suppress(ValueError):
        time = datetime.fromisoformat(re.sub(r" ?(UTC|GMT)$", "Z", text))
    for pattern in _FORMATS if time is None else ():
        with suppress(ValueError):
            time = datetime.strptime(text, pattern)  # noqa: DTZ007
            break
    if time is None or not 1990 < time.year < 3000:
        return None
    return time.astimezone(UTC) if time.tzinfo else time


def clock_face(text: str) -> tuple[int, int] | None:
    """The hour, of twelve, and the minute: what survives any language and any spreadsheet."""
    if match := _CLOCK.search(text):
        return int(match[1] or match[3]) % 12, int(match[2] or match[4])
    return None

"""Finds dates, centuries, decades and times of day, with every way that each can be read."""

import re
from dataclasses import dataclass
from enum import StrEnum

from grader.kinds.number.spelt import with_digits
from grader.text.markup import Text

MAX_MOMENTS = 60
# "At night" is am before this hour, and pm from it.
_DAWN = 6
_MONTHS = """January February March April May June July August September October November
December""".split()  # noqa: SIM905
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + "|Sept"
_ERA = r"B\.? ?C\.?(?:E\.?)?|A\.?D\.?|C\.?E\.?"
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?!\d)"
_YEAR = rf"(?:A\.?D\.? )?(?P<year>\d{{1,4}})(?: ?(?P<era>{_ERA}))?"
_TH = "(?:st|nd|rd|th)"
_DATES = [
    r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
    r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)",
    r"(?P<month>\d\d?)/(?P<year>\d{4})",
    r"(?P<first>\d\d?)/(?P<second>\d\d?)",
    r"^(?P<year>\d\d?)(?=\.?$)",
    rf"(?P<day>{_DAY}){_TH}?[ -]?(?:of )?(?P<month>{_MONTH})(?:\.?,?[ -](?:in |of )?{_YEAR})?",
    rf"(?P<year>\d{{4}}),? (?P<month>{_MONTH})(?: (?P<day>{_DAY}){_TH}?)?",
    rf"(?P<month>{_MONTH})\.? (?:the )?(?P<day>{_DAY}){_TH}?(?! ?(?:{_ERA})\b)(?:(?:, ?| )(?:in "
    rf"|of )?{_YEAR})?",
    rf"(?P<month>{_MONTH})\.?,? (?:of )?{_YEAR}",
    rf"(?=\d{{3}}|\d+ ?(?:{_ERA})|A\.?D){_YEAR}",
]
_PERIODS = [
    rf"(?P<century>[12]?\d){_TH}?[ -](?:century|c\b\.?)(?: (?P<era>{_ERA}))?",
    r"(?P<decade>\d{3}0|[2-9]0)'?s",
]
# These are centuries only where one is asked for.
_BARE_CENTURIES = [
    r"(?:c ?|^)(?P<century>[12]?\d)(?:th)?(?=\.?$)",
    rf"(?P<century>[12]?\d){_TH}(?! (?:of )?(?:{_MONTH}))(?: (?P<era>{_ERA}))?",
]
_HALF = r"(?: ?(?P<half>[ap]\.? ?m\b\.?|in the (?:morning|afternoon|evening)|at night))"
_TIMES = [
    r"(?P<minutes>half|quarter|\d\d?)(?: minutes?)? (?P<side>past|after"
    rf"|to) (?P<hour>\d\d?){_HALF}?",
    rf"(?P<hour>\d\d?)[:.h ](?P<minutes>[0-5]\d)(?::00)?{_HALF}?",
    r"(?:12 )?(?P<name>noon|midday|midnight)",
    rf"(?P<hour>\d\d?)(?: o'? ?clock|(?= ?[ap]\.? ?m\b| in the | at night)){_HALF}?",
    r"(?P<hour>[012]\d)(?P<minutes>[0-5]\d)(?: ?h(?:ou)?rs)?",
]

# A date is (year, month, day), a period (first year, last year), and a time (hour, minute).
Reading = tuple[int | None, ...]


class Sort(StrEnum):
    DATE = "date"
    PERIOD = "period"
    TIME = "time"


@dataclass(frozen=True)
class Moment:
    start: int
    end: int
    sort: Sort
    # The likeliest first.
    readings: tuple[Reading, ...]
    # Whether it leaves open its era or its century, as "44" and "'89" do.
    is_short: bool = False


def calendar_text(text: Text) -> Text:
    text = text.sub(r"(?i)(?<=teen )hundreds", "00s").sub(r"(?i)(?<=teen )oh ", "zero ")
    # A year is spoken as two numbers: "nineteen forty-five".
    spoken = with_digits(text, ordinals=True)
    return spoken.sub(r"(?<![\d:.])\b(1\d|20) (\d\d)(?=s?\b)(?! ?[ap]\.?m)", r"\1\2")


def moments(string: str, sort: Sort) -> list[Moment]:
    """Those in `calendar_text` that could answer a question of this sort, in order."""
    patterns = {
        Sort.DATE: [(Sort.DATE, _DATES), (Sort.PERIOD, _PERIODS)],
        Sort.PERIOD: [(Sort.PERIOD, _PERIODS + _BARE_CENTURIES), (Sort.DATE, _DATES)],
        Sort.TIME: [(Sort.TIME, _TIMES)],
    }[sort]
    found: list[Moment] = []
    for each, group in patterns:
        for pattern in group:
            for match in re.finditer(
                rf"(?ia)(?<![\w.:])(?<!\d,)(?:{pattern})(?!\w|[.,:]\d{{3}}\b)", string
            ):
                is_free = all(match.end() <= m.start or m.end <= match.start() for m in found)
                parts = match.groupdict()
                if is_free and (readings := _PARSERS[each](parts)):
                    is_short = len(parts.get("year") or parts.get("decade") or "") == 2
                    found.append(
                        Moment(*match.span(), each, readings, is_short and not parts.get("era"))
                    )
                if len(found) > MAX_MOMENTS:
                    return found
    return sorted(found, key=lambda moment: moment.start)


def in_words(sort: Sort, reading: Reading) -> str:
    if sort is Sort.TIME:
        return f"{reading[0]:02}:{reading[1]:02}"
    if sort is Sort.PERIOD:
        return f"the years {_year_in_words(reading[0])} to {_year_in_words(reading[1])}"
    year, month, day = reading
    return f"{day or ''} {_MONTHS[month - 1] if month else ''} {_year_in_words(year)}".strip()


def _year_in_words(year: int | None) -> str:
    return "" if year is None else f"{-year} BC" if year < 0 else "AD " * (year < 1000) + str(year)


def _era(parts: dict[str, str]) -> int:
    return -1 if (parts.get("era") or "").upper().startswith("B") else 1


def _date(parts: dict[str, str]) -> tuple[Reading, ...]:
    year = _era(parts) * int(parts["year"]) if parts.get("year") else None
    if parts.get("first"):
        first, second = int(parts["first"]), int(parts["second"])
        orders = dict.fromkeys([(second, first), (first, second)])
        return tuple(
            (year, month, day) for month, day in orders if 0 < month <= 12 and 0 < day <= 31
        )
    name, day = parts.get("month"), int(parts["day"]) if parts.get("day") else None
    if not name:
        return ((year, None, None),)
    month = (
        int(name)
        if name.isdecimal()
        else [m[:3].lower() for m in _MONTHS].index(name[:3].casefold()) + 1
    )
    return ((year, month, day),) if 0 < month <= 12 else ()


def _period(parts: dict[str, str]) -> tuple[Reading, ...]:
    if parts.get("century"):
        first = 100 * (int(parts["century"]) - 1)
        return ((first, first + 99) if _era(parts) > 0 else (-first - 99, -first),)
    first = int(parts["decade"]) + 1900 * (len(parts["decade"]) == 2)
    return ((first, first + 9),) if first % 100 else ((first, first + 99), (first, first + 9))


def _time(parts: dict[str, str]) -> tuple[Reading, ...]:
    if name := parts.get("name"):
        return ((0 if name.lower() == "midnight" else 12, 0),)
    hour, half = int(parts["hour"]), (parts.get("half") or "").lower()
    written = (parts.get("minutes") or "0").lower()
    minutes = {"half": 30, "quarter": 15}.get(written) or int(written)
    if hour > 24 or minutes > 59:
        return ()
    is_to = (parts.get("side") or "").lower() == "to"
    if half and hour <= 12:
        hours = _hours_in(half, hour, is_to)
    elif hour > 12 or parts["hour"].startswith("0"):
        hours = [hour]
    else:
        hours = [hour, hour + 12]
    minutes *= -1 if is_to else 1
    return tuple(divmod((60 * each + minutes) % (24 * 60), 60) for each in hours)


def _hours_in(half: str, hour: int, is_to: bool) -> list[int]:
    """The hour on a 24-hour clock, given "pm", "in the morning" or the like. Likeliest first."""
    if "night" in half or "evening" in half:
        is_am = hour == 12 or ("night" in half and hour < _DAWN)
    elif "morning" in half:
        is_am = not (is_to and hour == 12)
    else:
        is_am = half.startswith(("am", "a.", "a m"))
    likeliest = hour % 12 + 12 * (not is_am)
    # In "ten to 12 am", the am may be said of the hour or of the time itself.
    is_unclear = is_to and hour == 12 and half.startswith(("a", "p")) and "night" not in half
    return [likeliest, likeliest + 12] if is_unclear else [likeliest]


_PARSERS = {Sort.DATE: _date, Sort.PERIOD: _period, Sort.TIME: _time}

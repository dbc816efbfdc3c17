"""Finds numbers with their units, and says whether two are the same amount."""

import math
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from threading import Lock
from typing import Any

from grader.text.tokenising import STOP_WORDS

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())}
_WORDS |= {word: 20 + 10 * n for n, word in enumerate(_TENS.split())}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}
_WORD, _SCALE, _PART = ("|".join(words) for words in (_WORDS, _SCALES, _PARTS))
_NUMBER = re.compile(
    rf"""(?<![\w.^/])(?:
      (?P<sign>(?<![\w)%])-|minus\ |negative\ )?[$£€]?
      (?: (?:(?P<whole>\d{{1,9}})\ )?(?P<top>\d{{1,9}})(?:\ ?/\ ?|\ out\ of\ |\ in\ )
          (?P<bottom>[1-9]\d{{0,8}})(?![\d.]\d)
        | 10\^\(?(?P<bare_power>[-+]?\d{{1,2}})\)?
        | (?P<digits>\d{{1,3}}(?:[,\ ]\d{{3}}){{1,9}}(?!\d)(?:\.\d+)?
            | \d{{1,30}}(?:\.\d+|,\d\d?(?![\d,]))?|\.\d+)
          (?:(?:e|\ ?[x×*·]\ ?10\ ?(?:\^|\*\*)\(?)(?P<power>[-+]?\d{{1,2}})\)?|st\b|nd\b|rd\b|th\b)?
          (?:\ (?P<scale>{_SCALE})\b)?
        | (?P<odds>{_WORD})\ (?:in|out\ of)\ (?P<among>(?!zero)(?:{_WORD}))\b
        | (?:(?P<count>an?|{_WORD})[\ -](?P<part>{_PART})s?|half)\b
        | (?P<words>(?:{_WORD}|a(?=\ (?:{_SCALE})))\b
            (?:[\ -](?:{_WORD}|(?:{_SCALE})(?:\ and(?=\ (?:{_WORD})))?)\b){{0,12}})
      ))""",
    re.IGNORECASE | re.VERBOSE,
)
_UNIT_WORD = r"(?:°\ ?)?[a-zμΩ%]{1,20}(?:\^?-?[1-4](?!\d))?|°"
_UNIT = re.compile(rf"[ -]?((?:{_UNIT_WORD})(?:[ /·*](?:{_UNIT_WORD})){{0,4}})", re.IGNORECASE)
_UNIT_SPELLINGS = [
    (re.compile(pattern, re.IGNORECASE if loose else 0), replacement)
    for pattern, replacement, loose in [
        (r"^(?:(?:°|degrees?|deg) ?c|(?:degrees? )?(?:celsius|centigrade))$", "degC", True),
        (r"^(?:(?:°|degrees?|deg) ?f|(?:degrees? )?fahrenheit)$", "degF", True),
        (r"^C$", "degC", True),
        (r"^F$", "degF", False),
        (r"^(?:%|per ?cent)$", "percent", True),
        (r"^°$", "degree", False),
        (r"^(?:kph|kmh)$", "km/h", True),
        (r"^KB$", "kB", False),
        (r"\b(?:hrs?)\b", "hour", True),
        (r"\bsecs\b", "s", True),
        (r"\b(?:an|a|each|every) (?=hour|second|minute)", "per ", True),
        (r"(?<=[a-zA-Z])(-?\d)", r"^\1", False),
    ]
]
_NOT_UNITS = frozenset(["per", "point", "points", "AD", "ad", "BC", "CE"])
_REGISTRY_LOCK = Lock()


@dataclass(frozen=True)
class Quantity:
    text: str
    start: int
    end: int
    value: float
    # The size of its last significant digit; 0 where it is exact.
    precision: float
    unit: str
    next_word: str

    @property
    def is_pronoun(self) -> bool:
        """As in "the one that floats"."""
        return self.text.lower() in ("one", "half")


def quantities(text: str) -> list[Quantity]:
    found: list[Quantity] = []
    for number in _NUMBER.finditer(text):
        if found and number.start() < found[-1].end:
            continue
        value, precision = _value(number)
        unit, end = _unit(text, number.end())
        # Digits that run on into letters are a name or a formula, such as 3D or 2x.
        if not text[end : end + 1].isalnum():
            start = number.start()
            next_word = "".join(re.findall(r"^ ([a-z]+?)s?\b", text[end : end + 30].lower()))
            found.append(Quantity(text[start:end], start, end, value, precision, unit, next_word))
    return found


def are_comparable(one: Quantity, other: Quantity) -> bool:
    if one.unit and other.unit:
        return _conversion(one.unit, other.unit) is not None
    return one.unit == other.unit


def are_equal(given: Quantity, wanted: Quantity) -> bool:
    """Whether they are the same amount, to the precision given. A missing unit is no difference."""
    scale = offset = None
    if given.unit and wanted.unit and given.unit != wanted.unit:
        if not (conversion := _conversion(given.unit, wanted.unit)):
            # "Degrees" may be of any kind, and some students never press the shift key.
            units = {given.unit, wanted.unit}
            if units not in ({"degree", "degC"}, {"degree", "degF"}) and (
                given.text != wanted.text.lower()
            ):
                return False
        else:
            scale, offset = conversion
    elif "percent" in (given.unit, wanted.unit) and given.unit != wanted.unit:
        if given.value == wanted.value:
            return True
        scale, offset = (0.01 if given.unit else 100), 0
    value = given.value * (scale or 1) + (offset or 0)
    if math.isclose(value, wanted.value, rel_tol=1e-9, abs_tol=1e-40 if not offset else 0.2):
        return True
    # One may be the other rounded, if that loses little. Years and counts must be exact.
    slack = max(given.precision * (scale or 1), wanted.precision) / 2
    if not wanted.precision and not wanted.unit and wanted.value.is_integer():
        slack = 0
    return abs(value - wanted.value) <= min(slack * 1.001, 0.015 * abs(wanted.value))


def _value(number: re.Match[str]) -> tuple[float, float]:
    precision = 0.0
    if number["top"]:
        value = int(number["whole"] or 0) + int(number["top"]) / int(number["bottom"])
    elif number["odds"]:
        value = _WORDS[number["odds"].lower()] / _WORDS[number["among"].lower()]
    elif number["bare_power"]:
        value = 10.0 ** int(number["bare_power"])
    elif digits := number["digits"]:
        digits = re.sub(r",(?=\d\d?$)|(?<=^0),", ".", digits).replace(",", "").replace(" ", "")
        size = 10.0 ** int(number["power"] or 0) * _SCALES.get((number["scale"] or "").lower(), 1)
        value = float(digits) * size
        if "." in digits:
            precision = size / 10.0 ** min(30, len(digits.partition(".")[2]))
        elif value >= 10_000 or size != 1:
            precision = size * 10.0 ** (len(digits) - len(digits.rstrip("0")))
    elif number["words"]:
        value = _spelt_out(re.split("[ -]", number["words"].lower()))
    else:
        count, part = (number["count"] or "a").lower(), (number["part"] or "half").lower()
        value = _WORDS.get(count, 1) / _PARTS[part]
    return (-value if number["sign"] else value), precision


def _spelt_out(words: list[str]) -> float:
    total = group = 0.0
    for word in words:
        if word == "hundred":
            group = (group or 1) * 100
        elif word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        elif word in _WORDS:
            is_year = 10 < group < 21 and _WORDS[word] >= 10  # nineteen forty-five
            group = group * (100 if is_year else 1) + _WORDS[word]
    return total + group


def _unit(text: str, start: int) -> tuple[str, int]:
    """The longest run of words at `start` that names a unit, and where it ends."""
    # These are also everyday words, so they are units only where no sentence goes on.
    if found := re.compile(r" ?(A|in)(?![\w/]| \w)").match(text, start):
        return {"A": "ampere", "in": "inch"}[found[1]], found.end()
    if found := _UNIT.match(text, start):
        ends = [word.end() for word in re.finditer(r"[^ /·*]+", found[1])]
        for end in reversed(ends):
            stop = found.start(1) + end
            if not text[stop : stop + 1].isalnum() and (unit := _unit_named(found[1][:end])):
                return unit, stop
    return "", start


@lru_cache(maxsize=10_000)
def _unit_named(name: str) -> str:
    for pattern, replacement in _UNIT_SPELLINGS:
        name = pattern.sub(replacement, name)
    words = re.findall(r"[^\W\d]+", name)
    is_prose = not STOP_WORDS.isdisjoint(words) or not _NOT_UNITS.isdisjoint(words[-1:])
    if is_prose or not words:
        return ""
    with _REGISTRY_LOCK:
        for spelling in (name, name.lower()):
            try:
                unit = _registry().parse_units(spelling)
            except Exception:  # Pint's parser raises many kinds of error for what is not a unit.
                continue
            return {"degree_Celsius": "degC", "degree_Fahrenheit": "degF"}.get(f"{unit}", f"{unit}")
    return ""


@lru_cache(maxsize=10_000)
def _conversion(unit: str, other: str) -> tuple[float, float] | None:
    with _REGISTRY_LOCK:
        try:
            zero, one = (_registry().Quantity(n, unit).to(other).magnitude for n in (0.0, 1.0))
        except (TypeError, ValueError, AttributeError, ArithmeticError):
            return None
    return one - zero, zero


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()

"""Reads what a reference accepts: a value, a range, a bound, a date or a time."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.kind_settings import SettingsError
from grader.kinds.number.moments import Moment, Sort, calendar_text, moments
from grader.kinds.number.quantities import Quantity, numeric_text, quantities
from grader.kinds.number.units import PERCENT, common
from grader.kinds.references import read_scheme
from grader.text.markup import plain
from grader.text.phrasing import excerpt

MAX_REFERENCE_LENGTH = 200
FORM_NOTE = re.compile(
    r"(?i),? ?\(?\b(?:(?:correct )?to )?\d+ ?(?:d\.?p|s\.?f|decimal places?"
    r"|sig\w*\.? fig\w*)\b\.?\)?"
)
ASKS_WHEN = re.compile(r"(?i)\b(?:when|year|date)\b")
_OPENING = re.compile(
    r"(?:(?:any [a-z]+(?= (?:between|from|below|above|under|over|less|more|greater))"
    r"|any(?:thing|where)?|an?|the|values?|numbers?|answers?|in|within(?= the)|range|of|from|is"
    r"|whole"
    r"|positive|temperature|ph|that|only|exactly)\b:? ?)*"
)
_ABOUT = re.compile(r"(?:about|approx(?:imately|\.)?|around|roughly|circa|c\.|nearly|[~≈]) ?")
# In these, each number and its unit has become a #.
_TOLERANCE = re.compile(r"#,? ?\(?(?:±|plus or minus|(?:to )?within|tolerance(?: of)?:? ?±?) ?#\)?")
_RANGE = re.compile(r"between # and #|(?:between )?# ?(?:to|-|\.\.) ?#")
# By the side on which values are right, and whether the bound itself is.
_BOUNDS = {
    (-1, False): r"(?:below|under|(?:less|fewer|lower|smaller) than|<) ?#",
    (-1, True): r"(?:at most|at or below|no more than|up to|≤|<=) ?#"
    r"|# or (?:less|fewer|below|under|lower)",
    (1, False): r"(?:above|over|(?:more|greater|higher|larger|bigger) than|>) ?#",
    (1, True): r"(?:at least|at or above|no less than|≥|>=) ?#"
    r"|# or (?:more|above|over|higher|greater)",
}
_LABEL = re.compile(r"(?<=[#)])((?: (?!or\b|and\b|inclusive)[a-z]+){1,3}(?:/[a-z]+)?)$")


@dataclass(frozen=True)
class AmountTarget:
    """The values that are right, in the unit of `quantity`."""

    text: str
    quantity: Quantity
    low: float
    high: float
    is_inclusive: bool = True
    is_approximate: bool = False
    # What is counted, such as "chromosomes".
    label: str = ""

    @property
    def is_single(self) -> bool:
        return self.low == self.high

    def holds(self, value: float) -> bool:
        # Converting a unit leaves a little noise, most of all near a scale's zero.
        noise = 1e-9 * any(unit.offset for unit in self.quantity.units)
        if any(
            math.isclose(value, end, rel_tol=1e-12, abs_tol=noise) for end in (self.low, self.high)
        ):
            return self.is_inclusive
        return self.low < value < self.high


@dataclass(frozen=True)
class MomentTarget:
    text: str
    moment: Moment


Target = AmountTarget | MomentTarget


def read_targets(prompt: str, references: Sequence[str]) -> list[Target]:
    """Raises `SettingsError` unless every reference can be read."""
    texts: list[str] = []
    for text in read_scheme(references).accepted:
        if texts and re.match(r"±|\+/?-|within \d", text):
            text = f"{texts.pop()} {text}"
        texts.append(text)
    targets: list[Target] = []
    for text in texts or references[:1]:
        if not (found := _alternatives(prompt, text)):
            raise SettingsError(
                f"The reference “{excerpt(text)}” cannot be read as a number. Write it like"
                " “9.8 m/s²”, “9.8 ± 0.2”, “40 to 44”, “less than 7”, “14 July 1789” or “15:15”."
            )
        targets += found
    if len({isinstance(target, MomentTarget) for target in targets}) > 1:
        raise SettingsError("The references mix dates or times with other numbers. Keep one sort.")
    return [_with_unit_of(targets[0], target) for target in targets]


def _alternatives(prompt: str, text: str) -> list[Target]:
    if len(text) > MAX_REFERENCE_LENGTH:
        return []
    if target := read_target(prompt, text):
        return [target]
    parts = [
        part for part in re.split(r"(?i),? or | / |(?<= )\((?:or )?|\)\.?$", text) if part.strip()
    ]
    found = [target for part in parts if (target := read_target(prompt, part))]
    if not found or len(found) < len(parts):
        return []
    match found:
        case [AmountTarget(high=math.inf) as above, AmountTarget() as below] if (
            below.low == -math.inf and above.low < below.high
        ):
            return [replace(above, high=below.high)]  # "above 7 (up to 14)"
    # In "46 (23 pairs)" the bracket explains, and is no second answer.
    return [
        found[0],
        *(t for t in found[1:] if not (isinstance(t, AmountTarget) and t.label and t.is_single)),
    ]


def read_target(prompt: str, reference: str) -> Target | None:
    text = plain(FORM_NOTE.sub("", reference)).strip(" \n")
    if when := _when(prompt, reference, calendar_text(text).string):
        return when
    # A name or working may come first: "x = 4", "150 / 3 = 50 km/h".
    string = numeric_text(text).string.removesuffix(".")
    before, _, string = re.sub("(?<=[<>])=", "\0", string).rpartition("=")
    if re.search(r"[,;:]|\(\w\)|\b(?:or|and|so|because)\b|(?:[a-z]{2,} ){3}", before):
        return None
    if (
        before
        and re.search(r"[a-zA-Z]", before)
        and re.search(r"[-+^]|\d[a-z]", before)
        and "=" not in before
    ):
        return None  # An equation, such as "2x + y = 4".
    return _amount(reference, string.replace("\0", "=").strip())


def _when(prompt: str, reference: str, string: str) -> MomentTarget | None:
    string = re.sub(
        r"(?i)^(?:(?:on|in|at|the|year|(?:mon|tues|wednes|thurs|fri|satur|sun)day,?) )*", "", string
    )
    for sort in Sort:
        match moments(string, sort):
            case [moment] if moment.start == 0 and string[moment.end :] in ("", "."):
                if moment.sort is Sort.TIME:
                    is_plain = bool(re.search(r"(?i)\d:\d|[ap]\.?m|noon|mid|clock|past", string))
                    is_meant = is_plain and not re.search(
                        r"(?i)\b(?:ratio|scale|odds|verse)", prompt
                    )
                elif re.fullmatch(r"\d+/\d+\.?|c? ?\d\d?\.?", string, re.IGNORECASE):
                    is_meant = False
                elif string.rstrip(".").isdecimal():
                    is_meant = (
                        bool(ASKS_WHEN.search(prompt)) and 1000 <= int(string.rstrip(".")) <= 2100
                    )
                    is_meant &= not re.search(r"(?i)\bhow (?:many|much|far|long)|calculate", prompt)
                elif re.fullmatch(r"\d+(?:st|nd|rd|th)\.?", string):
                    is_meant = "century" in prompt.lower()
                else:  # "20s" is also twenty seconds.
                    is_meant = not re.fullmatch(r"\d\d?s\.?", string) or "decade" in prompt.lower()
                if is_meant:
                    return MomentTarget(reference, moment)
    return None


def _amount(reference: str, string: str) -> AmountTarget | None:
    found = quantities(string)
    if not 1 <= len(found) <= 2 or "#" in string:
        return None
    for each in reversed(found):
        string = f"{string[: each.start]}#{string[each.end :]}"
    shape = re.sub(r",? \(?inclusive\)?$", "", string.lower())
    shape = shape[_OPENING.match(shape).end() :]  # type: ignore[union-attr]
    shape, is_approximate = _ABOUT.subn("", shape, count=1) if _ABOUT.match(shape) else (shape, 0)
    label = match[1].strip() if (match := _LABEL.search(shape)) else ""
    shape = _LABEL.sub("", shape)
    first, last = found[0], found[-1]
    amount = AmountTarget(
        reference, first, first.value, first.value, True, bool(is_approximate), label
    )
    if shape == "#":
        # A twentieth either side of "about 1870" would be two centuries.
        if (
            is_approximate
            and not first.units
            and re.fullmatch(r"1\d\d[1-9]|1\d[1-9]0", first.written)
        ):
            return None
        return amount
    for (side, is_inclusive), pattern in _BOUNDS.items():
        if re.fullmatch(pattern, shape):
            low, high = sorted([first.value, side * math.inf])
            return replace(amount, low=low, high=high, is_inclusive=is_inclusive)
    is_tolerance = bool(_TOLERANCE.fullmatch(shape))
    if is_tolerance and last.units == (PERCENT,) and first.units != last.units:
        slack = abs(first.value * last.value / 100)
        return replace(amount, low=first.value - slack, high=first.value + slack)
    if not first.units:
        amount = replace(
            amount, quantity=replace(first, unit_name=last.unit_name, units=last.units)
        )
    pair = common(last.units, first.units)
    if first.units and last.units and not pair:
        return None
    if is_tolerance:
        slack = abs(last.value) * (pair[0].scale / pair[1].scale if pair else 1)
        return replace(amount, low=first.value - slack, high=first.value + slack)
    high = pair[0].convert(last.value, pair[1]) if pair else last.value
    if last.power and first.power is None and first.value * 10.0**last.power < high:
        amount = replace(amount, low=first.value * 10.0**last.power)  # "2 to 3 million"
    return replace(amount, high=high) if _RANGE.fullmatch(shape) and amount.low < high else None


def _with_unit_of(first: Target, target: Target) -> Target:
    """The range in "42° (accept 40 to 44)" is in degrees, but not the 0.5 in "50% or 0.5"."""
    if isinstance(first, MomentTarget) or isinstance(target, MomentTarget) or target.quantity.units:
        return target
    if first.quantity.units == (PERCENT,) and target.holds(first.quantity.value / 100):
        return target
    named = replace(target.quantity, unit_name=first.quantity.unit_name, units=first.quantity.units)
    return replace(target, quantity=named)

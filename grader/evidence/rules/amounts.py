"""Finds the amounts in a sentence, and says whether two are the same."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache

from grader.kinds.number.quantities import Quantity, numeric_text, quantities
from grader.kinds.number.units import PERCENT, common
from grader.text.markup import Text

# The most that rounding may lose, as a share of the value.
_MAX_ROUNDING = 0.015
# 273 K is 0 °C.
_MAX_ERROR_IN_DEGREES = 0.2


@dataclass(frozen=True)
class Amount:
    """A quantity, where it was typed."""

    text: str
    start: int
    end: int
    quantity: Quantity
    next_word: str

    @property
    def is_pronoun(self) -> bool:
        """As in "one that floats"."""
        return self.text.lower() in ("one", "half", "a second")


@lru_cache(maxsize=1024)
def amounts(typed: str) -> tuple[Amount, ...]:
    text = numeric_text(Text.typed(typed))
    found: list[Amount] = []
    for quantity in quantities(text.string):
        start, end = text.span(quantity.start, quantity.end)
        # Digits that run on into letters are a name or a formula, such as 3D or 2x.
        if not typed[end : end + 1].isalnum() and (not found or start >= found[-1].end):
            next_word = "".join(re.findall(r"^ ([a-z]+?)s?\b", typed[end : end + 30].lower()))
            found.append(Amount(typed[start:end], start, end, quantity, next_word))
    return tuple(found)


def are_equal(one: Amount, other: Amount) -> bool:
    """Whether an answer's amount is a reference's, to the precision given. It may lack the unit."""
    given, wanted = one.quantity, other.quantity
    value, scale, noise = given.value, 1.0, 0.0
    if pair := common(given.units, wanted.units):
        value, scale = pair[0].convert(value, pair[1]), pair[0].scale / pair[1].scale
        noise = _MAX_ERROR_IN_DEGREES * (not math.isclose(pair[0].offset, pair[1].offset))
    elif given.units and wanted.units:
        return one.text == other.text.lower()  # Some students never press the shift key.
    elif PERCENT in (*given.units, *wanted.units) and value != wanted.value:
        scale = 0.01 if given.units else 100
        value *= scale
    # One may be the other rounded, if that loses little. Years and counts must be exact.
    is_count = not _precision(wanted) and not wanted.units and wanted.value.is_integer()
    slack = 0 if is_count else max(_precision(given) * scale, _precision(wanted)) * 0.5005
    slack = min(slack, _MAX_ROUNDING * abs(wanted.value))
    return math.isclose(value, wanted.value, abs_tol=max(noise, slack))


def is_rival(one: Amount, wanted: Amount, *, is_short: bool) -> bool:
    """Whether it stands where the wanted amount should, and is no passing mention."""
    if one.is_pronoun or wanted.is_pronoun:
        return is_short and bool(one.next_word) and one.next_word == wanted.next_word
    if is_short or one.quantity.value == wanted.quantity.value:
        return True
    if one.quantity.units or wanted.quantity.units:
        return bool(common(one.quantity.units, wanted.quantity.units))
    return not one.text.isalpha() or one.next_word == wanted.next_word


def lacks_unit(one: Amount, wanted: Amount, prompt: str) -> bool:
    is_needed = wanted.quantity.units not in ((), (PERCENT,)) and wanted.text[0] not in "$£€"
    is_given = re.search(r"(?i)\bhow many\b|\b(?:in|to) \S+\W*$|^in \w+,", prompt)
    return is_needed and not one.quantity.units and not is_given


def _precision(quantity: Quantity) -> float:
    """The size of its last significant digit; 0 where it is exact."""
    if quantity.places:
        return quantity.precision
    zeros = len(quantity.digits) - len(quantity.digits.rstrip("0"))
    is_round = quantity.power or abs(quantity.value) >= 10_000
    return quantity.precision * 10.0**zeros if is_round else 0.0

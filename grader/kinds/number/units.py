"""Names units, with Pint. Only short runs of letters and small powers ever reach it."""

import math
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from threading import Lock
from typing import Any

_SPELLINGS = [
    (r"(?i)^(?:(?:°|o|degrees?|deg) ?c|(?:degrees? |° ?)?(?:celsius|centigrade))$", "degC"),
    (r"(?i)^(?:(?:°|degrees?|deg) ?f|(?:degrees? |° ?)?fahrenheit)$", "degF"),
    (r"(?i)^(?:%|per ?cent)$", "percent"),
    (r"(?i)^(?:kph|kmh|kmph)$", "km/h"),
    (r"(?i)\bhrs?\b", "hour"),
    (r"(?i)\bamps?\b", "ampere"),
    (r"(?i)\byrs?\b", "year"),
    (r"(?i)\bmcg\b", "microgram"),
    (r"(?i)\bkilos?\b", "kg"),
    (r"\bKB\b", "kB"),
    (r"\b(?:an|a|each|every) (?=hour|second|minute|day|year)", "per "),
    (r"\bsq ", "square "),
    (r"(?<=[a-zA-Z])(-?\d)", r"^\1"),
    ("·", "*"),
]
# What these may stand for, the likeliest first.
_AMBIGUOUS = {
    "°": ("degree", "degC", "degF"),
    "degree": ("degree", "degC", "degF"),
    "degrees": ("degree", "degC", "degF"),
    "C": ("coulomb", "degC"),
    "c": ("degC", "us_cent"),
    "F": ("farad", "degF"),
    "m": ("meter", "minute"),
    "$": ("dollar",),
    "£": ("sterling",),
    "€": ("euro",),
    "p": ("pence",),
    "cent": ("us_cent", "euro_cent"),
    "cents": ("us_cent", "euro_cent"),
    "pound": ("pound", "sterling"),
    "pounds": ("pound", "sterling"),
    "Nm": ("N*m",),
    "Ns": ("N*s",),
    "ms^-1": ("m/s",),
    "ms^-2": ("m/s^2",),
    "kgm/s": ("kg*m/s",),
}
_MONEY = [
    "dollar = [dollars] = USD",
    "us_cent = dollar / 100",
    "sterling = [sterling] = GBP",
    "pence = sterling / 100",
    "euro = [euros] = EUR",
    "euro_cent = euro / 100",
]
# Pint takes these for units, some as a prefix and a plural.
_EVERYDAY = re.compile(
    r"\b(?:a|am|an|are|as|at|has|in|is|its?|us|my|me|x|e|pi|π|points?|units?|counts?|turns?|pins?"
    r"|[cfhmpr]ats?|mass|gas|plus|pm|AD|BC|CE|dp|sf|k|per$|^per)\b"
)
_LOCK = Lock()


@dataclass(frozen=True)
class Unit:
    """An amount is `value * scale + offset` of `base`."""

    base: str
    scale: float
    offset: float = 0.0

    def convert(self, value: float, other: "Unit") -> float:
        return (value * self.scale + self.offset - other.offset) / other.scale

    def is_same(self, other: "Unit") -> bool:
        sizes = math.isclose(self.scale, other.scale) and math.isclose(self.offset, other.offset)
        return self.base == other.base and sizes


PERCENT = Unit("", 0.01)


@lru_cache(maxsize=10_000)
def units_named(name: str) -> tuple[Unit, ...]:
    """The units that the words may stand for; none if they are not a unit."""
    for pattern, replacement in _SPELLINGS:
        name = re.sub(pattern, replacement, name)
    if name == "percent":
        return (PERCENT,)
    if name not in _AMBIGUOUS and _EVERYDAY.search(name):
        return ()
    found = tuple(filter(None, map(_unit, _AMBIGUOUS.get(name, (name,)))))
    return found or (units_named(name.lower()) if name != name.lower() else ())


def common(given: tuple[Unit, ...], wanted: tuple[Unit, ...]) -> tuple[Unit, Unit] | None:
    """A reading of each that measures the same thing, and is the same unit if it can be."""
    pairs = [(one, other) for one in given for other in wanted if one.base == other.base]
    return max(pairs, key=lambda pair: pair[0].is_same(pair[1]), default=None)


def _unit(name: str) -> Unit | None:
    with _LOCK:
        try:
            unit = _registry().parse_units(name)
            zero, one = (_registry().Quantity(n, unit).to_root_units() for n in (0.0, 1.0))
        except Exception:  # Pint's parser raises many kinds of error for what is not a unit.
            return None
        # Root units, unlike dimensions, tell an angle from a number of bytes.
        base = " ".join(f"{part}^{power:g}" for part, power in sorted(one.unit_items()))
    scale = one.magnitude - zero.magnitude
    return Unit(base, scale, zero.magnitude) if base and 0 < scale < math.inf else None


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    for definition in _MONEY:
        registry.define(definition)
    return registry

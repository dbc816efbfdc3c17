"""Finds the numbers in a text, each with its unit and the way it is written."""

import re
from dataclasses import dataclass, replace

from grader.kinds.number.spelt import with_digits, with_fractions
from grader.kinds.number.units import Unit, common, units_named
from grader.text.markup import Text

MAX_QUANTITIES = 60
_SCALES = {"thousand": 3, "k": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
_SCALES |= {"K": 3, "mn": 6, "m": 6, "M": 6, "tn": 12}
# After an amount of money these are scales, and elsewhere units.
_MONEY_SCALES = "K|m|M"
_NUMBER = re.compile(
    rf"""(?<![\w.^])(?<!\^-)
    (?P<sign>(?<![)%°])-|(?:(?<==)|(?<==\ )|^)-\ |(?<!\d\ )(?i:minus|negative)\ |(?<![\w)]\ )\+)?
    (?:(?P<money>[$£€])\ ?(?P<debt>-)?)?
    (?P<written>
      (?:(?P<whole>\d{{1,9}})\ (?=\d+/))?(?P<top>\d{{1,9}})(?:\ ?/\ ?|\ out\ of\ |\ in\ |\ over\ )
        (?P<bottom>[1-9]\d{{0,8}})(?![.,]?\d)
    | 10\ ?(?:\^|\*\*)\(?(?P<bare_power>[-+]?\d{{1,2}})(?!\d)\)?
    | (?P<digits>[1-9]\d{{0,2}}(?:,\d{{3}}){{1,9}}(?:\.\d{{1,30}})?(?!\d)
        | [1-9]\d{{0,2}}(?:\ \d{{3}}){{1,9}}(?:[.,]\d{{1,30}})?(?!\d)
        | [1-9]\d{{0,2}}(?:\.\d{{3}}){{1,9}},\d{{1,30}} | [1-9]\d{{0,2}}(?:\.\d{{3}}){{2,9}}
        | \d{{1,30}}(?:\.\d{{1,30}}|(?<!,\d)(?<!,\d\d),\d{{1,30}}(?!,?\d))? | \.\d{{1,30}})
      (?:(?:[eE]|\ ?[xX×*·]\ ?10\ ?(?:\^|\*\*)\ ?(?P<bracket>\()?)
          (?P<power>[-+]?\d{{1,2}})(?(bracket)\))
        | \ ?(?P<scale>(?(money)|(?!(?:{_MONEY_SCALES})\b))(?:{"|".join(_SCALES)}))\b
        | (?:st|nd|rd|th)\b)?
    )(?!\d)""",
    re.VERBOSE,
)
_UNIT_WORD = r"(?:°\ ?)?[^\W\d_]{1,20}(?:\^?-?[1-4](?![\d.]\d|\d)|\^\(-?[1-4]\))?|[°%]"
_UNIT = re.compile(rf"[ -]?((?:{_UNIT_WORD})(?:(?: ?[/·*] ?| )(?:{_UNIT_WORD})){{0,4}})")
# These are also everyday words, so they are units only where no sentence goes on.
_LAST_UNIT = re.compile(r" ?(A\b|in\b(?! ?[\w/$£€]))(?![/·*^])")


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    value: float
    # The number as it was written, without its sign or unit.
    written: str
    # Its digits with a decimal point and no grouping, or "" for a fraction.
    digits: str = ""
    power: int | None = None
    # A fraction's whole part, top and bottom.
    fraction: tuple[int, int, int] | None = None
    unit_name: str = ""
    units: tuple[Unit, ...] = ()
    # The value if a comma, point or dash was meant in the other way.
    other_value: float | None = None

    @property
    def places(self) -> int:
        return len(self.digits.partition(".")[2])

    @property
    def significant_figures(self) -> range:
        """A whole number's last zeros may or may not count."""
        figures = self.digits.replace(".", "").lstrip("0")
        return range(len(figures if self.places else figures.rstrip("0")), len(figures) + 1)

    @property
    def precision(self) -> float:
        """The size of its last digit, or 0 for a fraction."""
        return 10.0 ** ((self.power or 0) - self.places) if self.digits else 0.0


def numeric_text(text: Text) -> Text:
    # A unit runs straight into the next number in "2h30".
    text = text.sub(r"(?<=\d)h(\d\d)\b(?! ?m)", r" h \1 min").sub(r"(?<=\dh)(?=\d)", " ")
    return with_fractions(with_digits(text.sub(r"\+/?-", "±")))


def quantities(string: str) -> list[Quantity]:
    """Those in `numeric_text`, up to one more than `MAX_QUANTITIES`."""
    found: list[Quantity] = []
    position = 0
    for _ in range(MAX_QUANTITIES + 1):
        if not (number := _NUMBER.search(string, position)):
            break
        quantity = _with_unit(_quantity(number), string, number["money"])
        position = quantity.end
        if found and (whole := _compound(found[-1], quantity, string)):
            found[-1] = whole
        else:
            found.append(quantity)
    return found


def _quantity(number: re.Match[str]) -> Quantity:
    sign = -1 if number["debt"] or number["sign"] not in (None, "+") else 1
    blank = Quantity(*number.span(), 0.0, number["written"])
    if number["top"]:
        whole, top, bottom = (int(number[name] or 0) for name in ("whole", "top", "bottom"))
        return replace(blank, value=sign * (whole + top / bottom), fraction=(whole, top, bottom))
    digits, other = _digits((number["digits"] or "1").replace(" ", ""))
    power = number["power"] or number["bare_power"] or _SCALES.get(number["scale"])
    value = sign * float(f"{digits}e{power or 0}")
    other_value = sign * float(f"{other}e{power or 0}") if other else None
    if number["sign"] == "- " and not number.start():  # It may be a bullet.
        other_value = -value
    power = None if power is None else int(power)
    return replace(blank, value=value, digits=digits, power=power, other_value=other_value)


def _digits(written: str) -> tuple[str, str | None]:
    """With a decimal point and no grouping; and the other reading, as of "1,500"."""
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", written):
        whole, decimal = re.sub("[.,]", "", written), written.replace(",", ".")
        return (whole, decimal) if "," in written else (decimal, whole)
    marks = re.findall("[.,]", written)
    if not marks or marks.count(marks[-1]) > 1:
        return re.sub("[.,]", "", written), None
    before, _, after = written.rpartition(marks[-1])
    return f"{re.sub('[.,]', '', before)}.{after}", None


def _with_unit(quantity: Quantity, string: str, money: str | None) -> Quantity:
    if money:
        return replace(quantity, unit_name=money, units=units_named(money))
    if found := re.compile(r" ?([$£€])(?!\d)").match(string, quantity.end):
        return replace(quantity, end=found.end(), unit_name=found[1], units=units_named(found[1]))
    if found := _LAST_UNIT.match(string, quantity.end):
        units = units_named("ampere" if found[1] == "A" else "inch")
        return replace(quantity, end=found.end(), unit_name=found[1], units=units)
    if found := _UNIT.match(string, quantity.end):
        for word in reversed(list(re.finditer(r"[^ /·*]+", found[1]))):
            name, end = found[1][: word.end()], found.start(1) + word.end()
            if not string[end : end + 1].isalnum() and (units := units_named(name)):
                return replace(quantity, end=end, unit_name=name, units=units)
    return quantity


def _compound(first: Quantity, second: Quantity, string: str) -> Quantity | None:
    """One amount in two units, such as "1 hour 30 minutes"."""
    pair = common(second.units, first.units[:1])
    if not pair or string[first.end : second.start] not in (" ", " and ", ", "):
        return None
    part = pair[0].convert(second.value, pair[1])
    if pair[0].scale >= pair[1].scale or not 0 <= part < 1 or pair[0].offset or pair[1].offset:
        return None
    value = first.value + (part if first.value >= 0 else -part)
    return replace(
        first, end=second.end, value=value, written=string[first.start : second.end], digits=""
    )

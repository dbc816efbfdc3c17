"""How a number is written: its form, and how far it has been rounded."""

import math
from dataclasses import replace

from grader.kind_settings import NumberForm, NumberSettings
from grader.kinds.number.quantities import Quantity
from grader.kinds.number.targets import AmountTarget
from grader.kinds.number.units import PERCENT
from grader.kinds.results import Cause
from grader.remarks import Remark, Sentence

# How far from a reference that says "about" is right, and how far is worth a look.
ABOUT, _NEARLY_ABOUT = 0.05, 0.2
# A rounded value is accepted from this many significant figures, and flagged with one fewer.
_MIN_FIGURES = 3
# The most that rounding may lose, as a share of the value.
_MAX_ROUNDING = 0.015
# With room for the error of floating point.
_HALF = 0.500001


def ask_for_form(settings: NumberSettings) -> Remark:
    is_one = settings.digits == 1
    sentence = {
        NumberForm.DECIMAL_PLACES: Sentence.TO_ONE_PLACE if is_one else Sentence.TO_PLACES,
        NumberForm.SIGNIFICANT_FIGURES: Sentence.TO_ONE_FIGURE if is_one else Sentence.TO_FIGURES,
        NumberForm.STANDARD_FORM: Sentence.IN_STANDARD_FORM,
        NumberForm.LOWEST_TERMS: Sentence.IN_LOWEST_TERMS,
        NumberForm.FRACTION: Sentence.AS_FRACTION,
        NumberForm.MIXED_NUMBER: Sentence.AS_MIXED_NUMBER,
        NumberForm.DECIMAL: Sentence.AS_DECIMAL,
        NumberForm.PERCENTAGE: Sentence.AS_PERCENTAGE,
    }[settings.form]
    return sentence(digits=settings.digits or 0)


def form_in_words(settings: NumberSettings) -> str:
    """As in "to 2 decimal places"."""
    if settings.form is NumberForm.ANY:
        return ""
    return str(ask_for_form(settings)).removeprefix("Give it ").removesuffix(".")


def has_form(quantity: Quantity, settings: NumberSettings) -> bool:
    is_decimal = bool(quantity.digits) and quantity.units != (PERCENT,)
    is_whole = is_decimal and not quantity.places
    whole, top, bottom = quantity.fraction or (0, 0, 0)
    is_lowest = math.gcd(top, bottom) == 1 and bottom > 1
    match settings.form:
        case NumberForm.DECIMAL_PLACES:
            return bool(quantity.digits) and quantity.places == settings.digits
        case NumberForm.SIGNIFICANT_FIGURES:
            return settings.digits in quantity.significant_figures
        case NumberForm.STANDARD_FORM:
            has_power = quantity.power is not None and not quantity.written[-1].isalpha()
            return has_power and 1 <= float(quantity.digits) < 10
        case NumberForm.LOWEST_TERMS:
            return is_whole or (is_lowest and (not whole or top < bottom))
        case NumberForm.FRACTION:
            return is_whole or (bottom > 0 and not whole)
        case NumberForm.MIXED_NUMBER:
            return is_whole or (whole > 0 and top < bottom)
        case NumberForm.DECIMAL:
            return is_decimal and quantity.power is None
        case NumberForm.PERCENTAGE:
            return quantity.units == (PERCENT,) or (is_decimal and not quantity.units)
    return True


def widened(amount: AmountTarget, settings: NumberSettings) -> AmountTarget:
    """A single value as a range, if there is a tolerance or the reference says "about"."""
    share = settings.tolerance_percent / 100 or ABOUT * amount.is_approximate
    slack = abs(amount.low) * share if amount.is_single else 0
    return replace(amount, low=amount.low - slack, high=amount.high + slack)


def closeness(
    given: Quantity, value: float, scale: float, amount: AmountTarget, settings: NumberSettings
) -> tuple[bool, Cause | None]:
    """Whether it is right, and any doubt of that. `value` is in the reference's unit."""
    if amount.holds(value):
        return True, None
    wanted = amount.quantity
    error, size = abs(value - wanted.value), abs(wanted.value)
    if not amount.is_single:
        is_near = amount.is_approximate and error <= _NEARLY_ABOUT * size
        return False, Cause.ROUNDED if is_near else None
    is_whole = wanted.value.is_integer() and wanted.power is None and not wanted.places
    if is_whole and not wanted.units:
        return False, None
    # Either may be the other, rounded.
    is_finer = given.precision * scale < wanted.precision and error <= wanted.precision * _HALF
    is_coarser = error <= given.precision * scale * _HALF
    if settings.form in (NumberForm.DECIMAL_PLACES, NumberForm.SIGNIFICANT_FIGURES):
        return is_finer and not has_form(given, settings), None
    is_converted = not math.log10(scale).is_integer()
    if is_finer and error <= ABOUT * size:
        figures = wanted.significant_figures[-1]
        if figures >= _MIN_FIGURES and (wanted.places or is_converted):
            return True, None
        return figures > 1 or error <= _MAX_ROUNDING * size, Cause.ROUNDED
    figures = given.significant_figures[-1]
    if is_coarser and figures >= _MIN_FIGURES - 1:
        if figures >= _MIN_FIGURES and (wanted.fraction or is_converted or given.places):
            return True, None
        return error <= _MAX_ROUNDING * size, Cause.ROUNDED
    is_measured = wanted.units or wanted.power is not None or wanted.fraction
    return False, Cause.ROUNDED if is_measured and error <= _MAX_ROUNDING * size else None

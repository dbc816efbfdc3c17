"""Marks a number, a date or a time."""

import math
import re
from dataclasses import replace

from grader.kinds.number.final import final_answer, final_result
from grader.kinds.number.moments import MAX_MOMENTS, Moment, Reading, Sort, calendar_text, moments
from grader.kinds.number.quantities import MAX_QUANTITIES, Quantity, numeric_text, quantities
from grader.kinds.number.targets import FORM_NOTE, Amount, When, read_target, read_targets
from grader.kinds.number.units import PERCENT, common, units_named
from grader.kinds.results import Cause, Marker, Result, best, single
from grader.kinds.settings import NumberForm, NumberSettings, SettingsError
from grader.kinds.text import Text, plain
from grader.kinds.wording import FILLER, HEDGE, stem, stems
from grader.types import Question

# How far from a reference that says "about" is right, and how far is worth a look.
ABOUT, _NEARLY_ABOUT = 0.05, 0.2
# A rounded value is accepted from this many significant figures, and flagged with one fewer.
_ENOUGH_FIGURES = 3
_CLOSE = 0.01
_ASKED_UNIT = re.compile(r"(?i)\b(?:how many|in|into|to) ([^\W\d]+(?:/[^\W\d]+)?(?:\^\d)?)(?! ?\d)")
_HARMLESS = frozenset(stems("because since but which not when if left remaining approx approximately"))


def number_marker(question: Question, settings: NumberSettings) -> Marker:
    targets = read_targets(question.prompt, question.references)
    if amounts := [target for target in targets if isinstance(target, Amount)]:
        return AmountMarker(question.prompt, amounts, settings)
    return MomentMarker(question.prompt, [t for t in targets if isinstance(t, When)])


def form_in_words(settings: NumberSettings) -> str:
    plural = "" if settings.digits == 1 else "s"
    return {
        NumberForm.ANY: "",
        NumberForm.DECIMAL_PLACES: f"to {settings.digits} decimal place{plural}",
        NumberForm.SIGNIFICANT_FIGURES: f"to {settings.digits} significant figure{plural}",
        NumberForm.STANDARD_FORM: "in standard form",
        NumberForm.LOWEST_TERMS: "as a fraction in its lowest terms",
        NumberForm.FRACTION: "as a fraction",
        NumberForm.MIXED_NUMBER: "as a mixed number",
        NumberForm.DECIMAL: "as a decimal",
        NumberForm.PERCENTAGE: "as a percentage",
    }[settings.form]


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


def working(answer: str) -> Text:
    """The answer, as numbers are looked for in it."""
    return numeric_text(plain(answer).sub(FORM_NOTE, " "))


class AmountMarker:
    def __init__(self, prompt: str, amounts: list[Amount], settings: NumberSettings) -> None:
        self.settings = settings
        self.prompt = numeric_text(plain(prompt)).string
        self.givens = quantities(self.prompt)
        self.known = FILLER | _HARMLESS | set(stems(" ".join([prompt, *(a.text for a in amounts)])))
        self.needs_unit = bool(amounts[0].quantity.units)
        self.amounts = [self._widened(self._with_asked_unit(amount)) for amount in amounts]
        first = amounts[0]
        if first.is_single and not settings.tolerance_percent and not has_form(first.quantity, settings):
            raise SettingsError(
                f"The reference “{first.text}” is not written {form_in_words(settings)}."
                " Change the reference or the required form.",
                "form",
            )

    def mark(self, answer: str) -> Result:
        text = working(answer)
        found, first = quantities(text.string), self.amounts[0]
        if len(found) > MAX_QUANTITIES:
            return single(first.text, text.span(), 0.0, Cause.TOO_COMPLEX)
        if len(answer) < 100 and (restated := self._restated_range(answer)):
            return single(restated.text, text.span(), 1.0)
        spans = [(each.start, each.end) for each in found]
        givens = {i for i, each in enumerate(found) if self._is_given(each)}
        has_unit = {i for i, each in enumerate(found) if common(each.units, first.quantity.units)}
        other_units = {i for i, each in enumerate(found) if has_unit and i not in has_unit}
        if not (final := final_answer(text.string, spans, [givens, other_units], self.prompt)):
            return single(first.text, text.span(), 0.0, Cause.UNREADABLE)
        return final_result(text.string, spans, final, lambda index: self.judge(found[index], text))

    def judge(self, given: Quantity, text: Text) -> Result:
        result = best([self._judge(given, amount, text) for amount in self.amounts])
        if not result.mark and given.other_value is not None:
            other = replace(given, value=given.other_value, other_value=None)
            if self.judge(other, text).mark == 1:
                return replace(result, cause=Cause.AMBIGUOUS)
        return result

    def _judge(self, given: Quantity, amount: Amount, text: Text) -> Result:
        wanted, span = amount.quantity, text.span(given.start, given.end)
        next_word = "".join(re.findall(r"^ ?([^\W\d]+)", text.string[given.end : given.end + 30]))
        is_label_odd = bool(next_word) and stem(next_word) not in self.known and not HEDGE.match(next_word)
        pair = common(given.units, wanted.units)
        scale, value, costs, cause = 1.0, given.value, [], None
        if pair:
            scale, value = pair[0].scale / pair[1].scale, pair[0].convert(value, pair[1])
            if self.settings.same_unit and not pair[0].is_same(pair[1]):
                costs.append((self.settings.wrong_form_cost, "Give it in the unit that is asked for."))
            if not amount.holds(value) and amount.holds(given.value) and pair[0].offset != pair[1].offset:
                # A change of 10 °C is one of 10 K.
                cause = Cause.UNIT if math.isclose(scale, 1) else None
        elif wanted.unit_name and (given.unit_name or next_word).lower() == wanted.unit_name.lower():
            pass  # Some students never press the shift key.
        elif given.units and wanted.units:
            feedback = "Check your unit." if amount.holds(value) else ""
            return single(amount.text, span, 0.0, feedback=feedback)
        elif given.units == (PERCENT,):
            scale, value = 0.01, value / 100
            cause = Cause.UNIT if amount.holds(given.value) and not amount.holds(value) else None
        elif wanted.units == (PERCENT,) and amount.holds(value * 100) and not amount.holds(value):
            scale, value = 100, value * 100
            if self.settings.form is NumberForm.PERCENTAGE:
                costs.append((self.settings.wrong_form_cost, "Give it as a percentage."))
        elif wanted.units and self.needs_unit:
            costs.append((self.settings.missing_unit_cost, "Give the unit."))
        mark, doubt = self._closeness(given, value, scale, amount)
        if not mark:
            # "2 dozen" may be right, and so may an amount in a unit that the reference leaves out.
            is_unknown = not pair and (next_word in ("dozen", "hundred", "pairs") or bool(given.units and not wanted.units and given.units != (PERCENT,) and not self._is_known_unit(given)))
            return single(amount.text, span, 0.0, cause or doubt or (Cause.UNIT if is_unknown else None))
        if not has_form(given, self.settings):
            costs.append((self.settings.wrong_form_cost, f"Give it {form_in_words(self.settings)}."))
        elif amount.is_single and given.written != wanted.written and not costs and self._is_copied(given):
            return single(amount.text, span, 0.0, Cause.REPEATS_PROMPT)
        if not pair and (given.units != (PERCENT,)) and (given.unit_name or next_word).lower() != wanted.unit_name.lower():
            if (is_label_odd and not given.units) or (given.units and not self._is_known_unit(given)):
                doubt = doubt or Cause.UNIT
        elif pair and is_label_odd and next_word == "per":
            doubt = Cause.UNIT
        mark = max(0.0, 1.0 - sum(cost for cost, _ in costs))
        feedback = " ".join(advice for cost, advice in costs if cost)
        return single(amount.text, span, mark, doubt if mark else None, feedback)

    def _closeness(self, given: Quantity, value: float, scale: float, amount: Amount) -> tuple[bool, Cause | None]:
        """Whether the value is right, and any doubt of that. Both are in the reference's unit."""
        if amount.holds(value):
            return True, None
        wanted = amount.quantity
        error = abs(value - wanted.value)
        if amount.is_approximate and amount.low <= wanted.value <= amount.high < math.inf:
            return False, Cause.ROUNDED if error <= _NEARLY_ABOUT * abs(wanted.value) else None
        if not amount.is_single:
            return False, None
        is_rounding_asked = self.settings.form in (NumberForm.DECIMAL_PLACES, NumberForm.SIGNIFICANT_FIGURES)
        is_count = wanted.value.is_integer() and not wanted.units and wanted.power is None and not wanted.places
        is_converted = scale not in (1, 0.01, 100) and not math.log10(scale).is_integer()
        precision = given.precision * scale
        # Either may be the other, rounded.
        if precision < wanted.precision and error <= wanted.precision / 2 and not is_count:
            figures = wanted.significant_figures[-1]
            if is_rounding_asked:
                return not has_form(given, self.settings), None
            if error <= ABOUT * abs(wanted.value):
                is_sure = figures >= _ENOUGH_FIGURES and bool(wanted.places or is_converted)
                return is_sure or figures > 1 or error <= _CLOSE * abs(wanted.value), None if is_sure else Cause.ROUNDED
        if is_rounding_asked or is_count:
            return False, None
        figures = given.significant_figures[-1]
        if error <= precision / 2 and figures >= _ENOUGH_FIGURES - 1:
            is_sure = figures >= _ENOUGH_FIGURES and (not wanted.digits or is_converted or wanted.places > given.places > 0)
            return is_sure or error <= 1.5 * _CLOSE * abs(wanted.value), None if is_sure else Cause.ROUNDED
        is_measured = bool(wanted.units) or wanted.power is not None or bool(wanted.fraction)
        return False, Cause.ROUNDED if is_measured and error <= _CLOSE * abs(wanted.value) else None

    def _with_asked_unit(self, amount: Amount) -> Amount:
        """The unit of a bare reference, from "How many minutes…?" or "…in kg"."""
        if amount.quantity.units or amount.label:
            return amount
        asked = re.split(r"[.!] ", self.prompt)[-1]
        names = ["%"] if re.search(r"(?i)\b(?:what|as a|the) percent", asked) else _ASKED_UNIT.findall(asked)
        name = next(filter(units_named, names), "")
        if not name or (name == "%" and amount.high <= 1):
            return amount
        return replace(amount, quantity=replace(amount.quantity, unit_name=name, units=units_named(name)))

    def _widened(self, amount: Amount) -> Amount:
        share = self.settings.tolerance_percent / 100 or ABOUT * amount.is_approximate
        slack = abs(amount.low) * share if amount.is_single else 0
        return replace(amount, low=amount.low - slack, high=amount.high + slack)

    def _restated_range(self, answer: str) -> Amount | None:
        said = read_target("", answer)
        for amount in self.amounts:
            if isinstance(said, Amount) and not said.is_single:
                pair = common(said.quantity.units, amount.quantity.units)
                same_unit = pair[0].is_same(pair[1]) if pair else not said.quantity.units
                if same_unit and (said.low, said.high, said.is_inclusive) == (amount.low, amount.high, amount.is_inclusive):
                    return amount
        return None

    def _is_given(self, quantity: Quantity) -> bool:
        return any(each.value == quantity.value for each in self.givens)

    def _is_copied(self, quantity: Quantity) -> bool:
        return any((g.written, g.units) == (quantity.written, quantity.units) for g in self.givens)

    def _is_known_unit(self, quantity: Quantity) -> bool:
        name = re.split(r"[ /^\d]", quantity.unit_name)[0]
        return stem(name) in self.known or any(common(quantity.units, g.units) for g in self.givens)


class MomentMarker:
    def __init__(self, prompt: str, targets: list[When]) -> None:
        self.targets, self.sort = targets, targets[0].moment.sort
        self.prompt = calendar_text(plain(prompt)).string
        self.givens = moments(self.prompt, self.sort)

    def mark(self, answer: str) -> Result:
        text = calendar_text(plain(answer))
        found, reference = moments(text.string, self.sort), self.targets[0].text
        if len(found) > MAX_MOMENTS:
            return single(reference, text.span(), 0.0, Cause.TOO_COMPLEX)
        spans = [(each.start, each.end) for each in found]
        givens = {i for i, m in enumerate(found) if any(m.readings == g.readings for g in self.givens)}
        if not (final := final_answer(text.string, spans, [givens], self.prompt)):
            return single(reference, text.span(), 0.0, Cause.UNREADABLE)
        result = final_result(
            text.string, spans, final, lambda i: best([self._judge(found[i], t, text) for t in self.targets])
        )
        # "3 or 4 July" holds one date that can be read, and another that cannot.
        around = text.string[max(0, spans[final.index][0] - 12) : spans[final.index][0]]
        if result.mark and result.sure and re.search(r"\d\w* (?:or|and|to|-) (?:the )?$", around):
            return replace(result, cause=Cause.SEVERAL_ANSWERS)
        return result

    def _judge(self, given: Moment, target: When, text: Text) -> Result:
        wanted, span = target.moment, text.span(given.start, given.end)
        if given.sort is not wanted.sort:
            return single(target.text, span, 0.0, Cause.UNREADABLE)
        written = text.string[given.start : given.end]
        marks = [self._agreement(each, wanted.readings[0], given.is_short) for each in given.readings]
        if given.readings == wanted.readings and not given.is_short:
            return single(target.text, span, 1.0)
        if max(marks) == 1:
            if written in self.prompt and written not in target.text:
                return single(target.text, span, 0.0, Cause.REPEATS_PROMPT)
            # Only with dates is neither reading the usual one.
            is_plain = min(marks) == 1 or (marks[0] == 1 and given.sort is not Sort.DATE)
            is_plain &= not given.is_short or wanted.is_short
            return single(target.text, span, 1.0, None if is_plain else Cause.AMBIGUOUS)
        if not set(given.readings).isdisjoint(wanted.readings):
            return single(target.text, span, 1.0, Cause.AMBIGUOUS)
        year = given.readings[0][0]
        if year and -year == wanted.readings[0][0] and written.isdecimal():  # It names no era.
            marks.append(0.5)
        return single(target.text, span, max(marks), Cause.INCOMPLETE_DATE if max(marks) else None)

    def _agreement(self, given: Reading, wanted: Reading, is_short: bool) -> float:
        """1 if they agree, a half if a part of the date is left out, and 0 if they differ."""
        if self.sort is not Sort.DATE:
            return float(given == wanted)
        year, wanted_year = given[0], wanted[0]
        is_understood = year is None and str(wanted_year) in self.prompt
        if is_understood or (is_short and wanted_year and year == wanted_year % 100):
            year = wanted_year
        pairs = [(a, b) for a, b in zip((year, *given[1:]), wanted, strict=True) if b is not None]
        if any(a is not None and a != b for a, b in pairs):
            return 0.0
        return 1.0 if all(a is not None for a, _ in pairs) else 0.5

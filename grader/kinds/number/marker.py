"""Marks a number, a date or a time."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.kind_settings import NumberForm, NumberSettings, SettingsError
from grader.kinds.number.dates import MomentMarker
from grader.kinds.number.final import final_answer, final_result
from grader.kinds.number.forms import (
    ask_for_form,
    closeness,
    form_in_words,
    has_form,
    widened,
)
from grader.kinds.number.quantities import MAX_QUANTITIES, Quantity, numeric_text, quantities
from grader.kinds.number.targets import (
    FORM_NOTE,
    AmountTarget,
    MomentTarget,
    read_target,
    read_targets,
)
from grader.kinds.number.units import PERCENT, common, units_named
from grader.kinds.results import Cause, Marker, Result, best, single
from grader.kinds.wording import FILLER, stem, stems
from grader.remarks import Remark, Sentence
from grader.text.markup import Text, plain
from grader.types import Question

# A longer answer does more than restate a range.
_MAX_RANGE_LENGTH = 100
_MODIFIERS = ("dozen", "hundred", "pairs", "recurring", "repeating", "r", "...")
_BELOW_ZERO = re.compile(r"(?i) (?:below|under) (?:0(?![.,]?\d)|freezing)")
# The 30 of "2 hours 30".
_BARE_REMAINDER = re.compile(r" \d{1,3}\.?$")
_PART_OF_A_SCALE = re.compile(
    r"(?i)(?:half|thirds?|quarters?|\d/\d+)(?: of)?(?: an?)? (?:dozen|hundred|thousand|[mb]illion)"
)
_ASKED_UNIT = re.compile(r"(?i)\b(?:how many|in|into|to) ([^\W\d]+(?:/[^\W\d]+)?(?:\^\d)?)(?! ?\d)")
_HARMLESS = frozenset(
    stems("or because since but which not when if left remaining approx approximately")
)


def number_marker(question: Question, settings: NumberSettings) -> Marker:
    targets = read_targets(question.prompt, question.references)
    if amounts := [target for target in targets if isinstance(target, AmountTarget)]:
        return AmountMarker(question.prompt, amounts, settings)
    return MomentMarker(question.prompt, [t for t in targets if isinstance(t, MomentTarget)])


def asked_unit(prompt: str) -> str:
    """The unit in "How many minutes…?" or "…in kg", or ""."""
    asked = re.split(r"[.!] ", prompt)[-1]
    if re.search(r"(?i)\b(?:what|as a|the) percent", asked):
        return "%"
    return next(filter(units_named, _ASKED_UNIT.findall(asked)), "")


def working(answer: str) -> Text:
    """The answer, as numbers are looked for in it."""
    text = numeric_text(plain(answer).sub(FORM_NOTE, " "))
    # In "9.7 ± 0.1 m", the unit is the 9.7's.
    return text.sub(r"(?<=\d) ?± ?[\d.]{1,30}+(?! ?%)", "")


@dataclass(frozen=True)
class _Reading:
    """A student's number in the reference's unit."""

    value: float
    scale: float = 1
    # Each is a share of the points, with its advice.
    costs: Sequence[tuple[float, Remark]] = ()
    is_doubtful: bool = False


class AmountMarker:
    def __init__(self, prompt: str, amounts: list[AmountTarget], settings: NumberSettings) -> None:
        self.settings = settings
        self.prompt = numeric_text(plain(prompt)).string
        self.givens = quantities(self.prompt)
        self.known = FILLER | _HARMLESS | set(stems(" ".join([prompt, *(a.text for a in amounts)])))
        self.needs_unit = bool(amounts[0].quantity.units)
        self.amounts = [widened(self._with_asked_unit(amount), settings) for amount in amounts]
        first = amounts[0]
        if (
            first.is_single
            and not settings.tolerance_percent
            and not has_form(first.quantity, settings)
        ):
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
        if len(answer) < _MAX_RANGE_LENGTH and (restated := self._restated_range(answer)):
            return single(restated.text, text.span(), 1.0)
        spans = [(each.start, each.end) for each in found]
        givens = {i for i, each in enumerate(found) if self._is_given(each)}
        has_unit = {i for i, each in enumerate(found) if common(each.units, first.quantity.units)}
        other_units = {i for i, each in enumerate(found) if has_unit and i not in has_unit}
        if not (final := final_answer(text.string, spans, [givens, other_units], self.prompt)):
            return single(first.text, text.span(), 0.0, Cause.UNREADABLE)
        result = final_result(text.string, spans, final, lambda i: self.judge(found[i], text))
        # What was taken for the final number may be the end of the one before it.
        last_two = found[max(final.index - 1, 0) : final.index + 1]
        is_partly_read = any(self._goes_on(each, text) for each in last_two) or (
            not result.mark and _PART_OF_A_SCALE.search(plain(answer).string)
        )
        if result.sure and is_partly_read:
            return single(first.text, text.span(), result.mark, Cause.UNREADABLE)
        return result

    def judge(self, given: Quantity, text: Text) -> Result:
        result = best([self._judge(given, amount, text) for amount in self.amounts])
        # "5!" may be a factorial.
        if result.mark and not given.units and text.string[given.end : given.end + 1] == "!":
            return replace(result, cause=Cause.AMBIGUOUS)
        if not result.mark and given.other_value is not None:
            other = replace(given, value=given.other_value, other_value=None)
            if self.judge(other, text).mark == 1:
                return replace(result, cause=Cause.AMBIGUOUS)
        return result

    def _judge(self, given: Quantity, amount: AmountTarget, text: Text) -> Result:
        span = text.span(given.start, given.end)
        next_word = "".join(
            re.findall(r"^ ?([^\W\d]+|\.\.\.)", text.string[given.end : given.end + 30])
        )
        if not (reading := self._in_wanted_unit(given, amount, next_word)):
            on_unit = (Sentence.CHECK_UNIT(),) if amount.holds(given.value) else ()
            return single(amount.text, span, 0.0, remarks=on_unit)
        is_right, doubt = closeness(given, reading.value, reading.scale, amount, self.settings)
        if not is_right:
            # The number as it stands is right, or a word such as "dozen" may change it.
            is_arguable = (
                reading.is_doubtful and amount.holds(given.value)
            ) or next_word in _MODIFIERS
            is_arguable |= reading.is_doubtful and bool(given.units) and not amount.quantity.units
            return single(amount.text, span, 0.0, doubt or (Cause.UNIT if is_arguable else None))
        costs = list(reading.costs)
        if not has_form(given, self.settings):
            costs.append((self.settings.wrong_form_cost, ask_for_form(self.settings)))
        elif (
            amount.is_single and given.written != amount.quantity.written and self._is_copied(given)
        ):
            return single(amount.text, span, 0.0, Cause.REPEATS_PROMPT)
        mark = max(0.0, 1.0 - sum(cost for cost, _ in costs))
        doubt = doubt or (Cause.UNIT if reading.is_doubtful else None)
        remarks = tuple(advice for cost, advice in costs if cost)
        return single(amount.text, span, mark, doubt if mark else None, remarks)

    def _in_wanted_unit(
        self, given: Quantity, amount: AmountTarget, next_word: str
    ) -> _Reading | None:
        """None if its unit measures something else."""
        wanted, value, settings = amount.quantity, given.value, self.settings
        if pair := common(given.units, wanted.units):
            own, other = pair
            costs = [(settings.wrong_form_cost, Sentence.IN_ASKED_UNIT())]
            costs *= settings.same_unit and not own.is_same(other)
            converted, scale = own.convert(value, other), own.scale / other.scale
            # A change of 10 °C is one of 10 K.
            is_change = (
                own.offset != other.offset and math.isclose(scale, 1) and amount.holds(value)
            )
            return _Reading(converted, scale, costs, is_change or next_word == "per")
        if wanted.unit_name and (given.unit_name or next_word).lower() == wanted.unit_name.lower():
            return _Reading(value)  # Some students never press the shift key.
        if given.units and wanted.units:
            return None
        if given.units == (PERCENT,):
            return _Reading(
                value / 100, 0.01, is_doubtful=amount.holds(value) and not amount.holds(value / 100)
            )
        if given.units:
            return _Reading(value, is_doubtful=not self._is_known_unit(given))
        is_label_odd = bool(next_word) and stem(next_word) not in self.known
        if wanted.units == (PERCENT,) and amount.holds(value * 100) and not amount.holds(value):
            costs = [(settings.wrong_form_cost, Sentence.AS_PERCENTAGE())]
            return _Reading(
                value * 100, 100, costs * (settings.form is NumberForm.PERCENTAGE), is_label_odd
            )
        costs = [(settings.missing_unit_cost, Sentence.GIVE_UNIT())] * self.needs_unit
        return _Reading(value, 1, costs, is_label_odd)

    def _with_asked_unit(self, amount: AmountTarget) -> AmountTarget:
        if amount.quantity.units or amount.label:
            return amount
        name = asked_unit(self.prompt)
        if not name or (name == "%" and amount.high <= 1):
            return amount
        return replace(
            amount, quantity=replace(amount.quantity, unit_name=name, units=units_named(name))
        )

    def _restated_range(self, answer: str) -> AmountTarget | None:
        said = read_target("", answer)
        for amount in self.amounts:
            if isinstance(said, AmountTarget) and not said.is_single:
                pair = common(said.quantity.units, amount.quantity.units)
                same_unit = pair[0].is_same(pair[1]) if pair else not said.quantity.units
                if same_unit and (said.low, said.high, said.is_inclusive) == (
                    amount.low,
                    amount.high,
                    amount.is_inclusive,
                ):
                    return amount
        return None

    def _goes_on(self, given: Quantity, text: Text) -> bool:
        """Whether what follows it changes its value, and was not read as part of it."""
        if _BELOW_ZERO.match(text.string, given.end) and given.value > 0:
            return not _BELOW_ZERO.search(self.prompt)
        return bool(given.units and _BARE_REMAINDER.match(text.string, given.end))

    def _is_given(self, quantity: Quantity) -> bool:
        """A 1 is, as in "8 bits in 1 byte", since prompts write it as "a"."""
        return quantity.value in (1, *(each.value for each in self.givens))

    def _is_copied(self, quantity: Quantity) -> bool:
        return any(
            each.written == quantity.written
            and (each.units == quantity.units or common(each.units, quantity.units))
            for each in self.givens
        )

    def _is_known_unit(self, quantity: Quantity) -> bool:
        name = re.split(r"[ /^\d]", quantity.unit_name)[0]
        return stem(name) in self.known or any(common(quantity.units, g.units) for g in self.givens)

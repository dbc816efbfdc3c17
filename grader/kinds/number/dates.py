"""Marks a date, a century, a decade or a time of day."""

import re
from dataclasses import replace

from grader.kinds.number.final import final_answer, final_result
from grader.kinds.number.moments import MAX_MOMENTS, Moment, Reading, Sort, calendar_text, moments
from grader.kinds.number.targets import MomentTarget
from grader.kinds.results import Cause, Result, best, single
from grader.text.markup import Text, plain


class MomentMarker:
    def __init__(self, prompt: str, targets: list[MomentTarget]) -> None:
        self.targets, self.sort = targets, targets[0].moment.sort
        self.prompt = calendar_text(plain(prompt)).string
        self.givens = moments(self.prompt, self.sort)

    def mark(self, answer: str) -> Result:
        text = calendar_text(plain(answer))
        found, reference = moments(text.string, self.sort), self.targets[0].text
        if len(found) > MAX_MOMENTS:
            return single(reference, text.span(), 0.0, Cause.TOO_COMPLEX)
        spans = [(each.start, each.end) for each in found]
        givens = {
            i for i, m in enumerate(found) if any(m.readings == g.readings for g in self.givens)
        }
        if not (final := final_answer(text.string, spans, [givens], self.prompt)):
            return single(reference, text.span(), 0.0, Cause.UNREADABLE)
        result = final_result(
            text.string,
            spans,
            final,
            lambda i: best([self._judge(found[i], t, text) for t in self.targets]),
        )
        # "3 or 4 July" holds one date that can be read, and another that cannot.
        around = text.string[max(0, spans[final.index][0] - 12) : spans[final.index][0]]
        if result.mark and result.sure and re.search(r"\d\w* (?:or|and|to|-) (?:the )?$", around):
            return replace(result, cause=Cause.SEVERAL_ANSWERS)
        return result

    def _judge(self, given: Moment, target: MomentTarget, text: Text) -> Result:
        wanted, span = target.moment, text.span(given.start, given.end)
        if given.sort is not wanted.sort:
            first, last, year = *wanted.readings[0][:2], given.readings[0][0]
            is_within = wanted.sort is Sort.PERIOD and year in range(first or 0, (last or 0) + 1)
            return single(target.text, span, float(is_within), Cause.UNREADABLE)
        written = text.string[given.start : given.end]
        marks = [
            self._agreement(each, wanted.readings[0], given.is_short) for each in given.readings
        ]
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
            # The reference does not say am or pm.
            return single(target.text, span, float("24" not in self.prompt), Cause.AMBIGUOUS)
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

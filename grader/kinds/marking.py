"""Marks answers by one of the final kinds, each of which has a marker of its own."""

import logging
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from grader.kind_settings import (
    AnswerKind,
    ChoiceSettings,
    CodeSettings,
    ExactSettings,
    FormulaSettings,
    ListMode,
    ListSettings,
    MeaningSettings,
    NumberSettings,
    Settings,
    SettingsError,
)
from grader.kinds.choice import ChoiceMarker, chosen_options
from grader.kinds.code import CodeMarker
from grader.kinds.exact import ExactMarker
from grader.kinds.formula.marker import FormulaMarker
from grader.kinds.lists.marker import ListMarker
from grader.kinds.lists.parts import PartsMarker
from grader.kinds.meaning import MeaningMarker
from grader.kinds.number.marker import number_marker
from grader.kinds.references import Scheme, read_scheme, with_alternatives
from grader.kinds.results import MAX_DIFFERENCE, Assess, Cause, Marker, Result
from grader.kinds.suggestion import suggest
from grader.kinds.wording import HEDGE, literal_form
from grader.remarks import Sentence, teachers_remarks, verdict_on
from grader.text.markup import Text
from grader.text.notes import has_note, is_no_answer
from grader.types import MAX_TEXT_LENGTH, Assessment, Finding, Question, Verdict, WrongAnswer

_log = logging.getLogger(__name__)
# In fewer words, `number` follows the working better than `meaning` does.
_MIN_WORDS_IN_A_SENTENCE = 12


def mark(
    question: Question, settings: Settings, answers: Sequence[str], assess: Assess
) -> list[Result]:
    """One result for each answer, by a final kind. Raises `SettingsError` as `validate` does.

    `assess` marks by meaning. Only lists matched by meaning, a suggested `number` and settings
    that are not `sure` call it, always with a question that has no kind.
    """
    _require_reference(question.references)
    distinct = list(dict.fromkeys(answers))
    if isinstance(settings, FormulaSettings):
        results = list(map(_cached_marker(question, settings), distinct))
    else:
        results = list(map(_QuestionMarker(question, settings, assess).mark, distinct))
    if isinstance(settings, NumberSettings) and not question.answer_kind:
        results = _with_guesses_by_meaning(question, distinct, results, assess)
    if not settings.sure:
        assessments = assess(with_alternatives(question), distinct)
        results = list(map(_unless_in_doubt, results, assessments))
    found = dict(zip(distinct, map(_with_remarks, results), strict=True))
    return [found[answer] for answer in answers]


def validate(settings: Settings, prompt: str, references: Sequence[str]) -> None:
    """Raises `SettingsError`, which says what to change, if these cannot be marked in this way."""
    _require_reference(references)
    if settings.kind.is_final:
        _marker(Question(prompt, tuple(references)), settings, lambda question, answers: [])


@lru_cache(16)
def _cached_marker(question: Question, settings: FormulaSettings) -> Callable[[str], Result]:
    """Formulas are slow to compare, and all of a class's are marked again after each mark."""
    return lru_cache(4096)(_QuestionMarker(question, settings, lambda question, answers: []).mark)


def _require_reference(references: Sequence[str]) -> None:
    if not any(map(str.strip, references)):
        raise SettingsError("The question has no reference. Write the right answer.")


def _marker(question: Question, settings: Settings, assess: Assess) -> Marker:
    match settings:
        case ExactSettings():
            return ExactMarker(question, settings)
        case NumberSettings():
            return number_marker(question, settings)
        case ListSettings(mode=ListMode.PARTS):
            return PartsMarker(
                question, settings, lambda part: _part_marker(part, settings.by_meaning, assess)
            )
        case ListSettings():
            return ListMarker(question, settings, assess)
        case FormulaSettings():
            return FormulaMarker(question, settings)
        case CodeSettings():
            return CodeMarker(question, settings)
        case ChoiceSettings():
            return ChoiceMarker(question, settings)
    return MeaningMarker(with_alternatives(question), assess)


def _part_marker(part: Question, by_meaning: bool, assess: Assess) -> Marker:
    settings = suggest(part.prompt, part.references)
    if not by_meaning and not settings.kind.is_final:
        settings = suggest(part.prompt, part.references, AnswerKind.EXACT)
    elif isinstance(settings, ListSettings):
        settings = (
            MeaningSettings()
            if settings.mode is ListMode.PARTS
            else replace(settings, by_meaning=by_meaning)
        )
    return _marker(part, settings, assess)


class _QuestionMarker:
    """A kind's marker, with what every kind has: blanks, known wrong answers, notes and steps."""

    def __init__(self, question: Question, settings: Settings, assess: Assess) -> None:
        self.question, self.settings = question, settings
        self.marker = _marker(question, settings, assess)
        # An option may be worded like an instruction: "Reject the offer".
        is_choice = isinstance(settings, ChoiceSettings)
        scheme = Scheme(question.references) if is_choice else read_scheme(question.references)
        self.right = {
            literal_form(each).casefold() for each in (*question.references, *scheme.accepted)
        }
        self.wrong: list[tuple[WrongAnswer, Marker | None]] = []
        for wrong in (*question.wrong_answers, *map(WrongAnswer, scheme.rejected)):
            marker = None
            # A list's marker looks for wrong items itself. Words may stand for a wrong number.
            if wrong.text.strip() and not isinstance(settings, ListSettings):
                with suppress(SettingsError):
                    marker = _marker(
                        Question(question.prompt, (wrong.text,)), _in_any_form(settings), assess
                    )
            self.wrong.append((wrong, marker))

    def mark(self, answer: str) -> Result:
        try:
            return self._mark(answer)
        except Exception:
            # One answer must not leave the rest of a class unmarked.
            _log.exception("The %s marker failed on an answer.", self.settings.kind)
            return Result(0.0, Cause.ERROR)

    def _mark(self, answer: str) -> Result:
        if len(answer) > MAX_TEXT_LENGTH:
            return Result(0.0, Cause.TOO_COMPLEX)
        if not answer.strip():
            return Result(0.0, None, self._missing(), (Sentence.BLANK(),))
        result = self.marker.mark(answer)
        if isinstance(self.settings, ChoiceSettings) and chosen_options(
            answer, self.settings.options
        ):
            # The options are the teacher's words, whatever they say.
            return self._on_step(self._if_known_wrong(answer, result) or result)
        if known := self._if_known_wrong(answer, result):
            return known
        if not result.mark and is_no_answer(answer):
            return Result(0.0, None, self._missing(), (Sentence.NO_ATTEMPT(),))
        if has_note(answer) and literal_form(answer).casefold() not in self.right:
            result = replace(result, cause=Cause.NOTE_TO_MARKER)
        return self._on_step(result)

    def _if_known_wrong(self, answer: str, result: Result) -> Result | None:
        given = literal_form(answer) if self.wrong else ""
        for wrong, marker in self.wrong:
            wording = literal_form(wrong.text)
            # Where case is all that is wrong with it, only that very wording is.
            is_same = given == wording or (
                given.casefold() == wording.casefold() and given.casefold() not in self.right
            )
            if not is_same and marker and not result.mark:
                match = marker.mark(answer)
                is_same = match.mark == 1 and match.sure
            if is_same:
                finding = Finding(
                    self.question.references[0],
                    Verdict.CONTRADICTED,
                    (Text.typed(answer).strip().span(),),
                )
                return Result(
                    0.0, None, (finding,), teachers_remarks(wrong.feedback) or result.remarks
                )
        return None

    def _missing(self) -> tuple[Finding, ...]:
        return (Finding(self.question.references[0], Verdict.MISSING),)

    def _on_step(self, result: Result) -> Result:
        """The nearest step, but never full marks for an answer that is short of them."""
        step = self.question.step
        if not step or result.mark in (0, 1):
            return result
        steps = min(math.floor(result.mark / step + 0.5 - 1e-9), math.ceil(1 / step - 1e-9) - 1)
        return replace(result, mark=round(steps * step, 9))


def _in_any_form(settings: Settings) -> Settings:
    if isinstance(settings, NumberSettings | FormulaSettings):
        return type(settings)()
    return settings


def _with_guesses_by_meaning(
    question: Question, answers: Sequence[str], results: Sequence[Result], assess: Assess
) -> list[Result]:
    """Which number a sentence gives as its answer is a matter of meaning. The flags stay."""
    rows = [row for row, result in enumerate(results) if _is_unread_sentence(answers[row], result)]
    guessed = list(results)
    found = assess(with_alternatives(question), [answers[row] for row in rows]) if rows else []
    for row, each in zip(rows, found, strict=True):
        if each.mark == 1:
            guessed[row] = replace(results[row], mark=1.0, findings=each.findings)
    return guessed


def _is_unread_sentence(answer: str, result: Result) -> bool:
    if result.mark or result.cause is Cause.ERROR or "=" in answer or HEDGE.search(answer):
        return False
    is_sentence = len(answer.split()) >= _MIN_WORDS_IN_A_SENTENCE
    return result.cause is Cause.UNREADABLE or (
        is_sentence and result.cause in (Cause.SEVERAL_ANSWERS, Cause.PROSE)
    )


def _unless_in_doubt(result: Result, by_meaning: Assessment) -> Result:
    disagree = abs(by_meaning.mark - result.mark) > MAX_DIFFERENCE
    if result.sure and (by_meaning.needs_review or disagree):
        return replace(result, cause=Cause.UNSURE_KIND)
    return result


def _with_remarks(result: Result) -> Result:
    if not result.sure:
        return replace(result, remarks=(Sentence.WAITING(),))
    return replace(result, remarks=result.remarks or (verdict_on(result.mark),))

"""From an LMS's list of answers to a question's references and answer kind."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from grader.kind_settings import (
    ChoiceSettings,
    ExactSettings,
    NumberSettings,
    Option,
    Settings,
    SettingsError,
)
from grader.types import WrongAnswer
from lti_app.files.errors import quoted
from lti_app.files.questions.types import ImportedQuestion, Item, SkippedItem

BLANK = "_____"


class Listed(NamedTuple):
    """An answer as the LMS lists it."""

    text: str
    percentage: float | None
    feedback: str = ""


def noted(question: ImportedQuestion, *notes: str) -> ImportedQuestion:
    return replace(question, notes=tuple(dict.fromkeys([*question.notes, *notes])))


def with_texts(
    question: ImportedQuestion, answers: Iterable[Listed], *, keeps_case: bool = False
) -> ImportedQuestion:
    references, wrong, notes = [], [], []
    for text, percentage, feedback in answers:
        if not text:
            continue
        if percentage == 100:
            references.append(text)
            notes += ["Feedback for a right answer was left out."] * bool(feedback)
        elif percentage is not None and percentage <= 0:
            wrong.append(WrongAnswer(text, feedback))
        else:
            notes.append(f"The answer {quoted(text)} was left out: it does not earn full marks.")
    question = replace(
        question, references=tuple(dict.fromkeys(references)), wrong_answers=tuple(wrong)
    )
    return noted(_of_kind(question, ExactSettings(case=True)) if keeps_case else question, *notes)


def with_patterns(
    question: ImportedQuestion, answers: Iterable[Listed], *, keeps_case: bool = False
) -> ImportedQuestion:
    """Moodle's short answers, in which * stands for any text."""
    plain = []
    for answer in answers:
        if "*" not in answer.text.replace("\\*", ""):
            plain.append(answer._replace(text=answer.text.replace("\\*", "*")))
        elif answer.text.strip("* "):
            cause = "* is a wildcard in Moodle"
            question = noted(question, f"The answer {quoted(answer.text)} was left out: {cause}.")
        else:
            question = _with_catch_all(question, answer)
    return with_texts(question, plain, keeps_case=keeps_case)


def with_numbers(
    question: ImportedQuestion, answers: Iterable[Listed], missing_unit_cost: float = 0.0
) -> ImportedQuestion:
    """Each answer's text is from `number_within` or `number_between`."""
    listed = []
    for answer in answers:
        if answer.text == "*":
            question = _with_catch_all(question, answer)
        else:
            listed.append(answer)
    return _of_kind(
        with_texts(question, listed), NumberSettings(missing_unit_cost=missing_unit_cost)
    )


def with_options(
    question: ImportedQuestion, answers: Sequence[Listed], *, several: bool = False
) -> Item:
    shares = [answer.percentage or 0 for answer in answers]
    try:
        options = tuple(Option(answer.text, answer.feedback) for answer in answers)
        settings = ChoiceSettings(options=options, several=several)
    except SettingsError as error:
        return SkippedItem(question.title, f"Its options cannot be used. {error}")
    if max(shares) <= 0:
        return SkippedItem(question.title, "None of its options is marked as right.")
    is_right = [share > 0 if several else share == max(shares) for share in shares]
    right = [each.text for each, ticked in zip(settings.options, is_right, strict=True) if ticked]
    if several:
        usual = [(100 if ticked else -100) / len(right) for ticked in is_right]
        note = "Here each right option earns an equal share, and each wrong one takes a share away."
    else:
        usual = [100 * ticked for ticked in is_right]
        note = "Its part marks or penalties were left out: here an option is right or wrong."
    if any(abs(share - ours) > 0.1 for share, ours in zip(shares, usual, strict=True)):
        question = noted(question, note)
    return _of_kind(replace(question, references=tuple(right)), settings)


def true_or_false(question: ImportedQuestion, is_true: bool, if_true: str, if_false: str) -> Item:
    """With the feedback for each choice."""
    answers = [
        Listed("True", 100 * is_true, if_true),
        Listed("False", 100 * (not is_true), if_false),
    ]
    return with_options(question, answers)


def number_within(value: str, tolerance: str = "", unit: str = "") -> str:
    if value.strip() == "*":
        return "*"
    margin = _number(tolerance).lstrip("-")
    return " ".join(filter(None, [_number(value), f"± {margin}" * (margin not in ("", "0")), unit]))


def number_between(low: str, high: str) -> str:
    low, high = _number(low), _number(high)
    return low if low == high else f"{low} to {high}"


def _number(text: str) -> str:
    """Canvas writes 4 as 4.0, and Moodle 0.00001 as 1.0E-5."""
    try:
        number = Decimal(text.strip().replace(",", "."))
        return f"{number.normalize():f}" if abs(number.adjusted()) < 12 else f"{number:e}"
    except (InvalidOperation, ArithmeticError):
        return text.strip()


def _with_catch_all(question: ImportedQuestion, answer: Listed) -> ImportedQuestion:
    if answer.percentage:
        question = noted(question, "Marks for any other answer were left out.")
    return replace(question, hint="\n".join(filter(None, [question.hint, answer.feedback])))


def _of_kind(question: ImportedQuestion, settings: Settings) -> ImportedQuestion:
    return replace(question, answer_kind=settings.kind.value, kind_settings=settings.to_json())

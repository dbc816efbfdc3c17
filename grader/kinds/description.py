"""Says how a question will be marked, and how an answer will be read."""

import math
from collections.abc import Sequence

from grader.kind_settings import (
    ChoiceSettings,
    CodeLanguage,
    CodeSettings,
    ExactSettings,
    FormulaForm,
    FormulaSettings,
    ListMode,
    ListSettings,
    MeaningSettings,
    NumberSettings,
    OpenSettings,
    Settings,
)
from grader.kinds.choice import right_options
from grader.kinds.code import accepted_code
from grader.kinds.exact import accepted_wordings
from grader.kinds.formula.marker import read_formulas, steps
from grader.kinds.formula.parsing import Unreadable, formula_text, parse, written
from grader.kinds.lists.items import read_lists
from grader.kinds.marking import validate
from grader.kinds.number.final import final_answer
from grader.kinds.number.forms import form_in_words, widened
from grader.kinds.number.marker import working
from grader.kinds.number.moments import Sort, calendar_text, in_words, moments
from grader.kinds.number.quantities import Quantity, quantities
from grader.kinds.number.targets import AmountTarget, MomentTarget, Target, read_targets
from grader.kinds.references import read_scheme, with_alternatives
from grader.remarks import Remark, Sentence
from grader.text.markup import plain
from grader.text.phrasing import excerpt, join_with
from grader.types import MAX_TEXT_LENGTH, Question

_MAX_SHOWN = 8
_UNCLEAR_TIME = Sentence.NO_TIME, Sentence.SEVERAL_TIMES
_UNCLEAR_DATE = Sentence.NO_DATE, Sentence.SEVERAL_DATES
_LANGUAGE_NAMES = {
    CodeLanguage.SQL: "SQL",
    CodeLanguage.JAVASCRIPT: "JavaScript",
    CodeLanguage.CPP: "C++",
    CodeLanguage.CSHARP: "C#",
    CodeLanguage.SHELL: "shell code",
    CodeLanguage.HTML: "HTML",
    CodeLanguage.CSS: "CSS",
    CodeLanguage.OTHER: "code",
}


def describe(settings: Settings, prompt: str, references: Sequence[str]) -> str:
    """One line for the teacher, which gives the answer away. Raises as `validate` does."""
    validate(settings, prompt, references)
    question = Question(prompt, tuple(references))
    line = _line(settings, question)
    is_read = not isinstance(settings, MeaningSettings) or settings.read_alternatives
    is_read &= not isinstance(settings, ChoiceSettings)
    if is_read and (rejected := read_scheme(references).rejected):
        line += f"; not {_quoted(rejected, 'or')}"
    return line


def read_as(
    settings: Settings, prompt: str, references: Sequence[str], answer: str
) -> Remark | None:
    """How a number or a formula will be read, such as "Read as 1500 m". None for other kinds.

    It is safe to show a student. Of the references it uses only whether a date or a time is wanted.
    """
    if not answer.strip() or not isinstance(settings, NumberSettings | FormulaSettings):
        return None
    if len(answer) > MAX_TEXT_LENGTH:
        return Sentence.TOO_LONG_TO_READ()
    if isinstance(settings, FormulaSettings):
        return _read_formula(answer)
    target = read_targets(prompt, references)[0]
    if isinstance(target, MomentTarget):
        sort = target.moment.sort
        string = calendar_text(plain(answer)).string
        found = moments(string, sort)
        spans = [(each.start, each.end) for each in found]
        readings = [" or ".join(in_words(each.sort, r) for r in each.readings) for each in found]
        none, several = _UNCLEAR_TIME if sort is Sort.TIME else _UNCLEAR_DATE
    else:
        string = working(answer).string
        amounts = quantities(string)
        spans, readings = [(q.start, q.end) for q in amounts], list(map(_in_words, amounts))
        none, several = Sentence.NO_NUMBER, Sentence.SEVERAL_NUMBERS
    final = final_answer(string, spans, [], prompt)
    if not final:
        return none()
    if not final.is_clear and len({readings[index] for index in (final.index, *final.rivals)}) > 1:
        return several()
    return Sentence.READ_AS(value=readings[final.index])


def _read_formula(answer: str) -> Remark:
    try:
        if found := steps(formula_text(answer), set()):
            return Sentence.READ_AS(value=written(parse(found[-1].string)))
    except Unreadable:
        pass
    return Sentence.NO_FORMULA()


def _in_words(quantity: Quantity) -> str:
    number = _number(quantity.value)
    if quantity.fraction:
        whole, top, bottom = quantity.fraction
        number = f"{'-' * (quantity.value < 0)}{f'{whole} ' if whole else ''}{top}/{bottom}"
    return _with_unit(number, quantity)


def _line(settings: Settings, question: Question) -> str:
    match settings:
        case OpenSettings():
            return "Any good answer. Those that match no reference or marked answer come to you"
        case ExactSettings():
            return _exact(settings, question)
        case NumberSettings():
            return _numbers(settings, question)
        case ListSettings():
            return _list(settings, question)
        case FormulaSettings():
            return _formulas(settings, question)
        case CodeSettings():
            name = _LANGUAGE_NAMES.get(settings.language, settings.language.capitalize())
            code = _quoted(accepted_code(question), "or")
            return f"The same {name} as {code}, in any layout. Other code comes to you"
        case ChoiceSettings():
            right = sorted(right_options(question.references, settings.options))
            texts = _quoted(
                [settings.options[i].text for i in right], "and" if settings.several else "or"
            )
            count = "Several" if settings.several else "One"
            return f"{count} of {len(settings.options)} options: {texts}"
        case MeaningSettings(read_alternatives=True):
            return f"The same meaning as {_quoted(with_alternatives(question).references, 'or')}"
    return "The same meaning as the reference, in any words"


def _exact(settings: ExactSettings, question: Question) -> str:
    names = {
        "capitals": settings.case,
        "accents": settings.accents,
        "punctuation": settings.punctuation,
    }
    line = f"Exactly {_quoted(accepted_wordings(question), 'or')}"
    if ignored := [name for name, counts in names.items() if not counts]:
        line += f", ignoring {join_with(ignored, 'and')}"
    return line + (". Other wordings come to you" if settings.review_others else "")


def _numbers(settings: NumberSettings, question: Question) -> str:
    targets = read_targets(question.prompt, question.references)
    first, *others = dict.fromkeys(_target(target, settings) for target in targets)
    parts = [" or ".join([first[0].upper() + first[1:], *others])]
    if isinstance(targets[0], AmountTarget):
        parts.append(form_in_words(settings))
        if targets[0].quantity.units:
            cost = settings.missing_unit_cost
            parts += [
                "in that unit" * settings.same_unit,
                f"less {cost:.0%} without a unit" * bool(cost),
            ]
    return ", ".join(filter(None, parts))


def _target(target: Target, settings: NumberSettings) -> str:
    if isinstance(target, MomentTarget):
        sort = target.moment.sort
        return ("" if sort is Sort.PERIOD else f"the {sort} ") + in_words(
            sort, target.moment.readings[0]
        )
    target = widened(target, settings)
    if target.is_single:
        return f"the number {_in_words(target.quantity)}"
    low, high = target.low, target.high
    start, end = (_with_unit(_number(each), target.quantity) for each in (low, high))
    if math.isinf(low):
        return f"a number {'of at most' if target.is_inclusive else 'below'} {end}"
    if math.isinf(high):
        return f"a number {'of at least' if target.is_inclusive else 'above'} {start}"
    is_shared = end.endswith(target.quantity.unit_name)
    return f"a number from {_number(low) if is_shared else start} to {end}"


def _formulas(settings: FormulaSettings, question: Question) -> str:
    formulas = join_with([written(formula) for _, formula in read_formulas(question)], "or")
    endings = {FormulaForm.ANY: "", FormulaForm.SOLVED: ", solved for the same letter"}
    return f"A formula equivalent to {formulas}" + endings.get(settings.form, f", {settings.form}")


def _list(settings: ListSettings, question: Question) -> str:
    items = read_lists(question.references, settings)[0]
    if settings.mode is ListMode.PARTS:
        parts = [
            f"{i.label} = {excerpt(i.text)}" if i.is_named else f"({i.label}) {excerpt(i.text)}"
            for i in items
        ]
        return f"{len(items)} parts, each with an equal share: {'; '.join(parts)}"
    texts = [" or ".join(item.wordings) for item in items]
    opening = {
        ListMode.ALL: f"All {len(items)}, in any order",
        ListMode.ANY: f"Any {settings.count} of {len(items)}",
        ListMode.ORDERED: f"All {len(items)}, in this order",
    }[settings.mode]
    shown = "; ".join(map(excerpt, texts[:_MAX_SHOWN])) + "; …" * (len(texts) > _MAX_SHOWN)
    return f"{opening}{'' if settings.by_meaning else ', in these words'}: {shown}"


def _quoted(texts: Sequence[str], conjunction: str) -> str:
    shown = [f"“{excerpt(text)}”" for text in texts[:_MAX_SHOWN]]
    return join_with(shown + ["others"] * (len(texts) > _MAX_SHOWN), conjunction)


def _number(value: float) -> str:
    digits, _, power = f"{value:.12g}".partition("e")
    return f"{digits} × 10^{int(power)}" if power else digits


def _with_unit(number: str, quantity: Quantity) -> str:
    unit = quantity.unit_name
    if unit in ("$", "£", "€"):
        return f"{unit}{number}"
    return f"{number}{unit}" if unit in ("", "%", "°") else f"{number} {unit}"

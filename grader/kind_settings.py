"""The answer kinds and their settings. Imports only the standard library.

The answer itself (a value and its range, a list's items, the right options) is in the question's
references. Settings say only how answers are compared with it.
"""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from typing import Any, ClassVar

MAX_ITEMS = 26
MAX_DIGITS = 15


class AnswerKind(StrEnum):
    MEANING = "meaning"
    OPEN = "open"
    EXACT = "exact"
    NUMBER = "number"
    LIST = "list"
    FORMULA = "formula"
    CODE = "code"
    CHOICE = "choice"

    @property
    def is_final(self) -> bool:
        """Whether it has a marker of its own, whose sure marks stand without a teacher's check."""
        return self not in (AnswerKind.MEANING, AnswerKind.OPEN)


class SettingsError(ValueError):
    """Says what a teacher should change. `field` names the setting, or is "references"."""

    def __init__(self, message: str, field: str = "references") -> None:
        super().__init__(message)
        self.field = field


class NumberForm(StrEnum):
    ANY = "any"
    DECIMAL_PLACES = "decimal_places"
    SIGNIFICANT_FIGURES = "significant_figures"
    STANDARD_FORM = "standard_form"
    LOWEST_TERMS = "lowest_terms"
    FRACTION = "fraction"
    MIXED_NUMBER = "mixed_number"
    DECIMAL = "decimal"
    PERCENTAGE = "percentage"


class ListMode(StrEnum):
    ALL = "all"
    ANY = "any"
    ORDERED = "ordered"
    PARTS = "parts"


class FormulaForm(StrEnum):
    ANY = "any"
    SIMPLIFIED = "simplified"
    EXPANDED = "expanded"
    FACTORISED = "factorised"
    # Solved for the same letter as the reference.
    SOLVED = "solved"


class CodeLanguage(StrEnum):
    """Apart from `OTHER`, each value is also the name of a Pygments lexer."""

    PYTHON = "python"
    SQL = "sql"
    JAVA = "java"
    JAVASCRIPT = "javascript"
    C = "c"
    CPP = "cpp"
    CSHARP = "csharp"
    R = "r"
    SHELL = "shell"
    HTML = "html"
    CSS = "css"
    OTHER = "other"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What every kind's settings have. Enum fields also take their values as plain strings."""

    kind: ClassVar[AnswerKind]
    # False for a doubtful suggestion that no teacher has confirmed. An answer is then flagged
    # where marking by meaning would give it another mark.
    sure: bool = True

    def __post_init__(self) -> None:
        for field in fields(self):
            value = _checked(field.name, getattr(self, field.name), field.default)
            object.__setattr__(self, field.name, value)
        self._validate()

    def _validate(self) -> None:
        pass

    def to_json(self) -> dict[str, Any]:
        """Values that `json.dumps` takes, and `from_json` reads back."""
        return {"kind": self.kind.value, **asdict(self)}


@dataclass(frozen=True, kw_only=True)
class MeaningSettings(Settings):
    kind = AnswerKind.MEANING
    # Whether "a / b", "accept …" and "do not accept …" in a reference are read as instructions.
    read_alternatives: bool = False


@dataclass(frozen=True, kw_only=True)
class OpenSettings(Settings):
    kind = AnswerKind.OPEN


@dataclass(frozen=True, kw_only=True)
class ExactSettings(Settings):
    """The first four say what counts."""

    kind = AnswerKind.EXACT
    case: bool = False
    accents: bool = True
    punctuation: bool = False
    contractions: bool = False
    # For a translation or a rewritten sentence, where another wording may be right too.
    review_others: bool = False


@dataclass(frozen=True, kw_only=True)
class NumberSettings(Settings):
    kind = AnswerKind.NUMBER
    # Either side of a reference that gives no range of its own.
    tolerance_percent: float = 0.0
    form: NumberForm = NumberForm.ANY
    # How many decimal places or significant figures, for those two forms.
    digits: int = 0
    # Whether the same amount in another unit is in the wrong form, as when converting.
    same_unit: bool = False
    # Shares of the points.
    missing_unit_cost: float = 0.0
    wrong_form_cost: float = 1.0

    def _validate(self) -> None:
        _check_range(self, "tolerance_percent", 0, 100, "The tolerance, as a percentage,")
        _check_range(self, "missing_unit_cost", 0, 1, "The share that a missing unit costs")
        _check_range(self, "wrong_form_cost", 0, 1, "The share that the wrong form costs")
        if self.form is NumberForm.SIGNIFICANT_FIGURES:
            _check_range(self, "digits", 1, MAX_DIGITS, "The number of significant figures")
        else:
            _check_range(self, "digits", 0, MAX_DIGITS, "The number of decimal places")


@dataclass(frozen=True, kw_only=True)
class ListSettings(Settings):
    kind = AnswerKind.LIST
    mode: ListMode = ListMode.ALL
    # How many items are asked for, in the mode `ANY`.
    count: int = 1
    by_meaning: bool = True
    # What each wrong item beyond the number asked for costs, as a share of one item's credit.
    extra_cost: float = 1.0

    def _validate(self) -> None:
        _check_range(self, "count", 1, MAX_ITEMS, "The number of items to ask for")
        _check_range(self, "extra_cost", 0, 1, "The share of an item that a wrong extra costs")


@dataclass(frozen=True, kw_only=True)
class FormulaSettings(Settings):
    kind = AnswerKind.FORMULA
    form: FormulaForm = FormulaForm.ANY
    wrong_form_cost: float = 1.0

    def _validate(self) -> None:
        _check_range(self, "wrong_form_cost", 0, 1, "The share that the wrong form costs")


@dataclass(frozen=True, kw_only=True)
class CodeSettings(Settings):
    kind = AnswerKind.CODE
    language: CodeLanguage = CodeLanguage.OTHER


@dataclass(frozen=True)
class Option:
    text: str
    # Shown to a student who chooses it.
    feedback: str = ""


@dataclass(frozen=True, kw_only=True)
class ChoiceSettings(Settings):
    """Each reference is a right option's text. An answer is the chosen texts, one on each line."""

    kind = AnswerKind.CHOICE
    options: tuple[Option, ...] = (Option("True"), Option("False"))
    # Whether every right option must be chosen. Otherwise one is chosen, and any right one will do.
    several: bool = False
    # With `several`: each right option earns its share, and each wrong one takes a share away.
    partial_credit: bool = True

    def _validate(self) -> None:
        texts = [option.text for option in self.options]
        if not 2 <= len(texts) <= MAX_ITEMS:
            raise SettingsError(f"Give from 2 to {MAX_ITEMS} options, not {len(texts)}.", "options")
        for number, text in enumerate(texts, 1):
            if not text:
                raise SettingsError(f"Option {number} is empty. Write it or remove it.", "options")
            if texts.count(text) > 1:
                raise SettingsError(f"The option “{text}” is there twice.", "options")


SETTINGS: dict[AnswerKind, type[Settings]] = {each.kind: each for each in Settings.__subclasses__()}


def answer_kind(name: object) -> AnswerKind:
    """The kind that a form or a table's cell names."""
    try:
        return AnswerKind(str(name).strip().lower())
    except ValueError:
        message = f"“{name}” is not an answer kind. Use one of: {', '.join(AnswerKind)}."
        raise SettingsError(message, "kind") from None


def from_json(data: Mapping[str, Any]) -> Settings:
    """The reverse of `to_json`. Settings that are left out take their defaults."""
    values = dict(data)
    settings = SETTINGS[answer_kind(values.pop("kind", ""))]
    for name in sorted(values.keys() - {field.name for field in fields(settings)}):
        raise SettingsError(f"The kind “{settings.kind}” has no setting “{name}”.", name)
    return settings(**values)


def _checked(name: str, value: Any, default: Any) -> Any:
    """The value, as the type of its default."""
    if isinstance(default, StrEnum):
        if value in list(type(default)):
            return type(default)(value)
        wanted = f"one of: {', '.join(type(default))}"
    elif isinstance(default, tuple):
        if isinstance(value, list | tuple):
            return tuple(map(_checked_option, value))
        wanted = "a list"
    elif isinstance(default, float):
        if type(value) is int or (type(value) is float and math.isfinite(value)):
            return value
        wanted = "a number"
    elif type(value) is type(default):
        return value
    else:
        wanted = "true or false" if isinstance(default, bool) else "a whole number"
    raise SettingsError(f"“{name.replace('_', ' ')}” must be {wanted}, not {value!r}.", name)


def _checked_option(option: object) -> Option:
    match option:
        case Option(str(text), str(feedback)) | {"text": str(text), "feedback": str(feedback)}:
            return Option(" ".join(text.split()), feedback.strip())
        case {"text": str(text)} | str(text):
            return Option(" ".join(text.split()))
    raise SettingsError(f"An option needs its text, and {option!r} has none.", "options")


def _check_range(settings: Settings, field: str, low: int, high: int, subject: str) -> None:
    value = getattr(settings, field)
    if not low <= value <= high:
        raise SettingsError(f"{subject} must be from {low} to {high}, not {value}.", field)

"""The answer kind in a question's form.

The form holds every kind's settings and shows one kind's, so changing the kind loses nothing typed.
The field `kind` is empty while the kind is left to be suggested.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import Field, dataclass, fields
from itertools import zip_longest
from typing import Any

from grader.kind_settings import (
    SETTINGS,
    AnswerKind,
    ChoiceSettings,
    MeaningSettings,
    Option,
    Settings,
    SettingsError,
    answer_kind,
)
from grader.kinds.choice import right_options
from grader.kinds.description import describe
from grader.kinds.suggestion import suggest
from lti_app.core.errors import BadField
from lti_app.core.form_input import (
    Fields,
    checked_text,
    read_number,
    read_whole_number,
)
from lti_app.models import Wording
from lti_app.quizzes.values import as_bad_field, check_parsable, checked_references

_NUMBER_NAMES = {
    "tolerance_percent": "The tolerance",
    "digits": "The number of digits",
    "count": "The number of items",
}


@dataclass(frozen=True)
class KindLine:
    """What the editor says of how the question will be marked."""

    kind: AnswerKind
    # Empty until there is a reference.
    text: str = ""
    is_sure: bool = True
    problem: str = ""
    # How the suggested kind would mark, where that is worth offering.
    suggestion: str = ""


def default_fields() -> dict[str, str]:
    return {name: text for each in SETTINGS.values() for name, text in _texts(each()).items()}


def put_settings(form: Fields, settings: Settings, references: Sequence[str]) -> None:
    """Fill in the fields of one kind, and make it the one that is shown."""
    for name, text in _texts(settings).items():
        form[name] = text
    form["seen_kind"] = settings.kind
    if isinstance(settings, ChoiceSettings):
        options: Sequence[Option] = settings.options
        try:
            right = right_options(references, options)
        except SettingsError:
            right = set()
        if not right:
            options = [Option(text) for text in references]
            right = set(range(len(options)))
        form.setlist("option_text", [option.text for option in options])
        form.setlist("option_feedback", [option.feedback for option in options])
        form.setlist("option_right", [str(index) for index in sorted(right)])


def follow_suggestion(form: Fields) -> None:
    """Put the suggested settings in the fields that the teacher has left to Shortmark."""
    chosen = form.get("kind", "")
    if chosen and (chosen == form.get("seen_kind") or not _is_untouched(form, chosen)):
        form["seen_kind"] = chosen
        return
    try:
        prompt, references = _written(form)
        if chosen in SETTINGS:
            check_parsable(AnswerKind(chosen), references)
    except BadField:
        prompt, references = "", []
    with suppress(SettingsError):
        put_settings(form, suggest(prompt, references, chosen), references)


def read_kind(form: Fields) -> tuple[Settings | None, list[str]]:
    """The chosen settings, or None for the suggested ones; and the references that go with them."""
    references = form.getlist("reference")
    if not form.get("kind"):
        return None, references
    try:
        kind = answer_kind(form["kind"])
    except SettingsError as error:
        raise BadField(str(error), "kind") from None
    values = {each.name: _read(form, kind, each) for each in _settable(kind)}
    if kind is AnswerKind.CHOICE:
        values["options"], references = _read_options(form)
    try:
        return SETTINGS[kind](**values), references
    except SettingsError as error:
        raise as_bad_field(error, kind) from None


def option_rows(form: Fields) -> list[tuple[str, str, bool]]:
    """The text, feedback and rightness of each row that has something in it."""
    texts, feedbacks = form.getlist("option_text"), form.getlist("option_feedback")
    return [
        (text, feedback, str(index) in form.getlist("option_right"))
        for index, (text, feedback) in enumerate(zip_longest(texts, feedbacks, fillvalue=""))
        if (text + feedback).strip()
    ]


def line_of(form: Fields) -> KindLine:
    kind = next((k for k in AnswerKind if k == form.get("seen_kind")), AnswerKind.MEANING)
    is_written = option_rows(form) if form.get("kind") == AnswerKind.CHOICE else _has_text(form)
    if not is_written:
        return KindLine(kind)
    try:
        chosen, typed = read_kind(form)
        prompt, references = _prompt(form), checked_references(typed)
        settings = chosen or suggest(prompt, references)
        check_parsable(settings.kind, references)
        text = describe(settings, prompt, references)
    except (BadField, SettingsError) as error:
        return KindLine(kind, problem=str(error))
    offer = suggestion_for(chosen, prompt, references) if chosen else ""
    return KindLine(kind, text, settings.sure, suggestion=offer)


def description_of(wording: Wording) -> str:
    """Or why it cannot be marked, should a later marker refuse what an earlier one took."""
    try:
        return describe(wording.kind_settings, wording.prompt, wording.references)
    except SettingsError as error:
        return str(error)


def suggestion_for(settings: Settings, prompt: str, references: Sequence[str]) -> str:
    """How the suggested kind would mark a question that is marked by plain meaning, if not so."""
    if settings != MeaningSettings() or (suggested := suggest(prompt, references)) == settings:
        return ""
    return describe(suggested, prompt, references)


def _prompt(form: Fields) -> str:
    return checked_text(form.get("prompt", ""), "The prompt", "prompt")


def _written(form: Fields) -> tuple[str, list[str]]:
    return _prompt(form), checked_references(form.getlist("reference")) if _has_text(form) else []


def _has_text(form: Fields) -> bool:
    return any(map(str.strip, form.getlist("reference")))


def _settable(kind: AnswerKind) -> list[Field[Any]]:
    return [each for each in fields(SETTINGS[kind]) if each.name not in ("sure", "options")]


def _texts(settings: Settings) -> dict[str, str]:
    """By the field's name. A box that is not ticked is empty."""
    texts = {}
    for each in _settable(settings.kind):
        value = getattr(settings, each.name)
        text = "on" * value if isinstance(value, bool) else str(value).removesuffix(".0")
        texts[f"{settings.kind}_{each.name}"] = text
    return texts


def _is_untouched(form: Fields, kind: str) -> bool:
    if kind not in SETTINGS or (kind == AnswerKind.CHOICE and option_rows(form)):
        return False
    defaults = _texts(SETTINGS[AnswerKind(kind)]())
    is_absent = not any(name in form for name in defaults)
    return is_absent or all(form.get(name, "") == text for name, text in defaults.items())


def _read(form: Fields, kind: AnswerKind, setting: Field[Any]) -> Any:
    name = f"{kind}_{setting.name}"
    typed = form.get(name, "").strip()
    if isinstance(setting.default, bool):
        return bool(typed)
    if not typed:
        return setting.default
    if isinstance(setting.default, str):
        return typed
    read = read_number if isinstance(setting.default, float) else read_whole_number
    return read(typed.strip(" %"), _NUMBER_NAMES.get(setting.name, "The cost"), name)


def _read_options(form: Fields) -> tuple[list[Option], list[str]]:
    """The options, and the texts of the right ones."""
    options, right = [], []
    for index, (text, feedback, is_right) in enumerate(option_rows(form)):
        name = f"Option {index + 1}"
        text = " ".join(checked_text(text, name, "option_text", index).split())
        feedback = checked_text(feedback, f"{name}'s feedback", "option_feedback", index)
        options.append(Option(text, feedback))
        right += [text] * is_right
    if len(options) > 1 and not right:
        raise BadField("Tick the option that is right.", "option_right")
    return options, right

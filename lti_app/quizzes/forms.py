"""Between values and the fields of a form. A page is always drawn from fields, so a refused
form comes back as it was typed."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from enum import StrEnum
from itertools import zip_longest
from typing import TypeVar

from werkzeug.datastructures import MultiDict

from grader.types import Idea
from lti_app.core.form_input import parse_number
from lti_app.models import CountingPolicy, ReleasePolicy, RevealPolicy, Terms
from lti_app.models.quizzes import StoredIdea, StoredWrongAnswer, key_of
from lti_app.quizzes.kind_fields import default_fields, put_settings, read_kind
from lti_app.quizzes.settings import QuizSettings
from lti_app.quizzes.values import BadField, QuestionValues, fingerprint, stored_kind

Fields = MultiDict[str, str]
Choice = TypeVar("Choice", bound=StrEnum)

_IDEA = ("idea_text", "idea_share", "idea_hint", "idea_key")
_WRONG_ANSWER = ("wrong_text", "wrong_feedback", "wrong_penalty", "wrong_cap", "wrong_key")
_SHUFFLES = ("shuffles_questions", "shuffles_options")
_DATES = ("opens_at", "due_at", "locks_at")


def question_fields(values: QuestionValues) -> Fields:
    form = MultiDict(
        {
            **default_fields(),
            "seen": fingerprint(values),
            "prompt": values.prompt,
            "reference": list(values.references),
            "points": exactly(values.points),
            "idea_text": [idea["text"] for idea in values.ideas],
            "idea_share": _percentages([idea["share"] for idea in values.ideas]),
            "idea_hint": [idea["hint"] for idea in values.ideas],
            "idea_key": [key_of(idea) for idea in values.ideas],
            "wrong_key": [key_of(wrong) for wrong in values.wrong_answers],
            "wrong_penalty": [_percentage(wrong.get("penalty")) for wrong in values.wrong_answers],
            "wrong_cap": [_percentage(wrong.get("cap")) for wrong in values.wrong_answers],
            "wrong_text": [wrong["text"] for wrong in values.wrong_answers],
            "wrong_feedback": [wrong["feedback"] for wrong in values.wrong_answers],
            "hint": values.hint,
            "step": exactly(values.step) if values.step else "",
            "strictness": exactly(values.strictness),
            "passage": values.passage,
            "shows_passage": "on" if values.shows_passage else "",
            "formats_passage": "on" if values.formats_passage else "",
            "keeps_order": "on" if values.keeps_order else "",
            "for_all_sharing": "on",
            "marking_notes": values.marking_notes,
            "answer_language": values.answer_language or "",
            "kind": "" if values.kind_is_suggested else values.kind_settings.kind,
        }
    )
    put_settings(form, values.kind_settings, values.references)
    return form


def read_question(form: Fields) -> QuestionValues:
    step = form.get("step", "")
    settings, references = read_kind(form)
    return QuestionValues(
        prompt=form.get("prompt", ""),
        references=references,
        points=_number(form.get("points", ""), "Points", "points"),
        ideas=_read_ideas(form),
        wrong_answers=_read_wrong_answers(form),
        hint=form.get("hint", ""),
        step=_number(step, "The step", "step") if step else None,
        strictness=_number(form.get("strictness", "0"), "Strictness", "strictness"),
        passage=form.get("passage", ""),
        shows_passage=bool(form.get("shows_passage")),
        formats_passage=bool(form.get("formats_passage")),
        keeps_order=bool(form.get("keeps_order")),
        marking_notes=form.get("marking_notes", ""),
        answer_kind=stored_kind(settings),
        kind_is_suggested=settings is None,
        answer_language=form.get("answer_language") or None,
    )


def idea_rows(form: Fields) -> list[tuple[str, ...]]:
    return _rows(form, _IDEA)


def wrong_answer_rows(form: Fields) -> list[tuple[str, ...]]:
    return _rows(form, _WRONG_ANSWER)


def add_suggestions(form: Fields, ideas: Sequence[Idea]) -> None:
    """Add ideas after those already typed, which are never replaced."""
    rows = idea_rows(form)
    typed = {text.strip() for text, *_ in rows}
    rows += [(idea.text, "", "", "") for idea in ideas if idea.text not in typed]
    for name, column in zip(_IDEA, zip(*rows, strict=True), strict=False):
        form.setlist(name, column)


def _rows(form: Fields, names: Sequence[str]) -> list[tuple[str, ...]]:
    """The rows that have something in them but a key, which comes last."""
    rows = zip_longest(*map(form.getlist, names), fillvalue="")
    return [row for row in rows if "".join(row[:-1]).strip()]


def _read_ideas(form: Fields) -> list[StoredIdea]:
    """Ideas with no share divide what the others leave."""
    rows = idea_rows(form)
    given = {
        index: _number(share.strip(" %"), f"Idea {index + 1}'s share", "idea_share", index) / 100
        for index, (_, share, *_) in enumerate(rows)
        if share.strip()
    }
    left = round(1 - sum(given.values()), 3) / max(len(rows) - len(given), 1)
    return [
        {"text": text, "share": given.get(index, left), "hint": hint, "key": key}
        for index, (text, _, hint, key) in enumerate(rows)
    ]


def _read_wrong_answers(form: Fields) -> list[StoredWrongAnswer]:
    answers = []
    for index, (text, feedback, penalty, cap, key) in enumerate(wrong_answer_rows(form)):
        name = f"Wrong answer {index + 1}"
        answer = StoredWrongAnswer(text=text, feedback=feedback, key=key)
        if penalty.strip():
            answer["penalty"] = _share(penalty, f"{name}'s penalty", "wrong_penalty", index)
        if cap.strip():
            answer["cap"] = _share(cap, f"{name}'s cap", "wrong_cap", index)
        answers.append(answer)
    return answers


def settings_fields(settings: QuizSettings) -> Fields:
    form = terms_fields(settings.terms)
    for name in ("title", "counting", "release", "reveal", "max_tries"):
        form[name] = str(getattr(settings, name))
    form["tolerance"] = _percentage(settings.tolerance)
    form["boundaries"] = " ".join(map(_percentage, settings.boundaries))
    for name in _SHUFFLES:
        form[name] = "on" if getattr(settings, name) else ""
    if not settings.takes_answers:
        form["feedback_only"] = "on"
    form["seen"] = fingerprint(settings)
    return form


def read_settings(form: Fields) -> QuizSettings:
    return QuizSettings(
        title=form.get("title", ""),
        terms=read_terms(form),
        counting=_choice(form, "counting", CountingPolicy),
        release=_choice(form, "release", ReleasePolicy),
        reveal=_choice(form, "reveal", RevealPolicy),
        tolerance=read_tolerance(form),
        boundaries=_read_boundaries(form.get("boundaries", "")),
        max_tries=whole_number(form.get("max_tries", "").strip() or "0", "Checks", "max_tries"),
        takes_answers="feedback_only" not in form,
        **{name: bool(form.get(name)) for name in _SHUFFLES},
    )


def read_tolerance(form: Fields) -> float:
    return _share(form.get("tolerance", ""), "The tolerance", "tolerance")


def _read_boundaries(typed: str) -> list[float]:
    # A comma before one digit is a decimal comma, and any other parts two numbers.
    parts = re.split(r"[\s;%]+|,(?!\d(?!\d))", typed)
    return sorted({_share(part, "Each grade boundary", "boundaries") for part in parts if part})


def terms_fields(terms: Terms) -> Fields:
    dates = {name: time.isoformat() for name in _DATES if (time := getattr(terms, name))}
    limits = {
        "attempts": str(terms.attempts or ""),
        "minutes": exactly(terms.minutes) if terms.minutes else "",
    }
    return MultiDict({**dates, **limits, "seen": fingerprint(terms)})


def read_terms(form: Fields) -> Terms:
    opens_at, due_at, locks_at = (_time(form, name) for name in _DATES)
    attempts, minutes = (form.get(name, "").strip() for name in ("attempts", "minutes"))
    return Terms(
        opens_at,
        due_at,
        locks_at,
        whole_number(attempts, "Attempts", "attempts") if attempts else None,
        _number(minutes, "The time limit", "minutes") if minutes else None,
    )


def whole_number(typed: str, what: str, field: str) -> int:
    if not (value := _number(typed, what, field)).is_integer():
        raise BadField(f"{what} must be a whole number.", field)
    return int(value)


def _time(form: Fields, name: str) -> datetime | None:
    """The browser knows its zone's daylight saving, so it sends a time with its offset."""
    if not (typed := form.get(name)):
        return None
    try:
        time = datetime.fromisoformat(typed)
    except ValueError:
        time = None
    if time is None or time.tzinfo is None or not 2000 <= time.year < 2200:
        raise BadField("Give a whole date and time, from the year 2000 to 2199.", name)
    return time.astimezone(UTC)


def _choice(form: Fields, name: str, kind: type[Choice]) -> Choice:
    try:
        return kind(form.get(name, ""))
    except ValueError:
        raise BadField("Choose one of the options offered.", name) from None


def _number(typed: str, what: str, field: str, index: int = 0) -> float:
    if (value := parse_number(typed)) is None:
        raise BadField(f"{what} must be a number.", field, index)
    return value


def _share(typed: str, what: str, field: str, index: int = 0) -> float:
    return round(_number(typed.strip(" %"), what, field, index) / 100, 12)


def _percentage(share: float | None) -> str:
    return "" if share is None else exactly(round(share * 100, 10))


def exactly(value: float) -> str:
    """Digits that read back as the same number, so that saving an untouched form changes none."""
    return repr(float(value)).removesuffix(".0")


def _percentages(shares: Sequence[float]) -> list[str]:
    """Equal shares are left empty, so that they stay equal when an idea is added or removed."""
    typed = [exactly(round(share * 100, 2)) for share in shares]
    return typed if len(set(typed)) > 1 or sum(shares) > 1.001 else [""] * len(typed)

"""Between a quiz's settings or someone's terms, and the fields of their form."""

import re
from datetime import UTC, datetime
from enum import StrEnum
from typing import TypeVar

from werkzeug.datastructures import MultiDict

from lti_app.core.errors import BadField
from lti_app.core.form_input import (
    Fields,
    fingerprint,
    number_text,
    percentage_text,
    read_number,
    read_percentage,
    read_whole_number,
)
from lti_app.models import CountingPolicy, ReleasePolicy, RevealPolicy, Terms
from lti_app.quizzes.settings import QuizSettings

Choice = TypeVar("Choice", bound=StrEnum)
_SHUFFLES = ("shuffles_questions", "shuffles_options")
_DATES = ("opens_at", "due_at", "locks_at")


def settings_fields(settings: QuizSettings) -> Fields:
    form = terms_fields(settings.terms)
    for name in ("title", "counting", "release", "reveal", "max_tries"):
        form[name] = str(getattr(settings, name))
    form["tolerance"] = percentage_text(settings.tolerance)
    form["boundaries"] = " ".join(map(percentage_text, settings.boundaries))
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
        max_tries=read_whole_number(
            form.get("max_tries", "").strip() or "0", "Checks", "max_tries"
        ),
        takes_answers="feedback_only" not in form,
        **{name: bool(form.get(name)) for name in _SHUFFLES},
    )


def read_tolerance(form: Fields) -> float:
    return read_percentage(form.get("tolerance", ""), "The tolerance", "tolerance")


def _read_boundaries(typed: str) -> list[float]:
    # A comma before one digit is a decimal comma, and any other parts two numbers.
    parts = re.split(r"[\s;%]+|,(?!\d(?!\d))", typed)
    return sorted(
        {read_percentage(part, "Each grade boundary", "boundaries") for part in parts if part}
    )


def terms_fields(terms: Terms) -> Fields:
    dates = {name: time.isoformat() for name in _DATES if (time := getattr(terms, name))}
    limits = {
        "attempts": str(terms.attempts or ""),
        "minutes": number_text(terms.minutes) if terms.minutes else "",
    }
    return MultiDict({**dates, **limits, "seen": fingerprint(terms)})


def read_terms(form: Fields) -> Terms:
    opens_at, due_at, locks_at = (_time(form, name) for name in _DATES)
    attempts, minutes = (form.get(name, "").strip() for name in ("attempts", "minutes"))
    return Terms(
        opens_at,
        due_at,
        locks_at,
        read_whole_number(attempts, "Attempts", "attempts") if attempts else None,
        read_number(minutes, "The time limit", "minutes") if minutes else None,
    )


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

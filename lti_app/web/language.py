"""The language of a page: a student's is the launch's, and staff read English."""

import re
from decimal import Decimal
from functools import cache
from io import BytesIO
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import NullTranslations, Translations
from flask import Flask, g
from flask_babel import Babel, Domain, get_locale

from lti_app.core.roles import Permission
from lti_app.models import Launch

CATALOGUES = Path(__file__).parents[1] / "translations"
LANGUAGES = sorted(path.stem for path in CATALOGUES.glob("*.po"))
# The comment in a catalogue on each message that the browser needs.
IN_A_SCRIPT = "In a script."
ENGLISH = Locale("en")


def install_translations(app: Flask) -> None:
    babel = Babel(app, locale_selector=lambda: g.get("locale"))
    babel.domain_instance = _Catalogues()
    app.jinja_env.policies["ext.i18n.trimmed"] = True
    app.jinja_env.globals.update(page_language=_page_language, script_messages=_script_messages)


def use_language_of(launch: Launch) -> None:
    # Staff pages are not translated, and would be half English around a student's feedback.
    g.locale = ENGLISH if launch.role.may(Permission.BROWSE) else supported_locale(launch.locale)


def supported_locale(tag: str) -> Locale:
    """Canvas sends tags like "pt-BR" and "de-x-k12", and Moodle "pt_br" and "de_du"."""
    language, region, *_ = (*re.split("[-_]", tag.strip().lower()), "")
    if language not in LANGUAGES:
        return ENGLISH
    try:
        # The region decides how numbers are written: 1,5 in Spain and 1.5 in Mexico.
        return Locale(language, region.upper() if region.isalnum() else None)
    except (UnknownLocaleError, ValueError):
        return Locale(language)


def page_locale() -> Locale:
    return get_locale() or ENGLISH


@cache
def catalogue(language: str) -> Catalog:
    with (CATALOGUES / f"{language}.po").open("rb") as file:
        return read_po(file, locale=language, abort_invalid=True)


class _Catalogues(Domain):
    """Compiles a catalogue when it is first used, so that no install needs a step for that."""

    def get_translations(self) -> NullTranslations:
        return _compiled(page_locale().language)


@cache
def _compiled(language: str) -> NullTranslations:
    if language not in LANGUAGES:
        return NullTranslations()
    write_mo(compiled := BytesIO(), catalogue(language))
    translations = Translations(BytesIO(compiled.getvalue()))
    form_of_whole, category = translations.plural, Locale(language).plural_form

    def form(count: float | Decimal) -> int:
        # Gettext takes only whole numbers, and points come in halves.
        if count != int(count):
            count = 1 if category(count) == "one" else 2
        return form_of_whole(int(count))

    translations.plural = form
    return translations


def _page_language() -> str:
    return str(page_locale()).replace("_", "-")


def _script_messages() -> dict[str, object]:
    language = page_locale().language
    return {
        message.id if isinstance(message.id, str) else message.id[0]: message.string
        for message in (catalogue(language) if language in LANGUAGES else ())
        if IN_A_SCRIPT in message.auto_comments and message.string and all(message.string)
    }

"""Template filters."""

from datetime import UTC, datetime
from functools import lru_cache

from babel.dates import format_datetime
from babel.numbers import format_decimal
from flask import url_for
from markupsafe import Markup, escape

from grader.text.languages import NAMES
from lti_app.core import formatting
from lti_app.core.formatting import counted, percent
from lti_app.prose.rendering import Renderer
from lti_app.prose.syntax import IMAGE_SCHEME
from lti_app.web.language import ENGLISH, page_locale


def _image(key: str, description: str) -> str:
    address = url_for("images.show", key=key)
    return Markup('<img src="{0}" data-src="{0}" alt="{1}">').format(address, description)


_PAGE = Renderer(_image)
_WORDS = Renderer(lambda _key, words: escape(f"[{words}]"), lambda latex, _: escape(latex))


def markdown(text: str) -> Markup:
    # A picture's address holds the launch's key, so it cannot be shared between students.
    return _markdown(text) if IMAGE_SCHEME in text else _remembered_markdown(text)


def _markdown(text: str) -> Markup:
    # Followed inside the LMS's frame, a link would take the quiz away.
    html = _PAGE.markdown(text).replace("<a href=", '<a target="_blank" rel="noopener" href=')
    # A page's policy allows no styles in its markup.
    return Markup(html.replace(' style="text-align:', ' class="align-'))


_remembered_markdown = lru_cache(maxsize=256)(_markdown)


def with_maths(text: str) -> Markup:
    """A teacher's plain text, with its pictures and formulas drawn."""
    return Markup(_PAGE.plain(text))


def one_line(prompt: str) -> str:
    """For a heading or a list."""
    return Markup(_WORDS.markdown(prompt)).striptags()


def plural_count(value: float) -> int:
    """For gettext, which chooses a plural form only by a whole number."""
    return int(value) if value == int(value) else 2


def number(value: float) -> str:
    if (locale := page_locale()) == ENGLISH:
        return formatting.number(value)
    return format_decimal(round(value, 2), locale=locale)


def when(time: datetime) -> Markup:
    """The browser rewrites it in the reader's time zone."""
    words = format_datetime(time, "dd MMM y, HH:mm 'UTC'", tzinfo=UTC, locale=page_locale())
    return Markup('<time datetime="{}">{}</time>').format(time.isoformat(timespec="seconds"), words)


def language_name(tag: str) -> str:
    return NAMES.get(tag, tag)


FILTERS = {
    f.__name__: f
    for f in (
        markdown,
        with_maths,
        one_line,
        number,
        plural_count,
        percent,
        counted,
        when,
        language_name,
    )
}

"""Template filters."""

from datetime import UTC, datetime

from babel.dates import format_datetime
from babel.numbers import format_decimal
from markdown_it import MarkdownIt
from markupsafe import Markup

from grader.text.languages import NAMES
from grader.types import Reason
from lti_app.core import formatting
from lti_app.core.formatting import counted, percent
from lti_app.web.language import ENGLISH, page_locale

# Raw HTML stays text. Images are left out, as they would tell another site who is reading.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")


def markdown(text: str) -> Markup:
    # Followed inside the LMS's frame, a link would take the quiz away.
    html = _MARKDOWN.render(text)
    return Markup(html.replace("<a href=", '<a target="_blank" rel="noopener" href='))


def number(value: float) -> str:
    if (locale := page_locale()) == ENGLISH:
        return formatting.number(value)
    return format_decimal(round(value, 2), locale=locale)


def when(time: datetime) -> Markup:
    """The browser rewrites it in the reader's time zone."""
    words = format_datetime(time, "dd MMM y, HH:mm 'UTC'", tzinfo=UTC, locale=page_locale())
    return Markup('<time datetime="{}">{}</time>').format(time.isoformat(timespec="seconds"), words)


def reason(name: str) -> str:
    return Reason(name).sentence


def language_name(tag: str) -> str:
    return NAMES.get(tag, tag)


FILTERS = {f.__name__: f for f in (markdown, number, percent, counted, when, reason, language_name)}

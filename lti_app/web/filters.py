"""Template filters."""

from datetime import datetime

from markdown_it import MarkdownIt
from markupsafe import Markup

from grader.types import Reason

# Raw HTML stays text. Images are left out, as they would tell another site who is reading.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")


def markdown(text: str) -> Markup:
    # Followed inside the LMS's frame, a link would take the quiz away.
    html = _MARKDOWN.render(text)
    return Markup(html.replace("<a href=", '<a target="_blank" rel="noopener" href='))


def number(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    return f"{share:.0%}"


def counted(count: float, noun: str, plural: str = "") -> str:
    """As in "1 point" and "3 points"."""
    return f"{number(count)} {noun if count == 1 else plural or noun + 's'}"


def when(time: datetime) -> Markup:
    """The browser rewrites it in the reader's time zone."""
    return Markup('<time datetime="{}">{}</time>').format(
        time.isoformat(timespec="seconds"), time.strftime("%d %b %Y, %H:%M UTC")
    )


def reason(name: str) -> str:
    return Reason(name).sentence


FILTERS = {f.__name__: f for f in (markdown, number, percent, counted, when, reason)}

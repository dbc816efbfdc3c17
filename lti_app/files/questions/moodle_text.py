"""Text in each of Moodle's four formats."""

import re
from html import unescape

from markdown_it import MarkdownIt

from lti_app.files.html import HtmlReader
from lti_app.prose.escaping import from_plain

_HTML = re.compile(r"</[a-zA-Z]+>|<(br|img)\b")
_ENTITY = re.compile(r"&(\w+|#\w+);")
_MOODLES_MARKDOWN = MarkdownIt("commonmark").enable("table")


def as_markdown(reader: HtmlReader, text: str, text_format: str) -> str:
    html = _html(text, text_format)
    return from_plain(_typed(reader, text, text_format)) if html is None else reader.markdown(html)


def as_plain(reader: HtmlReader, text: str, text_format: str, *, is_option: bool = False) -> str:
    if (html := _html(text, text_format)) is None:
        return _typed(reader, text, text_format)
    return reader.plain(html, keeps_pictures=is_option)


def _html(text: str, text_format: str) -> str | None:
    """None for text that is shown as it was typed."""
    if text_format == "html":
        return text
    if text_format == "markdown":
        return str(_MOODLES_MARKDOWN.render(text))
    # The default format takes HTML too, but is mostly typed as plain text.
    if text_format in ("plain", "plain_text") or not _HTML.search(text):
        return None
    return text if "<pre" in text else re.sub(r"(?<![>\s])[ \r]*\n(?!\s*<)", "<br>", text.strip())


def _typed(reader: HtmlReader, text: str, text_format: str) -> str:
    text = reader.tidier.one_language(text).strip()
    return text if text_format.startswith("plain") else _ENTITY.sub(lambda e: unescape(e[0]), text)

"""Text from bytes, and plain text from HTML."""

import codecs
import html
import re

from lti_app.files.errors import FileError

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
    (codecs.BOM_UTF8, "UTF-8"),
)
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "a gzip archive",
    b"{\\rtf": "rich text",
}
# Accented letters and typographic punctuation as UTF-8 spells them. Windows-1252 text has none.
_UTF8_CHARACTER = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|\xe2[\x80-\x89][\x80-\xbf]")


def decode(data: bytes, name: str) -> tuple[str, tuple[str, ...]]:
    """The text, and a note for the user if its encoding could not be known for sure."""
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise FileError(name, f"this is {kind}; save it as CSV UTF-8 or plain xlsx")
    encoding = _encoding(data)
    try:
        text = data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise FileError(
            name, f"line {line} is not valid {encoding}; save the file as UTF-8"
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FileError(name, f"line {line} has a NUL character: the file is damaged or not text")
    if encoding == "Windows-1252":
        return text, ("Read as Windows-1252. If letters look wrong, save the file as UTF-8.",)
    return text, ()


def _encoding(data: bytes) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:200]
    if start[1::2].count(0) > len(start) / 4:
        return "UTF-16-LE"
    if start[::2].count(0) > len(start) / 4:
        return "UTF-16-BE"
    try:
        data.decode()
    except UnicodeDecodeError:
        if not _UTF8_CHARACTER.search(data):
            return "Windows-1252"
    return "UTF-8"


# html.parser takes quadratic time on unclosed tags in some Pythons that we support.
_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"|<(?P<hidden>script|style)\b.*?(?:</(?P=hidden)>|\Z)"
    r'|<(?P<end>/?)(?P<tag>[a-z][a-z0-9:-]*+)(?P<attributes>(?:[^<>"]++|"[^"]*+")*+)>',
    re.DOTALL | re.IGNORECASE,
)
_BLOCKS = re.compile(r"p|div|li|[uod]l|d[dt]|tr|table|h[1-6r]|pre|blockquote")
_ALT = re.compile(r'\balt="([^"]*)"', re.IGNORECASE)
_OVERLONG_REFERENCE = re.compile(r"&#\d{10,}+;?")


def html_to_text(markup: str) -> str:
    """What a reader would see: a line for each block, `^` for a power, a stand-in for media."""
    parts: list[str] = []
    position = 0
    preformatted = False

    def add(source: str) -> None:
        if not preformatted:
            source = re.sub(r"[ \t\r\n]+", " ", source)
            if not parts or parts[-1].endswith(("\n", " ")):
                source = source.lstrip(" ")
        if source:
            parts.append(html.unescape(_OVERLONG_REFERENCE.sub("\ufffd", source)))

    for match in _MARKUP.finditer(markup):
        add(markup[position : match.start()])
        position = match.end()
        tag, opens = (match["tag"] or "").lower(), not match["end"]
        if tag == "pre":
            preformatted = opens
        if tag == "br" or (_BLOCKS.fullmatch(tag) and parts and not parts[-1].endswith("\n")):
            parts.append("\n")
        elif tag in ("td", "th"):
            add(" ")
        elif opens and tag == "sup":
            add("^")
        elif opens and tag == "img":
            alt = _ALT.search(match["attributes"])
            add(f"[image: {alt[1]}]" if alt and alt[1] else "[image]")
        elif opens and tag in ("audio", "video", "iframe"):
            add("[media]")
    add(markup[position:])
    lines = "".join(parts).replace("\xa0", " ").split("\n")
    return "\n".join(line.rstrip() for line in lines).strip()

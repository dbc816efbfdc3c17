"""Plain text from HTML."""

import re
from collections.abc import Mapping

from lxml.etree import HTMLParser

_BLOCKS = re.compile(
    r"p|div|li|[uod]l|d[dt]|tr|table|h[1-6r]|pre|blockquote|title|section|article|header|footer"
    r"|nav|main|aside|figure|figcaption|caption|details|summary"
)
_HIDDEN = ("script", "style")
_MEDIA = ("img", "audio", "video", "iframe")


def html_to_text(markup: str, *, media: bool = True, links: bool = False) -> str:
    """What a reader would see: a line for each block, and `^` for a power.

    `media` leaves a stand-in for each picture or recording, and `links` each link's address.
    """
    parser = HTMLParser(target=_Text(media, links), encoding="utf-8", huge_tree=True)
    parser.feed(f"<html>{markup}".encode(errors="replace"))
    lines = parser.close().replace("\xa0", " ").split("\n")
    return "\n".join(line.rstrip() for line in lines).strip()


class _Text:
    """A target for lxml's parser, which calls these methods as it reads."""

    def __init__(self, media: bool, links: bool) -> None:
        self._media, self._links = media, links
        self._parts = ["\n"]
        self._is_hidden = self._is_preformatted = False
        self._address, self._link_start = "", 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._mark_edge(tag, opens=True)
        if tag == "br":
            self._parts.append("\n")
        elif tag == "sup":
            self.data("^")
        elif tag == "a" and self._links:
            self._address, self._link_start = attributes.get("href", ""), len(self._parts)
        elif tag in _MEDIA and not self._media:
            self.data(" ")
        elif tag == "img":
            self.data(f"[image: {alt}]" if (alt := attributes.get("alt")) else "[image]")
        elif tag in _MEDIA:
            self.data("[media]")

    def end(self, tag: str) -> None:
        self._mark_edge(tag, opens=False)
        if tag == "a" and self._address and self._address != self._text(self._link_start):
            self.data(f" ({self._address})")

    def data(self, text: str) -> None:
        if not self._is_preformatted:
            text = re.sub(r"[ \t\r\n]+", " ", text)
            if self._parts[-1].endswith(("\n", " ")):
                text = text.lstrip(" ")
        if text and not self._is_hidden:
            self._parts.append(text)

    def close(self) -> str:
        return self._text(0)

    def _text(self, start: int) -> str:
        return "".join(self._parts[start:])

    def _mark_edge(self, tag: str, *, opens: bool) -> None:
        if tag in _HIDDEN:
            self._is_hidden = opens
        elif tag == "pre":
            self._is_preformatted = opens
        elif tag in ("td", "th"):
            self.data(" ")
        if _BLOCKS.fullmatch(tag) and not self._parts[-1].endswith("\n"):
            self._parts.append("\n")

"""An LMS's HTML as Markdown or plain text, with a note of whatever could not be kept."""

import base64
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from urllib.parse import unquote

from bs4 import BeautifulSoup, Tag

from grader.text.html import html_to_text
from lti_app.files.errors import FileError, quoted
from lti_app.files.html.markdown import to_markdown
from lti_app.files.html.tidying import Tidier, attribute, label_items
from lti_app.files.images import Picture, read_picture
from lti_app.prose.syntax import image_markdown

MAX_HTML_LENGTH = 20 * 2**20
MAX_TAGS = 20_000
MAX_PICTURES = 2000
_DATA_ADDRESS = re.compile(r"data:[^,]*;base64,(.*)", re.DOTALL)


@dataclass
class HtmlReader:
    """For one question. Those of a file share their `pictures`."""

    # From a picture's address to its bytes, if the file holds them.
    find_file: Callable[[str], bytes | None] = lambda _address: None
    # By the bytes that they came as.
    pictures: dict[bytes, Picture] = field(default_factory=dict)
    tidier: Tidier = field(default_factory=Tidier)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self.tidier.notes)

    def note(self, text: str) -> None:
        self.tidier.note(text)

    def markdown(self, html: str) -> str:
        soup = self._parse(html)
        for image in soup.find_all("img"):
            image["data-markdown"] = self._picture(image)
        try:
            return to_markdown(soup)
        except RecursionError:
            self.note("Its HTML is nested too deeply, so its formatting was lost.")
            return html_to_text(html)

    def plain(self, html: str, *, keeps_pictures: bool = False) -> str:
        soup = self._parse(html)
        for numbered in soup.find_all("ol"):
            label_items(numbered)
        for image in soup.find_all("img"):
            if keeps_pictures:
                image.replace_with(self._picture(image))
            else:
                self.note("A picture in its feedback or notes was left out.")
        return html_to_text(str(soup))

    def keep_picture(self, data: bytes, name: str) -> Picture:
        if data not in self.pictures:
            if len(self.pictures) >= MAX_PICTURES:
                raise FileError(name, f"a file can have at most {MAX_PICTURES:,} pictures")
            self.pictures[data] = read_picture(data, name)
        return self.pictures[data]

    def _parse(self, html: str) -> BeautifulSoup:
        if len(html) > MAX_HTML_LENGTH or html.count("<") > MAX_TAGS:
            self.note("Its HTML is too large, so its formatting and pictures were lost.")
            html = f"<pre>{escape(html_to_text(html))}</pre>"
        return self.tidier.parse(html)

    def _picture(self, image: Tag) -> str:
        """Its Markdown, or a stand-in."""
        address, description = attribute(image, "src"), attribute(image, "alt").strip()
        inline = _DATA_ADDRESS.match(address)
        name = (
            "a pasted picture" if inline else unquote(address.partition("?")[0]).rpartition("/")[2]
        )
        try:
            data = base64.b64decode(unquote(inline[1])) if inline else self.find_file(address)
            if data is None:
                raise FileError(name, f"it is not in the file, but at {quoted(address)}")
            picture = self.keep_picture(data, name)
        except ValueError as error:
            cause = error.cause if isinstance(error, FileError) else "it is damaged"
            self.note(f"The picture {quoted(name)} was left out: {cause}. Add it again.")
            return f"[image: {description}]" if description else "[image]"
        if not description:
            self.note("A picture has no description. Write one between its square brackets.")
        return image_markdown(picture.key, description or "A picture")

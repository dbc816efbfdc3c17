"""Tidied HTML as Shortmark's Markdown."""

import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import ATX, MarkdownConverter

from lti_app.files.html.tidying import attribute, label_items, list_style
from lti_app.prose.escaping import escaped, simplest

# Editors indent with these.
_SPACING = re.compile("[ \N{NO-BREAK SPACE}]*\N{NO-BREAK SPACE}[ \N{NO-BREAK SPACE}]*")
# Its type stubs lack some of its methods.
_LIBRARY: Any = MarkdownConverter
_INLINE = {"u", "ins", "b", "strong", "i", "em"}


def to_markdown(soup: BeautifulSoup) -> str:
    for numbered in soup.find_all("ol"):
        if (
            list_style(numbered) != "1"
            or numbered.has_attr("reversed")
            or numbered.select("li[value]")
        ):
            label_items(numbered)
    for code in soup.find_all("code"):
        if code.br and not code.find_parent("pre"):
            code.name = "pre"
    soup.smooth()
    careful, careless = (
        _Converter(escapes).convert_soup(soup).strip() for escapes in (True, False)
    )
    return simplest(careful, careless)


class _Converter(MarkdownConverter):
    """markdownify calls `convert_NAME` for each element, with its content converted."""

    def __init__(self, escapes: bool) -> None:
        super().__init__(heading_style=ATX, bullets="-")
        self._escapes = escapes

    def escape(self, text: str, parent_tags: set[str]) -> str:
        text = text.replace("\n", " ")
        if self._escapes:
            is_unbalanced = parent_tags & _INLINE and text.count("[") != text.count("]")
            text = escaped(text)
            text = text.replace("[", "&#91;").replace("]", "&#93;") if is_unbalanced else text
        if "_inline" in parent_tags:
            return text
        return _SPACING.sub(_spacing, text)

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return " " if "_inline" in parent_tags else "\n"

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return attribute(el, "data-markdown")

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        code = text.replace("\N{NO-BREAK SPACE}", " ").strip("\n").rstrip()
        classes = " ".join(attribute(each, "class") for each in [el, *el.find_all("code")])
        language = re.search(r"(?:lang(?:uage)?-|brush: ?)([\w+#]+)", classes)
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        if "_inline" in parent_tags:
            return f"{fence} {' '.join(code.split())} {fence}"
        return f"\n\n{fence}{language[1] if language else ''}\n{code}\n{fence}\n\n" if code else ""

    def convert_div(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "pre" in parent_tags:
            return f"{text}\n"
        return str(_LIBRARY.convert_div(self, el, text, parent_tags))

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return str(_LIBRARY.convert_td(self, el, text.replace("|", "\\|"), parent_tags))

    def convert_u(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return _styled(el, text, parent_tags, "underline", "")

    def convert_b(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return _styled(el, text, parent_tags, "bold", "**")

    def convert_i(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return _styled(el, text, parent_tags, "italic", "*")

    convert_p, convert_th = convert_div, convert_td
    convert_ins, convert_strong, convert_em = convert_u, convert_b, convert_i


def _spacing(run: re.Match[str]) -> str:
    """Two spaces in a line may follow a full stop, and at its start they indent it."""
    is_layout = len(run[0]) > (2 if run.start() else 1) and run.string[run.end() :]
    return "&nbsp;" * len(run[0]) if is_layout or (len(run[0]) > 2 and not run.start()) else " "


def _styled(element: Tag, text: str, parent_tags: set[str], name: str, stars: str) -> str:
    """Asterisks are read as a style only around words that stand apart."""
    if "_noformat" in parent_tags:
        return text
    before, after = element.previous_sibling, element.next_sibling
    is_apart = (
        (before is None or (isinstance(before, str) and re.search(r"[\s(\"“]\Z", before)))
        and (after is None or (isinstance(after, str) and re.match(r"[\s.,;:?!)\"”]", after)))
        and not (parent_tags & {*_INLINE, "span", "a", "font"})
    )
    form = rf"{stars}\g<0>{stars}" if stars and is_apart else rf"[\g<0>]{{.{name}}}"
    return re.sub(r"\S(?:.*\S)?", form, text)

"""Markdown as HTML. Raw HTML stays text, and nothing is loaded from another site."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import unescape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from lti_app.prose.maths import maths_html
from lti_app.prose.syntax import (
    DOLLAR_MATHS,
    IMAGE,
    IMAGE_SCHEME,
    MATHS,
    SPAN_END,
    SPAN_TAGS,
    description_of,
    latex_of,
)

# 2*3*4 and 2**3**2 are arithmetic, and not emphasis.
_TIMES = re.compile(r"(?<=[A-Za-z0-9)])\*(?=[A-Za-z0-9(])|(?<=[0-9)])\*\*(?=[0-9(])")
_IMAGE_OR_MATHS = re.compile(f"{IMAGE.pattern}|{MATHS.pattern}", re.DOTALL)


@dataclass(frozen=True)
class Renderer:
    # From a picture's key and description to its HTML.
    image: Callable[[str, str], str]
    # From LaTeX, and whether it has its own line.
    maths: Callable[[str, bool], str] = maths_html

    def markdown(self, text: str) -> str:
        return str(_MARKDOWN.render(text, {"renderer": self}))

    def plain(self, text: str) -> str:
        """Text such as an option, in which only pictures and maths are special.

        If it is Markup already, its tags stay.
        """

        def draw(match: re.Match[str]) -> str:
            source = unescape(match[0])
            if image := IMAGE.fullmatch(source):
                return self.image(image[2], description_of(image))
            formula = MATHS.fullmatch(source)
            return self.maths(*latex_of(formula)) if formula and "<" not in match[0] else match[0]

        return _IMAGE_OR_MATHS.sub(lambda match: str(draw(match)), str(escape(text)))


def _read_maths(state: StateInline, silent: bool) -> bool:
    where = state.src, state.pos, state.posMax
    if not (match := MATHS.match(*where) or DOLLAR_MATHS.match(*where)):
        return False
    if not silent:
        token = state.push("maths", "math", 0)
        token.content, token.meta["is_block"] = latex_of(match)
    state.pos = match.end()
    return True


def _read_times(state: StateInline, silent: bool) -> bool:
    if not (match := _TIMES.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += match[0]
    state.pos = match.end()
    return True


def _read_span(state: StateInline, silent: bool) -> bool:
    if (
        state.src[state.pos] != "["
        or (end := state.md.helpers.parseLinkLabel(state, state.pos)) < 0
    ):
        return False
    if not (match := SPAN_END.match(state.src, end, state.posMax)):
        return False
    if not silent:
        limit, state.pos, state.posMax = state.posMax, state.pos + 1, end
        state.push("span_open", SPAN_TAGS[match[1]], 1)
        state.md.inline.tokenize(state)
        state.push("span_close", SPAN_TAGS[match[1]], -1)
        state.posMax = limit
    state.pos = match.end()
    return True


def _write_maths(_: RendererHTML, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    token, renderer = tokens[index], rest[-1]["renderer"]
    return str(renderer.maths(token.content, token.meta["is_block"]))


def _write_image(_: RendererHTML, tokens: Sequence[Token], index: int, *rest: Any) -> str:
    token, renderer = tokens[index], rest[-1]["renderer"]
    address = str(token.attrs["src"])
    if image := IMAGE.fullmatch(f"![{token.content}]({address})"):
        return str(renderer.image(image[2], description_of(image)))
    if address.startswith((IMAGE_SCHEME, "data:")):
        return str(escape(token.content))
    # Shown in place, it would tell another site who is reading.
    return str(Markup('<a href="{}">{}</a>').format(address, token.content or address))


def _highlight(code: str, language: str, _attributes: str) -> str:
    try:
        lexer = get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return ""
    return str(highlight(code, lexer, HtmlFormatter(nowrap=True, classprefix="code-")))


_MARKDOWN = MarkdownIt("js-default", {"breaks": True, "highlight": _highlight})
_MARKDOWN.inline.ruler.before("escape", "maths", _read_maths)
_MARKDOWN.inline.ruler.before("emphasis", "times", _read_times)
_MARKDOWN.inline.ruler.before("link", "span", _read_span)
_MARKDOWN.add_render_rule("maths", _write_maths)
_MARKDOWN.add_render_rule("image", _write_image)

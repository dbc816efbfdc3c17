"""Text without its markup, which remembers where each character was typed."""

import html
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grader.text.tokenising import PLAIN_CHARACTERS
from grader.types import Span

Replacement = str | Callable[[re.Match[str]], str]


@dataclass(frozen=True)
class Text:
    string: str
    # For each character, the range of the typed text that it stands for.
    origins: Sequence[Span]

    @classmethod
    def typed(cls, string: str) -> "Text":
        return cls(string, [(index, index + 1) for index in range(len(string))])

    def sub(self, pattern: str | re.Pattern[str], replacement: Replacement) -> "Text":
        pieces: list[str] = []
        origins: list[Span] = []
        done = 0
        for match in re.finditer(pattern, self.string):
            new = match.expand(replacement) if isinstance(replacement, str) else replacement(match)
            if new != match[0]:
                pieces += [self.string[done : match.start()], new]
                origins += self.origins[done : match.start()]
                origins += [self.span(*match.span())] * len(new)
                done = match.end()
        if not pieces:
            return self
        return Text("".join(pieces) + self.string[done:], [*origins, *self.origins[done:]])

    def cut(self, start: int, end: int) -> "Text":
        return Text(self.string[start:end], self.origins[start:end])

    def strip(self, characters: str = " \n") -> "Text":
        start = len(self.string) - len(self.string.lstrip(characters))
        return self.cut(start, len(self.string.rstrip(characters)))

    def split(self, pattern: str | re.Pattern[str]) -> list["Text"]:
        """The pieces that are not blank."""
        edges = [0, *(i for m in re.finditer(pattern, self.string) for i in m.span()), len(self)]
        pieces = (self.cut(*edge).strip() for edge in zip(edges[::2], edges[1::2], strict=True))
        return [piece for piece in pieces if piece]

    def span(self, start: int = 0, end: int | None = None) -> Span:
        """Where these characters were typed."""
        end = len(self) if end is None else end
        if start < end:
            return self.origins[start][0], self.origins[end - 1][1]
        edge = self.origins[start - 1][1] if start else 0
        return edge, edge

    def __len__(self) -> int:
        return len(self.string)


_TYPOGRAPHY = PLAIN_CHARACTERS | str.maketrans("′º˚⋅∙", "'°°··")
_LATEX_SYMBOLS = {
    "times": "×",
    "cdot": "·",
    "div": "÷",
    "pm": "±",
    "le": "≤",
    "leq": "≤",
    "ge": "≥",
    "geq": "≥",
    "ne": "≠",
    "neq": "≠",
    "approx": "≈",
    "circ": "°",
    "degree": "°",
    "Omega": "Ω",
    "mu": "μ",
    "to": "->",
    "rightarrow": "->",
    "Rightarrow": "=>",
}
_MAX_LATEX_DEPTH = 12
_GROUP = r"\{([^{}]*)\}"
_TAG = (
    r"</?(?:p|div|br|li|ul|ol|b|i|u|em|strong|span|code|pre|sub"
    r"|sup)(?: [^<>]{0,200}=[^<>]{0,200})?/?>"
)


def typography(text: Text) -> Text:
    """Plain quotes, dashes and spaces. A raised 2 becomes ^2, and ½ becomes 1/2."""
    text = text.sub(r"[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ]+", r"^\g<0>").sub(r"(?<=\d)[¼-¾⅐-⅞]", r" \g<0>")
    text = text.sub(r"[^\x00-\x7f][\u0300-\u036f]{0,4}|.[\u0300-\u036f]{1,4}", _plain_character)
    return text.sub(r"[^\S\n]+", " ").sub(r" ?\n\s*", "\n").strip()


def plain(string: str) -> Text:
    """Without HTML, Markdown or LaTeX."""
    text = Text.typed(string)
    text = text.sub(r"<sup>([^<>]{1,20})</sup>", lambda match: f"^{_bracketed(match[1])}")
    text = text.sub(_TAG, lambda match: "\n" if re.match(r"</?(p|div|br|li)\b", match[0]) else "")
    return without_formatting(text.sub(r"&#?\w{1,8};", lambda match: html.unescape(match[0])))


def without_formatting(text: Text) -> Text:
    """Without Markdown or LaTeX, including Canvas's `[LaTeX: …] (address)`."""
    text = text.sub(r"\[LaTeX: ?(.{0,1000}?)\](?: ?\(\S*equation_images\S*\)|(?![^\[]*\]))", r"\1")
    text = text.sub(r"(?<![\w*)])(\*{1,3})([^\s*][^*\n]{0,300}?)(?<! )\1(?![\w*(])", r"\2")
    text = text.sub(r"(?<![\w}])_([^_{\n]{1,300})_(?!\w)", r"\1").sub(r"(?<!\w)`+|`+(?!\w)", "")
    text = text.sub(r"(?<![\w$])\$\$?([^$\n]{1,500})(?<![ (\-/])\$\$?(?!\d)", r"\1")
    return typography(_without_latex(text) if re.search(r"\\|[_^]\{", text.string) else text)


def _plain_character(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0].translate(_TYPOGRAPHY)).translate(_TYPOGRAPHY)


def _without_latex(text: Text) -> Text:
    text = text.sub(r"\\[()\[\]]|\\(?:left|right|displaystyle)(?![a-z])", "")
    text = text.sub(r"\\[,;:! ]|\\q?quad", " ").sub(r"\\([%$])", r"\1").sub(r"\{,\}", ",")
    text = text.sub(r"\^\{?\\circ\}?", "°").sub(r"\\[dt]?frac ?(\d)(\d)", r"\\frac{\1}{\2}")
    text = text.sub(r"\\([A-Za-z]+)", lambda match: _LATEX_SYMBOLS.get(match[1], match[0]))
    text = text.sub(r"([A-Z][a-z]?)_(?:\{(\d+)\}|(\d))", r"\1\2\3")  # As chemists type it.
    for _ in range(_MAX_LATEX_DEPTH):
        before = text
        text = text.sub(rf"\\(?:text|math[a-z]+|operatorname|ce|boxed){_GROUP}", r"\1")
        text = text.sub(rf"\^{_GROUP}", lambda match: f"^{_bracketed(match[1])} ")
        text = text.sub(rf"_{_GROUP}", r"_\1 ").sub(rf"\\sqrt ?{_GROUP}", r" sqrt(\1)")
        text = text.sub(rf"\\sqrt\[(\w+)\]{_GROUP}", r"(\2)^(1/\1)")
        text = text.sub(rf"\\[dt]?frac ?{_GROUP} ?{_GROUP}", _fraction)
        if text is before:
            break
    return text.sub(r"\\(?=[A-Za-z])", " ")


def _fraction(match: re.Match[str]) -> str:
    if match[1].isdecimal() and match[2].isdecimal():
        return f" {match[1]}/{match[2]} "
    return f"({_bracketed(match[1])}/{_bracketed(match[2])})"


def _bracketed(part: str) -> str:
    return part if re.fullmatch(r"-?\d+|[A-Za-z]", part) else f"({part})"

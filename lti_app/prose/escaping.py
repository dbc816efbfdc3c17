"""Plain text as Markdown that shows the same characters."""

import re

from lti_app.prose.rendering import Renderer
from lti_app.prose.syntax import MATHS, image_markdown

# An opening bracket cannot be escaped, as \[ opens a formula. Its closing one is.
_SPECIAL = re.compile(r"[\\*_`~|$]|\](?=[(\[{:])|&(?=#?\w+;)|<(?=[^\s<>]+>)")
_LINE_START = re.compile(r"(?m)^( *)(?:(\d+)(?=[.)](?: |$))|(?=[>#=+-]))")
_INDENT = re.compile(r"(?m)^[ \t]+(?=\S)")
_COMPARER = Renderer(image_markdown, lambda latex, is_block: f"<math {is_block}>{latex}</math>")


def escaped(text: str) -> str:
    """Formulas stay, as an LMS draws them too."""
    parts, start = [], 0
    for formula in MATHS.finditer(text):
        parts += [_SPECIAL.sub(r"\\\g<0>", text[start : formula.start()]), formula[0]]
        start = formula.end()
    joined = "".join([*parts, _SPECIAL.sub(r"\\\g<0>", text[start:])])
    return _LINE_START.sub(r"\1\2\\", joined)


def simplest(careful: str, careless: str) -> str:
    """The text with no escapes if it is shown the same, since a teacher may edit it."""
    return careless if _COMPARER.markdown(careless) == _COMPARER.markdown(careful) else careful


def from_plain(text: str) -> str:
    def indented(lines: str) -> str:
        return _INDENT.sub(lambda indent: "&nbsp;" * len(indent[0].expandtabs(4)), lines)

    text = re.sub(r"\r\n?", "\n", text).strip()
    return simplest(indented(escaped(text)), indented(text))

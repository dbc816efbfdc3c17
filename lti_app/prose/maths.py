"""LaTeX as MathML, which browsers draw by themselves."""

import re
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

# The converter copies links and styles from a formula into its output.
_CLEANER = nh3.Cleaner(
    tags={
        *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot"),
        *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
        *("mstyle", "mpadded", "mphantom", "menclose"),
    },
    attributes={
        "*": {
            *("display", "displaystyle", "scriptlevel", "mathvariant", "mathcolor", "width"),
            *("accent", "stretchy", "fence", "form", "minsize", "maxsize", "linethickness"),
            *("columnalign", "notation", "movablelimits", "lspace", "rspace"),
        }
    },
)
_ARGUMENTS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}
# The converter lines up rows only under this name.
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|gathered)\}")
# A few macros can expand to gigabytes.
_MACRO = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|let|Declare)(?![a-z])")


@lru_cache(maxsize=2048)
def mathml(latex: str, is_block: bool) -> str | None:
    """None if it could not be drawn faithfully."""
    if _MACRO.search(latex):
        return None
    try:
        root = convert_to_element(
            _ALIGNED.sub(r"\1{align*}", latex), display="block" if is_block else "inline"
        )
    except Exception:  # Its errors share no other base.
        return None
    for element in root.iter():
        is_unknown_command = (element.text or "").startswith("\\") and len(element.text or "") > 1
        if is_unknown_command or len(element) != _ARGUMENTS.get(element.tag, len(element)):
            return None
        element.text = element.text and unescape(element.text)
    return _CLEANER.clean(tostring(root, encoding="unicode"))


def maths_html(latex: str, is_block: bool) -> str:
    """What cannot be drawn is shown as it was typed."""
    return mathml(latex, is_block) or Markup('<code class="latex">{}</code>').format(latex.strip())

"""Rewrites what Markdown and plain text have no way to say, before either is written."""

import re
from string import ascii_lowercase

from bs4 import BeautifulSoup, Tag
from mathml_to_latex.converter import MathMLToLaTeX

from lti_app.prose.maths import mathml
from lti_app.prose.syntax import MATHS, latex_of

_SCRIPTS = {
    "sup": ("^", str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")),
    "sub": ("_", str.maketrans("0123456789+-−", "₀₁₂₃₄₅₆₇₈₉₊₋₋")),
}
# A whole number, or an ion's charge.
_HAS_SCRIPT_FORM = re.compile(r"[-+−]?[0-9]+|[0-9]*[-+−]")
_ORDINAL = re.compile(r"st|nd|rd|th|ème|er|[®™°º]")
_MLANG = re.compile(r"\{\s*mlang\s+([\w, -]+?)\s*\}(.*?)\{\s*mlang\s*\}", re.DOTALL | re.IGNORECASE)
_STYLES = {
    "u": re.compile(r"text-decoration[\w-]*:[^;]*underline"),
    "s": re.compile(r"text-decoration[\w-]*:[^;]*line-through"),
    "b": re.compile(r"font-weight:\s*(bold|[6-9]00)"),
    "i": re.compile(r"font-style:\s*italic"),
    "sup": re.compile(r"vertical-align:\s*super"),
    "sub": re.compile(r"vertical-align:\s*sub"),
}
_LIST_STYLES = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_LIST_STYLES |= {"lower-roman": "i", "upper-roman": "I"}
_ROMAN_UNITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_BLOCKS = ["p", "div", "ul", "ol", "pre", "table", "blockquote"]
_MEDIA = ["audio", "video", "iframe", "object", "embed", "svg"]
# The converter passes over any other element in silence.
_KNOWN_MATHML = {
    *("mi", "mn", "mo", "mtext", "mspace", "mrow", "mfrac", "msqrt", "mroot", "mfenced", "mstyle"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
    *("semantics", "menclose", "mphantom", "mpadded", "mmultiscripts", "mprescripts", "none"),
}


def attribute(element: Tag, name: str) -> str:
    value = element.get(name) or ""
    return value if isinstance(value, str) else " ".join(value)


class Tidier:
    def __init__(self) -> None:
        self.notes: list[str] = []
        # Of a question in several languages, the one that is kept.
        self._language = ""

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def one_language(self, text: str) -> str:
        """Moodle's {mlang} tags."""
        return _MLANG.sub(lambda part: part[2] if self._is_kept(part[1]) else "", text)

    def parse(self, html: str) -> BeautifulSoup:
        html = self.one_language(html)
        if not re.search("<(pre|code)", html):
            html = MATHS.sub(lambda found: re.sub(r"</?(br|span)\b[^>]*>", " ", found[0]), html)
        soup = BeautifulSoup(f"<body>{html}", "lxml")
        # Canvas follows each equation's picture with hidden MathML.
        for hidden in soup.select("script, style, .hidden-readable, [hidden]"):
            hidden.extract()
        for part in soup.select("span.multilang[lang], lang[lang]"):
            if not self._is_kept(attribute(part, "lang")):
                part.extract()
        self._read_styles(soup)
        self._write_formulas(soup)
        for script in reversed(soup.find_all(list(_SCRIPTS))):
            script.replace_with(_as_script(script))
        self._note_losses(soup)
        soup.smooth()
        return soup

    def _is_kept(self, languages: str) -> bool:
        tags = re.split(r"[, ]+", languages.lower())
        self._language = self._language or tags[0]
        if self._language not in tags:
            self.note(f"It is in several languages. Only the first, {self._language}, was kept.")
        return self._language in tags

    def _read_styles(self, soup: BeautifulSoup) -> None:
        length = len(soup.get_text().strip())
        for element in soup.select("[style], mark, font[color]"):
            style = attribute(element, "style").lower()
            if re.search(r"display:\s*none", style):
                element.extract()
                continue
            # Pasted text has a colour throughout, which means nothing.
            is_coloured = "color" in style or element.name in ("mark", "font")
            if is_coloured and 0 < len(element.get_text().strip()) < length:
                self.note("Its colours or highlighting were lost.")
            for name in (name for name, pattern in _STYLES.items() if pattern.search(style)):
                inner = soup.new_tag(name)
                inner.extend(list(element.contents))
                element.append(inner)
            indent = re.search(r"(?:padding|margin)-left:\s*(\d{2,3})(?:\.\d+)?px", style)
            if indent and element.name in ("p", "div") and not element.find(_BLOCKS):
                element.insert(0, "\N{NO-BREAK SPACE}" * (int(indent[1]) // 10))
        for element in soup.find_all(["u", "ins", "s", "del", "b", "strong", "i", "em"]):
            if element.find(_BLOCKS):
                element.unwrap()

    def _write_formulas(self, soup: BeautifulSoup) -> None:
        for image in soup.select("img.equation_image, img[data-equation-content]"):
            latex = attribute(image, "data-equation-content") or attribute(image, "title")
            image.replace_with(rf"\({latex or attribute(image, 'alt').removeprefix('LaTeX: ')}\)")
        for element in soup.find_all(re.compile(r"^\w+:m")):
            element.name = element.name.partition(":")[2]
        for formula in soup.find_all("math"):
            if latex := _latex_of(formula):
                self.note("A formula was rewritten from MathML. Check that it looks right.")
                is_block = formula.get("display") == "block"
                formula.replace_with(rf"\[{latex}\]" if is_block else rf"\({latex}\)")
            else:
                self.note("A formula in MathML could not be read. Type it where [formula] stands.")
                formula.replace_with("[formula]")
        for text in soup.find_all(string=MATHS):
            formulas = () if text.find_parent(["pre", "code"]) else MATHS.finditer(text)
            if not all(mathml(*latex_of(each)) for each in formulas):
                self.note("A formula cannot be drawn, so it is shown as its LaTeX.")

    def _note_losses(self, soup: BeautifulSoup) -> None:
        for media in soup.find_all(_MEDIA):
            self.note("A recording, drawing or embedded page was left out where [media] stands.")
            media.replace_with("[media]")
        for link in soup.select("a[href]"):
            if not attribute(link, "href").lower().startswith(("http://", "https://", "mailto:")):
                self.note("A link to a file or page of the course was left out.")
                link.unwrap()
        spans = (
            attribute(cell, n) for cell in soup.select("td, th") for n in ("rowspan", "colspan")
        )
        if soup.select("table table, td pre, td li") or any(s not in ("", "1") for s in spans):
            self.note("A table has merged or nested cells. Check its layout.")


def list_style(numbered: Tag) -> str:
    """As HTML's `type` has it."""
    style = attribute(numbered, "style")
    named = (letter for name, letter in _LIST_STYLES.items() if name in style)
    return next(named, attribute(numbered, "type") or "1")


def label_items(numbered: Tag) -> None:
    """Make an ordered list into lines that begin with their labels."""
    items, style = numbered.find_all("li", recursive=False), list_style(numbered)
    step = -1 if numbered.has_attr("reversed") else 1
    number = _whole(numbered, "start", 1 if step == 1 else len(items))
    for item in items:
        number = _whole(item, "value", number)
        label = str(number)
        if style in ("a", "A") and 1 <= number <= len(ascii_lowercase):
            label = ascii_lowercase[number - 1]
        elif style in ("i", "I") and 1 <= number < 40:
            label = "x" * (number // 10) + _ROMAN_UNITS[number % 10]
        first = (
            item.find("p")
            if item.p and item.get_text().strip().startswith(item.p.get_text().strip())
            else None
        )
        (first or item).insert(0, f"{label.upper() if style.isupper() else label}. ")
        item.name, number = "div", number + step
    numbered.name = "div"


def _whole(element: Tag, name: str, default: int) -> int:
    return int(text) if re.fullmatch(r"[0-9]{1,6}", text := attribute(element, name)) else default


def _as_script(element: Tag) -> str:
    sign, characters = _SCRIPTS[element.name]
    whole = element.get_text()
    if not (text := whole.strip()) or (element.name == "sup" and _ORDINAL.fullmatch(text)):
        return whole
    after = element.next_sibling.get_text() if element.next_sibling else ""
    if _HAS_SCRIPT_FORM.fullmatch(text):
        script = text.translate(characters)
    else:
        is_plain = len(text) == 1 and not after[:1].isalnum()
        script = f"{sign}{text}" if is_plain else f"{sign}({text})"
    return script + " " * whole[-1].isspace()


def _latex_of(formula: Tag) -> str:
    if source := formula.select_one("annotation[encoding*=tex i]"):
        return source.get_text().strip()
    for annotation in formula.select("annotation, annotation-xml"):
        annotation.extract()
    if any(each.name not in _KNOWN_MATHML for each in formula.find_all()):
        return ""
    try:
        return str(MathMLToLaTeX().convert(str(formula))).strip()
    except Exception:  # Its errors share no other base.
        return ""

"""What the writers of Moodle XML and QTI share."""

import re
from collections.abc import Mapping
from decimal import Decimal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from markupsafe import Markup, escape

from grader.kind_settings import AnswerKind, ChoiceSettings, Settings, from_json
from grader.kinds.choice import right_options
from grader.kinds.suggestion import suggest
from lti_app.files.images import Picture
from lti_app.files.questions.types import ImportedQuestion
from lti_app.prose.rendering import Renderer
from lti_app.prose.syntax import in_words

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DECIMAL = r"[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,3})?"
_NUMBER = re.compile(rf"({_DECIMAL})(?:\s*(±|\+/-|to)\s*({_DECIMAL}))?\s*(%|[^\W\d]\S*|°\S*)?")


def child(parent: Element, path: str, text: object = "", /, **attributes: str) -> Element:
    """Make each element of the path, and give the last its text and attributes."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = _NOT_IN_XML.sub("", str(text)) or None
    parent.attrib |= {name: _NOT_IN_XML.sub("", value) for name, value in attributes.items()}
    return parent


def document(root: Element) -> bytes:
    indent(root)
    return bytes(tostring(root, "UTF-8", xml_declaration=True))


def renderer_for(pictures: Mapping[str, Picture], folder: str) -> Renderer:
    """Formulas stay LaTeX, which both LMSs draw."""

    def image(key: str, description: str) -> str:
        name = pictures[key].file_name if key in pictures else key
        return Markup('<img src="{}/{}" alt="{}">').format(folder, name, description)

    return Renderer(
        image, lambda latex, block: escape(rf"\[{latex}\]" if block else rf"\({latex}\)")
    )


def title_of(question: ImportedQuestion) -> str:
    return question.title or " ".join(in_words(question.prompt).split())[:60]


def html_of(question: ImportedQuestion, renderer: Renderer) -> str:
    """The prompt, under its passage."""
    passage = question.passage * question.shows_passage
    if passage:
        passage = renderer.markdown(passage) if question.formats_passage else paragraph(passage)
    return passage + renderer.markdown(question.prompt)


def paragraph(text: str) -> str:
    return f"<p>{str(escape(text)).replace(chr(10), '<br>')}</p>" if text else ""


def settings_of(question: ImportedQuestion) -> Settings:
    if question.kind_settings:
        return from_json(question.kind_settings)
    return suggest(question.prompt, question.references)


def options_of(question: ImportedQuestion, settings: ChoiceSettings) -> list[tuple[str, str, bool]]:
    """The text, feedback and rightness of each."""
    right = right_options(question.references, settings.options)
    return [(each.text, each.feedback, n in right) for n, each in enumerate(settings.options)]


def ranges_of(question: ImportedQuestion, settings: Settings) -> list[tuple[Decimal, Decimal, str]]:
    """Each reference's value, margin and unit. Empty unless they are all plain numbers."""
    matches = [_NUMBER.fullmatch(reference.strip()) for reference in question.references]
    if settings.kind is not AnswerKind.NUMBER or not all(matches):
        return []
    ranges = []
    for value, sign, other, unit in (match.groups("") for match in matches if match):
        middle, margin = Decimal(value), Decimal(other or 0)
        if sign == "to":
            middle, margin = (middle + margin) / 2, abs(margin - middle) / 2
        elif not sign:
            margin = abs(middle) * Decimal(str(getattr(settings, "tolerance_percent", 0))) / 100
        elif unit == "%":
            return []
        ranges.append((middle, margin, unit))
    return ranges if len({unit for *_, unit in ranges}) == 1 else []


def guidance_of(question: ImportedQuestion) -> str:
    """For whoever marks it in the LMS."""
    ideas = (f"{share:.0%}: {text}" for text, share, _hint in question.ideas)
    return "".join(map(paragraph, [*question.references, *ideas, question.grader_notes]))

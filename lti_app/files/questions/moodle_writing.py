"""Writes Moodle XML."""

import base64
from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element

from grader.kind_settings import ChoiceSettings, ExactSettings
from lti_app.files.images import Picture
from lti_app.files.questions import own, writing
from lti_app.files.questions.types import ImportedQuestion, QuestionFile
from lti_app.files.questions.writing import child, paragraph
from lti_app.files.spreadsheet import format_number
from lti_app.prose.syntax import image_keys

_FOLDER = "@@PLUGINFILE@@"


def write_moodle_xml(file: QuestionFile) -> tuple[bytes, str]:
    quiz = Element("quiz")
    for question in file.questions:
        _write(child(quiz, "question"), question, file.pictures)
    return writing.document(quiz), "xml"


def _write(item: Element, question: ImportedQuestion, pictures: Mapping[str, Picture]) -> None:
    renderer, settings = writing.renderer_for(pictures, _FOLDER), writing.settings_of(question)
    child(item, "name/text", writing.title_of(question))
    prompt = _html(item, "questiontext", writing.html_of(question, renderer))
    _attach(prompt, image_keys(question.prompt, question.passage), pictures)
    child(item, "defaultgrade", question.points)

    if isinstance(settings, ChoiceSettings):
        item.set("type", "multichoice")
        child(item, "single", str(not settings.several).lower())
        child(item, "shuffleanswers", str(not question.keeps_order).lower())
        child(item, "answernumbering", "none")
        options = writing.options_of(question, settings)
        share = 100 / sum(is_right for *_, is_right in options) if settings.several else 100
        for text, feedback, is_right in options:
            percentage = share if is_right else -share * settings.several
            answer = _answer(item, renderer.plain(text), percentage, feedback, "html")
            _attach(answer, image_keys(text), pictures)
    elif ranges := writing.ranges_of(question, settings):
        item.set("type", "numerical")
        for value, margin, _unit in ranges:
            child(_answer(item, str(value), 100), "tolerance", margin)
        if unit := ranges[0][2]:
            named = child(item, "units/unit")
            child(named, "multiplier", 1)
            child(named, "unit_name", unit)
            child(item, "unitgradingtype", 0)
            child(item, "showunits", 0)
    elif isinstance(settings, ExactSettings):
        item.set("type", "shortanswer")
        child(item, "usecase", int(settings.case))
        for reference in question.references:
            _answer(item, reference.replace("*", r"\*"), 100)
        for wrong in question.wrong_answers:
            _answer(item, wrong.text.replace("*", r"\*"), 0, wrong.feedback)
    else:
        item.set("type", "essay")
        child(item, "responseformat", "plain")
        _html(item, "graderinfo", writing.guidance_of(question))

    if question.hint and item.get("type") != "essay":
        _html(item, "hint", paragraph(question.hint))
    if question.tags:
        tags = child(item, "tags")
        for tag in question.tags:
            child(tags, "tag/text", tag)
    sealed = own.sealed(question, item)
    child(item, own.NAME, sealed)


def _html(parent: Element, tag: str, html: str) -> Element:
    element = child(parent, tag, format="html")
    child(element, "text", html)
    return element


def _answer(
    item: Element, text: str, percentage: float, feedback: str = "", text_format: str = "plain_text"
) -> Element:
    answer = child(item, "answer", fraction=format_number(percentage), format=text_format)
    child(answer, "text", text)
    _html(answer, "feedback", paragraph(feedback))
    return answer


def _attach(parent: Element, keys: Iterable[str], pictures: Mapping[str, Picture]) -> None:
    for picture in (pictures[key] for key in sorted(keys) if key in pictures):
        content = base64.b64encode(picture.content).decode()
        child(parent, "file", content, name=picture.file_name, path="/", encoding="base64")

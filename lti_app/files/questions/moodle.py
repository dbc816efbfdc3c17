"""Moodle's two question formats: Moodle XML and GIFT."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from grader.text.html import html_to_text
from grader.types import WrongAnswer
from lti_app.core.form_input import parse_number
from lti_app.files.errors import FileError, quoted
from lti_app.files.questions.types import ImportedQuestion, Item, SkippedItem, other_kind

MAX_GIFT_ITEMS = 50_000
MAX_GIFT_ANSWERS = 500_000
_HTML = re.compile(r"</[a-zA-Z]+>|<(br|img)\b")
_GIFT_FORMAT = re.compile(r"\[(html|moodle|plain|markdown)]")
# Escaped characters hide behind NUL, which decoded text never holds, while an item is split up.
_GIFT_ESCAPES = dict(zip("\\:#={}~n", "01234567", strict=True))
_GIFT_HIDDEN = dict(zip("01234567", "\\:#={}~\n", strict=True))


def xml_items(quiz: Element) -> Iterator[Item]:
    questions = (item for item in quiz.findall("question") if item.get("type") != "category")
    for number, item in enumerate(questions, 1):
        title = (item.findtext("name/text") or "").strip() or f"Item {number}"
        if item.get("type") not in ("essay", "shortanswer"):
            yield other_kind(title, item.get("type", ""))
            continue
        question = ImportedQuestion(
            title,
            _xml_text(item.find("questiontext")),
            points=parse_number(item.findtext("defaultgrade", "")),
            grader_notes=_xml_text(item.find("graderinfo")),
            general_feedback=_xml_text(item.find("generalfeedback")),
        )
        answers = (
            (
                answer.findtext("text", "").strip(),
                parse_number(answer.get("fraction", "0")),
                _xml_text(answer.find("feedback")),
            )
            for answer in item.findall("answer")
        )
        yield _with_answers(question, answers if item.get("type") == "shortanswer" else ())


def _xml_text(element: Element | None) -> str:
    if element is None:
        return ""
    return _plain(element.findtext("text", ""), element.get("format", ""))


def _plain(text: str, text_format: str) -> str:
    literal = text_format in ("plain", "plain_text", "markdown")
    # Moodle's default format takes HTML too, but is mostly typed as plain text.
    if text_format == "html" or (not literal and _HTML.search(text)):
        return html_to_text(text)
    return text.strip()


def _with_answers(
    question: ImportedQuestion, answers: Iterable[tuple[str, float | None, str]]
) -> ImportedQuestion:
    """Add a short-answer question's answers, given as (text, percentage, feedback)."""
    references, wrong, notes = [], [], []
    for pattern, percentage, feedback in answers:
        text = pattern.replace("\\*", "*")
        if not text.strip("* "):
            continue
        if "*" in pattern.replace("\\*", ""):
            notes.append(f"The answer {quoted(pattern)} was left out: * is a wildcard in Moodle.")
        elif percentage == 100:
            references.append(text)
        elif percentage is not None and percentage <= 0:
            wrong.append(WrongAnswer(text, feedback))
        else:
            notes.append(f"The answer {quoted(text)} was left out: it does not earn full marks.")
    return replace(
        question, references=tuple(references), wrong_answers=tuple(wrong), notes=tuple(notes)
    )


def gift_items(text: str, name: str) -> Iterator[Item]:
    blocks = re.split(r"\n[^\S\n]*+\n", re.sub(r"\r\n?", "\n", text), maxsplit=MAX_GIFT_ITEMS)
    if len(blocks) > MAX_GIFT_ITEMS:
        raise FileError(name, f"the file is over the limit of {MAX_GIFT_ITEMS:,} items")
    if text.count("=") - text.count("\\=") > MAX_GIFT_ANSWERS:
        raise FileError(name, f"the file is over the limit of {MAX_GIFT_ANSWERS:,} answers")
    number = 0
    for block in blocks:
        block = re.sub(r"(?m)^[^\S\n]*+(//|\$CATEGORY:).*\n?", "", block).strip()
        if block:
            number += 1
            hidden = re.sub(r"\\([\\:#={}~n])", lambda m: "\0" + _GIFT_ESCAPES[m[1]], block)
            yield _gift_item(hidden, f"Item {number}")


def _gift_item(text: str, title: str) -> Item:
    if text.startswith("::") and "::" in text[2:]:
        heading, _, text = text[2:].partition("::")
        title = _reveal(heading).strip() or title
    before, opened, rest = text.partition("{")
    body, closed, after = rest.partition("}")
    if not opened and "}" not in text:
        return other_kind(title, "description")
    if not closed or "}" in before or "{" in body or "{" in after:
        return SkippedItem(title, "It needs one pair of braces, and a blank line after it.")
    body, _, general_feedback = body.partition("####")
    body = body.strip()
    if kind := _other_gift_kind(body):
        return other_kind(title, kind)
    marker = _GIFT_FORMAT.match(before.strip())
    text_format = marker[1] if marker else "moodle"
    prompt = f"{before}_____{after}" if after.strip() else before
    question = ImportedQuestion(
        title,
        _gift_text(prompt, text_format),
        general_feedback=_gift_text(general_feedback, text_format),
    )
    return _with_answers(question, (_gift_answer(part, text_format) for part in body.split("=")))


def _other_gift_kind(body: str) -> str:
    if body.startswith("#"):
        return "numerical"
    if "~" in body:
        return "multichoice"
    if "=" in body and "->" in body:
        return "matching"
    return "truefalse" if body.partition("#")[0].strip() in ("T", "TRUE", "F", "FALSE") else ""


def _gift_answer(part: str, text_format: str) -> tuple[str, float | None, str]:
    text, _, feedback = part.strip().partition("#")
    weight = re.match(r"%(-?[\d.]+)%", text)
    percentage = parse_number(weight[1]) if weight else 100
    text = text[weight.end() :] if weight else text
    return _gift_text(text, "plain"), percentage, _gift_text(feedback, text_format)


def _gift_text(text: str, text_format: str) -> str:
    text = text.strip()
    if marker := _GIFT_FORMAT.match(text):
        text, text_format = text[marker.end() :], marker[1]
    return _plain(_reveal(text), text_format)


def _reveal(text: str) -> str:
    return re.sub("\0(.)", lambda match: _GIFT_HIDDEN[match[1]], text)

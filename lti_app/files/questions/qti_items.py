"""One QTI 1.2 item."""

from collections.abc import Iterator
from dataclasses import replace
from html import escape
from xml.etree.ElementTree import Element

from lti_app.core.form_input import parse_number
from lti_app.files.html import HtmlReader
from lti_app.files.questions import kinds
from lti_app.files.questions.kinds import BLANK, Listed
from lti_app.files.questions.types import ImportedQuestion, Item, SkippedItem, other_kind

TEXT_ONLY = "text_only_question"
ESSAY, SHORT_ANSWER, NUMBER = "essay_question", "short_answer_question", "numerical_question"
ONE_OPTION, SEVERAL_OPTIONS = "multiple_choice_question", "multiple_answers_question"
TRUE_OR_FALSE = "true_false_question"
_BLANKS, _DROPDOWNS = "fill_in_multiple_blanks_question", "multiple_dropdowns_question"
_KINDS = {
    ESSAY,
    SHORT_ANSWER,
    NUMBER,
    ONE_OPTION,
    SEVERAL_OPTIONS,
    TRUE_OR_FALSE,
    _BLANKS,
    _DROPDOWNS,
}
_COMMON_CARTRIDGE = {
    "cc.essay.v0p1": ESSAY,
    "cc.fib.v0p1": SHORT_ANSWER,
    "cc.multiple_choice.v0p1": ONE_OPTION,
    "cc.multiple_response.v0p1": SEVERAL_OPTIONS,
    "cc.true_false.v0p1": TRUE_OR_FALSE,
}


def fields_of(element: Element | None) -> dict[str, str]:
    return {
        field.findtext("fieldlabel", "").strip(): field.findtext("fieldentry", "").strip()
        for field in (() if element is None else element.iter("qtimetadatafield"))
    }


def prompt_of(item: Element, reader: HtmlReader, blank: str = "") -> str:
    html = "".join(_html(each) for each in _outside_responses(item.find("presentation")))
    return reader.markdown(html.replace(f"[{blank}]", BLANK) if blank else html)


def read_item(item: Element, title: str, reader: HtmlReader) -> Item:
    fields = fields_of(item)
    kind = fields.get("question_type") or fields.get("cc_profile") or _kind_by_shape(item)
    if (kind := _COMMON_CARTRIDGE.get(kind, kind)) not in _KINDS:
        return other_kind(title, kind)
    responses = item.findall("presentation//response_lid")
    if len(responses) > 1:
        return SkippedItem(title, "It has more than one blank.")
    blank = item.findtext("presentation//response_lid/material/mattext", "").strip()
    question = ImportedQuestion(
        title,
        prompt_of(item, reader, blank),
        points=parse_number(fields.get("points_possible") or fields.get("cc_weighting", "")),
        general_feedback=_feedback(item, "general_fb", reader),
        hint=_feedback(item, "general_incorrect_fb", reader),
    )
    if _feedback(item, "correct_fb", reader):
        reader.note("Feedback for a right answer was left out.")
    if kind == ESSAY:
        return question
    if kind == NUMBER:
        return kinds.with_numbers(question, _numbers(item))
    if kind == SHORT_ANSWER:
        tests = [(test, share) for tests, share in _scored(item) for test in tests]
        typed = (Listed((test.text or "").strip(), share) for test, share in tests)
        keeps_case = any(test.get("case") == "Yes" for test, _ in tests)
        return kinds.with_texts(question, typed, keeps_case=keeps_case)
    return _with_labels(question, item, kind, reader)


def _with_labels(question: ImportedQuestion, item: Element, kind: str, reader: HtmlReader) -> Item:
    """Options, or the answers that a blank accepts."""
    shares = {(test.text or "").strip(): share for tests, share in _scored(item) for test in tests}
    labels = item.findall("presentation//response_label")
    listed = [
        Listed(
            reader.plain(
                "".join(map(_html, _outside_responses(label))), keeps_pictures=kind != _BLANKS
            ),
            shares.get(label.get("ident", ""), 0),
            _feedback(item, f"{label.get('ident')}_fb", reader),
        )
        for label in labels
    ]
    if kind == _BLANKS and not any(
        each.get("answer_type") in ("dropdown", "wordbank") for each in labels
    ):
        rules = {each.get("scoring_algorithm", "") for each in labels}
        if "TextRegex" in rules:
            reader.note("Its answer is a regular expression. Write a reference in its place.")
            return question
        # Canvas scores the first only, and accepts them all.
        accepted = (each._replace(percentage=100) for each in listed)
        return kinds.with_texts(question, accepted)
    if kind == SEVERAL_OPTIONS:
        count = sum(bool(each.percentage) for each in listed) or 1
        listed = [
            each._replace(percentage=(100 if each.percentage else -100) / count) for each in listed
        ]
    question = replace(question, keeps_order=kind == TRUE_OR_FALSE)
    return kinds.with_options(question, listed, several=kind == SEVERAL_OPTIONS)


def _kind_by_shape(item: Element) -> str:
    """For an item that does not say."""
    if (choice := item.find("presentation//response_lid")) is not None:
        return SEVERAL_OPTIONS if choice.get("rcardinality") == "Multiple" else ONE_OPTION
    boxes = item.findall("presentation//render_fib")
    if len(boxes) != 1:
        return ""
    if boxes[0].get("fibtype") in ("Decimal", "Integer", "Scientific"):
        return NUMBER
    return SHORT_ANSWER if any(tests for tests, _ in _scored(item)) else ESSAY


def _scoring_conditions(item: Element) -> Iterator[tuple[Element, float]]:
    """Each with its percentage. Those that set no score only show feedback."""
    conditions = [
        (test, score)
        for condition in item.findall("resprocessing/respcondition")
        if (score := parse_number(condition.findtext("setvar", ""))) and score > 0
        for test in condition.findall("conditionvar")
    ]
    best = max((score for _, score in conditions), default=1)
    return ((test, 100 * (score / best)) for test, score in conditions)


def _scored(item: Element) -> Iterator[tuple[list[Element], float]]:
    for test, share in _scoring_conditions(item):
        yield (
            [each for path in ("", "or/", "and/") for each in test.findall(f"{path}varequal")],
            share,
        )


def _numbers(item: Element) -> Iterator[Listed]:
    for test, share in _scoring_conditions(item):
        low, high = (
            test.findtext(f".//var{side}e") or test.findtext(f".//var{side}")
            for side in ("gt", "lt")
        )
        if low and high:
            yield Listed(kinds.number_between(low, high), share)
        elif exact := test.findtext(".//varequal"):
            yield Listed(kinds.number_within(exact), share)


def _feedback(item: Element, ident: str, reader: HtmlReader) -> str:
    said = (each for each in item.findall("itemfeedback") if each.get("ident") == ident)
    html = "".join(_html(part) for each in said for part in _outside_responses(each))
    return reader.plain(html) if html else ""


def _outside_responses(parent: Element | None) -> Iterator[Element]:
    for element in () if parent is None else parent:
        if element.tag in ("mattext", "matimage"):
            yield element
        elif not element.tag.startswith("response_"):
            yield from _outside_responses(element)


def _html(element: Element) -> str:
    if element.tag == "matimage":
        return (
            f'<img src="{escape(element.get("uri", ""))}" alt="{escape(element.get("label", ""))}">'
        )
    text = element.text or ""
    if element.get("texttype") == "text/html":
        return f"<div>{text}</div>"
    lines = escape(text.strip()).replace("\n", "<br>").replace("  ", "&nbsp;&nbsp;")
    return f"<div>{lines}</div>"

"""QTI 1.2, as Canvas exports it."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from grader.text.html import html_to_text
from lti_app.core.form_input import parse_number
from lti_app.files.archive import Archive, parse_xml
from lti_app.files.errors import FileError
from lti_app.files.questions.types import (
    ImportedQuestion,
    Item,
    QuestionFile,
    SkippedItem,
    collect,
    other_kind,
)

_ESSAYS = ("essay_question", "cc.essay.v0p1")
_SHORT_ANSWERS = ("short_answer_question", "cc.fib.v0p1")
_BANK = "selection_ordering/selection/sourcebank_ref"
_GROUP_POINTS = "selection_ordering/selection/selection_extension/points_per_item"


def read_package(archive: Archive) -> QuestionFile:
    """Every quiz and bank in the zip. Found by content, so a re-zipped folder reads too."""
    items: dict[str, Item] = {}
    titles: dict[str, str] = {}
    # A course export has each quiz twice, and the .qti copy is the fuller.
    for path in sorted(archive.paths, key=lambda path: not path.endswith(".qti")):
        if not path.lower().endswith((".xml", ".qti")) or "__MACOSX/" in path:
            continue
        data = archive.read(path)
        if b"questestinterop" in data[:4096]:
            root = parse_xml(data, f"{archive.name} ({path})")
            for quiz in root.findall("assessment"):
                titles.setdefault(quiz.get("ident", path), quiz.get("title", ""))
            for key, item in _keyed_items(root, path):
                items.setdefault(key, item)
    if not items:
        raise FileError(archive.name, "the archive holds no QTI 1.2 questions")
    if len(titles) > 1:
        return collect(items.values(), notes=(f"The questions come from {len(titles)} quizzes.",))
    return collect(items.values(), "".join(titles.values()))


def read_document(root: Element) -> QuestionFile:
    quiz = root.find("assessment")
    title = "" if quiz is None else quiz.get("title", "")
    return collect((item for _, item in _keyed_items(root, "")), title)


def _keyed_items(root: Element, path: str) -> Iterator[tuple[str, Item]]:
    """Items in order, each with a key that its copy in another document shares."""
    owner = next(iter(root), root).get("ident", path)
    seen: set[str] = set()
    for number, (item, key) in enumerate(_walk(root, None), 1):
        key = key if key and key not in seen else f"{path} {number}"
        seen.add(key)
        yield f"{owner} {key}", item


def _walk(parent: Element, group_points: float | None) -> Iterator[tuple[Item, str]]:
    for element in parent:
        title = element.get("title", "").strip() or element.get("ident", "Untitled")
        if element.tag == "item":
            yield _item(element, title, group_points), element.get("ident", "")
        elif element.tag == "bankentry_item" or element.find(_BANK) is not None:
            reason = "It draws from a question bank, whose questions the quiz does not hold."
            yield SkippedItem(title, reason), element.get("ident", "")
        else:
            points = parse_number(element.findtext(_GROUP_POINTS, ""))
            yield from _walk(element, group_points if points is None else points)


def _item(item: Element, title: str, group_points: float | None) -> Item:
    fields = {
        field.findtext("fieldlabel", "").strip(): field.findtext("fieldentry", "").strip()
        for field in item.iter("qtimetadatafield")
    }
    kind = fields.get("question_type") or fields.get("cc_profile", "")
    if kind not in _ESSAYS + _SHORT_ANSWERS:
        return other_kind(title, kind)
    # Conditions that set no score only show feedback.
    references = dict.fromkeys(
        (answer.text or "").strip()
        for condition in item.findall("resprocessing/respcondition")
        if parse_number(condition.findtext("setvar", "")) == 100
        for path in ("conditionvar/varequal", "conditionvar/or/varequal")
        for answer in condition.findall(path)
    )
    points = parse_number(fields.get("points_possible", ""))
    return ImportedQuestion(
        title,
        _text(item, "presentation//mattext"),
        tuple(filter(None, references)),
        points if group_points is None else group_points,
        general_feedback=_text(item, "itemfeedback[@ident='general_fb']//mattext"),
    )


def _text(item: Element, path: str) -> str:
    texts = (
        html_to_text(part.text or "") if part.get("texttype") == "text/html" else part.text or ""
        for part in item.findall(path)
    )
    return "\n".join(texts).strip()

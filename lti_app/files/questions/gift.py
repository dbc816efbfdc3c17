"""Moodle's GIFT format."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lti_app.core.form_input import parse_number
from lti_app.files.errors import FileError
from lti_app.files.html import HtmlReader
from lti_app.files.images import Picture
from lti_app.files.questions import kinds
from lti_app.files.questions.kinds import BLANK, Listed, noted
from lti_app.files.questions.moodle import category_tag
from lti_app.files.questions.moodle_text import as_markdown, as_plain
from lti_app.files.questions.types import (
    ImportedQuestion,
    Item,
    QuestionFile,
    SkippedItem,
    collect,
    other_kind,
)

MAX_GIFT_ITEMS = 50_000
MAX_GIFT_ANSWERS = 500_000
_GIFT_FORMAT = re.compile(r"\[(html|moodle|plain|markdown)]")
# Escaped characters hide behind NUL, which decoded text never holds, while an item is split up.
_GIFT_ESCAPES = dict(zip("\\:#={}~n", "01234567", strict=True))
_GIFT_HIDDEN = dict(zip("01234567", "\\:#={}~\n", strict=True))


def read_gift(text: str, name: str, notes: tuple[str, ...]) -> QuestionFile:
    pictures: dict[bytes, Picture] = {}
    return collect(_items(text, name, pictures), notes=notes, pictures=pictures)


def _items(text: str, name: str, pictures: dict[bytes, Picture]) -> Iterator[Item]:
    blocks = re.split(r"\n[^\S\n]*+\n", re.sub(r"\r\n?", "\n", text), maxsplit=MAX_GIFT_ITEMS)
    if len(blocks) > MAX_GIFT_ITEMS:
        raise FileError(name, f"the file is over the limit of {MAX_GIFT_ITEMS:,} items")
    if text.count("=") - text.count("\\=") + text.count("~") > MAX_GIFT_ANSWERS:
        raise FileError(name, f"the file is over the limit of {MAX_GIFT_ANSWERS:,} answers")
    number = 0
    tags: tuple[str, ...] = ()
    for block in blocks:
        if category := re.search(r"(?m)^[^\S\n]*+\$CATEGORY:(.*)", block):
            tags = category_tag(category[1])
        block = re.sub(r"(?m)^[^\S\n]*+(//|\$CATEGORY:).*\n?", "", block).strip()
        if block:
            number += 1
            hidden = re.sub(r"\\([\\:#={}~n])", lambda m: "\0" + _GIFT_ESCAPES[m[1]], block)
            reader = HtmlReader(pictures=pictures)
            item = _item(hidden, f"Item {number}", reader)
            yield (
                item
                if isinstance(item, SkippedItem)
                else noted(replace(item, tags=tags), *reader.notes)
            )


def _item(text: str, title: str, reader: HtmlReader) -> Item:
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
    prompt, text_format = _formatted(
        f"{before}{BLANK}{after}" if after.strip() else before, "moodle"
    )
    question = ImportedQuestion(
        title,
        as_markdown(reader, prompt, text_format),
        general_feedback=as_plain(reader, *_formatted(general_feedback, text_format)),
    )
    return _with_answers(question, body.strip(), reader, text_format)


def _with_answers(
    question: ImportedQuestion, body: str, reader: HtmlReader, text_format: str
) -> Item:
    def plain(text: str) -> str:
        return as_plain(reader, *_formatted(text, text_format))

    def answer(part: str, *, is_option: bool = False) -> Listed:
        text, _, feedback = part.lstrip("=~").strip().partition("#")
        weight = re.match(r"%(-?[\d.]+)%", text)
        percentage = parse_number(weight[1]) if weight else 100 * (part[:1] != "~")
        text, own_format = _formatted(
            text[weight.end() :] if weight else text, text_format if is_option else "plain"
        )
        return Listed(
            as_plain(reader, text, own_format, is_option=is_option), percentage, plain(feedback)
        )

    parts = [part for part in re.split("(?=[=~])", body.removeprefix("#")) if part.strip()]
    if body.startswith("#"):
        return kinds.with_numbers(question, (_as_number(answer(part)) for part in parts))
    if "~" in body:
        options = [answer(part, is_option=True) for part in parts]
        return kinds.with_options(question, options, several="=" not in body)
    if "=" in body and "->" in body:
        return other_kind(question.title, "matching")
    verdict, if_wrong, if_right, *_ = (*body.split("#"), "", "")
    if verdict.strip() in ("T", "TRUE", "F", "FALSE"):
        is_true, feedback = verdict.startswith("T"), [plain(if_right), plain(if_wrong)]
        return kinds.true_or_false(question, is_true, *(feedback if is_true else feedback[::-1]))
    return kinds.with_patterns(question, map(answer, parts))


def _as_number(answer: Listed) -> Listed:
    low, is_range, high = answer.text.partition("..")
    text = (
        kinds.number_between(low, high)
        if is_range
        else kinds.number_within(*(low or "*").split(":")[:2])
    )
    return answer._replace(text=text)


def _formatted(text: str, text_format: str) -> tuple[str, str]:
    """The text, and its own format if it names one."""
    text = text.strip()
    if marker := _GIFT_FORMAT.match(text):
        text, text_format = text[marker.end() :], marker[1]
    return _reveal(text), text_format


def _reveal(text: str) -> str:
    return re.sub("\0(.)", lambda match: _GIFT_HIDDEN[match[1]], text)

"""Moodle XML."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from html import unescape
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from lti_app.core.form_input import parse_number
from lti_app.files.html import HtmlReader
from lti_app.files.images import Picture
from lti_app.files.questions import kinds, own
from lti_app.files.questions.kinds import BLANK, Listed, noted
from lti_app.files.questions.moodle_text import as_markdown, as_plain
from lti_app.files.questions.types import (
    ImportedQuestion,
    Item,
    QuestionFile,
    SkippedItem,
    collect,
    other_kind,
)

_CLOZE = re.compile(r"\{(\d*):([A-Z_]+):((?:[^}\\]|\\.)*)\}", re.DOTALL)
_GAP = re.compile(r"\[\[(\d{1,3})\]\]")
_SEVERAL_BLANKS = "It has more than one blank."


def read_moodle_xml(quiz: Element, notes: tuple[str, ...]) -> QuestionFile:
    pictures: dict[bytes, Picture] = {}
    return collect(_items(quiz, pictures), notes=notes, pictures=pictures)


def category_tag(path: str) -> tuple[str, ...]:
    """Its last part, unless Moodle made that. A doubled slash is one in a name."""
    name = re.split(r"(?<!/)/(?!/)", path.strip())[-1].replace("//", "/")
    return () if re.fullmatch(r"top|\$\w+\$|Default for .*|", name) else (name,)


def _items(quiz: Element, pictures: dict[bytes, Picture]) -> Iterator[Item]:
    category: tuple[str, ...] = ()
    number = 0
    for element in quiz.findall("question"):
        if element.get("type") == "category":
            category = category_tag(element.findtext("category/text", ""))
        else:
            number += 1
            yield _Question(element, f"Item {number}", category, pictures).read()


class _Question:
    def __init__(
        self,
        element: Element,
        untitled: str,
        category: tuple[str, ...],
        pictures: dict[bytes, Picture],
    ) -> None:
        self.element, self.kind, self.category = element, element.get("type", ""), category
        self.reader = HtmlReader(self._find_file, pictures)
        self.title = element.findtext("name/text", "").strip() or untitled

    def read(self) -> Item:
        element, reader = self.element, self.reader
        others = [each for each in element if each.tag != own.NAME]
        if ours := own.unsealed(element.findtext(own.NAME, ""), others, reader):
            return own.with_own_pictures(ours, reader, self._find_own_picture)
        readers = {
            "essay": self._question,
            "shortanswer": self._short_answer,
            "numerical": self._numerical,
            "multichoice": self._multiple_choice,
            "truefalse": self._true_or_false,
            "cloze": self._cloze,
            "multianswer": self._cloze,
            "gapselect": self._gap,
            "ddwtos": self._gap,
            "pmatch": self._pattern_match,
            "aitext": self._ai_text,
            "essayautograde": self._auto_graded_essay,
        }
        if self.kind not in readers:
            return other_kind(self.title, self.kind)
        item = readers[self.kind]()
        return item if isinstance(item, SkippedItem) else noted(item, *reader.notes)

    def _question(self, text: str | None = None) -> ImportedQuestion:
        element = self.element
        prompt = element.find("questiontext")
        text_format = "" if prompt is None else prompt.get("format", "")
        hints = filter(None, map(self._plain, element.findall("hint")))
        for name in (
            "responsetemplate",
            "correctfeedback",
            "partiallycorrectfeedback",
            "incorrectfeedback",
        ):
            said = self._plain(element.find(name))
            if said and not said.startswith("Your answer is "):
                what = "response template" if name == "responsetemplate" else "combined feedback"
                self.reader.note(f"Its {what} was left out.")
        if (parse_number(element.findtext("attachments", "")) or 0) != 0:
            self.reader.note(
                "Students could attach files to it in Moodle. Here they can only type."
            )
        return ImportedQuestion(
            self.title,
            as_markdown(self.reader, self._source if text is None else text, text_format),
            points=parse_number(element.findtext("defaultgrade", "")),
            grader_notes=self._plain(element.find("graderinfo")),
            general_feedback=self._plain(element.find("generalfeedback")),
            hint="\n".join(hints),
            tags=(*self.category, *(tag.text or "" for tag in element.findall("tags/tag/text"))),
        )

    @property
    def _source(self) -> str:
        return self.element.findtext("questiontext/text", "")

    def _short_answer(self) -> Item:
        keeps_case = self._is_set("usecase")
        return kinds.with_patterns(self._question(), self._answers(), keeps_case=keeps_case)

    def _numerical(self) -> Item:
        element = self.element
        units = [each.findtext("unit_name", "").strip() for each in element.findall("units/unit")]
        if len(units) > 1:
            self.reader.note(
                f"Its units are {', '.join(units)}. Shortmark converts those that it knows."
            )
        answers = [
            answer._replace(
                text=kinds.number_within(answer.text, each.findtext("tolerance", ""), *units[:1])
            )
            for answer, each in zip(self._answers(), element.findall("answer"), strict=True)
        ]
        is_graded = units and element.findtext("unitgradingtype", "0").strip() != "0"
        cost = parse_number(element.findtext("unitpenalty", "")) if is_graded else 0.0
        return kinds.with_numbers(self._question(), answers, min(max(cost or 0.0, 0.0), 1.0))

    def _multiple_choice(self) -> Item:
        options = [
            answer._replace(text=self._plain(each, is_option=True))
            for answer, each in zip(self._answers(), self.element.findall("answer"), strict=True)
        ]
        question = replace(self._question(), keeps_order=not self._is_set("shuffleanswers", "1"))
        return kinds.with_options(question, options, several=not self._is_set("single", "1"))

    def _true_or_false(self) -> Item:
        answers = {answer.text.lower(): answer for answer in self._answers()}
        if not (sides := [answers[each] for each in ("true", "false") if each in answers])[1:]:
            return self._multiple_choice()
        true, false = sides
        return kinds.true_or_false(
            self._question(), true.percentage == 100, true.feedback, false.feedback
        )

    def _cloze(self) -> Item:
        if len(blanks := _CLOZE.findall(self._source)) != 1:
            return SkippedItem(self.title, _SEVERAL_BLANKS if blanks else "It has no blank.")
        [(points, kind, listed)] = blanks
        question = replace(
            self._question(_CLOZE.sub(BLANK, self._source)), points=parse_number(points or "1")
        )
        answers = [
            self._cloze_answer(part) for part in re.split(r"(?<!\\)~", listed) if part.strip()
        ]
        if kind in ("NUMERICAL", "NM"):
            numbers = (
                each._replace(text=kinds.number_within(*each.text.split(":")[:2]))
                for each in answers
            )
            return kinds.with_numbers(question, numbers)
        if kind.startswith(("SHORTANSWER", "SA", "MW")):
            return kinds.with_patterns(question, answers, keeps_case=kind.endswith("C"))
        several = kind.startswith(("MULTIRESPONSE", "MR"))
        return kinds.with_options(question, answers, several=several)

    def _cloze_answer(self, part: str) -> Listed:
        weight = re.match(r"=|%(-?[\d.,]+)%|", part)
        assert weight
        percentage = parse_number(weight[1]) if weight[1] else 100 * bool(weight[0])
        text, feedback, *_ = (*re.split(r"(?<![\\&])#", part[weight.end() :], maxsplit=1), "")
        text, feedback = (re.sub(r"\\([}#~/\"\\])", r"\1", each) for each in (text, feedback))
        return Listed(self.reader.plain(text), percentage, self.reader.plain(feedback))

    def _gap(self) -> Item:
        if len(gaps := _GAP.findall(self._source)) != 1:
            return SkippedItem(self.title, _SEVERAL_BLANKS if gaps else "It has no blank.")
        choices = [*self.element.findall("selectoption"), *self.element.findall("dragbox")]
        options = [
            Listed(unescape(each.findtext("text", "")), 100 * (number == int(gaps[0])))
            for number, each in enumerate(choices, 1)
        ]
        return kinds.with_options(self._question(_GAP.sub(BLANK, self._source)), options)

    def _pattern_match(self) -> Item:
        self.reader.note("Its patterns were left out. Answers are compared with its model answer.")
        model = Listed(self._plain(self.element.find("modelanswer")), 100)
        return kinds.with_texts(self._question(), [model], keeps_case=self._is_set("usecase"))

    def _ai_text(self) -> Item:
        question = self._question()
        told = (self._plain(self.element.find(name)) for name in ("aiprompt", "markscheme"))
        # Its samples are for trying the prompt, and need not be right.
        samples = [*self.element.iter("sampleanswer"), *self.element.iter("response")]
        shown = (f"A sample answer: {text}" for each in samples if (text := self._plain(each)))
        return replace(question, grader_notes=_joined(question.grader_notes, *told, *shown))

    def _auto_graded_essay(self) -> Item:
        element, question = self.element, self._question()
        self.reader.note("It is marked here by meaning, and not by its length or target phrases.")
        phrases = [f"{each.text} ({each.get('percent')}%)" for each in element.iter("targetphrase")]
        listed = f"Target phrases: {'; '.join(phrases)}" * bool(phrases)
        question = replace(question, grader_notes=_joined(question.grader_notes, listed))
        return kinds.with_texts(
            question, [Listed(self._plain(element.find("responsesample")), 100)]
        )

    def _answers(self) -> list[Listed]:
        return [
            Listed(
                answer.findtext("text", "").strip(),
                parse_number(answer.get("fraction", "0")),
                self._plain(answer.find("feedback")),
            )
            for answer in self.element.findall("answer")
        ]

    def _plain(self, element: Element | None, *, is_option: bool = False) -> str:
        if element is None:
            return ""
        text = element.findtext("text", element.text or "")
        return as_plain(self.reader, text, element.get("format", ""), is_option=is_option)

    def _is_set(self, name: str, default: str = "0") -> bool:
        return self.element.findtext(name, default).strip().lower() in ("1", "true")

    def _find_file(self, address: str) -> bytes | None:
        path = unquote(address.partition("?")[0]).removeprefix("@@PLUGINFILE@@")
        files = self.element.iter("file")
        return _content(
            next((f for f in files if f.get("path", "/") + f.get("name", "") == path), None)
        )

    def _find_own_picture(self, key: str) -> bytes | None:
        files = self.element.iter("file")
        return _content(
            next((each for each in files if each.get("name", "").startswith(key)), None)
        )


def _content(file: Element | None) -> bytes | None:
    with suppress(ValueError):
        return None if file is None else base64.b64decode(file.text or "")
    return b""


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))

"""All of a question as JSON, which an export carries beside what an LMS can read."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace
from xml.etree.ElementTree import Element

from pydantic import TypeAdapter

from grader.kind_settings import answer_kind, from_json
from lti_app.files.errors import FileError
from lti_app.files.html import HtmlReader
from lti_app.files.questions.kinds import noted
from lti_app.files.questions.types import ImportedQuestion

NAME = "shortmark"
QUESTION = TypeAdapter(ImportedQuestion)
UNREADABLE = "Its rubric and settings from Shortmark could not be read, and were left out."
_EDITED = "It was edited after its export, so its rubric and settings from Shortmark were left out."


def pack(question: ImportedQuestion) -> str:
    return json.dumps(asdict(question), separators=(",", ":"))


def unpack(text: str) -> ImportedQuestion | None:
    try:
        question = QUESTION.validate_json(text)
        settings = from_json(question.kind_settings) if question.kind_settings else None
        kind = question.answer_kind and answer_kind(question.answer_kind)
    except ValueError:
        return None
    if re.search(r"(?<!\\)(\\\\)*\\u0000", text):
        return None
    return replace(
        question, answer_kind=kind, kind_settings=settings.to_json() if settings else None
    )


def with_own_pictures(
    question: ImportedQuestion, reader: HtmlReader, find: Callable[[str], bytes | None]
) -> ImportedQuestion:
    """`find` takes a key. A picture that is encoded again can get another."""
    text, notes = pack(question), []
    for key in sorted(question.image_keys):
        try:
            if data := find(key):
                text = text.replace(key, reader.keep_picture(data, key).key)
        except FileError as error:
            notes.append(f"The picture {key} was left out: {error.cause}. Add it again.")
    return noted(QUESTION.validate_json(text), *notes)


def seal(elements: Iterable[Element]) -> str:
    """Shows whether what an LMS would read has been changed since it was written."""
    parts = (
        f"{each.text or ''}{sorted(each.attrib.items())}"
        for element in elements
        for each in element.iter()
        if each.tag != "file"
    )
    return hashlib.sha256("".join("".join(parts).split()).encode()).hexdigest()[:16]


def sealed(question: ImportedQuestion, elements: Iterable[Element]) -> str:
    return f"{seal(elements)} {pack(question)}"


def unsealed(text: str, elements: Iterable[Element], reader: HtmlReader) -> ImportedQuestion | None:
    """None if there is none to use, and the reader then has a note of why."""
    written, _, packed = text.strip().partition(" ")
    if not written:
        return None
    if written != seal(elements):
        reader.note(_EDITED)
        return None
    if (question := unpack(packed)) is None:
        reader.note(UNREADABLE)
    return question

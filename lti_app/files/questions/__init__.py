"""Questions from Moodle XML, GIFT, QTI 1.2 or a plain table."""

import re
from collections.abc import Iterator

from lti_app.files.answers import (
    answer_kind_of,
    answer_language_of,
    marking_notes_of,
    points_of,
    prompt_of,
    references_of,
)
from lti_app.files.archive import Archive, is_zip, parse_xml
from lti_app.files.errors import FileError, check_size
from lti_app.files.questions import moodle, qti
from lti_app.files.questions.types import ImportedQuestion, QuestionFile, collect
from lti_app.files.table import Table, column_name, find_table, read_table
from lti_app.files.text import decode

_COLUMNS = ("question", "reference")
_XML_START = re.compile(r"\s*<(\?xml|!--|!DOCTYPE|quiz\b|questestinterop\b)")
_DECLARED_ENCODING = re.compile(rb"<\?xml[^>]{1,40}encoding=.(?!utf)", re.IGNORECASE)


def read_questions(data: bytes, name: str) -> QuestionFile:
    """Read a file of questions, telling its format from its content."""
    check_size(data, name)
    found = _read_zip(data, name) if is_zip(data) else _read_text(data, name)
    if not found.questions and not found.skipped:
        raise FileError(name, "the file holds no questions")
    return found


def _read_zip(data: bytes, name: str) -> QuestionFile:
    archive = Archive(data, name)
    if "xl/workbook.xml" in archive.paths:
        return _from_table(read_table(data, name, _COLUMNS))
    return qti.read_package(archive)


def _read_text(data: bytes, name: str) -> QuestionFile:
    if _DECLARED_ENCODING.match(data):
        return _read_xml(data, name, ())
    text, notes = decode(data, name)
    if _XML_START.match(text):
        return _read_xml(text.lstrip(), name, notes)
    table = find_table(data, name, lambda cells: set(_COLUMNS) <= set(map(column_name, cells)))
    if table:
        return _from_table(table)
    if "{" in text and not name.lower().endswith((".csv", ".tsv", ".json")):
        return collect(moodle.gift_items(text, name), notes=notes)
    raise FileError(
        name,
        "this is not Moodle XML, GIFT, QTI 1.2, or a table with columns question and reference",
    )


def _read_xml(document: bytes | str, name: str, notes: tuple[str, ...]) -> QuestionFile:
    root = parse_xml(document, name)
    if root.tag == "questestinterop":
        return qti.read_document(root)
    if root.tag == "quiz":
        return collect(moodle.xml_items(root), notes=notes)
    raise FileError(name, "this XML is neither Moodle XML nor QTI 1.2")


def _from_table(table: Table) -> QuestionFile:
    # A table of answers repeats each question.
    return collect(dict.fromkeys(_table_questions(table)), notes=table.notes)


def _table_questions(table: Table) -> Iterator[ImportedQuestion]:
    points = "points" if "points" in table.columns else "max_score"
    for row in table.rows:
        yield ImportedQuestion(
            (table.cell(row, "title") or table.cell(row, "question_id")).strip(),
            prompt_of(table, row),
            references_of(table, row),
            points_of(table, row, points),
            grader_notes=marking_notes_of(table, row),
            answer_kind=answer_kind_of(table, row),
            answer_language=answer_language_of(table, row),
        )

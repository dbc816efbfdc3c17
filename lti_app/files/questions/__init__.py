"""Questions from Moodle XML, GIFT, QTI 1.2 or a plain table."""

import re

from lti_app.files.archive import Archive, is_zip, parse_xml
from lti_app.files.errors import FileError, check_size
from lti_app.files.questions import qti
from lti_app.files.questions.gift import read_gift
from lti_app.files.questions.moodle import read_moodle_xml
from lti_app.files.questions.moodle_writing import write_moodle_xml
from lti_app.files.questions.qti_writing import write_qti
from lti_app.files.questions.table import COLUMNS, NAME_IN_ZIP, read_rows, write_table
from lti_app.files.questions.types import QuestionFile
from lti_app.files.table import column_name, find_table, read_table
from lti_app.files.text import decode

# Each returns a file's content and its extension.
WRITERS = {"moodle": write_moodle_xml, "qti": write_qti, "table": write_table}
_XML = re.compile(r"\s*<(?:[?!]|quiz\b|questestinterop\b|([\w:]++)(?=.*</\1>\s*\Z))", re.DOTALL)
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
        return read_rows(read_table(data, name, COLUMNS))
    if path := next(
        (each for each in archive.paths if each.rpartition("/")[2] == NAME_IN_ZIP), None
    ):
        return read_rows(read_table(archive.read(path), name, COLUMNS), archive.read_named)
    return qti.read_package(archive)


def _read_text(data: bytes, name: str) -> QuestionFile:
    if _DECLARED_ENCODING.match(data):
        return _read_xml(data, name, ())
    text, notes = decode(data, name)
    if _XML.match(text):
        return _read_xml(text.lstrip(), name, notes)
    table = find_table(data, name, lambda cells: set(COLUMNS) <= set(map(column_name, cells)))
    if table:
        return read_rows(table)
    if "{" in text and not name.lower().endswith((".csv", ".tsv", ".json")):
        return read_gift(text, name, notes)
    raise FileError(
        name,
        "this is not Moodle XML, GIFT, QTI 1.2, or a table with columns question and reference",
    )


def _read_xml(document: bytes | str, name: str, notes: tuple[str, ...]) -> QuestionFile:
    root = parse_xml(document, name)
    if root.tag == "questestinterop":
        return qti.read_document(root)
    if root.tag == "quiz":
        return read_moodle_xml(root, notes)
    raise FileError(name, "this XML is neither Moodle XML nor QTI 1.2")

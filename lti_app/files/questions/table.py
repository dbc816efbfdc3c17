"""Questions as a table, in and out."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from lti_app.files.answers import (
    answer_kind_of,
    answer_language_of,
    marking_notes_of,
    points_of,
    prompt_of,
    references_of,
)
from lti_app.files.archive import zipped
from lti_app.files.html import HtmlReader
from lti_app.files.questions import own
from lti_app.files.questions.kinds import noted
from lti_app.files.questions.types import ImportedQuestion, QuestionFile, collect
from lti_app.files.spreadsheet import Cell, write_csv
from lti_app.files.table import Row, Table

COLUMNS = ("question", "reference")
NAME_IN_ZIP = "questions.csv"
_VISIBLE = (
    "title",
    *COLUMNS,
    "other_references",
    "points",
    "answer_kind",
    "answer_language",
    "marking_notes",
    "tags",
)
# The columns of Shortmark's tables of answers say nothing more of a question.
_UNSURPRISING = {*_VISIBLE, "question_id", "max_score", "answer", "score", "label"}
# Under a spreadsheet's limit on a cell.
_PART_LENGTH = 30_000
_FIELDS = (
    "title",
    "prompt",
    "references",
    "points",
    "answer_kind",
    "answer_language",
    "grader_notes",
    "tags",
)


def read_rows(
    table: Table, find_picture: Callable[[str], bytes | None] = lambda _: None
) -> QuestionFile:
    reader = HtmlReader()
    # A table of answers repeats each question.
    distinct = {repr(question): question for question in _questions(table)}
    questions = [
        own.with_own_pictures(q, reader, find_picture) if q.image_keys else q
        for q in distinct.values()
    ]
    unread = [
        heading.strip()
        for heading, column in zip(table.header, table.columns, strict=True)
        if column not in _UNSURPRISING and not column.startswith(own.NAME)
    ]
    notes = (f"These columns were not read: {', '.join(unread)}.",) * bool(unread)
    return collect(questions, notes=(*table.notes, *notes), pictures=reader.pictures)


def _questions(table: Table) -> Iterator[ImportedQuestion]:
    points = "points" if "points" in table.columns else "max_score"
    for row in table.rows:
        shown = ImportedQuestion(
            (table.cell(row, "title") or table.cell(row, "question_id")).strip(),
            prompt_of(table, row),
            references_of(table, row),
            points_of(table, row, points),
            grader_notes=marking_notes_of(table, row),
            answer_kind=answer_kind_of(table, row),
            answer_language=answer_language_of(table, row),
            tags=tuple(filter(None, map(str.strip, table.cell(row, "tags").split(",")))),
        )
        yield _with_details(shown, table, row)


def _with_details(shown: ImportedQuestion, table: Table, row: Row) -> ImportedQuestion:
    """An export's own columns fill in the rest. What was edited in the others comes first."""
    parts = (
        cell
        for cell, name in zip(row.cells, table.columns, strict=True)
        if name.startswith(own.NAME)
    )
    if not (packed := "".join(part.strip()[1:-1] for part in parts)):
        return shown
    if (whole := own.unpack(packed)) is None:
        return noted(shown, own.UNREADABLE)

    def loosely(value: object) -> str:
        """Spreadsheets change spacing and case, and an export puts ' before a formula."""
        text = "".join(value) if isinstance(value, tuple) else str(value)
        return (
            re.sub(r"\s|\|\||'(?=\s*[-=+@])", "", text)
            .replace("TRUE", "True")
            .replace("FALSE", "False")
        )

    edited = {
        n: getattr(shown, n)
        for n in _FIELDS
        if loosely(getattr(shown, n)) != loosely(getattr(whole, n))
    }
    if "answer_kind" in edited:
        edited["kind_settings"] = None
    return replace(whole, **edited)


def write_table(file: QuestionFile) -> tuple[bytes, str]:
    """CSV, which is in a zip if it has pictures beside it."""
    rows: list[list[Cell]] = []
    for q in file.questions:
        first, *others = q.references
        # So that no spreadsheet finds a formula in it, or trims it.
        packed = own.pack(q).replace(";", r"\u003b")
        parts = [f"<{packed[i : i + _PART_LENGTH]}>" for i in range(0, len(packed), _PART_LENGTH)]
        key: list[Cell] = [first, " || ".join(others), q.points, q.answer_kind, q.answer_language]
        rows.append([q.title, q.prompt, *key, q.grader_notes, ", ".join(q.tags), *parts])
    width = max(map(len, rows))
    header = [*_VISIBLE, *(f"{own.NAME}_{n + 1}" for n in range(width - len(_VISIBLE)))]
    table = write_csv([header, *([*row, *[None] * (width - len(row))] for row in rows)])
    if not file.pictures:
        return table, "csv"
    pictures = {f"images/{each.file_name}": each.content for each in file.pictures.values()}
    return zipped({NAME_IN_ZIP: table, **pictures}), "zip"

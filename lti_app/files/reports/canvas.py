"""The student analysis of Canvas's Classic and New Quizzes."""

import re
from collections.abc import Sequence

from lti_app.core.form_input import parse_number
from lti_app.files.errors import FileError, quoted
from lti_app.files.html import HtmlReader
from lti_app.files.reports.types import (
    Layout,
    Report,
    ReportAnswer,
    ReportAttempt,
    ReportPerson,
    ReportQuestion,
    unread_note,
)
from lti_app.files.table import Row, Table, column_name

_USUAL = re.compile(r"|name|id|sisid|rootaccount|section\w*|submitted|elapsedtime|attempt")


def _canvas_attempt(
    table: Table, row: Row, columns: Sequence[str], answers: list[ReportAnswer]
) -> ReportAttempt:
    cells = {column: cell.strip() for column, cell in zip(columns, row.cells, strict=False)}
    for column in ("id", "attempt"):
        # Data-frame libraries save whole numbers as 501.0.
        cells[column] = cells.get(column, "").removesuffix(".0")
        if not re.fullmatch(r"\d{0,20}", cells[column]):
            raise table.error(row, f"{column} {quoted(cells[column])} is not a whole number")
    if not cells.get("submitted") and not (cells["id"] and answers):
        raise table.error(row, "the row has no submission time, so it is no attempt; remove it")
    person = ReportPerson(
        name=cells.get("name", ""),
        canvas_id=cells.get("id", ""),
        sis_id=cells.get("sis_id") or cells.get("sisid", ""),
        section=cells.get("section") or cells.get("section_names", ""),
    )
    number = int(cells["attempt"]) if cells.get("attempt") else None
    submitted = cells.get("submitted", "")
    return ReportAttempt(row.number, person, number, submitted, bool(submitted), tuple(answers))


def _notes(table: Table, columns: Sequence[str], read: set[int], totals: int) -> tuple[str, ...]:
    """Canvas's own columns before the questions, and so many totals after them, need no note."""
    before = (
        index for index, name in enumerate(columns) if _USUAL.fullmatch(name.replace("_", ""))
    )
    after = range(max(read) + 1, max(read) + 1 + totals)
    are_totals = (
        i
        for i in after
        if i < len(table.header)
        and all(parse_number(r.cells[i] or "0") is not None for r in table.rows)
    )
    return (*table.notes, *unread_note(table, {*read, *before, *are_totals}))


# Canvas Classic

_CLASSIC_QUESTION = re.compile(r"(\d+):(?:\s(.*))?", re.DOTALL)
# Headings are translated, but each choice of optional columns leaves a different number of them.
_CLASSIC_COLUMNS = {
    len(columns): columns
    for columns in map(
        str.split,
        (
            "section section_id submitted",
            "section section_id section_sis_id submitted",
            "name id section section_id submitted",
            "name id root_account section section_id submitted",
            "name id sis_id section section_id section_sis_id submitted",
            "name id sis_id root_account section section_id section_sis_id submitted",
        ),
    )
}


def classic_questions(header: Sequence[str]) -> dict[int, ReportQuestion]:
    questions = {}
    for index in range(3, len(header) - 1):
        if match := _CLASSIC_QUESTION.fullmatch(header[index].strip()):
            points = parse_number(header[index + 1])
            questions[index] = ReportQuestion(match[1], (match[2] or "").strip(), points)
    return questions if any(item.points is not None for item in questions.values()) else {}


def read_classic(table: Table) -> Report:
    questions = classic_questions(table.header)
    if len({question.key for question in questions.values()}) < len(questions):
        raise FileError(table.name, "two columns have the same question id; keep one")
    for index in range(1, len(table.header)):
        if parse_number(table.header[index]) is not None and index - 1 not in questions:
            cause = f"the heading before the points in column {index + 1} has lost its question id"
            raise FileError(table.name, cause)
    start = min(questions)
    columns = list(table.columns[:start])
    if not {"name", "id", "submitted"} <= set(columns):
        has_attempt = any(re.fullmatch(r"\s*\d{1,3}\s*", r.cells[start - 1]) for r in table.rows)
        if start - has_attempt not in _CLASSIC_COLUMNS:
            raise FileError(table.name, "the columns before the questions are not as exported")
        columns = _CLASSIC_COLUMNS[start - has_attempt] + ["attempt"] * has_attempt
    attempts = []
    for row in table.rows:
        answers = []
        for index, question in questions.items():
            text = row.cells[index]
            score = "" if question.points is None else row.cells[index + 1].strip()
            # A question that the student did not draw leaves both cells blank.
            if text or score:
                answers.append(ReportAnswer(question.key, text, parse_number(score)))
        attempts.append(_canvas_attempt(table, row, columns, answers))
    scores = (index + 1 for index, question in questions.items() if question.points is not None)
    notes = _notes(table, columns, {*questions, *scores}, totals=3)
    return Report(Layout.CANVAS_CLASSIC, tuple(questions.values()), tuple(attempts), notes)


# Canvas New Quizzes

_NEW_QUIZZES_COLUMNS = ("name", "id", "sis_id", "", "section", "", "submitted", "", "attempt")
_RICH_TEXT = re.compile(
    r"</(p|div|span|li|pre|table|h\d|strong|em|su[bp]|math)>|<(br|img)\b|&(\w+|#\d+);"
)


def new_quizzes_items(header: Sequence[str]) -> list[int]:
    """Where each item's five columns start: id, type, answer, points and status."""
    names = [column_name(cell).replace("_", "") for cell in header]
    starts = [index for index, name in enumerate(names) if name == "itemid"]
    if not starts and len(names) >= 24 and len(names) % 5 == 4:
        # Translated headings still repeat every five columns.
        starts = list(range(len(_NEW_QUIZZES_COLUMNS), len(names) - 5, 5))
        repeated = {(names[i], names[i + 1], names[i + 3], names[i + 4]) for i in starts}
        return starts if len(repeated) == 1 and len(set(repeated.pop())) == 4 else []
    whole = all(names[i + 1 : i + 4 : 2] == ["itemtype", "earnedpoints"] for i in starts)
    return starts if whole else []


def read_new_quizzes(table: Table) -> Report:
    starts = new_quizzes_items(table.header)
    if not starts:
        raise FileError(table.name, "the items' columns are not as exported")
    columns = table.columns[: starts[0]]
    if not {"name", "id", "submitted"} <= set(columns):
        if len(columns) != len(_NEW_QUIZZES_COLUMNS):
            raise FileError(table.name, "the columns before the items are not as exported")
        columns = _NEW_QUIZZES_COLUMNS
    questions: dict[str, ReportQuestion] = {}
    attempts = []
    for row in table.rows:
        answers = []
        for start in starts:
            key, kind, text, score = row.cells[start : start + 4]
            key, kind = key.strip().removesuffix(".0"), column_name(kind)
            if not key:
                if text.strip():
                    raise table.error(row, f"the answer {quoted(text)} has no ItemID")
                continue
            prompt = table.header[start + 2].strip()
            questions.setdefault(key, ReportQuestion(key, prompt, kind=kind))
            # Other kinds are plain text, in which "<p>" may be the answer.
            if "essay" in kind and _RICH_TEXT.search(text):
                text = HtmlReader().plain(text)
            answers.append(ReportAnswer(key, text, parse_number(score)))
        attempts.append(_canvas_attempt(table, row, columns, answers))
    notes = _notes(table, columns, {start + n for start in starts for n in range(5)}, totals=5)
    return Report(Layout.CANVAS_NEW_QUIZZES, tuple(questions.values()), tuple(attempts), notes)

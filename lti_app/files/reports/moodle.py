"""Moodle's responses report."""

import hashlib
import re
from collections.abc import Sequence

from lti_app.files.errors import FileError, quoted
from lti_app.files.reports.types import (
    Layout,
    Person,
    Report,
    ReportAnswer,
    ReportAttempt,
    ReportQuestion,
)
from lti_app.files.table import Row, Table, column_name

_GRADE = re.compile(r"[^/\d]+/ ?\d+([.,]\d+)?")
_NUMBERED = re.compile(r"(\D*)(\d{1,4})(\D*)")
_ROLES = ("question", "response", "right_answer")
_IDENTITY = {"email_address": "email", "username": "username", "id_number": "sis_id"}
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")


def moodle_start(header: Sequence[str]) -> int | None:
    """Where the state column is. Started, completed, duration and the grade follow it."""
    names = [column_name(cell) for cell in header]
    for index in range(2, len(header) - 4):
        if names[index] in ("state", "status") and names[index + 2] == "completed":
            return index
        if _GRADE.fullmatch(header[index + 4].strip()) and index + 5 < len(header):
            return index
    return None


def _slots(table: Table, start: int) -> tuple[dict[str, dict[str, int]], list[str]]:
    """For each question number, the columns of its prompt, response and right answer."""
    slots: dict[str, dict[str, int]] = {}
    for index in range(start + 4, len(table.header)):
        heading = table.header[index].strip()
        if "/" not in heading and (match := _NUMBERED.fullmatch(heading)):
            role = column_name(match[1] + match[3])
            if slots.setdefault(match[2], {}).setdefault(role, index) != index:
                raise FileError(table.name, f"two columns are headed {quoted(heading)}; keep one")
    if slots and all("response" in slot for slot in slots.values()):
        return slots, []
    roles = {tuple(slot) for slot in slots.values()}
    # In English without responses, or the grades report, whose headings are like "Q. 1 /3.00".
    if len(roles) != 1 or set(next(iter(roles))) <= set(_ROLES):
        raise FileError(
            table.name,
            "a question has no response column; download Results > Responses "
            "with the responses shown, and keep its columns in order",
        )
    count = len(roles.pop())
    if count not in (1, 3):
        raise FileError(
            table.name,
            "these headings do not show which column holds the responses; download the report "
            "in English, or with question text, response and right answer all shown",
        )
    order = _ROLES if count == 3 else ("response",)
    heading = table.header[list(next(iter(slots.values())).values())[order.index("response")]]
    slots = {n: dict(zip(order, slot.values(), strict=True)) for n, slot in slots.items()}
    return slots, [f"Columns like {quoted(heading)} were read as the students' responses."]


def _person(table: Table, row: Row, start: int) -> Person:
    last, first = (cell.strip() for cell in row.cells[:2])
    if table.columns[0] == "first_name":
        last, first = first, last
    known, other = {}, []
    for index in range(2, start):
        value = row.cells[index].strip()
        if table.columns[index] in _IDENTITY:
            known[_IDENTITY[table.columns[index]]] = value
        else:
            other.append((table.header[index].strip(), value))
    # Under translated headings, an address is known by its shape unless two columns differ.
    addresses = {value for _, value in other if _EMAIL.fullmatch(value)}
    if len(addresses) == 1:
        known.setdefault("email", addresses.pop())
    return Person(name=f"{first} {last}".strip(), other=tuple(other), **known)


def read_moodle(table: Table) -> Report:
    start = moodle_start(table.header)
    if start is None or not _IDENTITY.keys().isdisjoint(table.columns[:2]):
        raise FileError(table.name, "the columns before the responses are not as exported")
    slots, notes = _slots(table, start)
    if not all("question" in slot for slot in slots.values()):
        notes.append(
            "The report has no question text. If the quiz draws random questions, one column "
            "mixes answers to different ones: download it again with the question text shown."
        )
    questions: dict[str, ReportQuestion] = {}
    attempts = []
    for row in table.rows:
        if not _text(row.cells[start + 1]):
            continue
        answers = []
        for number, slot in slots.items():
            cells = {role: _text(row.cells[index]) for role, index in slot.items()}
            prompt = cells.get("question", "").strip()
            # With random questions, one column holds several.
            digest = hashlib.sha256(" ".join(prompt.split()).encode()).hexdigest()[:12]
            key = f"{number}:{digest}" if prompt else number
            right_answer = cells.get("right_answer", "").strip()
            questions.setdefault(key, ReportQuestion(key, prompt, right_answer=right_answer))
            answers.append(ReportAnswer(key, cells["response"]))
        person = _person(table, row, start)
        completed = _text(row.cells[start + 2]).strip()
        attempts.append(
            ReportAttempt(row.number, person, None, completed, bool(completed), tuple(answers))
        )
    if left_out := len(table.rows) - len(attempts):
        notes.append(f"Rows left out because no attempt was started: {left_out}.")
    return Report(Layout.MOODLE, tuple(questions.values()), tuple(attempts), (*table.notes, *notes))


def _text(cell: str) -> str:
    """Moodle writes a hyphen for nothing."""
    return "" if cell.strip() in ("", "-", "'-") else cell

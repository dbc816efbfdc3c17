"""Any table with a row for each student: Google's and Microsoft's forms, or a teacher's own."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from enum import StrEnum

from lti_app.files.errors import FileError, quoted
from lti_app.files.reports.times import clock_face
from lti_app.files.reports.types import (
    Layout,
    Report,
    ReportAnswer,
    ReportAttempt,
    ReportPerson,
    ReportQuestion,
    unread_note,
)
from lti_app.files.table import Table, column_name


class ColumnRole(StrEnum):
    ANSWER = "answer"
    # Several are joined, in order.
    NAME = "name"
    EMAIL = "email"
    SIS_ID = "sis_id"
    USERNAME = "username"
    SUBMITTED = "submitted"
    UNREAD = "unread"


_IDENTITY = (ColumnRole.NAME, ColumnRole.EMAIL, ColumnRole.SIS_ID, ColumnRole.USERNAME)
_HEADINGS = {
    ColumnRole.NAME: r"(your_)?((full|first|last|given|family|student)_)?name|surname|student",
    ColumnRole.EMAIL: r"(your_|student_)?e_?mail(_address)?",
    ColumnRole.SIS_ID: r"(student|sis|sis_user)_(id|number)|id_number",
    ColumnRole.USERNAME: r"user_?name|login",
    ColumnRole.SUBMITTED: r"timestamp|completion_time|submitted(_at|_on)?|date|time",
    ColumnRole.UNREAD: r"|id|(total_)?(score|points)|grade|start_time|last_modified_time"
    r"|quiz_feedback|grade_posted_time",
}
# Beside each question: Microsoft's "Points - …" and Google's "… [Score]".
_ABOUT_A_QUESTION = re.compile(r"[^-–]{1,20} [-–] (.+)|(.+) \[[^\[\]]{1,20}\]", re.DOTALL)
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_GOOGLE_SCORE = re.compile(r"[\d.,-]+ ?/ ?[\d.,]+")


def form_layout(header: Sequence[str]) -> Layout | None:
    names = [column_name(cell) for cell in header if cell.strip()]
    if len(names) > 1 and names[0] == "timestamp":
        return Layout.GOOGLE_FORMS
    return Layout.MICROSOFT_FORMS if {"start_time", "completion_time"} <= set(names[:4]) else None


def guess_roles(table: Table) -> list[ColumnRole]:
    roles: list[ColumnRole] = []
    headings = [heading.strip() for heading in table.header]
    for index, heading in enumerate(headings):
        cells = [cell for row in table.rows[:200] if (cell := row.cells[index].strip())]
        name = table.columns[index].rstrip(":?")
        named = (role for role, pattern in _HEADINGS.items() if re.fullmatch(pattern, name))
        role = next(named, ColumnRole.ANSWER)
        about = _ABOUT_A_QUESTION.fullmatch(heading)
        if about and (about[1] or about[2]).strip() in headings:
            role = ColumnRole.UNREAD
        elif cells and all(map(_EMAIL.fullmatch, cells)):
            role = ColumnRole.EMAIL
        elif role is ColumnRole.ANSWER and index < 3 and cells:
            if all(map(_GOOGLE_SCORE.fullmatch, cells)) and " / " in cells[0]:
                role = ColumnRole.UNREAD
            elif index == 0 and all(map(clock_face, cells)):
                role = ColumnRole.SUBMITTED
        # An open form has its own columns for who answered, with nothing in them.
        is_empty = role in _IDENTITY and set(cells) <= {"anonymous"}
        is_repeated = role in roles and role not in (ColumnRole.ANSWER, ColumnRole.NAME)
        roles.append(ColumnRole.UNREAD if is_empty or is_repeated else role)
    return roles


def check_roles(roles: Sequence[ColumnRole], name: str) -> None:
    if ColumnRole.ANSWER not in roles:
        raise FileError(name, "no column holds answers")
    for role, count in Counter(roles).items():
        if count > 1 and role not in (ColumnRole.ANSWER, ColumnRole.NAME, ColumnRole.UNREAD):
            raise FileError(
                name, f"{count} columns are given as the {role.replace('_', ' ')}; choose one"
            )


def read_sheet(table: Table, roles: Sequence[ColumnRole], layout: Layout) -> Report:
    check_roles(roles, table.name)
    questions, seen = {}, Counter[str]()
    for index in (index for index, role in enumerate(roles) if role is ColumnRole.ANSWER):
        prompt = table.header[index].strip()
        digest = hashlib.sha256(" ".join(prompt.split()).encode()).hexdigest()[:12]
        seen[digest] += 1
        questions[index] = ReportQuestion(f"{digest}-{seen[digest]}", prompt)
    attempts = []
    for row in table.rows:
        given = {
            role: " ".join(
                c.strip() for c, r in zip(row.cells, roles, strict=True) if r is role
            ).strip()
            for role in (*_IDENTITY, ColumnRole.SUBMITTED)
        }
        person = ReportPerson(
            name=given[ColumnRole.NAME],
            sis_id=given[ColumnRole.SIS_ID].removesuffix(".0"),
            email=given[ColumnRole.EMAIL],
            username=given[ColumnRole.USERNAME],
        )
        answers = tuple(
            ReportAnswer(each.key, row.cells[index]) for index, each in questions.items()
        )
        attempts.append(
            ReportAttempt(row.number, person, None, given[ColumnRole.SUBMITTED], True, answers)
        )
    read = [index for index, role in enumerate(roles) if role is not ColumnRole.UNREAD]
    notes = [*table.notes, *unread_note(table, read)]
    if emails := [
        quoted(table.header[i]) for i, role in enumerate(roles) if role is ColumnRole.EMAIL
    ]:
        notes.append(f"Students are known by {emails[0]}. If they typed it themselves, check it.")
    return Report(layout, tuple(questions.values()), tuple(attempts), tuple(notes))

"""Students' attempts at a quiz that lives elsewhere: in Canvas, Moodle, a form or any table."""

from collections.abc import Sequence

from lti_app.files.errors import FileError
from lti_app.files.reports.canvas import (
    classic_questions,
    new_quizzes_items,
    read_classic,
    read_new_quizzes,
)
from lti_app.files.reports.moodle import moodle_start, read_moodle
from lti_app.files.reports.sheets import ColumnRole, form_layout, guess_roles, read_sheet
from lti_app.files.reports.types import Layout, Report
from lti_app.files.table import Table, find_table

_READERS = {
    Layout.MOODLE: read_moodle,
    Layout.CANVAS_CLASSIC: read_classic,
    Layout.CANVAS_NEW_QUIZZES: read_new_quizzes,
}


class UnknownLayout(FileError):
    """It can be read once someone has said which column is what."""


def read_report(data: bytes, name: str, roles: Sequence[str] | None = None) -> Report:
    """`roles` has a ColumnRole for each column of `find_sheet`'s table."""
    if roles is not None:
        table = find_sheet(data, name)
        layout = form_layout(table.header) or Layout.TABLE
        return read_sheet(table, [ColumnRole(role) for role in roles], layout)
    found = find_table(data, name, lambda header: _layout(header) is not None)
    if found is None or (known := _layout(found.header)) is None:
        raise UnknownLayout(
            name,
            "this is not a Canvas student analysis, a Moodle responses report or a sheet of "
            "Google or Microsoft Forms, with its columns as exported",
        )
    return (
        _READERS[known](found)
        if known in _READERS
        else read_sheet(found, guess_roles(found), known)
    )


def find_sheet(data: bytes, name: str) -> Table:
    """A form's table, or else the one under the first row with two cells. A title has one."""
    table = find_table(data, name, lambda header: form_layout(header) is not None) or find_table(
        data, name, lambda header: sum(bool(cell.strip()) for cell in header) > 1
    )
    if table is None:
        raise FileError(name, "this is not a report, nor any table with a row for each student")
    return table


def _layout(header: Sequence[str]) -> Layout | None:
    header = [cell.strip() for cell in header if cell.strip()]
    if new_quizzes_items(header):
        return Layout.CANVAS_NEW_QUIZZES
    if classic_questions(header):
        return Layout.CANVAS_CLASSIC
    return form_layout(header) or (Layout.MOODLE if moodle_start(header) else None)

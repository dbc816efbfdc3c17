"""Students' attempts at a quiz that lives in the LMS, from Canvas's and Moodle's reports."""

from collections.abc import Sequence

from lti_app.files.errors import FileError
from lti_app.files.reports.canvas import (
    classic_questions,
    new_quizzes_items,
    read_classic,
    read_new_quizzes,
)
from lti_app.files.reports.moodle import moodle_start, read_moodle
from lti_app.files.reports.types import Layout, Report
from lti_app.files.table import find_table


def read_report(data: bytes, name: str) -> Report:
    """Read a Canvas student analysis or a Moodle responses report, whichever this is."""
    table = find_table(data, name, lambda header: _layout(header) is not None)
    layout = _layout(table.header) if table else None
    if table is None or layout is None:
        raise FileError(
            name,
            "this is not a Canvas student analysis or a Moodle responses report "
            "with its columns as exported",
        )
    if layout is Layout.MOODLE:
        return read_moodle(table)
    return read_classic(table) if layout is Layout.CANVAS_CLASSIC else read_new_quizzes(table)


def _layout(header: Sequence[str]) -> Layout | None:
    header = [cell.strip() for cell in header if cell.strip()]
    if new_quizzes_items(header):
        return Layout.CANVAS_NEW_QUIZZES
    if classic_questions(header):
        return Layout.CANVAS_CLASSIC
    return Layout.MOODLE if moodle_start(header) else None

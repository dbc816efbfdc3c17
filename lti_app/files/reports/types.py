"""What a report from the LMS holds, whichever system wrote it."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum

from lti_app.files.errors import quoted
from lti_app.files.table import Table


class Layout(StrEnum):
    CANVAS_CLASSIC = "canvas_classic"
    CANVAS_NEW_QUIZZES = "canvas_new_quizzes"
    MOODLE = "moodle"
    GOOGLE_FORMS = "google_forms"
    MICROSOFT_FORMS = "microsoft_forms"
    # Any table whose columns a teacher has named.
    TABLE = "table"


@dataclass(frozen=True, slots=True)
class ReportPerson:
    """A student as the report names them. What it does not give is empty."""

    name: str = ""
    canvas_id: str = ""
    sis_id: str = ""  # Canvas's SIS user id, or Moodle's ID number.
    email: str = ""
    username: str = ""
    section: str = ""
    # Moodle's other identity columns, which each site chooses, as (heading, value).
    other: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class ReportQuestion:
    key: str  # Canvas's id, or Moodle's question number with a digest of the prompt.
    prompt: str
    points: float | None = None
    kind: str = ""  # Only New Quizzes says, as in "essay" or "choice".
    right_answer: str = ""


@dataclass(frozen=True, slots=True)
class ReportAnswer:
    question_key: str
    text: str
    score: float | None = None  # The points that the LMS gave; Classic gives 0 until it is marked.


@dataclass(frozen=True, slots=True)
class ReportAttempt:
    row: int
    person: ReportPerson
    number: int | None
    submitted: str  # As written, since Moodle's dates are localised and have no time zone.
    finished: bool
    answers: tuple[ReportAnswer, ...]  # Only to the questions that this attempt drew.


@dataclass(frozen=True)
class Report:
    layout: Layout
    questions: tuple[ReportQuestion, ...]
    attempts: tuple[ReportAttempt, ...]
    notes: tuple[str, ...] = ()


def unread_note(table: Table, read: Collection[int]) -> list[str]:
    """Names the columns that hold something, and whose indexes are not among those read."""
    unread = [
        quoted(heading.strip()) if heading.strip() else f"column {index + 1}"
        for index, heading in enumerate(table.header)
        if index not in read and any(row.cells[index].strip() for row in table.rows)
    ]
    return [f"These columns were not read: {', '.join(unread)}."] if unread else []

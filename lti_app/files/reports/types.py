"""What a report from the LMS holds, whichever system wrote it."""

from dataclasses import dataclass
from enum import StrEnum


class Layout(StrEnum):
    CANVAS_CLASSIC = "canvas_classic"
    CANVAS_NEW_QUIZZES = "canvas_new_quizzes"
    MOODLE = "moodle"


@dataclass(frozen=True, slots=True)
class Person:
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
    person: Person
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

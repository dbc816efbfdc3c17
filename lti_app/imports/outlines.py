"""What a preview needs of a file, in a form that is stored as JSON."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

from grader.types import MAX_TEXT_LENGTH
from lti_app.db.rows import MAX_INTEGER
from lti_app.files.errors import FileError
from lti_app.files.questions.own import QUESTION
from lti_app.files.questions.types import (
    MAX_QUESTIONS_IN_FILE,
    QuestionFile,
    SkippedItem,
)
from lti_app.files.reports.sheets import guess_roles
from lti_app.files.reports.times import parse_time
from lti_app.files.reports.types import Layout, Report, ReportAnswer, ReportAttempt, ReportQuestion
from lti_app.files.table import Table

IDENTIFIERS = ("canvas_id", "username", "email", "sis_id")
SAMPLES = 3
SAMPLE_LENGTH = 400
_MAX_NAME_LENGTH = 300


@dataclass(frozen=True)
class Identity:
    """A student as a report names them."""

    name: str = ""
    canvas_id: str = ""
    sis_id: str = ""
    email: str = ""
    username: str = ""

    @classmethod
    def of(cls, person: Any) -> Self:
        return cls(**{field: getattr(person, field) for field in ("name", *IDENTIFIERS)})

    @property
    def is_identified(self) -> bool:
        return any(getattr(self, field) for field in IDENTIFIERS)


@dataclass(frozen=True)
class AttemptOutline:
    row: int
    identity: Identity
    number: int | None
    submitted: str
    digest: str


@dataclass(frozen=True)
class QuestionOutline:
    key: str
    prompt: str
    points: float | None
    right_answer: str
    # How many finished attempts drew it.
    asked: int
    looks_written: bool
    samples: list[str]
    # A student's answer that the LMS gave full marks.
    best_answer: str
    # The first row whose answer is over the limit.
    overlong_row: int | None


@dataclass(frozen=True)
class ReportOutline:
    layout: Layout
    questions: list[QuestionOutline]
    attempts: list[AttemptOutline]
    unfinished: int
    notes: list[str]

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(
            Layout(stored["layout"]),
            [QuestionOutline(**question) for question in stored["questions"]],
            [
                AttemptOutline(**attempt | {"identity": Identity(**attempt["identity"])})
                for attempt in stored["attempts"]
            ],
            stored["unfinished"],
            stored["notes"],
        )


def question_file_from_json(stored: dict[str, Any]) -> QuestionFile:
    questions = map(QUESTION.validate_python, stored["questions"])
    skipped = (SkippedItem(**item) for item in stored["skipped"])
    return QuestionFile(tuple(questions), tuple(skipped), stored["title"], stored["notes"])


def outline_columns(table: Table) -> dict[str, Any]:
    """For a teacher to say which column is what."""
    check_question_count(len(table.header), table.name)
    columns = []
    for index, role in enumerate(guess_roles(table)):
        cells = dict.fromkeys(
            _shorten(text) for row in table.rows[:50] if (text := row.cells[index].strip())
        )
        columns.append(
            {"heading": _shorten(table.header[index]), "role": role, "samples": [*cells][:SAMPLES]}
        )
    return {"columns": columns}


def check_question_count(count: int, name: str) -> None:
    if count > MAX_QUESTIONS_IN_FILE:
        cause = f"it has {count:,} questions, and the limit is {MAX_QUESTIONS_IN_FILE:,} in a file"
        raise FileError(name, cause)


def outline_report(report: Report, name: str) -> ReportOutline:
    check_question_count(len(report.questions), name)
    finished = [attempt for attempt in report.attempts if attempt.finished]
    if not finished:
        raise FileError(name, "it holds no finished attempt")
    answers: dict[str, list[tuple[int, ReportAnswer]]] = {q.key: [] for q in report.questions}
    for attempt in finished:
        for answer in attempt.answers:
            answers[answer.question_key].append((attempt.row, answer))
    attempts = [_outline_attempt(attempt, name) for attempt in finished]
    return ReportOutline(
        report.layout,
        [_outline_question(q, answers[q.key]) for q in report.questions if answers[q.key]],
        attempts,
        len(report.attempts) - len(finished),
        [*report.notes, *_notes(attempts)],
    )


def _outline_attempt(attempt: ReportAttempt, name: str) -> AttemptOutline:
    identity = Identity.of(attempt.person)
    cells = [*vars(identity).values(), attempt.submitted]
    if max(map(len, cells)) > _MAX_NAME_LENGTH:
        cause = f"a name, id or time is over the limit of {_MAX_NAME_LENGTH} characters"
        raise FileError(name, cause, attempt.row)
    if (attempt.number or 0) > MAX_INTEGER:
        raise FileError(name, f"{attempt.number} is not an attempt's number", attempt.row)
    texts = [*cells, attempt.person.section, *(answer.text for answer in attempt.answers)]
    if any("\0" in text for text in texts):
        raise FileError(name, "a cell has a NUL character: the file is damaged", attempt.row)
    if len({answer.question_key for answer in attempt.answers}) < len(attempt.answers):
        raise FileError(name, "the row has two answers to one question", attempt.row)
    # Spreadsheets change line breaks and spacing, and True to TRUE.
    words = [answer.text.casefold().split() for answer in attempt.answers]
    digest = hashlib.sha256(json.dumps(words).encode()).hexdigest()[:32]
    return AttemptOutline(attempt.row, identity, attempt.number, attempt.submitted, digest)


def _outline_question(
    question: ReportQuestion, answers: list[tuple[int, ReportAnswer]]
) -> QuestionOutline:
    texts = Counter(text for _, answer in answers if (text := answer.text.strip()))
    # Students who pick from a list repeat each other.
    is_varied = len(texts) * 2 > texts.total()
    is_wordy = sum(len(text.split()) for text in texts) >= 3 * len(texts)
    best = (a.text for _, a in answers if question.points and a.score == question.points)
    return QuestionOutline(
        key=question.key,
        prompt=question.prompt,
        points=question.points,
        right_answer=question.right_answer,
        asked=len(answers),
        looks_written="essay" in question.kind if question.kind else is_varied and is_wordy,
        samples=[_shorten(text) for text, _ in texts.most_common(SAMPLES)],
        best_answer=next((text for text in best if 0 < len(text.strip()) <= MAX_TEXT_LENGTH), ""),
        overlong_row=next((row for row, a in answers if len(a.text) > MAX_TEXT_LENGTH), None),
    )


def _shorten(text: str) -> str:
    return text if len(text) <= SAMPLE_LENGTH else text[:SAMPLE_LENGTH] + "…"


def _notes(attempts: list[AttemptOutline]) -> list[str]:
    notes = []
    if not all(attempt.identity.is_identified for attempt in attempts):
        notes.append(
            "Some rows have no id, email or username. Two students can share a name, so each "
            "such row is taken for a different student."
        )
    if not all(parse_time(attempt.submitted) for attempt in attempts):
        notes.append(
            "Some dates could not be read. Those attempts are dated at their import, in the "
            "file's order, which matters if the first or last attempt counts."
        )
    return notes

"""A quiz's released totals, as files for each LMS's gradebook import."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.errors import Refusal
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.deliveries.columns import column_maximum
from lti_app.files import gradebook
from lti_app.files.reports.types import ReportPerson
from lti_app.grades.settling import edited_in_lms, participants_with_work
from lti_app.grades.totals import counting_attempt, gradebook_total, total_of
from lti_app.imports.students import imported_students
from lti_app.models import ImportedStudent, Participant, Quiz

MoodleIdentifier = Literal["email", "username", "sis_id"]
_MOODLE_IDENTIFIERS: dict[MoodleIdentifier, str] = {
    "email": "email",
    "username": "username",
    "sis_id": "ID number",
}


@dataclass(frozen=True)
class Line:
    participant: Participant
    entry: gradebook.GradebookEntry


@dataclass(frozen=True)
class GradebookFile:
    system: str
    lines: list[Line]
    # What students are known by, and the names of those for whom that fails.
    known_by: str
    unidentified: list[str]
    identifier: MoodleIdentifier | None = None


@dataclass(frozen=True)
class GradebookFiles:
    canvas: GradebookFile
    moodle: GradebookFile
    # The names of those in neither file, by the reason.
    left_out: dict[str, list[str]]


def gradebook_files(session: Session, quiz: Quiz) -> GradebookFiles:
    imported = {student.participant_id: student for student in imported_students(session, quiz)}
    edited_ids = edited_in_lms(session, quiz)
    lines, left_out = [], defaultdict(list)
    participants = participants_with_work(session, quiz)
    for participant in sorted(participants, key=lambda p: p.student.display_name):
        name = participant.student.display_name
        if participant.id in edited_ids:
            left_out["changed in the gradebook"].append(name)
        elif total := gradebook_total(participant):
            # An LMS scales a score that is sent to it, but not one in a file.
            score = total.share * column_maximum(quiz)
            person = _identify(participant, imported.get(participant.id))
            lines.append(Line(participant, gradebook.GradebookEntry(person, score)))
        elif attempt := counting_attempt(participant):
            left_out["not released" if total_of(attempt) else "not fully marked"].append(name)

    people = [line.entry.person for line in lines]
    canvas_ids = [p.canvas_id or (p.sis_id and f"SIS {p.sis_id}") for p in people]
    moodle = [
        _file("Moodle", lines, [getattr(p, name).casefold() for p in people], label, name)
        for name, label in _MOODLE_IDENTIFIERS.items()
    ]
    return GradebookFiles(
        _file("Canvas", lines, canvas_ids, "Canvas or SIS id"),
        max(moodle, key=lambda file: len(file.lines)),
        left_out,
    )


def write_file(session: Session, actor: Actor, quiz: Quiz, system: str) -> bytes:
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    files = gradebook_files(session, quiz)
    file = files.canvas if system == "canvas" else files.moodle
    if not file.lines:
        raise Refusal(f"There is no released total for a student whom {file.system} would know.")
    for line in file.lines:
        # Once in a gradebook, a grade moves only by a mark or a confirmed regrade.
        if attempt := counting_attempt(line.participant):
            attempt.seen_at = attempt.seen_at or now()
    entries = [line.entry for line in file.lines]
    # The column keeps its name when the quiz is renamed, and Canvas finds it by that.
    title = quiz.line_item_label or quiz.title
    if file.identifier:
        return gradebook.write_moodle_gradebook(entries, title, file.identifier)
    return gradebook.write_canvas_gradebook(entries, title, column_maximum(quiz))


def _identify(participant: Participant, imported: ImportedStudent | None) -> ReportPerson:
    """The roster's identifiers come first, as no spreadsheet has touched them."""
    person = participant.student
    if imported is None:
        return ReportPerson(person.name, sis_id=person.sis_id, email=person.email)
    return ReportPerson(
        name=person.name or imported.name,
        canvas_id=imported.canvas_id,
        sis_id=person.sis_id or imported.sis_id,
        email=person.email or imported.email,
        username=imported.username,
        section=imported.section,
    )


def _file(
    system: str,
    lines: Sequence[Line],
    keys: Sequence[str],
    known_by: str,
    identifier: MoodleIdentifier | None = None,
) -> GradebookFile:
    counts = Counter(keys)
    kept, unidentified = [], []
    for line, key in zip(lines, keys, strict=True):
        if key and counts[key] == 1:
            kept.append(line)
        else:
            unidentified.append(line.participant.student.display_name)
    return GradebookFile(system, kept, known_by, unidentified, identifier)

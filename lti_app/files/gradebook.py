"""Files for Canvas's and Moodle's gradebook import."""

import html
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lti_app.files.errors import FileError, quoted
from lti_app.files.reports.types import ReportPerson
from lti_app.files.spreadsheet import Cell, write_csv

_MOODLE_HEADINGS = {"email": "Email address", "username": "Username", "sis_id": "ID number"}
_MARKUP_START = re.compile(r"<(?=[a-zA-Z/!?])|&(?=[a-zA-Z#])")


@dataclass(frozen=True)
class GradebookEntry:
    """One student's score. A student without one gets no entry: a blank would erase a grade."""

    person: ReportPerson
    score: float
    feedback: str = ""


def write_canvas_gradebook(
    entries: Sequence[GradebookEntry], title: str, points: float, assignment_id: str = ""
) -> bytes:
    """Without an id, Canvas looks for the title, and offers a new assignment if it has none."""
    people = [entry.person for entry in entries]
    # Canvas would fall back on the name, which two students can share.
    _check(entries, [p.canvas_id or (p.sis_id and f"SIS {p.sis_id}") for p in people], "id")
    heading = f"{title} ({assignment_id})" if assignment_id else title
    rows: list[list[Cell]] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", heading],
        ["Points Possible", "", "", "", "", points],
    ]
    for entry in entries:
        person = entry.person
        # Canvas takes any row whose name holds these words for the assignment's points.
        name = person.name.replace("Points Possible", "points possible")
        rows.append([name, person.canvas_id, person.sis_id, "", person.section, entry.score])
    return write_csv(rows, bom=False)


def write_moodle_gradebook(
    entries: Sequence[GradebookEntry],
    title: str,
    identifier: Literal["email", "username", "sis_id"] = "email",
) -> bytes:
    """The teacher maps the columns on Moodle's import page."""
    identifiers = [getattr(entry.person, identifier) for entry in entries]
    _check(entries, identifiers, _MOODLE_HEADINGS[identifier].lower())
    rows: list[list[Cell]] = [[_MOODLE_HEADINGS[identifier], title, f"{title} feedback"]]
    for value, entry in zip(identifiers, entries, strict=True):
        # Moodle shows imported feedback as HTML.
        feedback = _MARKUP_START.sub(lambda match: html.escape(match[0]), entry.feedback)
        rows.append([value, entry.score, feedback])
    if not any(entry.feedback for entry in entries):
        rows = [row[:2] for row in rows]
    return write_csv(rows, bom=False)


def _check(entries: Sequence[GradebookEntry], identifiers: Sequence[str], kind: str) -> None:
    seen = set()
    for entry, identifier in zip(entries, identifiers, strict=True):
        if not identifier:
            problem = f"has no {kind}"
        elif identifier in seen:
            problem = f"has the same {kind} as another entry"
        elif not math.isfinite(entry.score):
            problem = "has no score"
        else:
            seen.add(identifier)
            continue
        raise FileError("The gradebook file", f"{quoted(entry.person.name)} {problem}")

"""Moodle's responses report."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace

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
from lti_app.files.table import Row, Table, column_name

_GRADE = re.compile(r"[^/\d]+/ ?\d+([.,]\d+)?")
# From Moodle 5, a question's number is whatever its teacher typed, such as 1a, 1.1 or Bonus.
_NUMBERED = re.compile(r"(\D*)\d[\w.]*?(|\W\D*|[^\x00-\x7f]\D*)")
_IN_ENGLISH = re.compile(r"(question|response|right[ _-]answer)[ _-]+(.+)", re.IGNORECASE)
_DEFUSED = re.compile(r"'(?=\s*[-=+@])")
_SUPERSCRIPTS = (
    "Moodle's report leaves superscripts and subscripts out of essays, so 10⁸ arrives as 108. "
    "Where they matter, read the answer in Moodle."
)
_ONE_BLANK = re.compile(r"part 1: ?(.*)", re.DOTALL)
# A choice ends in ": a; b", straight after its last line. A matching ends in "{a; b} -> {c; d}".
_OPTIONS = re.compile(
    r"(?:(?<=[?.:\n]: )|(?<=\s\s: )).+$|(?<=\{)[^{}]+(?=\} -> \{)|(?<=\} -> \{)[^{}]+", re.DOTALL
)
_ROLES = ("question", "response", "right_answer")
_IDENTITY = {"email_address": "email", "username": "username", "id_number": "sis_id"}
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")


def moodle_start(header: Sequence[str]) -> int | None:
    """Where the state column is. Started, completed, duration and the grade follow it."""
    names = [column_name(cell) for cell in header]
    for index in range(2, len(header) - 4):
        if names[index] in ("state", "status") and "completed" in names[index + 1 : index + 4]:
            return index
        if _GRADE.fullmatch(header[index + 4].strip()) and index + 5 < len(header):
            return index
    return None


def _frames(headings: Sequence[str]) -> list[tuple[str, str]]:
    """The words before and after a question's number in translated headings, the longest first."""
    plain = [heading for heading in headings if "/" not in heading]
    if any(map(_IN_ENGLISH.fullmatch, plain)):
        return []
    frames = {(match[1], match[2]) for each in plain if (match := _NUMBERED.fullmatch(each))}
    frames = frames or {(each.rpartition(" ")[0] + " ", "") for each in plain if " " in each}
    counts = {before: sum(each.startswith(before) for each in plain) for before, _ in frames}
    # "Réponse correcte 1" comes with every "Réponse 1". "Réponse Partie 1" is just one of those.
    frames = {
        (before, after)
        for before, after in frames
        if all(
            2 * counts[before] == count
            for other, count in counts.items()
            if other and other != before and before.startswith(other)
        )
    }
    return sorted(frames, key=lambda frame: (-len("".join(frame)), frame))


def _role_and_number(heading: str, frames: Sequence[tuple[str, str]]) -> tuple[str, str] | None:
    if match := _IN_ENGLISH.fullmatch(heading):
        return column_name(match[1]), match[2].replace(":", " ")
    for before, after in frames:
        number = heading.removeprefix(before).removesuffix(after)
        if number and heading == before + number + after:
            return column_name(before + after), number.replace(":", " ")
    return None


def _slots(table: Table, start: int) -> tuple[dict[str, dict[str, int]], list[str]]:
    """For each question number, the columns of its prompt, response and right answer."""
    slots: dict[str, dict[str, int]] = {}
    headings = {i: table.header[i].strip() for i in range(start + 4, len(table.header))}
    frames = _frames([*headings.values()])
    for index, heading in headings.items():
        if parts := _role_and_number(heading, frames):
            role, number = parts
            if slots.setdefault(number, {}).setdefault(role, index) != index:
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


def _person(table: Table, row: Row, start: int) -> ReportPerson:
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
    return ReportPerson(name=f"{first} {last}".strip(), other=tuple(other), **known)


def read_moodle(table: Table) -> Report:
    start = moodle_start(table.header)
    if start is None or not _IDENTITY.keys().isdisjoint(table.columns[:2]):
        raise FileError(table.name, "the columns before the responses are not as exported")
    table = _without_apostrophes(table)
    slots, notes = _slots(table, start)
    started_at, completed_at = _time_columns(table, start)
    grades = (i for i, heading in enumerate(table.header) if i == start + 4 and "/" in heading)
    read = {*range(start + 4), *grades, *(i for slot in slots.values() for i in slot.values())}
    notes += unread_note(table, read)
    if not all("question" in slot for slot in slots.values()):
        notes.append(
            "The report has no question text. If the quiz draws random questions, one column "
            "mixes answers to different ones: download it again with the question text shown."
        )
    questions: dict[str, ReportQuestion] = {}
    attempts = []
    for row in table.rows:
        if not _text(row.cells[started_at]):
            continue
        answers = []
        for number, slot in slots.items():
            cells = {role: _text(row.cells[index]) for role, index in slot.items()}
            prompt = cells.get("question", "").strip()
            # With random questions, one column holds several.
            words = _unshuffled(prompt).split()
            digest = hashlib.sha256(" ".join(words).encode()).hexdigest()[:12]
            key = f"{number}:{digest}" if prompt else number
            right_answer = cells.get("right_answer", "").strip()
            questions.setdefault(key, ReportQuestion(key, prompt, right_answer=right_answer))
            answers.append(ReportAnswer(key, cells["response"]))
        person = _person(table, row, start)
        completed = _text(row.cells[completed_at]).strip()
        attempts.append(
            ReportAttempt(row.number, person, None, completed, bool(completed), tuple(answers))
        )
    if left_out := len(table.rows) - len(attempts):
        notes.append(f"Rows left out because no attempt was started: {left_out}.")
    notes.append(_SUPERSCRIPTS)
    return Report(Layout.MOODLE, tuple(questions.values()), tuple(attempts), (*table.notes, *notes))


def _time_columns(table: Table, start: int) -> tuple[int, int]:
    """Those of the start and the end, among the three that follow the state."""
    three = range(start + 1, start + 4)
    named = {table.columns[index].removesuffix("_on"): index for index in three}
    if "started" in named and "completed" in named:
        return named["started"], named["completed"]
    times = [i for i in three if any(clock_face(row.cells[i]) for row in table.rows)]
    return (times[0], times[1]) if len(times) == 2 else (start + 1, start + 2)


def _without_apostrophes(table: Table) -> Table:
    """Moodle 5 puts one before every cell that a spreadsheet could take for a formula."""
    if any(cell.startswith(tuple("-=+@")) for row in table.rows for cell in row.cells):
        return table
    rows = (
        Row(row.number, tuple(cell[1:] if _DEFUSED.match(cell) else cell for cell in row.cells))
        for row in table.rows
    )
    return replace(table, rows=tuple(rows))


def _text(cell: str) -> str:
    """Moodle writes a hyphen for nothing, and numbers a blank even if it is the only one."""
    if (blank := _ONE_BLANK.fullmatch(cell)) and "; part 2:" not in cell:
        return blank[1]
    return "" if cell.strip() in ("", "-", "'-") else cell


def _unshuffled(prompt: str) -> str:
    """Moodle lists a question's options in the order that each student saw."""
    return _OPTIONS.sub(
        lambda found: "; ".join(sorted(map(str.strip, found[0].split(";")))), prompt
    )

"""What Moodle does with a score."""

import json
import re
from datetime import UTC, datetime

from lti_app.practice.protocol import Json, Refusal, read_number, read_time
from lti_app.practice.state import Course, LineItem, Lms, Person

# Moodle gives its reason in the status line, and this as the body.
EMPTY = "[]"


def is_student(course: Course, person: Person) -> bool:
    # A suspended student is still gradable.
    return person.role == "student" and person.id in course.members


def accept_score(lms: Lms, item: LineItem, person: Person | None, score: Json) -> None:
    timestamp = read_time(score.get("timestamp"))
    if not (person and is_student(item.course, person) and timestamp and _is_well_formed(score)):
        raise Refusal(400, f"Incorrect score received{json.dumps(score)}", EMPTY)
    grade, stamp = item.grade_of(person), int(timestamp.timestamp())
    if grade.modified and grade.modified >= stamp:
        whose = f"item {item.id} and user {person.number}"
        raise Refusal(409, f"Refusing score with an earlier timestamp for {whose}", EMPTY)
    if grade.locked:
        raise Refusal(500, "Internal Server Error", EMPTY)
    grade.raw_score = points = _points(score, item)
    if grade.by_teacher and not item.made_by_tool:
        return

    comments = [str(score["comment"])] if score.get("comment") else []
    if (points, comments) != (grade.score, grade.comments):
        # Only a column that the tool made keeps the tool's timestamp, and only with a score.
        keeps_stamp = item.made_by_tool and points is not None
        grade.modified = stamp if keeps_stamp else int(lms.now().timestamp())
    if points is None and not comments and not item.made_by_tool:
        grade.modified = None
    grade.score, grade.comments, grade.by_teacher = points, comments, False


def edit_grade(item: LineItem, person: Person, score: float | None, now: datetime) -> None:
    grade = item.grade_of(person)
    if grade.locked:
        raise Refusal(400, f"{person.name}'s grade is locked.")
    grade.score = None if score is None else _clamp(score, item)
    grade.by_teacher, grade.modified = True, int(now.timestamp())


def write_feedback(item: LineItem, person: Person, text: str, now: datetime) -> None:
    """Feedback alone overrides the grade, even an empty one."""
    grade = item.grade_of(person)
    edit_grade(item, person, grade.score, now)
    grade.comments = [text]


def remove_override(item: LineItem, person: Person) -> None:
    grade = item.grade_of(person)
    if grade.score != grade.raw_score:
        # Moodle 4.3 saves the recalculated grade without its feedback.
        grade.score, grade.comments = grade.raw_score, []
    grade.by_teacher = False


def result(item: LineItem, person: Person) -> Json | None:
    grade = item.grade_of(person)
    if not grade.modified:
        return None
    if grade.score is None:
        return {}
    return {
        "resultScore": grade.score,
        "resultMaximum": item.maximum,
        "timestamp": datetime.fromtimestamp(grade.modified, UTC).isoformat(),
        **({"comment": grade.comments[0]} if grade.comments else {}),
    }


def _is_well_formed(score: Json) -> bool:
    numbers = ("scoreGiven", "scoreMaximum") if score.get("scoreGiven") is not None else ()
    return (
        all(score.get(name) is not None for name in ("activityProgress", "gradingProgress"))
        and all(read_number(score.get(name)) is not None for name in numbers)
        and re.match(r"\d{4}-\d\d-\d\dT", str(score["timestamp"])) is not None
    )


def _points(score: Json, item: LineItem) -> float | None:
    given = read_number(score.get("scoreGiven"))
    if given is None or score["gradingProgress"] != "FullyGraded":
        return None
    maximum = read_number(score["scoreMaximum"])
    return _clamp(given * item.maximum / maximum if maximum else given, item)


def _clamp(points: float, item: LineItem) -> float:
    return round(min(max(points, 0.0), item.maximum), 5)

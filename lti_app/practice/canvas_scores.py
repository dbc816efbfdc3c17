"""What Canvas does with a score."""

from datetime import datetime, timedelta

from lti_app.practice.protocol import Json, Refusal, read_number, read_object, read_time
from lti_app.practice.state import Course, Grade, LineItem, Lms, Person, Result

SUBMISSION = "https://canvas.instructure.com/lti/submission"
ACTIVITY_PROGRESS = ("Initialized", "Started", "InProgress", "Submitted", "Completed")
GRADING_PROGRESS = ("FullyGraded", "PendingManual", "Pending", "Failed", "NotReady")


def is_student(course: Course, person: Person) -> bool:
    active = person.id in course.members and person.id not in course.suspended
    return active and person.role in ("student", "test-student")


def accept_score(lms: Lms, item: LineItem, person: Person | None, score: Json) -> None:
    if (
        person is None
        or not is_student(item.course, person)
        or (person.role == "test-student" and lms.older_canvas)
    ):
        raise Refusal(422, "User not found in course or is not a student")
    _check_fields(score)
    grade, extension = item.grade_of(person), read_object(score.get(SUBMISSION))
    timestamp = _timestamp(score, grade)
    submitted_at = _submitted_at(score, lms.now())
    points = _points(score, item)
    if item.activity and not item.activity.published:
        raise Refusal(422, "This assignment is still unpublished")
    if item.activity and item.activity.grading_period_closed:
        why = "This assignment is in a closed grading period for this student"
        raise Refusal(422, f"Cannot grade this submission at this time: {why}")
    kind = extension.get("submission_type") or "external_tool"
    if kind == "online_upload" and not extension.get("content_items"):
        raise Refusal(422, "Content items must be provided with submission type 'online_upload'")

    if extension.get("new_submission") not in (False, "false") and kind != "none":
        repeated = submitted_at == grade.submitted_at
        limit = item.activity.allowed_attempts if item.activity else None
        if limit and grade.attempts >= limit and (lms.older_canvas or not repeated):
            raise Refusal(
                422, "The maximum number of allowed attempts has been reached for this submission"
            )
        submitting = ACTIVITY_PROGRESS[1:] if lms.older_canvas else ("Submitted", "Completed")
        if score["activityProgress"] in submitting:
            grade.attempts += not repeated
            grade.submitted_at = submitted_at
            grade.submission_type, grade.submission_data = kind, extension.get("submission_data")

    # Despite its name, this flag protects the tool's own earlier score too.
    yields = extension.get("prioritize_non_tool_grade") and None not in (grade.score, points)
    if not extension.get("preserve_score") and not yields:
        grade.score, grade.by_teacher = points, False
    if score.get("comment"):
        grade.comments.append(str(score["comment"]))
    grade.needs_review = score["gradingProgress"] == "PendingManual"
    # The result takes what was sent even when the gradebook does not.
    grade.result = Result(
        timestamp,
        read_number(score.get("scoreGiven")),
        read_number(score.get("scoreMaximum")),
        score.get("comment", grade.result.comment if grade.result else None),
    )


def edit_grade(item: LineItem, person: Person, score: float | None, now: datetime) -> None:
    grade = item.grade_of(person)
    if score != grade.score:
        # An existing result keeps its timestamp, so the edit does not make older scores stale.
        grade.result = grade.result or Result(now)
        grade.result.score = score
        if grade.result.maximum is None:
            grade.result.maximum = item.maximum
    grade.score, grade.by_teacher, grade.needs_review = score, True, False


def result(item: LineItem, person: Person) -> Json | None:
    grade = item.grade_of(person)
    # The Test Student's scores are accepted, and are in no result.
    if grade.result is None or person.role == "test-student" or not is_student(item.course, person):
        return None
    score, maximum = grade.result.score, grade.result.maximum
    # A teacher's grade is reported on the scale of the tool's last score, not the column's.
    if grade.by_teacher and score is not None and maximum and item.maximum:
        score = score * maximum / item.maximum
    fields = {"resultScore": score, "resultMaximum": maximum, "comment": grade.result.comment}
    return {name: value for name, value in fields.items() if value is not None}


def _check_fields(score: Json) -> None:
    for name in ("activityProgress", "gradingProgress", "timestamp"):
        if not score.get(name):
            raise Refusal(400, f"{name} is missing")
    if score["activityProgress"] not in ACTIVITY_PROGRESS:
        raise Refusal(422, "Activity progress is not included in the list")
    if score["gradingProgress"] not in GRADING_PROGRESS:
        raise Refusal(422, "Grading progress is not included in the list")


def _timestamp(score: Json, grade: Grade) -> datetime:
    timestamp = read_time(score["timestamp"])
    provided = f"Provided timestamp of {score['timestamp']}"
    if timestamp is None:
        raise Refusal(400, f"{provided} not a valid timestamp")
    if grade.result and grade.result.updated_at > timestamp:
        last = grade.result.updated_at.isoformat(timespec="milliseconds")
        raise Refusal(400, f"{provided} before last updated timestamp of {last}")
    return timestamp


def _submitted_at(score: Json, now: datetime) -> datetime:
    standard = read_object(score.get("submission")).get("submittedAt")
    text = standard or read_object(score.get(SUBMISSION)).get("submitted_at")
    if not text:
        return now
    time = read_time(text)
    if time is None:
        raise Refusal(400, f"Provided submitted_at timestamp of {text} not a valid timestamp")
    if time > now + timedelta(minutes=1):
        raise Refusal(400, f"Provided submitted_at timestamp of {text} in the future")
    return time


def _points(score: Json, item: LineItem) -> float | None:
    """The score on the column's scale, or None if it erases the grade."""
    counts = score["gradingProgress"] in ("FullyGraded", "PendingManual")
    if not counts or score.get("scoreGiven") is None:
        return None
    given, maximum = read_number(score["scoreGiven"]), read_number(score.get("scoreMaximum"))
    if maximum is None:
        raise Refusal(422, "ScoreMaximum not supplied when ScoreGiven present.")
    if maximum < 0:
        raise Refusal(422, "ScoreMaximum must be greater than or equal to 0")
    if maximum == 0 and item.maximum != 0:
        raise Refusal(422, "cannot be zero if line item's maximum is not zero")
    if given is None or given < 0:
        raise Refusal(422, "ScoreGiven must be greater than or equal to 0")
    return given * item.maximum / maximum if maximum else given

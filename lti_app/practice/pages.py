"""The pages that people see."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.practice import courses
from lti_app.practice.current import lms, manner, open_activity, open_course, require, viewer
from lti_app.practice.deep_linking import chosen_tool
from lti_app.practice.protocol import Refusal, read_number
from lti_app.practice.state import Course, Person

blueprint = Blueprint("pages", __name__)


@blueprint.app_url_defaults
def stay_the_same_person(endpoint: str, values: dict[str, Any]) -> None:
    is_page = endpoint.partition(".")[0] in ("pages", "admin", "launch", "deep_linking")
    if is_page and "as" in request.args:
        values.setdefault("as", request.args["as"])


@blueprint.app_context_processor
def who_is_looking() -> dict[str, Person | None]:
    return {"viewer": lms.people.get(request.args.get("as", "teacher"))}


@blueprint.app_template_filter()
def points(number: float | None) -> str:
    return "" if number is None else f"{number:.2f}".rstrip("0").rstrip(".")


@blueprint.get("/")
def home() -> ResponseReturnValue:
    return redirect(url_for(".course", course_id=1))


@blueprint.get("/courses/<int:course_id>")
def course(course_id: int) -> str:
    course = open_course(course_id)
    activities = [a for a in courses.activities_of(lms, course) if a.published or viewer().is_staff]
    return render_template("course.html", course=course, activities=activities)


@blueprint.get("/courses/<int:course_id>/add")
def add(course_id: int) -> str:
    course = open_course(course_id)
    require(viewer().may_edit, "add activities")
    choices: dict[str, Any] = {
        name: request.args.get(name) for name in ("client_id", "placement", "replace")
    }
    frame_url = url_for("deep_linking.start", course_id=course_id, **choices)
    return render_template("add.html", course=course, tool=chosen_tool(), frame_url=frame_url)


@blueprint.get("/courses/<int:course_id>/tool")
def tool(course_id: int) -> str:
    return render_template("tool.html", course=open_course(course_id))


@blueprint.post("/courses/<int:course_id>/copy")
def copy(course_id: int) -> ResponseReturnValue:
    require(viewer().may_edit, "copy the course")
    copy = courses.copy_course(lms, open_course(course_id), manner.copies_resource_ids)
    return redirect(url_for(".course", course_id=copy.id), 303)


@blueprint.get("/activities/<int:activity_id>")
def activity(activity_id: int) -> str:
    activity, now = open_activity(activity_id), lms.now()
    is_open = (activity.unlock_at or now) <= now <= (activity.lock_for(viewer()) or now)
    return render_template(
        "activity.html",
        course=activity.course,
        activity=activity,
        locked=not is_open and not viewer().is_staff,
    )


@blueprint.route("/courses/<int:course_id>/grades", methods=["GET", "POST"])
def gradebook(course_id: int) -> ResponseReturnValue:
    course = open_course(course_id)
    if request.method == "POST":
        require(viewer().may_grade, "edit grades")
        _save_grades(course)
        return redirect(url_for(".gradebook", course_id=course_id, saved="yes"), 303)
    students = [p for p in _students(course) if viewer().may_grade or p is viewer()]
    items = courses.line_items_of(lms, course)
    return render_template("gradebook.html", course=course, students=students, items=items)


@blueprint.get("/activities/<int:activity_id>/speedgrader")
def speedgrader(activity_id: int) -> str:
    activity = open_activity(activity_id)
    require(viewer().may_grade, "open SpeedGrader")
    students = {person.id: person for person in _students(activity.course)}
    student = students.get(request.args.get("student", next(iter(students), "")))
    if manner.name != "Canvas" or activity.line_item is None or student is None:
        raise Refusal(404, "SpeedGrader needs a Canvas assignment and one of its students.")
    return render_template(
        "speedgrader.html",
        course=activity.course,
        activity=activity,
        students=students.values(),
        student=student,
        grade=activity.line_item.grade_of(student),
    )


def _students(course: Course) -> list[Person]:
    students = [p for p in course.members.values() if manner.scores.is_student(course, p)]
    return sorted(students, key=lambda person: (person.role != "student", person.number))


def _save_grades(course: Course) -> None:
    edits = []
    for item in courses.line_items_of(lms, course):
        for person in _students(course):
            cell = f"{item.id}-{person.id}"
            typed = request.form.get(f"grade-{cell}")
            # A cell that the teacher left alone must not undo a score that has arrived since.
            if typed is None or typed == request.form.get(f"shown-{cell}"):
                continue
            score = read_number(typed)
            if score is None and typed.strip():
                raise Refusal(400, f"{person.name}'s grade must be a number, not {typed!r}.")
            edits.append((item, person, score))
    for item, person, score in edits:
        manner.scores.edit_grade(item, person, score, lms.now())

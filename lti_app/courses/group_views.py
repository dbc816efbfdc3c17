"""Making groups, and choosing whose work to look at."""

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Refusal
from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.courses import student_groups
from lti_app.courses.group_uploads import upload_groups
from lti_app.courses.roster import staff_and_students
from lti_app.files.errors import as_refusal
from lti_app.models import Quiz, StudentGroup
from lti_app.web import context
from lti_app.web.access import allow, fetch, launch_blueprint

blueprint = launch_blueprint("groups")

# The pages that show only the chosen group's work.
FILTERED = (
    "results.overview",
    "marking.index",
    "appeals.index",
    "insight.index",
    "deliveries.index",
)
blueprint.app_context_processor(lambda: {"filtered_pages": FILTERED})


@blueprint.app_template_global("groups_in_reach")
def _groups_in_reach() -> list[StudentGroup]:
    allowed = context.actor().confined_to.group_ids
    groups = student_groups.groups_of(context.session(), context.course().id)
    return [group for group in groups if allowed is None or group.id in allowed]


@blueprint.post("/quizzes/<row:quiz>/show-group")
@allow(Permission.MARK)
def show(quiz: Quiz) -> ResponseReturnValue:
    group_id, page = request.form.get("group", type=int), request.form.get("page", "")
    context.launch().shown_group_id = fetch(StudentGroup, group_id).id if group_id else None
    return redirect(url_for(page if page in FILTERED else FILTERED[0], quiz=quiz), 303)


@blueprint.route("/groups/new", methods=["GET", "POST"])
@allow(Permission.MANAGE)
def new() -> ResponseReturnValue:
    return _form(None)


@blueprint.route("/groups/<row:student_group>", methods=["GET", "POST"])
@allow(Permission.MANAGE)
def edit(student_group: StudentGroup) -> ResponseReturnValue:
    return _form(student_group)


@blueprint.post("/groups/<row:student_group>/delete")
@allow(Permission.MANAGE)
def delete(student_group: StudentGroup) -> ResponseReturnValue:
    student_groups.delete_group(context.session(), context.actor(), student_group)
    return _done(f"Deleted the group {student_group.name}. Its students and their work stay.")


@blueprint.post("/groups/upload")
@allow(Permission.MANAGE)
def upload() -> ResponseReturnValue:
    if not (file := request.files.get("file")):
        raise Refusal("Choose a file.")
    session, course_id = context.session(), context.course().id
    with as_refusal("No group was changed."):
        count = upload_groups(session, context.actor(), course_id, file.read(), file.filename or "")
    return _done(f"Saved {counted(count, 'group')}.")


def _form(group: StudentGroup | None) -> ResponseReturnValue:
    session, course = context.session(), context.course()
    if request.method != "POST":
        staff, students = staff_and_students(session, course)
        return render_template("courses/group.html", group=group, staff=staff, students=students)
    # Only what was changed on the page, so that a colleague's changes meanwhile stay.
    ticked, seen = (set(request.form.getlist(name, type=int)) for name in ("member", "seen_member"))
    name = request.form.get("name", "")
    group = student_groups.save_group(
        session,
        context.actor(),
        course.id,
        group,
        name,
        joining=ticked - seen,
        leaving=seen - ticked,
    )
    return _done(f"Saved the group {group.name}.")


def _done(notice: str) -> ResponseReturnValue:
    student_groups.follow_terms_in_course(context.session(), context.course().id)
    context.notify(notice)
    return redirect(url_for("courses.people"), 303)

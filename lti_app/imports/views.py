from flask import Response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

from lti_app.core.errors import NotFound, Refusal
from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.courses.roster import request_roster
from lti_app.imports import left_behind, previews, students, uploads
from lti_app.imports.gradebook import gradebook_files, write_file
from lti_app.imports.matching import Roster
from lti_app.imports.outlines import Identity
from lti_app.imports.progress import has_imports, import_progress, imports_into
from lti_app.models import ImportedStudent, Quiz, Upload, UploadKind, UploadState
from lti_app.quizzes.operations import require_may_change
from lti_app.web import context
from lti_app.web.access import allow, fetch, launch_blueprint
from lti_app.web.paging import requested_page

blueprint = launch_blueprint("imports")


@blueprint.app_template_global("has_imports")
def _has_imports(quiz: Quiz) -> bool:
    return has_imports(context.session(), quiz)


@blueprint.app_template_global("quizzes_left_behind")
def _quizzes_left_behind() -> left_behind.LeftBehind | None:
    return left_behind.left_behind(context.session(), context.actor(), context.course())


@blueprint.post("/imports/left-behind/copy")
@allow(Permission.WRITE)
def copy_left_behind() -> ResponseReturnValue:
    count = left_behind.copy_left_behind(context.session(), context.actor(), context.course())
    context.notify(f"Copied {counted(count, 'quiz', 'quizzes')}, without dates or students.")
    return redirect(url_for("quizzes.index"), 303)


@blueprint.post("/imports/left-behind/leave")
@allow(Permission.WRITE)
def leave_behind() -> ResponseReturnValue:
    left_behind.leave_behind(context.session(), context.actor(), context.course())
    return redirect(url_for("quizzes.index"), 303)


@blueprint.route("/imports/answers", methods=["GET", "POST"])
@allow(Permission.MANAGE)
def start() -> ResponseReturnValue:
    return _upload_page(UploadKind.ANSWERS, None)


@blueprint.route("/imports/questions", methods=["GET", "POST"])
@allow(Permission.WRITE)
def new_quiz() -> ResponseReturnValue:
    return _upload_page(UploadKind.QUESTIONS, None)


@blueprint.route("/quizzes/<row:quiz>/import-questions", methods=["GET", "POST"])
@allow(Permission.WRITE)
def questions(quiz: Quiz) -> ResponseReturnValue:
    require_may_change(context.session(), context.actor(), quiz)
    return _upload_page(UploadKind.QUESTIONS, quiz)


def _upload_page(kind: UploadKind, quiz: Quiz | None) -> ResponseReturnValue:
    session, course = context.session(), context.course()
    error = ""
    if request.method == "POST":
        file = request.files.get("file")
        name, content = (file.filename or "", file.read()) if file else ("", b"")
        zone = request.form.get("time_zone", "")
        try:
            upload = uploads.receive(
                session, context.actor(), course, kind, name, content, quiz=quiz, time_zone=zone
            )
        except Refusal as refusal:
            error = str(refusal)
        else:
            into = request.args.get("into")
            return redirect(url_for(".preview", upload=upload, into=into), 303)
    waiting = uploads.unconfirmed(session, course, kind, quiz)
    page = render_template(f"imports/upload_{kind}.html", quiz=quiz, waiting=waiting, error=error)
    return page, 400 if error else 200


@blueprint.route("/uploads/<row:upload>", methods=["GET", "POST"])
@allow(Permission.WRITE)
def preview(upload: Upload) -> ResponseReturnValue:
    context.actor().require(uploads.PERMISSIONS[upload.kind])
    is_answers = upload.kind is UploadKind.ANSWERS
    if upload.state is UploadState.READY:
        return previews.of_answers(upload) if is_answers else previews.of_questions(upload)
    if upload.state in {UploadState.READING, UploadState.REFUSED}:
        return render_template("imports/reading.html", upload=upload)
    if is_answers:
        return redirect(url_for(".status", quiz=upload.quiz), 303)
    return redirect(previews.where_questions_went(upload), 303)


@blueprint.post("/uploads/<row:upload>/cancel")
@allow(Permission.WRITE)
def cancel(upload: Upload) -> ResponseReturnValue:
    if upload.kind is UploadKind.ANSWERS:
        back = url_for(".start")
    else:
        back = url_for(".questions", quiz=upload.quiz) if upload.quiz else url_for(".new_quiz")
    uploads.cancel(context.session(), context.actor(), upload)
    context.notify(f"{upload.name} has been deleted, and nothing was imported.")
    return redirect(back, 303)


@blueprint.get("/quizzes/<row:quiz>/imports")
@allow(Permission.MARK)
def status(quiz: Quiz) -> str:
    session = context.session()
    context.actor().require_whole_class()
    progress = import_progress(session, quiz)
    page = {"quiz": quiz, "progress": progress, "imports": imports_into(session, quiz)}
    # The page polls for its progress alone.
    if "progress" in request.args:
        return render_template("imports/progress.html", **page)
    if not progress.storing:
        everyone = students.imported_students(session, quiz)
        unmatched = [student for student in everyone if not student.matched_by]
        matches = Roster(session, quiz.course, quiz).match([Identity.of(s) for s in unmatched])
        page |= {
            "matched": requested_page([s for s in everyone if s.matched_by], parameter="matched"),
            "unmatched": requested_page(list(zip(unmatched, matches, strict=True))),
            "files": gradebook_files(session, quiz),
        }
    return render_template("imports/status.html", **page)


@blueprint.post("/quizzes/<row:quiz>/imports/roster")
@allow(Permission.MANAGE)
def read_roster(quiz: Quiz) -> ResponseReturnValue:
    request_roster(context.session(), quiz.course, even_if_fresh=True)
    return redirect(url_for(".status", quiz=quiz), 303)


@blueprint.post("/quizzes/<row:quiz>/imports/matches")
@allow(Permission.MANAGE)
def match(quiz: Quiz) -> ResponseReturnValue:
    pairs = []
    for pair in request.form.getlist("match"):
        try:
            student_id, person_id = map(int, pair.split(":"))
        except ValueError:
            raise Refusal("Choose a student to match.") from None
        pairs.append((fetch(ImportedStudent, student_id), person_id))
    students.match_by_hand(context.session(), context.actor(), quiz, pairs)
    context.notify(f"{counted(len(pairs), 'student is', 'students are')} now matched.")
    return redirect(url_for(".status", quiz=quiz, page=request.args.get("page", type=int)), 303)


@blueprint.get("/imported-students/<row:imported_student>")
@allow(Permission.MANAGE)
def student(imported_student: ImportedStudent) -> str:
    quiz = imported_student.quiz
    free = Roster(context.session(), quiz.course, quiz).free
    return render_template("imports/student.html", quiz=quiz, student=imported_student, free=free)


@blueprint.post("/imported-students/<row:imported_student>/unmatch")
@allow(Permission.MANAGE)
def unmatch(imported_student: ImportedStudent) -> ResponseReturnValue:
    name = imported_student.participant.student.display_name
    notice = f"This work is no longer {name}'s."
    if students.unmatch(context.session(), context.actor(), imported_student):
        notice += " Its score had been sent, so clear that from their row of the gradebook."
    context.notify(notice)
    return redirect(url_for(".student", imported_student=imported_student), 303)


@blueprint.post("/quizzes/<row:quiz>/imports/gradebook-file")
@allow(Permission.MANAGE)
def gradebook_file(quiz: Quiz) -> Response:
    system = request.form.get("system", "")
    if system not in {"canvas", "moodle"}:
        raise NotFound("There are gradebook files for Canvas and Moodle.")
    content = write_file(context.session(), context.actor(), quiz, system)
    response = Response(content, mimetype="text/csv")
    name = f"{secure_filename(quiz.title) or 'quiz'}-{system}.csv"
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response

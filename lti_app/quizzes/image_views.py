"""Adding a picture to a question, serving it, and previewing a prompt as it is typed."""

from flask import Response, request
from flask_babel import _

from lti_app.core.errors import NotFound, Refusal
from lti_app.core.form_input import checked_text
from lti_app.core.roles import Permission
from lti_app.files.errors import as_refusal
from lti_app.files.images import MAX_IMAGE_BYTES, read_picture
from lti_app.prose.syntax import image_markdown
from lti_app.quizzes.images import keep_pictures, pictures_in
from lti_app.quizzes.values import MAX_PASSAGE_LENGTH
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint
from lti_app.web.filters import markdown

blueprint = launch_blueprint("images")


@blueprint.get("/images/<string:key>")
@allow(Permission.VISIT)
def show(key: str) -> Response:
    """A key cannot be guessed, so a student reaches only the pictures that they were shown."""
    if not context.actor().may(Permission.TAKE):
        context.actor().require(Permission.BROWSE)
    if not (picture := pictures_in(context.session(), context.course().id, [key]).get(key)):
        raise NotFound(_("That was not found in this course."))
    headers = {"Cache-Control": "private, max-age=43200, immutable"}
    return Response(picture.content, mimetype=picture.media_type, headers=headers)


@blueprint.post("/images")
@allow(Permission.WRITE)
def add() -> dict[str, str]:
    file, description = request.files.get("file"), request.form.get("description", "").strip()
    if file is None:
        raise Refusal("Choose a picture.")
    if not description:
        raise Refusal("Describe the picture, for students who cannot see it.")
    with as_refusal():
        picture = read_picture(file.read(MAX_IMAGE_BYTES + 1), file.filename or "The picture")
    keep_pictures(context.session(), context.course().id, [picture])
    return {"markdown": image_markdown(picture.key, description)}


@blueprint.post("/preview")
@allow(Permission.WRITE)
def preview() -> dict[str, str]:
    text = checked_text(request.form.get("text", ""), "The text", "text", limit=MAX_PASSAGE_LENGTH)
    return {"html": markdown(text)}

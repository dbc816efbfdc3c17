"""Deep linking: the teacher picks content in the tool, and it becomes activities."""

from flask import Blueprint, render_template, request

from lti_app.practice import tool_jwt
from lti_app.practice.courses import add_activity
from lti_app.practice.current import lms, manner, open_activity, open_course, require, viewer
from lti_app.practice.launch import begin
from lti_app.practice.protocol import DEEP_LINKING, LTI, Json, Refusal, read_object
from lti_app.practice.state import Activity, Launch, Tool, find

blueprint = Blueprint("deep_linking", __name__)


def chosen_tool() -> Tool:
    """The tool that the address names, or else the newest active one."""
    if client_id := request.args.get("client_id"):
        return find(lms.tools, client_id, "tool")
    for tool in reversed(lms.tools.values()):
        if tool.enabled:
            return tool
    raise Refusal(409, "No tool is active yet. The admin can register and activate one.")


@blueprint.get("/courses/<int:course_id>/add/launch")
def start(course_id: int) -> str:
    course, tool = open_course(course_id), chosen_tool()
    require(viewer().may_edit, "add activities")
    placement = request.args.get("placement") or next(iter(tool.placements), "")
    launch = Launch(tool, course, viewer(), find(tool.placements, placement, "placement"))
    launch.placement = placement
    if activity_id := request.args.get("replace", type=int):
        launch.replaces = open_activity(activity_id)
    return begin(launch)


@blueprint.post("/deep-linking/return")
def finish() -> str:
    selection = request.args.get("selection", "")
    launch = find(lms.selections, selection, "open selection")
    placement = launch.placement or ""
    claims = tool_jwt.verify(launch.tool, request.form.get("JWT", ""))
    if claims.get("iss") != launch.tool.client_id:
        raise Refusal(400, "The JWT's iss must be the tool's client id.")
    if claims.get(LTI + "message_type") != "LtiDeepLinkingResponse":
        raise Refusal(400, "The JWT is not an LtiDeepLinkingResponse.")
    manner.check_deep_linking(launch, claims)

    items = [read_object(item) for item in claims.get(DEEP_LINKING + "content_items") or []]
    links = [item for item in items if item.get("type") == "ltiResourceLink"]
    takes_many = manner.deep_linking_settings(placement)["accept_multiple"] and not launch.replaces
    if len(links) > 1 and not takes_many:
        raise Refusal(400, "This placement takes one item only.")
    # Every maximum is checked before anything is added.
    points = [manner.points_for(placement, _line_item(link)) for link in links]
    lms.selections.pop(selection, None)
    added = [_place(launch, *each) for each in zip(links, points, strict=True)]
    message = claims.get(DEEP_LINKING + "errormsg") or claims.get(DEEP_LINKING + "msg")
    return render_template("added.html", launch=launch, added=added, message=message)


def _line_item(link: Json) -> Json | None:
    return read_object(link["lineItem"]) if link.get("lineItem") else None


def _place(launch: Launch, link: Json, points: float | None) -> Activity:
    title = str(link.get("title") or launch.tool.name)
    url, custom = str(link.get("url") or launch.tool.launch_url), read_object(link.get("custom"))
    if activity := launch.replaces:
        # Selecting again keeps the link's id and its column.
        activity.title, activity.url, activity.custom = title, url, custom
    else:
        activity = add_activity(lms, launch.course, launch.tool, title, url, custom, points)
    if item := activity.line_item:
        asked = _line_item(link) or {}
        item.label, item.resource_id, item.tag = title, asked.get("resourceId"), asked.get("tag")
        item.maximum = item.maximum if points is None else points
        manner.set_dates(activity, link)
    return activity

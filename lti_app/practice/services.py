"""Assignment and Grade Services, and Names and Roles."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from flask import Response, jsonify, request
from flask.typing import ResponseReturnValue

from lti_app.practice import protocol, tokens
from lti_app.practice.courses import activities_of, add_line_item, line_items_of
from lti_app.practice.current import lms, manner
from lti_app.practice.faults import lose_reply, suffer_faults
from lti_app.practice.launch import identity, sis_id
from lti_app.practice.protocol import Json, Refusal, read_number, read_object
from lti_app.practice.state import Course, Launch, LineItem, Tool, find

View = Callable[..., ResponseReturnValue]


def service(view: View) -> View:
    """Answer refusals as the LMS answers a program, not with a page."""

    @wraps(view)
    def answer(**ids: int) -> ResponseReturnValue:
        try:
            return view(**ids)
        except Refusal as refusal:
            return manner.error_reply(refusal)

    return answer


@service
def token() -> ResponseReturnValue:
    suffer_faults("token")
    return tokens.grant()


@service
def line_items(course_id: int) -> ResponseReturnValue:
    suffer_faults("line_items")
    tool, course = _open_course(course_id, *_line_item_scopes())
    if request.method == "POST":
        return _json(_describe(_create(tool, course)), protocol.LINE_ITEM_TYPE), 201
    rows = [_describe(item) for item in line_items_of(lms, course) if item.tool is tool]
    filters = {"resource_link_id": "resourceLinkId", "resource_id": "resourceId", "tag": "tag"}
    for parameter, field in filters.items():
        if wanted := request.args.get(parameter):
            rows = [row for row in rows if row.get(field) == wanted]
    rows, link = manner.page(rows)
    return _json(rows, protocol.LINE_ITEMS_TYPE, link)


@service
def line_item(course_id: int, item_id: int) -> ResponseReturnValue:
    suffer_faults("line_items")
    item = _open_item(course_id, item_id, *_line_item_scopes())
    if request.method == "DELETE":
        if not item.made_by_tool:
            raise Refusal(403, "An activity's own line item cannot be deleted")
        del lms.line_items[item.id]
        return "", 204
    if request.method == "PUT":
        fields = _describe(item) | _body()
        item.label, item.maximum = _label_and_maximum(fields)
        item.resource_id, item.tag = fields.get("resourceId"), fields.get("tag")
    return _json(_describe(item), protocol.LINE_ITEM_TYPE)


@service
def scores(course_id: int, item_id: int) -> ResponseReturnValue:
    score = _body()
    person, known = manner.person_with(score.get("userId")), lms.line_items.get(item_id)
    entry: Json = {
        "line_item_id": item_id,
        "activity_id": known.activity.id if known and known.activity else None,
        "user_id": person.id if person else None,
        "body": score,
        "accepted": False,
        "status": 200,
        "message": "",
    }
    try:
        suffer_faults("scores")
        item = _open_item(course_id, item_id, protocol.SCORE)
        if lms.score_refusal:
            raise Refusal(*lms.score_refusal)
        manner.scores.accept_score(lms, item, person, score)
        entry["accepted"] = True
        lose_reply()
    except Refusal as refusal:
        entry |= {"status": refusal.status, "message": refusal.message}
        raise
    finally:
        lms.received_scores.append(entry | {"received_at": lms.now().timestamp()})
    assert person is not None
    return manner.score_reply(item, person)


@service
def results(course_id: int, item_id: int) -> ResponseReturnValue:
    suffer_faults("results")
    item = _open_item(course_id, item_id, protocol.READ_RESULT)
    if wanted := request.args.get("user_id"):
        people = [person] if (person := manner.person_with(wanted)) else []
    else:
        people = [lms.people[id] for id in item.grades]
    rows = []
    for person in people:
        if (result := manner.scores.result(item, person)) is not None:
            names = {"id": manner.result_id(item, person), "userId": manner.subject(person)}
            rows.append(names | result | ({"scoreOf": _url(item)} if result else {}))
    rows, link = manner.page(rows)
    return _json(rows, protocol.RESULTS_TYPE, link)


@service
def members(course_id: int, **_: int) -> ResponseReturnValue:
    suffer_faults("members")
    tool, course = _open_course(course_id, protocol.READ_MEMBERS)
    wanted = request.args.get("role", "").rpartition("#")[2]
    links = {manner.link_id(each): each for each in activities_of(lms, course)}
    linked = find(links, request.args["rlid"], "resource link") if "rlid" in request.args else None
    rows: list[Json] = []
    for person in course.members.values():
        roles = manner.member_roles(person)
        if roles is None or person.id in course.suspended:
            continue
        if not wanted or wanted in (role.rpartition("#")[2] for role in roles):
            member: Json = {"status": "Active", "user_id": manner.subject(person), "roles": roles}
            if sourced_id := sis_id(tool, person):
                member["lis_person_sourcedid"] = sourced_id
            if linked and manner.name == "Canvas":
                custom = manner.custom(
                    Launch(tool, course, person, linked.url), tool.custom | linked.custom
                )
                member["message"] = [{protocol.LTI + "custom": custom}]
            rows.append(member | identity(tool, person))
    rows, link = manner.page(rows)
    context = {"id": manner.context_id(course.id), "label": course.label, "title": course.title}
    roster = {"id": manner.service_url("members", tool, course), "context": context}
    return _json({**roster, "members": rows}, protocol.MEMBERS_TYPE, link)


def _line_item_scopes() -> list[str]:
    reading = [protocol.READ_LINE_ITEM] if request.method == "GET" else []
    return [protocol.LINE_ITEM, *reading]


def _open_course(course_id: int, *any_scope: str) -> tuple[Tool, Course]:
    tool, course = tokens.bearer(*any_scope), find(lms.courses, course_id, "course")
    manner.check_service(tool, course, None)
    return tool, course


def _open_item(course_id: int, item_id: int, *any_scope: str) -> LineItem:
    tool, course = tokens.bearer(*any_scope), find(lms.courses, course_id, "course")
    item = lms.line_items.get(item_id)
    if item is None or item.course is not course:
        raise Refusal(404, f"Not Found: Grade item {item_id} doesn't exist")
    manner.check_service(tool, course, item)
    return item


def _create(tool: Tool, course: Course) -> LineItem:
    fields, activity = _body(), None
    if link_id := fields.get("resourceLinkId"):
        own = {manner.link_id(a): a for a in activities_of(lms, course) if a.tool is tool}
        activity = find(own, str(link_id), "resource link")
        manner.check_new_line_item(activity)
    item = add_line_item(lms, course, tool, *_label_and_maximum(fields), activity)
    item.resource_id, item.tag = fields.get("resourceId"), fields.get("tag")
    return item


def _label_and_maximum(fields: Json) -> tuple[str, float]:
    maximum = read_number(fields.get("scoreMaximum"))
    if not fields.get("label") or maximum is None or maximum < 0:
        raise Refusal(400, "A line item needs a label and a scoreMaximum")
    return str(fields["label"]), maximum


def _describe(item: LineItem) -> Json:
    fields = {
        "id": _url(item),
        "label": item.label,
        "scoreMaximum": item.maximum,
        "resourceId": item.resource_id,
        "tag": item.tag,
        "resourceLinkId": manner.link_id(item.activity) if item.activity else None,
    }
    return {name: value for name, value in fields.items() if value is not None}


def _url(item: LineItem) -> str:
    return manner.service_url("line_item", item.tool, item.course, item_id=item.id)


def _body() -> Json:
    return read_object(request.get_json(silent=True))


def _json(body: Any, media_type: str, link: str | None = None) -> Response:
    reply = jsonify(body)
    reply.content_type = f"{media_type}; charset=utf-8"
    if link:
        reply.headers["Link"] = link
    return reply


VIEWS: dict[str, tuple[View, list[str]]] = {
    "token": (token, ["POST"]),
    "line_items": (line_items, ["GET", "POST"]),
    "line_item": (line_item, ["GET", "PUT", "DELETE"]),
    "scores": (scores, ["POST"]),
    "results": (results, ["GET"]),
    "members": (members, ["GET"]),
}

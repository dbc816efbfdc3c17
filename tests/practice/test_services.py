from concurrent.futures import ThreadPoolExecutor

import pytest

from lti_app.practice.protocol import AGS_CLAIM, LINE_ITEM_TYPE, NRPS_CLAIM, READ_RESULT, SCORE

both = pytest.mark.both_manners
moodle = pytest.mark.parametrize("manner", ["moodle"])


def test_canvas_checks_a_token_requests_audience_and_scopes(lms, tool):
    lms.update_tool(scopes=[SCORE])
    assert tool.ask_for_token().json() == {"error": "invalid_scope"}
    assert tool.ask_for_token([SCORE]).json()["expires_in"] == 3600
    tool.jwt_changes = {"aud": "another"}
    assert "'aud' is invalid" in tool.ask_for_token([SCORE]).json()["error_description"]


@moodle
def test_moodle_ignores_the_audience_and_narrows_scopes_silently(lms, tool):
    lms.update_tool(scopes=[SCORE])
    tool.jwt_changes = {"aud": "another"}
    assert tool.ask_for_token().json()["scope"] == SCORE


@both
def test_a_token_must_be_current_and_in_scope(lms, tool, column):
    lms.revoke_tokens()
    assert column.post(1).status_code == 401
    tool.sign_in([READ_RESULT])
    assert column.post(1).status_code == 401
    tool.sign_in()
    assert column.post(1).ok
    column.wait(3601)
    assert column.post(1).status_code == 401


@pytest.mark.parametrize(("manner", "foreign"), [("canvas", 412), ("moodle", 403)])
def test_foreign_and_deleted_columns_are_refused(lms, tool, column, foreign):
    tool.install(lms)
    tool.sign_in()
    column.url = column.url.replace("type_id=1", "type_id=2")
    assert column.post(1).status_code == foreign
    lms.delete_activity(1)
    assert column.post(1).status_code == 404


def test_canvas_pages_the_roster_by_fifty(lms, tool, column):
    lms.add_students(100)
    url, pages = tool.claims[NRPS_CLAIM]["context_memberships_url"] + "?limit=500", []
    while url:
        reply = tool.call("GET", url)
        pages.append({member["user_id"] for member in reply.json()["members"]})
        url = reply.links.get("next", {}).get("url")
    assert [len(page) for page in pages] == [50, 50, 29]
    assert len(set().union(*pages)) == 129


@moodle
def test_moodles_roster_has_active_people_and_calls_assistants_learners(lms, tool, column):
    lms.add_students(100)
    lms.suspend("student-1")
    reply = tool.call("GET", tool.claims[NRPS_CLAIM]["context_memberships_url"])
    roles = {member["name"]: member["roles"] for member in reply.json()["members"]}
    assert (len(roles), roles["Asa Assistant"]) == (127, ["Learner"])
    assert "Ada Acorn" not in roles


@pytest.mark.parametrize(("manner", "parsed"), [("canvas", True), ("moodle", False)])
def test_line_items_are_made_filtered_and_paged(tool, column, parsed):
    url = tool.claims[AGS_CLAIM]["lineitems"]
    fields = {"label": "Extra", "scoreMaximum": 5, "tag": "extra"}
    made = tool.call("POST", url, LINE_ITEM_TYPE, json=fields).json()
    assert tool.call("GET", url, params={"tag": "extra"}).json() == [made]
    first = tool.call("GET", url, params={"limit": 1})
    assert "next" in first.headers["Link"]
    assert ("next" in first.links) is parsed
    tool.call("PUT", made["id"], LINE_ITEM_TYPE, json=fields | {"scoreMaximum": 6})
    assert tool.call("GET", made["id"]).json()["scoreMaximum"] == 6
    tool.call("DELETE", made["id"])
    assert len(tool.call("GET", url).json()) == 1


def test_faults_last_as_long_as_asked_and_every_score_is_logged(lms, tool, column):
    lms.add_fault("down")
    assert column.post(1).status_code == tool.ask_for_token().status_code == 503
    lms.clear_faults()
    lms.add_fault("throttled", times=1)
    assert "Rate Limit Exceeded" in column.post(2).text
    lms.add_fault("too_many_requests", times=1)
    column.post(2)
    lms.add_fault("accept_then_fail", times=1)
    column.post(3)
    assert column.grade.score == 3
    column.post(4)
    log = [(each.status, each.accepted) for each in lms.received_scores()]
    assert log == [(503, False), (403, False), (429, False), (504, True), (200, True)]


def test_slow_scores_sent_together_all_arrive(lms, column):
    lms.add_fault("slow", seconds=0.05)
    students = [f"student-{number}" for number in range(1, 25)]
    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(lambda student: column.post(5, student).ok, students))
    assert lms.gradebook(1).keys() == set(students)

from datetime import UTC, datetime

import pytest
import requests

from lti_app.practice import create_app
from lti_app.practice.control_client import Control, ControlError
from lti_app.practice.protocol import AGS_CLAIM, LTI, ROLE

both = pytest.mark.both_manners
moodle = pytest.mark.parametrize("manner", ["moodle"])


def course_roles(claims):
    return [role.rpartition("#")[2] for role in claims[LTI + "roles"] if "/membership" in role]


def test_canvas_offers_storage_and_an_hour_long_token(tool, activity):
    claims = tool.launch()
    assert claims["exp"] - claims["iat"] == 3600
    assert tool.login["deployment_id"] == claims[LTI + "deployment_id"]
    assert tool.login["lti_storage_target"] == "post_message_forwarding"
    assert tool.posted["lti_storage_target"] == "post_message_forwarding"


@moodle
def test_moodle_has_small_numbers_a_minute_long_token_and_no_storage(tool, activity):
    claims = tool.launch()
    assert claims["exp"] - claims["iat"] == 60
    assert claims["sub"].isdigit()
    assert tool.login["lti_deployment_id"] == "1"
    assert "lti_storage_target" not in tool.login | tool.posted
    assert claims[AGS_CLAIM]["lineitem"].endswith("/lineitem?type_id=1")


def test_canvas_mixes_course_roles_with_roles_from_elsewhere(tool, activity):
    assert course_roles(tool.launch("assistant")) == ["Instructor", "TeachingAssistant"]
    assert course_roles(tool.launch("designer")) == ["ContentDeveloper"]
    assert course_roles(tool.launch("observer")) == ["Mentor"]
    assert course_roles(tool.launch("admin")) == []
    assert tool.launch("test-student")[LTI + "roles"][1].endswith("#TestUser")
    assert ROLE + "institution/person#Instructor" in tool.launch("student-2")[LTI + "roles"]
    assert "sub" not in tool.launch("guest")


@moodle
def test_moodle_knows_only_instructors_and_learners(tool, activity):
    for user in ("teacher", "assistant", "admin"):
        assert course_roles(tool.launch(user)) == ["Instructor"]
    for user in ("observer", "student-1", "test-student"):
        assert course_roles(tool.launch(user)) == ["Learner"]
    assert tool.launch("test-student")["sub"] == tool.launch("teacher")["sub"]


@pytest.mark.parametrize(
    ("manner", "again", "stranger"),
    [
        ("canvas", "launch_no_longer_valid", "login_required"),
        ("moodle", "Invalid request", "access_denied"),
    ],
)
def test_a_message_hint_works_once_and_for_one_person(lms, tool, activity, again, stranger):
    tool.launch()
    assert again in tool.visitor.open(tool.auth_request).text
    tool.auth_changes = {"login_hint": "someone else"}
    tool.visitor.open(lms.activity_url(1, "student-1"))
    assert (tool.posted["error"], tool.posted["state"]) == (stranger, "s")


@both
def test_an_unregistered_redirect_uri_is_sent_nothing(lms, tool, activity):
    tool.auth_changes = {"redirect_uri": f"{tool.url}/other"}
    page = tool.visitor.open(lms.activity_url(1, "student-1"))
    assert page.status == 400
    assert "Invalid redirect_uri" in page.text


def test_anonymous_launches_keep_the_subject_and_the_services(lms, tool, activity):
    assert tool.launch()["name"] == "Ada Acorn"
    assert tool.claims[LTI + "lis"] == {"person_sourcedid": "sis-student-1"}
    lms.update_tool(anonymous=True)
    claims = tool.launch()
    assert not {"name", "given_name", "email", LTI + "lis"} & claims.keys()
    assert {"sub", AGS_CLAIM} <= claims.keys()


def test_only_the_next_launch_is_spoilt(lms, tool, activity):
    lms.spoil_next_launch({"nonce": "other"}, drop=["exp"])
    assert (tool.launch()["nonce"], "exp" in tool.claims) == ("other", False)
    lms.spoil_next_launch(wrong_key=True)
    assert "Signature" in tool.visitor.open(lms.activity_url(1, "student-1")).text
    assert tool.launch()["nonce"] == "n"


def test_rotation_replaces_the_published_key(lms, tool, activity):
    before = requests.get(tool.registration.jwks_url).json()["keys"]
    lms.rotate_keys()
    assert before[0] not in requests.get(tool.registration.jwks_url).json()["keys"]
    tool.launch()


def test_canvas_substitutes_each_students_own_dates(lms, tool, activity):
    variables = {
        "due": "$Canvas.assignment.dueAt.iso8601",
        "lock": "$Canvas.assignment.lockAt.iso8601",
        "limit": "$Canvas.assignment.allowedAttempts",
    }
    lms.update_tool(custom=variables)
    lms.update_activity(1, due_at=datetime(2030, 1, 1, tzinfo=UTC), allowed_attempts=2)
    lms.set_student_due_date(1, "student-2", datetime(2030, 2, 1, tzinfo=UTC))
    assert tool.launch()[LTI + "custom"] == variables | {
        "due": "2030-01-01T00:00:00Z",
        "limit": "2",
    }
    for user in ("student-2", "teacher"):
        assert tool.launch(user)[LTI + "custom"]["due"] == "2030-02-01T00:00:00Z"


def test_students_cannot_open_locked_or_unpublished_activities(lms, visitor, activity):
    lms.update_activity(1, lock_at=datetime(2020, 1, 1, tzinfo=UTC))
    assert "is locked" in visitor.open(lms.activity_url(1, "student-1")).text
    lms.update_activity(1, published=False)
    assert visitor.open(lms.activity_url(1, "student-1")).status == 403
    assert visitor.open(lms.activity_url(1, "teacher")).text == "The tool"


@both
def test_a_copied_course_has_new_ids_and_the_old_parameters(lms, tool, visitor):
    lms.add_activity("Quiz", custom={"quiz": "7", "history": "$Context.id.history"})
    old = tool.launch()
    visitor.open(lms.course_url("teacher"))
    assert "Biology 101 (copy)" in visitor.submit("Copy course").text
    new = tool.launch(activity_id=lms.activities(2)[0].id)
    assert new[LTI + "custom"] == {"quiz": "7", "history": old[LTI + "context"]["id"]}
    assert new[LTI + "context"]["id"] != old[LTI + "context"]["id"]
    assert new[LTI + "resource_link"]["id"] != old[LTI + "resource_link"]["id"]
    assert new[AGS_CLAIM]["lineitem"] != old[AGS_CLAIM]["lineitem"]


def test_canvas_can_reinstall_under_a_new_deployment(lms, tool, activity):
    deployment_id = lms.add_deployment(course_id=1)
    assert tool.launch()[LTI + "deployment_id"] == deployment_id != tool.registration.deployment_id


@moodle
def test_moodle_has_one_deployment_for_a_tool(lms, tool):
    with pytest.raises(ControlError, match="one deployment"):
        lms.add_deployment()


def test_two_canvas_institutions_share_one_registration(serve, lms, tool, column):
    first, registration = tool.launch(), tool.registration
    other = Control(serve(lambda url: create_app(url, "canvas"), "localhost"))
    other.share_sign_in(lms)
    tool.install(other, client_id=registration.client_id)
    tool.registration = registration
    other.add_activity("Quiz")
    second = tool.launch()
    assert second[LTI + "context"] == first[LTI + "context"]
    assert second[LTI + "tool_platform"]["guid"] != first[LTI + "tool_platform"]["guid"]
    column.url = second[AGS_CLAIM]["lineitem"]
    column.post(4)
    assert (other.grade(1, "student-1").score, lms.gradebook(1)) == (4, {})

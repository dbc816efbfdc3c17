import time

import pytest

from lti_app.practice.keys import SigningKey
from lti_app.practice.protocol import AGS_CLAIM, LTI

both = pytest.mark.both_manners
moodle = pytest.mark.parametrize("manner", ["moodle"])
QUIZ = {"title": "Cells", "custom": {"quiz": "7"}, "lineItem": {"scoreMaximum": 12}}


@both
def test_a_selection_becomes_a_graded_activity(lms, tool, visitor):
    assert "Added to the course" in tool.select(QUIZ).text
    assert visitor.follow("Open Cells").text == "The tool"
    assert tool.claims[LTI + "custom"] == {"quiz": "7"}
    assert "lineitem" in tool.claims[AGS_CLAIM]
    assert [each.points for each in lms.activities()] == [12]


def test_each_canvas_placement_has_its_own_effect(lms, tool):
    assert "one item only" in tool.select(QUIZ, QUIZ).text
    tool.select(QUIZ, QUIZ, placement="course_assignments_menu")
    tool.select(QUIZ, placement="module_index_menu_modal")
    tool.select(QUIZ, placement="link_selection")
    tool.select(QUIZ, placement="editor_button")
    assert [each.points for each in lms.activities()] == [12, 12, 12, None, None]


@pytest.mark.parametrize(("manner", "locked"), [("canvas", True), ("moodle", False)])
def test_only_canvas_takes_dates(lms, tool, visitor, locked):
    tool.select(QUIZ | {"available": {"endDateTime": "2020-01-01T00:00:00Z"}})
    assert ("is locked" in visitor.open(lms.activity_url(1, "student-1")).text) is locked


@moodle
def test_moodle_wants_a_whole_maximum_up_to_100(lms, tool):
    for maximum in (2.5, 101, 0):
        page = tool.select(QUIZ, {"lineItem": {"scoreMaximum": maximum}})
        assert "integer between 1 and 100" in page.text
    tool.select({"title": "Ungraded"}, {"lineItem": {"scoreMaximum": 100.0}})
    assert [each.points for each in lms.activities()] == [None, 100]


@pytest.mark.parametrize(("manner", "status"), [("canvas", 200), ("moodle", 400)])
def test_moodle_forgives_no_clock_difference(tool, status):
    tool.jwt_changes = {"iat": int(time.time()) + 20}
    assert tool.select(QUIZ).status == status


@moodle
def test_selecting_again_keeps_the_link_and_changes_its_parameters(lms, tool):
    tool.select(QUIZ)
    [before] = lms.activities()
    tool.select(QUIZ | {"custom": {"quiz": "8"}}, replace=before.id)
    [after] = lms.activities()
    assert (after.link_id, after.custom) == (before.link_id, {"quiz": "8"})


def test_a_new_key_is_fetched_and_a_false_signature_refused(lms, tool):
    tool.select(QUIZ)
    tool.key = SigningKey.generate()
    assert tool.select(QUIZ).status == 200
    kid, other = tool.key.kid, SigningKey.generate()
    tool.sign = lambda claims: other.sign(claims, kid)
    assert "Signature verification failed" in tool.select(QUIZ).text
    assert len(lms.activities()) == 2


def test_students_cannot_add_activities(tool):
    assert tool.select(QUIZ, user_id="student-1").status == 403

import pytest

from lti_app.practice.protocol import AGS_CLAIM, LINE_ITEM_TYPE


@pytest.fixture
def manner():
    return "moodle"


@pytest.fixture
def tools_column(lms, tool, column):
    """The column fixture, pointed at one that the tool made for a second, ungraded activity."""
    activity = lms.add_activity("Ungraded", None)
    fields = {"label": "Own", "scoreMaximum": 10, "resourceLinkId": activity.link_id}
    made = tool.call("POST", tool.claims[AGS_CLAIM]["lineitems"], LINE_ITEM_TYPE, json=fields)
    column.url = made.json()["id"]
    return column


def test_a_retry_gets_409_with_its_reason_in_the_status_line(column):
    stamp = column.time()
    column.post(5, timestamp=stamp)
    retry = column.post(5, timestamp=stamp)
    assert (retry.status_code, retry.text) == (409, "[]")
    assert retry.reason.startswith("Refusing score with an earlier timestamp for item 1")


def test_an_activitys_column_compares_with_the_time_of_receipt(column):
    assert column.post(3, timestamp=column.time(-120)).ok
    assert column.post(4, timestamp=column.time(-60)).status_code == 409
    assert column.post(5, timestamp=column.time(3600)).ok
    column.wait(2)
    assert column.post(6).ok


def test_a_tools_column_compares_whole_seconds_of_the_last_timestamp(tools_column):
    post = tools_column.post
    assert post(3, timestamp="2020-01-01T00:00:00.100Z").ok
    assert post(4, timestamp="2020-01-01T00:00:00.900Z").status_code == 409
    assert post(4, timestamp="2020-01-01T00:00:01.000Z").ok
    assert post(5, timestamp=tools_column.time(3600)).ok
    assert post(6).status_code == 409


def test_scores_are_rescaled_and_kept_in_range(column):
    for given, maximum, expected in (1, 4, 2.5), (15, 10, 10), (-1, 10, 0):
        column.wait(2)
        column.post(given, scoreMaximum=maximum)
        [result] = column.results()
        assert (result["resultScore"], result["resultMaximum"]) == (expected, 10)


def test_anything_but_fully_graded_erases_the_grade(column):
    column.post(5)
    column.wait(2)
    assert column.post(7, gradingProgress="PendingManual").ok
    assert (column.grade.score, column.results()) == (None, [])


def test_a_comment_is_replaced_or_erased_and_alone_stamps_the_grade(column):
    column.post(None, comment="Wait", timestamp=column.time(-60))
    assert column.post(5, timestamp=column.time(-30)).status_code == 409
    assert column.results()[0].keys() == {"id", "userId"}
    for comment, expected in ("Good", ["Good"]), (None, []):
        column.wait(2)
        column.post(5, comment=comment)
        assert column.grade.comments == expected


def test_a_teachers_grade_stays_on_an_activitys_column(lms, column):
    lms.edit_grade(1, "student-1", 9)
    assert column.post(2, timestamp=column.time(-5)).status_code == 409
    column.wait(2)
    assert column.post(2).ok
    assert column.grade.score == column.results()[0]["resultScore"] == 9


def test_feedback_overrides_a_grade_and_is_lost_when_the_hidden_score_comes_back(lms, column):
    column.post(5)
    lms.write_feedback(1, "student-1", "<p>See me.</p>")
    column.wait(2)
    assert column.post(7).ok
    assert (column.grade.score, column.results()[0]["comment"]) == (5, "<p>See me.</p>")
    lms.remove_override(1, "student-1")
    assert (column.grade.score, column.grade.comments) == (7, [])


def test_a_teachers_grade_is_overwritten_on_a_tools_column(lms, tools_column):
    lms.edit_grade(2, "student-1", 9)
    tools_column.wait(2)
    tools_column.post(2)
    assert lms.grade(2, "student-1").score == 2


def test_only_enrolled_students_with_unlocked_grades_take_scores(lms, column):
    lms.unenrol("student-2")
    lms.suspend("student-3")
    lms.lock_grade(1, "student-4")
    expected = {"teacher": 400, "assistant": 400, "student-2": 400}
    expected |= {"student-3": 200, "student-4": 500}
    assert {user: column.post(5, user).status_code for user in expected} == expected
    assert column.post(5, scoreMaximum=None).reason.startswith("Incorrect score received")

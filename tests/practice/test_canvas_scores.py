from datetime import UTC, datetime, timedelta

import pytest

from lti_app.practice.canvas_scores import SUBMISSION
from lti_app.practice.protocol import LTI


def extension(**fields):
    return {SUBMISSION: fields}


def test_an_older_timestamp_is_refused_and_an_equal_one_applied(column):
    stamp = "2020-01-01T00:00:00.500+00:00"
    column.post(5, timestamp=stamp)
    stale = column.post(6, timestamp=stamp.replace(".500", ".400"))
    assert stale.status_code == 400
    assert "before last updated timestamp" in stale.json()["errors"]["message"]
    column.post(7, timestamp=stamp)
    assert column.grade.score == 7


def test_scores_are_rescaled_and_may_pass_the_maximum_but_not_zero(column):
    column.post(6, scoreMaximum=4)
    assert column.post(-1).status_code == column.post(1, scoreMaximum=None).status_code == 422
    assert column.grade.score == 15
    [result] = column.results()
    assert (result["resultScore"], result["resultMaximum"]) == (6, 4)


def test_pending_manual_keeps_its_score_and_other_progress_erases(column):
    column.post(4, gradingProgress="PendingManual")
    assert (column.grade.score, column.grade.needs_review) == (4, True)
    for given, progress in (5, "Pending"), (5, "NotReady"), (5, "Failed"), (None, "FullyGraded"):
        column.post(3)
        assert column.post(given, gradingProgress=progress).ok
        assert column.grade.score is None


@pytest.mark.parametrize("flag", ["preserve_score", "prioritize_non_tool_grade"])
def test_the_protecting_flags_block_the_tools_own_regrade(column, flag):
    column.post(3)
    assert column.post(9, **extension(**{flag: True})).ok
    assert (column.grade.score, column.results()[0]["resultScore"]) == (3, 9)


def test_comments_pile_up(column):
    column.post(3, comment="Good")
    column.post(3, comment="Good")
    assert column.grade.comments == ["Good", "Good"]


def test_a_teachers_grade_shows_in_the_result_and_is_overwritten(lms, column):
    assert column.results() == []
    lms.edit_grade(1, "student-1", 9)
    assert column.results()[0]["resultScore"] == 9
    column.post(1, scoreMaximum=2)
    assert column.grade.score == 5
    lms.edit_grade(1, "student-1", 8)
    [result] = column.results()
    assert (result["resultScore"], result["resultMaximum"]) == (1.6, 2)


def test_a_score_is_late_unless_it_says_when_the_work_was_done(lms, column):
    lms.update_activity(1, due_at=datetime.now(UTC) - timedelta(minutes=1))
    column.post(5)
    assert column.grade.late
    standard = {"submittedAt": column.time(-600)}
    column.post(5, submission=standard, **extension(submitted_at=column.time()))
    assert not column.grade.late
    assert column.post(5, **extension(submitted_at=column.time(300))).status_code == 400


def test_only_a_new_submission_uses_an_attempt(lms, column):
    lms.update_activity(1, allowed_attempts=1)
    column.post(None, activityProgress="InProgress")
    assert column.grade.attempts == 0
    first = extension(submitted_at=column.time())
    assert column.post(1, **first).ok
    assert column.post(2, **first).ok
    assert "maximum number of allowed attempts" in column.post(3).text
    assert column.post(4, **extension(new_submission=False)).ok
    assert (column.grade.attempts, column.grade.score) == (1, 4)
    lms.configure(older_canvas=True)
    assert column.post(5, **first).status_code == 422


def test_each_refusal_names_its_cause(lms, column):
    def refusal(user="student-1"):
        reply = column.post(1, user)
        assert reply.status_code == 422
        return reply.json()["errors"]["message"]

    assert column.post(1, "test-student").ok
    lms.unenrol("student-2")
    assert "not a student" in refusal("student-2")
    assert "not a student" in refusal("teacher")
    lms.update_activity(1, published=False)
    assert "still unpublished" in refusal()
    lms.conclude_course()
    assert "course has concluded" in refusal()
    lms.configure(older_canvas=True)
    assert column.post(1).status_code == 404


def test_speedgrader_launches_the_teacher_at_the_submissions_address(lms, tool, column):
    address = f"{tool.url}/launch?attempt=3"
    column.post(5, **extension(submission_type="basic_lti_launch", submission_data=address))
    assert tool.visitor.open(lms.speedgrader_url(1, "student-1")).text == "The tool"
    assert tool.claims[LTI + "target_link_uri"] == address
    assert tool.claims[LTI + "resource_link"]["id"] == lms.activities()[0].link_id
    assert tool.claims["name"] == "Tess Teacher"

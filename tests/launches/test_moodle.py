"""What a running Moodle 4.3 taught us."""

import pytest

from lti_app.lti.registration import invite
from lti_app.models import DeliveryState
from tests.support.site import ICE
from tests.support.staff import delivery_of, mark


@pytest.fixture
def manner():
    return "moodle"


@pytest.fixture
def site(site):
    """Its LMS's clock is behind, so no score is refused for sharing a second with an edit."""
    site.lms.configure(clock_offset=-20)
    return site


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("If a < b & b <c> then see me.", "If a < b & b <c> then see me."),
        (
            '<p>Read <b>2</b> &amp; 3.</p>\r\n<p>See <a href="https://example.edu/">this</a>.</p>',
            "Read 2 & 3.\nSee this (https://example.edu/).",
        ),
    ],
)
def test_a_teachers_feedback_outlives_later_scores(site, written, kept):
    quiz = site.place_quiz(ICE)
    cell = (quiz.activity.id, "student-1")
    attempt = quiz.submit("student-1", ICE[1])
    mark(site, attempt, 1)
    site.deliver()
    site.lms.write_feedback(*cell, written)
    site.lms.remove_override(*cell)

    mark(site, attempt, 0.5)
    site.work()
    grade = site.lms.grade(*cell)
    assert (grade.score, grade.comments) == (1, [kept])


def test_feedback_on_no_grade_and_no_override_cannot_be_read_and_so_is_erased(site):
    quiz = site.place_quiz(ICE)
    cell = (quiz.activity.id, "student-1")
    site.lms.write_feedback(*cell, "Extension agreed.")
    site.lms.remove_override(*cell)
    assert site.lms.grade(*cell).comments == ["Extension agreed."]

    mark(site, quiz.submit("student-1", ICE[1]), 1)
    site.deliver()
    grade = site.lms.grade(*cell)
    assert (grade.score, grade.comments) == (2, [])


def test_a_score_hidden_by_feedback_is_held_until_the_teacher_enters_it(site):
    quiz = site.place_quiz(ICE)
    cell = (quiz.activity.id, "student-1")
    site.lms.write_feedback(*cell, "Extension agreed.")
    attempt = quiz.submit("student-1", ICE[1])
    mark(site, attempt, 1)
    site.deliver()
    assert (delivery_of(site, attempt).state, quiz.score("student-1")) == (DeliveryState.HELD, None)

    site.lms.edit_grade(*cell, 2)
    quiz.launch("teacher")
    site.work()
    assert delivery_of(site, attempt).state is DeliveryState.SENT
    assert site.lms.grade(*cell).comments == ["Extension agreed."]


def test_a_score_for_someone_who_has_left_is_refused_for_good_and_says_why(site):
    attempt = site.place_quiz(ICE).submit("student-1", ICE[1])
    site.lms.unenrol("student-1")
    mark(site, attempt, 1)
    site.deliver()
    delivery = delivery_of(site, attempt)
    assert (delivery.state, "may not be enrolled" in delivery.cause) == (DeliveryState.FAILED, True)


def test_scores_reach_a_moodle_whose_clock_is_behind(site):
    quiz = site.place_quiz(ICE)
    mark(site, quiz.submit("student-1", ICE[1]), 1)
    site.deliver()
    assert quiz.score("student-1") == 2


def test_a_teacher_who_last_came_as_a_student_can_still_copy_the_course(site):
    site.place_quiz(ICE).launch("test-student")
    (copy,) = site.lms.activities(site.lms.copy_course())
    teacher = site.user().launch(site.lms.launch_url(copy.id, "teacher"))
    assert "This quiz is a copy" in teacher.page.text


def test_the_whole_address_of_a_course_tools_page_will_do_for_moodles(bare_site):
    url = bare_site.url
    tool = bare_site.lms.register_tool(f"{url}/lti/login", [f"{url}/lti/launch"], f"{url}/lti/jwks")
    with bare_site.database.begin() as session:
        link = invite(session, bare_site.settings)
    teacher = bare_site.user()
    teacher.open(link)
    address = f"{tool.issuer}/mod/lti/coursetooledit.php?course=1&typeid={tool.deployment_id}"
    typed = {"site_url": address, "client_id": tool.client_id, "deployment_id": tool.deployment_id}
    teacher.submit("Register", typed)
    assert bare_site.place_quiz(ICE).launch("student-1").page.status == 200

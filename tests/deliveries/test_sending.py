import time

import pytest

from lti_app.core.clock import now
from lti_app.grades.grading import grade_next
from lti_app.lti import http, names
from lti_app.models import DeliveryState, Terms
from tests.support.site import ICE, LEAVES, OFF_TOPIC
from tests.support.staff import delivery_of, mark

RIGHT = ICE[1]
moodle = pytest.mark.parametrize("manner", ["moodle"])


def sent(site):
    return [score.body.get("scoreGiven") for score in site.lms.received_scores()]


def retry(site):
    time.sleep(1.1 * (site.manner == "moodle"))
    site.end_rests()
    site.skip_waiting()
    site.work()


def gradebook_page(quiz):
    teacher = quiz.launch("teacher")
    teacher.follow("Gradebook")
    return teacher


@pytest.mark.both_manners
def test_scores_arrive_in_order_with_an_explicit_zero_and_never_as_pending(site):
    quiz = site.place_quiz()
    attempt = quiz.submit("student-1", OFF_TOPIC)
    site.work()
    assert quiz.score("student-1") == 0
    mark(site, attempt, 0.5)
    site.work()
    assert quiz.score("student-1") == 1
    received = site.lms.received_scores()
    assert [(s.accepted, s.body["gradingProgress"]) for s in received] == [
        (True, "FullyGraded")
    ] * 2


@pytest.mark.both_manners
def test_while_the_lms_is_down_a_newer_grade_replaces_the_one_waiting(site):
    quiz = site.place_quiz()
    site.lms.add_fault("down")
    attempt = quiz.submit("student-1", RIGHT)
    site.work()
    assert "The LMS is not working" in gradebook_page(quiz).page.text
    mark(site, attempt, 0.5)
    site.lms.clear_faults()
    site.work()
    assert (quiz.score("student-1"), sent(site)) == (1, [1])


@pytest.mark.both_manners
def test_a_score_whose_reply_was_lost_is_known_for_our_own(site):
    quiz = site.place_quiz()
    site.lms.add_fault("accept_then_fail", times=1, services=["scores"])
    attempt = quiz.submit("student-1", RIGHT)
    site.work()
    assert (quiz.score("student-1"), delivery_of(site, attempt).state) == (2, "waiting")
    mark(site, attempt, 0.5)
    site.work()
    assert (quiz.score("student-1"), delivery_of(site, attempt).state) == (1, "sent")
    assert site.lms.grade(quiz.activity.id, "student-1").attempts <= 1


def test_an_lms_that_does_not_answer_is_tried_again(site, monkeypatch):
    quiz = site.place_quiz()
    attempt = quiz.submit("student-1", RIGHT)
    site.lms.add_fault("slow", seconds=1, services=["results"])
    with monkeypatch.context() as patch:
        patch.setattr(http, "TIMEOUT_SECONDS", 0.3)
        site.work()
    assert delivery_of(site, attempt).cause == "The LMS did not answer."
    site.lms.clear_faults()
    retry(site)
    assert quiz.score("student-1") == 2


@pytest.mark.both_manners
@pytest.mark.parametrize("edited", [1.5, None])
def test_a_grade_changed_in_the_lms_is_never_overwritten_unasked(site, edited):
    quiz = site.place_quiz()
    attempt = quiz.submit("student-1", RIGHT)
    site.work()
    site.lms.edit_grade(quiz.activity.id, "student-1", edited)
    mark(site, attempt, 0.5)
    site.work()
    assert (quiz.score("student-1"), sent(site)) == (edited, [2])

    teacher = gradebook_page(quiz)
    teacher.submit("Keep the gradebook's")
    site.work()
    assert (quiz.score("student-1"), delivery_of(site, attempt).state) == (edited, "kept")

    teacher.submit("Replace it")
    retry(site)
    if site.manner == "canvas":
        assert quiz.score("student-1") == 1
    else:
        assert quiz.score("student-1") == edited
        assert "Enter this score in Moodle" in teacher.reload().text


def test_replacing_gives_up_only_the_grade_that_the_teacher_was_shown(site):
    quiz = site.place_quiz()
    site.lms.edit_grade(quiz.activity.id, "student-1", 0.5)
    attempt = quiz.submit("student-1", RIGHT)
    site.work()
    teacher = gradebook_page(quiz)
    site.lms.edit_grade(quiz.activity.id, "student-1", 1.5)
    teacher.submit("Replace it")
    site.work()
    assert (quiz.score("student-1"), delivery_of(site, attempt).state) == (1.5, "paused")


@pytest.mark.both_manners
def test_scores_are_rescaled_to_the_column_and_still_recognised(site):
    quiz = site.place_quiz((*ICE[:2], 100.5), (*LEAVES[:2], 201))
    assert quiz.activity.points == (301.5 if site.manner == "canvas" else 100)
    attempt = quiz.submit("student-1", RIGHT, "")
    site.work()
    assert quiz.score("student-1") == pytest.approx(quiz.activity.points / 3, abs=0.01)
    mark(site, attempt, 1, question=1)
    site.work()
    assert quiz.score("student-1") == pytest.approx(quiz.activity.points)


@moodle
def test_moodles_409_is_not_taken_for_delivered(site):
    quiz = site.place_quiz()
    site.lms.configure(clock_offset=20)
    attempt = quiz.submit("student-1", RIGHT)
    site.work()
    mark(site, attempt, 0.5)
    site.work()
    assert site.lms.received_scores()[-1].status == 409
    delivery = delivery_of(site, attempt)
    assert (delivery.state, "clock" in delivery.cause) == ("waiting", True)


@moodle
def test_a_locked_grade_is_tried_a_few_times_then_held_until_resent(site, monkeypatch):
    monkeypatch.setattr("lti_app.deliveries.sending.BRIEF_TRIES", 2)
    quiz = site.place_quiz()
    teacher = gradebook_page(quiz)
    site.lms.lock_grade(quiz.activity.id, "student-1")
    attempt = quiz.submit("student-1", RIGHT)
    site.work()
    assert delivery_of(site, attempt).state == "waiting"
    retry(site)
    assert delivery_of(site, attempt).state == "held"
    assert "may be locked" in teacher.reload().text
    site.lms.lock_grade(quiz.activity.id, "student-1", False)
    teacher.submit("Resend")
    site.work()
    assert quiz.score("student-1") == 2


@pytest.mark.parametrize(
    ("manner", "break_it", "state", "cause"),
    [
        ("canvas", lambda lms, a: lms.update_activity(a, published=False), "held", "not published"),
        ("canvas", lambda lms, a: lms.conclude_course(), "held", "course has ended"),
        ("canvas", lambda lms, a: lms.unenrol("student-1"), "failed", "not a student"),
        ("canvas", lambda lms, a: lms.delete_activity(a), "failed", "deleted"),
        ("canvas", lambda lms, a: lms.update_tool(enabled=False), "waiting", "no longer lets"),
        ("moodle", lambda lms, a: lms.unenrol("student-1"), "failed", "not be enrolled"),
        ("moodle", lambda lms, a: lms.delete_activity(a), "failed", ""),
    ],
)
def test_each_refusal_is_handled_as_it_deserves_and_explained(site, break_it, state, cause):
    quiz = site.place_quiz()
    teacher = gradebook_page(quiz)
    attempt = quiz.submit("student-1", RIGHT)
    break_it(site.lms, quiz.activity.id)
    site.work()
    delivery = delivery_of(site, attempt)
    assert (delivery.state, cause in delivery.cause) == (state, True), delivery.cause
    assert delivery.cause in teacher.reload().text


def test_a_held_score_leaves_when_the_teacher_next_opens_the_quiz(site):
    quiz = site.place_quiz()
    quiz.submit("student-1", RIGHT)
    site.lms.update_activity(quiz.activity.id, published=False)
    site.work()
    site.lms.update_activity(quiz.activity.id, published=True)
    quiz.launch("teacher")
    site.work()
    assert quiz.score("student-1") == 2


@pytest.mark.both_manners
def test_a_revoked_token_is_replaced_at_once(site):
    quiz = site.place_quiz()
    for student in ("student-1", "student-2"):
        quiz.submit(student, RIGHT)
        site.work()
        site.lms.revoke_tokens()
        assert quiz.score(student) == 2


def test_two_clients_of_one_lms_never_share_a_token(site):
    first = site.place_quiz()
    site.install()
    second = site.place_quiz(course_id=site.lms.add_course("Chemistry", students=1))
    for quiz in (first, second):
        quiz.submit("student-1", RIGHT)
        site.work()
        assert quiz.score("student-1") == 2


def test_throttling_rests_the_whole_institution(site):
    quiz = site.place_quiz()
    site.work()
    attempts = [quiz.submit(f"student-{n}", RIGHT) for n in (1, 2, 3)]
    while grade_next(site.database):
        pass
    site.lms.add_fault("throttled", times=1, services=["scores"])
    site.deliver()
    assert sorted(delivery_of(site, attempt).tries for attempt in attempts) == [0, 0, 1]
    assert site.lms.gradebook(quiz.activity.id) == {}
    retry(site)
    assert len(site.lms.gradebook(quiz.activity.id)) == 3


def test_canvas_sees_one_timely_submission_however_late_and_often_it_is_graded(site):
    quiz = site.place_quiz()
    attempt = quiz.submit("student-1", RIGHT)
    site.lms.update_activity(quiz.activity.id, due_at=now(), allowed_attempts=1)
    site.work()
    mark(site, attempt, 0.5, comment="Say why.")
    site.work()
    grade = site.lms.grade(quiz.activity.id, "student-1")
    assert (grade.score, grade.attempts, grade.late, grade.comments) == (1, 1, False, [])

    speedgrader = site.user().open(site.lms.speedgrader_url(quiz.activity.id, "student-1"))
    assert speedgrader.url.endswith(f"/{attempt}")
    assert "less dense" in speedgrader.text


def test_an_attempt_past_canvas_limit_still_gets_its_score_there(site):
    quiz = site.place_quiz(terms=Terms(attempts=2))
    quiz.submit("student-1", OFF_TOPIC)
    site.work()
    quiz.submit("student-1", RIGHT)
    site.lms.update_activity(quiz.activity.id, allowed_attempts=1)
    site.work()
    retry(site)
    assert quiz.score("student-1") == 2


def test_without_leave_to_read_the_gradebook_scores_go_and_the_teacher_is_warned(site):
    site.lms.update_tool(scopes=[names.SCORE_SCOPE])
    quiz = site.place_quiz()
    quiz.submit("student-1", RIGHT)
    site.work()
    assert quiz.score("student-1") == 2
    assert "can be overwritten" in gradebook_page(quiz).page.text


@pytest.mark.parametrize(
    "placement",
    [
        "assignment_selection",
        "course_assignments_menu",
        "module_index_menu_modal",
        "link_selection",
    ],
)
def test_every_canvas_placement_ends_with_a_score_in_the_gradebook(site, placement):
    quiz = site.place_quiz(placement=placement)
    attempts = [quiz.submit(student, RIGHT) for student in ("student-1", "student-2")]
    site.work()
    assert {delivery_of(site, attempt).state for attempt in attempts} == {DeliveryState.SENT}
    received = site.lms.received_scores()
    assert [(score.accepted, score.body["scoreGiven"]) for score in received] == [(True, 2)] * 2
    assert len({score.line_item_id for score in received}) == 1

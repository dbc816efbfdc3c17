"""A teacher's page warns of something only while it is so."""

from playwright.sync_api import expect
from sqlalchemy import update

from grader.types import Reason
from lti_app.models import Launch, Question, ReleasePolicy, Scoring
from tests.support.assessing import assess, deliver, finish_learning
from tests.support.site import ICE, LEAVES
from tests.support.staff import mark


def warnings(page):
    return [each.get_text(" ", strip=True) for each in page.soup.select("main .warn, main .bad")]


def test_the_graders_doubt_is_no_warning_once_a_person_or_the_grader_has_settled_it(site):
    quiz = site.place_quiz(ICE, LEAVES)
    attempt = assess(site, quiz.submit("student-1", "a", "b"), Reason.UNSURE, Reason.UNSURE)
    deliver(quiz, {"student-1": 2.5})
    teacher = quiz.launch("teacher")
    assert warnings(teacher.follow("Ada Acorn")).count(Reason.UNSURE.sentence) == 2

    assess(site, attempt, None, 0.5)
    mark(site, attempt, 0.5)
    assert warnings(teacher.reload()) == []
    assert "It was flagged at the time" in teacher.page.text


def test_a_dropped_question_asks_for_no_mark_and_no_regrade(site):
    quiz = site.place_quiz(ICE, LEAVES, ICE)
    attempt = assess(site, quiz.submit("student-1", "a", "b", "c"), 1, Reason.OTHER_LANGUAGE, 1)
    assess(site, attempt, None, None, 0, model="second")
    teacher = quiz.launch("teacher")
    page = teacher.follow("Ada Acorn")
    assert "Needs a mark" in warnings(page) and "Preview the regrade" in page.text

    with site.database.begin() as session:
        session.execute(update(Question).where(Question.id > 1).values(scoring=Scoring.DROPPED))
    page = teacher.reload()
    assert warnings(page) == [] and "Preview the regrade" not in page.text


def test_undo_and_release_on_a_stale_page_say_what_happened(site):
    quiz = site.place_quiz(release=ReleasePolicy.WHEN_SURE)
    attempt = assess(site, quiz.submit("student-1", "a"), Reason.UNSURE)
    releasing, undoing = quiz.launch("teacher"), quiz.launch("teacher")
    releasing.follow("Ada Acorn")
    mark(site, attempt, 0)
    assert "Ada Acorn's attempt was no longer held" in releasing.submit("Release").text

    undoing.follow("Ada Acorn")
    mark(site, attempt, 1)
    page = undoing.submit("Undo mark")
    assert "had already been replaced" in page.text and "is undone" not in page.text
    assert "The mark is undone" in undoing.submit("Undo mark").text


def test_a_delivery_warning_goes_by_itself_and_takes_no_notice_with_it(site, page):
    quiz = site.place_quiz()
    assess(site, quiz.submit("student-1", "a"), 1)
    site.lms.add_fault("down", services=["results", "scores"])
    site.deliver()
    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    page.get_by_role("link", name="Ada Acorn").click()
    warning = page.locator(".notice.warn")
    expect(warning).to_contain_text("The LMS is not working")
    with site.database.begin() as session:
        session.execute(update(Launch).values(notice="Something was saved."))

    site.lms.clear_faults()
    site.skip_waiting()
    deliver(quiz, {"student-1": 2})
    expect(warning).to_have_count(0)
    expect(page.locator(".results-sent")).to_contain_text("Sent")
    page.reload()
    expect(page.get_by_text("Something was saved.")).to_be_visible()


def test_the_warning_after_an_edit_lasts_only_while_a_regrade_may_be_needed(site):
    quiz = site.place_quiz()
    attempt = assess(site, quiz.submit("student-1", "a"), 1)
    deliver(quiz, {"student-1": 2})
    teacher = quiz.launch("teacher")
    teacher.visit("/questions/1/edit")
    warning = "See who would move"
    assert warning in teacher.submit("Save", {"reference": "Its molecules sit apart."}).text
    assess(site, attempt, 0)
    finish_learning(site)
    assert warning in teacher.reload().text

    mark(site, attempt, 1)
    finish_learning(site)
    assert warning not in teacher.reload().text


def test_the_rosters_warning_goes_at_the_next_launch_after_the_lms_recovers(site):
    quiz = site.place_quiz()
    site.deliver()
    site.lms.add_fault("down", services=["members"])
    teacher = quiz.launch("teacher")
    teacher.send("/people/refresh")
    site.deliver()
    warning = "The roster could not be read"
    assert warning in teacher.visit(f"/quizzes/{quiz.id}/results").text

    site.lms.clear_faults()
    quiz.launch("teacher")
    site.deliver()
    assert warning not in teacher.reload().text


def test_an_attempts_page_gives_the_score_that_was_sent_in_the_columns_scale(site):
    quiz = site.place_quiz()
    site.lms.update_activity(quiz.activity.id, points=3)
    assess(site, quiz.submit("student-1", "a"), 0.5)
    teacher = quiz.launch("teacher")
    deliver(quiz, {"student-1": 1.5})
    text = teacher.follow("Ada Acorn").text
    assert "Gradebook Sent as 1.5 / 3" in text and "Sent 1.5 of 3 to the gradebook" in text

"""The gradebook's column: its scale, and what changes in it behind Shortmark's back."""

import csv
import io

import pytest

from lti_app.lti import names
from lti_app.models import Terms
from tests.support.assessing import assess, finish_learning
from tests.support.browser import check_page
from tests.support.gradebook import send_due, tab
from tests.support.site import ICE, LEAVES
from tests.support.staff import delivery_of, mark

moodle = pytest.mark.parametrize("manner", ["moodle"])


def paused(site, quiz, edited=0.5):
    """Ada's 2 was sent and changed in the LMS, and her new 1 waits."""
    attempt = assess(site, quiz.submit("student-1", "a"), 1)
    send_due(site)
    site.lms.edit_grade(quiz.activity.id, "student-1", edited)
    mark(site, attempt, 0.5)
    send_due(site)
    assert delivery_of(site, attempt).state == "paused"
    return attempt


@moodle
def test_the_score_that_a_teacher_is_told_to_enter_in_moodle_is_the_right_one(site):
    quiz = site.place_quiz((*ICE[:2], 2.5))
    site.lms.edit_grade(quiz.activity.id, "student-1", 3)
    attempt = assess(site, quiz.submit("student-1", "a"), 0.4)
    send_due(site)
    teacher = tab(quiz)
    assert "Ada Acorn 3 / 3 1.2 / 3" in teacher.page.text
    teacher.submit("Replace it")
    send_due(site)
    assert "Ada Acorn 1.2 / 3 Held Moodle took the score" in teacher.reload().text

    site.lms.configure(clock_offset=-5)  # Moodle refuses a score in the second of an edit.
    site.lms.edit_grade(quiz.activity.id, "student-1", 1.2)
    teacher.submit("Resend")
    send_due(site)
    assert "Nothing is waiting" in teacher.reload().text
    assert "Sent as 1.2 / 3" in teacher.follow("Results").text
    assert "Sent 1.2 of 3 to the gradebook" in teacher.visit(f"/results/{attempt}").text


@pytest.mark.both_manners
def test_previews_and_exports_follow_a_maximum_that_was_changed_in_the_lms(site):
    quiz = site.place_quiz(ICE, LEAVES)
    attempt = assess(site, quiz.submit("student-1", "a", "b"), 1, 0)
    send_due(site)
    site.lms.update_activity(quiz.activity.id, points=20)
    teacher = tab(quiz)
    assert "The column is out of 20 and the quiz out of 5" in teacher.page.text

    scoring = teacher.visit("/questions/2/scoring?scoring=dropped&points=3").text
    assert "Gradebook 8 / 20 → to 20 / 20 Attempt 1 2 / 5 → to 2 / 2" in scoring
    assess(site, attempt, None, 0.5, model="second")
    finish_learning(site)
    assert "Gradebook 8 / 20 → to 14 / 20" in teacher.visit(f"/quizzes/{quiz.id}/regrade").text

    totals = teacher.send(f"/quizzes/{quiz.id}/results/export", file="totals.csv").html
    ada = next(csv.DictReader(io.StringIO(totals)))
    assert (ada["total"], ada["scaled_total"], ada["column_maximum"]) == ("2", "8", "20")


def test_a_settings_preview_is_on_the_columns_scale(site):
    quiz = site.place_quiz(terms=Terms(attempts=2))
    for share in (1, 0.5):
        assess(site, quiz.submit("student-1", f"worth {share}"), share)
    site.lms.update_activity(quiz.activity.id, points=20)
    teacher = tab(quiz)
    teacher.follow("Settings")
    assert "Ada Acorn 20 / 20 10 / 20" in teacher.submit("Save", {"counting": "last"}).text


def test_the_column_is_read_with_leave_to_read_it_alone(site):
    site.lms.update_tool(scopes=[names.SCORE_SCOPE, f"{names.LINE_ITEM_SCOPE}.readonly"])
    quiz = site.place_quiz()
    site.lms.update_activity(quiz.activity.id, points=0)
    assert "worth no points" in tab(quiz).page.text
    site.lms.update_activity(quiz.activity.id, points=2)
    assert "worth no points" not in tab(quiz).page.text


def test_a_column_that_cannot_be_read_holds_up_no_score(site):
    quiz = site.place_quiz()
    site.lms.add_fault("down", services=["line_items"])
    assess(site, quiz.submit("student-1", "a"), 1)
    assert "1 score has been sent" in tab(quiz).page.text
    assert quiz.score("student-1") == 2


@pytest.mark.parametrize("put_back", [2, 1], ids=["the old score", "the new score"])
def test_a_pause_ends_once_the_gradebook_has_one_of_our_scores_again(site, put_back):
    quiz = site.place_quiz()
    paused(site, quiz)
    site.lms.edit_grade(quiz.activity.id, "student-1", put_back)
    teacher = tab(quiz)
    assert "Changed in the gradebook" not in teacher.page.text
    assert "paused score" not in teacher.follow("Results").text
    assert quiz.score("student-1") == 1


def test_a_paused_or_kept_grade_is_shown_as_it_now_stands_and_is_not_overwritten(site):
    quiz = site.place_quiz()
    paused(site, quiz)
    stale = tab(quiz)
    site.lms.edit_grade(quiz.activity.id, "student-1", 1.5)
    teacher = tab(quiz)
    assert "Ada Acorn 1.5 / 2 1 / 2" in teacher.page.text
    assert stale.submit("Replace it").status == 409

    teacher.submit("Keep the gradebook's")
    site.lms.edit_grade(quiz.activity.id, "student-1", 2)
    teacher.submit("Read the gradebook again")
    send_due(site)
    assert "Ada Acorn 2 / 2 1 / 2 Kept" in teacher.reload().text
    assert quiz.score("student-1") == 2
    preview = teacher.visit("/questions/1/scoring?scoring=credited&points=2")
    assert "Gradebook keeps the grade entered there" in preview.text


def test_an_undone_zero_waits_until_it_is_cleared_replaced_or_dismissed(site):
    quiz = site.place_quiz()
    teacher = tab(quiz)
    page = teacher.visit(f"/quizzes/{quiz.id}/finalise")
    first_three = [box["value"] for box in page.soup.select("[name=student]")[:3]]
    teacher.submit("Give zeros", {"student": first_three})
    send_due(site)
    for name in ("Ada Acorn", "Ben Bracken", "Chloé Clover"):
        page = teacher.submit(f"Undo {name}'s zero")
    assert "3 scores that were taken back are still to be cleared" in page.text
    assert "3 scores to clear" in teacher.follow("Results").text

    site.lms.edit_grade(quiz.activity.id, "student-1", None)
    assess(site, quiz.submit("student-2", "a"), 1)
    teacher = tab(quiz)
    assert [name.text for name in teacher.page.soup.select("tbody th")] == ["Chloé Clover"]
    assert "Nothing is waiting" in teacher.submit("Take off this list").text
    assert [quiz.score(f"student-{n}") for n in (1, 2, 3)] == [None, 2, 0]


@moodle
def test_the_gradebook_tab_with_every_list_is_accessible(site, page):
    quiz = site.place_quiz((*ICE[:2], 2.5))
    site.lms.edit_grade(quiz.activity.id, "student-2", 3)
    assess(site, quiz.submit("student-2", "a"), 0.4)
    teacher = tab(quiz)
    ada = teacher.visit(f"/quizzes/{quiz.id}/finalise").soup.select_one("[name=student]")
    teacher.submit("Give zeros", {"student": [ada["value"]]})
    send_due(site)
    teacher.submit("Undo Ada Acorn's zero")
    site.lms.refuse_scores(400, "The site is closed for the holidays")
    assess(site, quiz.submit("student-3", "b"), 1)
    send_due(site)

    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    page.get_by_role("link", name="Gradebook", exact=True).click()
    page.get_by_text("To clear in the gradebook").wait_for()
    check_page(page, "gradebook-lists")

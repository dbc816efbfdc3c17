"""Marks follow the ideas' shares, or the editor says that they will not."""

import pytest
from playwright.sync_api import expect

from lti_app.models import Assessment
from lti_app.quizzes.values import step_warning
from tests.support.assessing import assess
from tests.support.browser import check_page
from tests.support.students import rows, submit

SMALL, LARGE = "Leaves take in carbon dioxide.", "Roots absorb water from the soil."
IDEAS = [{"text": SMALL, "share": 0.2, "hint": ""}, {"text": LARGE, "share": 0.8, "hint": ""}]
PLANTS = ("How does a plant get the raw materials for photosynthesis?", f"{SMALL} {LARGE}", 10)
WARNING = "Marks move in steps of 5 points, so idea 1 cannot earn its 2 points."


def open_editor(quiz):
    teacher = quiz.launch("teacher")
    teacher.follow("Questions")
    teacher.follow("Edit question 1")
    return teacher


def test_ideas_worth_a_fifth_and_the_rest_earn_2_and_8_of_10(site):
    quiz = site.place_quiz((*PLANTS, {"ideas": IDEAS}))
    for student, text in {"student-1": SMALL, "student-2": LARGE}.items():
        submit(quiz.launch(student), text)
    site.work()
    assert (quiz.score("student-1"), quiz.score("student-2")) == (2, 8)

    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/marking")
    screen = teacher.follow("Mark question 1").soup
    assert [item.text.strip() for item in screen.select(".rubric b")] == ["+2", "+8"]
    assert {"0", "2", "8", "10"} <= {button.text for button in screen.select(".steps > button b")}


def test_seen_grades_that_were_rounded_to_halves_move_only_by_regrade(site):
    quiz = site.place_quiz((*PLANTS, {"ideas": IDEAS}))
    # As an earlier version left them, under the very model that is in use.
    quiz.submit("student-3", PLANTS[1])
    site.work()
    model = rows(site, Assessment)[0].model_version
    assess(site, quiz.submit("student-1", SMALL), 0, model=model)
    assess(site, quiz.submit("student-2", LARGE), 1, model=model)
    site.deliver()

    teacher = open_editor(quiz)
    assert "move only through a regrade" in teacher.submit("Save", {"hint": "Two things."}).text
    edited = teacher.page.url
    site.work()
    assert (quiz.score("student-1"), quiz.score("student-2")) == (0, 10)

    teacher.follow("See who would move")
    teacher.submit("Apply all", {"confirmed": True})
    site.work()
    assert (quiz.score("student-1"), quiz.score("student-2")) == (2, 8)
    assert "move only through a regrade" not in teacher.get(edited).text


def test_a_saved_step_that_does_not_follow_the_shares_is_warned_of_until_it_does(site):
    quiz = site.place_quiz((*PLANTS, {"ideas": IDEAS}))
    teacher = open_editor(quiz)
    assert WARNING in teacher.submit("Save", {"step": "0.5"}).text
    assert WARNING in teacher.follow("Edit question 1").text
    assert "does not follow" not in teacher.submit("Save", {"step": "0.2"}).text


@pytest.mark.parametrize(
    ("shares", "step", "warns"),
    [
        ([0.2, 0.8], None, False),
        ([0.2, 0.8], 0.1, False),
        ([0.33, 0.33, 0.33], 1 / 3, False),
        ([1], 0.3, False),
        ([0.2, 0.8], 0.25, True),
        ([0.5, 0.5], 1, True),
        ([0.5, 0.25, 0.25], 0.5, True),
    ],
)
def test_a_step_follows_the_shares_if_each_is_a_multiple_of_it(shares, step, warns):
    assert bool(step_warning([{"share": share} for share in shares], step, 10)) == warns


def test_the_editors_warnings_come_and_go_with_their_causes(site, page):
    quiz = site.place_quiz((*PLANTS, {"ideas": IDEAS}))
    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    page.get_by_role("link", name="Questions", exact=True).click()
    page.get_by_role("link", name="Edit question 1").click()
    page.locator("summary", has_text="Notes for markers").click()
    warning, shares = page.locator("#step-warning"), page.get_by_label("Share, %")

    page.locator("[name=step]").select_option(label="Halves")
    expect(warning).to_contain_text(WARNING)
    check_page(page, "quizzes-step-warning")
    shares.first.fill("50")
    expect(warning).to_contain_text("add up to 130%, so some of them are enough")
    shares.last.fill("20")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("add up to 70%")
    shares.last.fill("50")
    expect(warning).to_be_empty()
    expect(page.get_by_role("alert")).to_have_count(0)

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from lti_app.models import Quiz, Terms
from tests.support.assessing import assess
from tests.support.browser import check_page, open_tool
from tests.support.site import ICE, LEAVES

REFERENCE = "The cell swells, and water moves into it by osmosis."


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def test_a_teacher_writes_a_quiz_in_the_frame_tries_an_answer_and_places_it(site, page):
    site.keep_working()
    frame = open_tool(page, site.lms.add_quiz_url("teacher"))
    frame.get_by_label("Title").fill("Osmosis")
    frame.get_by_label("Prompt").fill("What happens to a cell in **pure** water?")
    expect(frame.locator("#prompt-preview strong")).to_have_text("pure")
    press(frame, "Try it")
    expect(frame.get_by_role("alert")).to_contain_text("Write a reference")

    frame.get_by_label("Reference An answer").fill(REFERENCE)
    frame.get_by_role("spinbutton", name="Points").fill("4")
    frame.locator("summary", has_text="Ideas").click()
    press(frame, "Suggest from the reference")
    frame.get_by_label("Hint if it is missed").first.fill("Think of a balloon.")
    expect(frame.get_by_label("Share, %").first).to_have_attribute("placeholder", "50")
    frame.locator("summary", has_text="Feedback").click()
    for text in ("It shrinks.", "A slip of the pen."):
        press(frame, "Add a known wrong answer")
        page.keyboard.type(text)
    frame.get_by_label("Remove this wrong answer").last.click()

    frame.get_by_label("Answer to try").fill(REFERENCE)
    press(frame, "Try it")
    expect(frame.locator("#tried .score")).to_have_text("4 / 4")

    frame.get_by_role("button", name="Save and place in the course").dblclick()
    expect(page.get_by_role("link", name="Osmosis").first).to_be_visible()
    with site.database() as session:
        quiz = session.scalars(select(Quiz)).one()
        assert [activity.custom["quiz"] for activity in site.lms.activities()] == [quiz.key]
        wording = quiz.questions[0].wording
        assert wording.ideas[0]["hint"] == "Think of a balloon."
        assert wording.wrong_answers == [{"text": "It shrinks.", "feedback": ""}]


@pytest.fixture
def in_london(page):
    page.context.new_cdp_session(page).send(
        "Emulation.setTimezoneOverride", {"timezoneId": "Europe/London"}
    )


@pytest.mark.usefixtures("in_london")
def test_dates_are_in_the_browsers_zone_on_both_sides_of_a_clock_change(site, page):
    # The second 01:30 of the night on which the clocks go back.
    repeated = datetime(2031, 10, 26, 1, 30, tzinfo=UTC)
    quiz = site.place_quiz(ICE, terms=Terms(locks_at=repeated))
    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    follow(page, "Settings")
    opens, due = page.get_by_label("Opens"), page.get_by_label("Due")
    expect(page.get_by_label("Locks")).to_have_value("2031-10-26T01:30")
    opens.fill("2031-03-30T01:30")
    assert "clocks go forward" in opens.evaluate("field => field.validationMessage")
    opens.fill("2031-03-29T09:00")
    due.fill("2031-03-30T09:00")
    press(page, "Save settings")

    expect(page.get_by_role("status")).to_have_text("Settings saved.")
    expect(due).to_have_value("2031-03-30T09:00")
    with site.database() as session:
        assert session.get_one(Quiz, quiz.id).terms == Terms(
            datetime(2031, 3, 29, 9, tzinfo=UTC), datetime(2031, 3, 30, 8, tzinfo=UTC), repeated
        )


def test_the_pages_are_accessible_and_fit_a_phone(site, page):
    site.place_quiz(ICE, title="Week 2: states of matter")
    details = {
        "ideas": [
            {"text": "Leaves contain chlorophyll.", "share": 0.5, "hint": "Name the pigment."},
            {"text": "It reflects green light.", "share": 0.5, "hint": ""},
        ],
        "wrong_answers": [{"text": "They absorb green.", "feedback": "What reaches your eye?"}],
        "strictness": 0.5,
        "passage": "Chlorophyll absorbs red and blue light.",
    }
    quiz = site.place_quiz((*LEAVES, details), ICE, terms=Terms(attempts=2))
    for share in (1, 0):
        assess(site, quiz.submit("student-1", f"Worth {share}", "It is lighter."), share, 1)
    site.keep_working()

    def check(name, text):
        expect(page.get_by_text(text).first).to_be_visible()
        check_page(page, f"quizzes-{name}")

    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    follow(page, "Questions")
    page.get_by_label("Move question 2 up").click()
    expect(page.get_by_label("Move question 1 down")).to_be_focused()
    check("editor", "Add a question")
    follow(page, "Edit question 2")
    page.get_by_label("Answer to try").fill("They contain chlorophyll.")
    press(page, "Try it")
    page.wait_for_selector("#tried .feedback")
    check("question", "Try an answer")

    page.get_by_label("Prompt").fill("Why is grass green?")
    follow(page, "Settings")
    expect(page.get_by_role("alert")).to_contain_text("This question is not saved")
    follow(page, "Settings")
    follow(page, "Give an extension")
    page.get_by_role("combobox", name="Student").select_option(index=1)
    page.get_by_label("Attempts in all").fill("3")
    check("extension", "Save the extension")
    press(page, "Save the extension")
    page.get_by_label("Attempt that counts").select_option("last")
    press(page, "Save settings")
    check("settings", "Confirm these changes of grade")

    follow(page, "Quizzes")
    check("list", "New quiz")
    follow(page, "New quiz")
    check("new", "Try an answer")
    follow(page, "Cancel")
    page.get_by_role("link", name="Delete").click()
    check("delete", "gone for good")
    page.goto(page.url.partition("/quizzes/")[0] + "/questions/1/remove")
    check("remove", "Remove question 1?")

"""A timed, shuffled quiz that is drawn from the bank, with a picture and a formula."""

import base64
import re

import pytest
from playwright.sync_api import expect

from lti_app.models import Answer, Participant, Terms
from tests.support.browser import check_page, open_tool
from tests.support.drafts import pass_minutes
from tests.support.pictures import add_picture, picture
from tests.support.students import rows

PASTE = """(box, data) => {
  const clipboardData = new DataTransfer();
  const bytes = Uint8Array.from(atob(data), (each) => each.charCodeAt(0));
  clipboardData.items.add(new File([bytes], "a.png"));
  box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
}"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def expect_drawn(image):
    expect(image).to_have_js_property("naturalWidth", 240)


def write_in_the_bank(page, side, is_pasted):
    follow(page, "New question")
    prompt = page.get_by_label("Prompt")
    prompt.fill(rf"Find \(\frac{{1}}{{2}} \times {side}^2\), the area of this shape.")
    expect(page.locator("#prompt-preview mfrac")).to_be_visible()
    if is_pasted:
        prompt.evaluate(PASTE, base64.b64encode(picture()).decode())
    else:
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Add a picture").first.click()
        chooser.value.set_files({"name": "a.png", "mimeType": "image/png", "buffer": picture()})
    page.get_by_label("Describe the picture").first.fill("A right-angled triangle")
    press(page, "Insert it")
    expect_drawn(page.locator("#prompt-preview img"))
    page.get_by_label("Reference").first.fill(str(side**2 // 2))
    if is_pasted:
        check_page(page, "exam-editor")
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("saved in the bank")


def test_a_student_with_extra_time_takes_a_timed_quiz_that_is_drawn_from_the_bank(site, page):
    site.keep_working()
    quiz = site.place_quiz(("What is 3 + 5?", "8", 1))
    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    follow(page, "Bank")
    for side in (4, 6):
        write_in_the_bank(page, side, is_pasted=side == 4)
    for side in (4, 6):
        page.get_by_label(re.compile(rf"times {side}")).check()
    page.get_by_label("Number to draw").fill("1")
    check_page(page, "exam-bank")
    press(page, "Add to the quiz")
    expect(page.get_by_text("Each attempt draws 1 of its 2 questions")).to_be_visible()
    check_page(page, "exam-questions")
    follow(page, "Change Pool 1")
    expect(page.get_by_label("Number to draw")).to_have_value("1")
    check_page(page, "exam-pool")
    follow(page, "Settings")
    page.get_by_text("Time limit and shuffling").click()
    page.get_by_label("Time limit").fill("20")
    page.get_by_label("Shuffle the questions").check()
    press(page, "Save settings")
    expect(page.get_by_role("status")).to_contain_text("Settings saved")
    follow(page, "People")
    follow(page, "New group")
    page.get_by_label("Name").fill("Monday")
    page.get_by_label("Ada Acorn").check()
    check_page(page, "exam-group")
    press(page, "Save the group")
    page.get_by_text("Give or change one").click()
    page.get_by_role("combobox", name="Student").select_option(index=1)
    page.get_by_label("More time").fill("25")
    press(page, "Save the accommodation")
    expect(page.get_by_text("25% more time")).to_be_visible()
    check_page(page, "exam-people")

    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    expect(page.get_by_role("heading", name="You will have 25 minutes")).to_be_visible()
    check_page(page, "exam-start")
    press(page, "Start")
    expect(page.get_by_role("timer")).to_contain_text("24:")
    expect_drawn(page.get_by_alt_text("A right-angled triangle"))
    order = page.locator(".prompt").all_text_contents()
    side = int(page.locator("msup mn").first.text_content())
    page.locator("section:has(math) textarea").fill(str(side**2 // 2))
    expect(page.locator("[data-status]")).to_have_text("Draft saved")
    check_page(page, "exam-take")

    # Another device, with a minute and a few seconds to go.
    page.clock.install()
    pass_minutes(site, 23.5)
    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    expect(page.locator(".prompt")).to_have_text(order)
    page.clock.fast_forward(35_000)
    expect(page.locator("quiz-clock [aria-live]")).to_have_text("You have one minute left.")
    page.locator("section:not(:has(math)) textarea").fill("8")
    expect(page.locator("[data-status]")).to_have_text("Draft saved")
    pass_minutes(site, 2)
    page.clock.fast_forward(120_000)
    expect(page.get_by_text("Your time ran out")).to_be_visible()
    expect(
        page.locator("#feedback").get_by_text("This score was sent to the gradebook")
    ).to_be_visible()
    expect(page.locator(".prompt")).to_have_text(order)
    assert quiz.score("student-1") == 1  # Full marks, in a column that is still out of 1.
    check_page(page, "exam-feedback")

    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    page.get_by_label("Group").select_option(label="Monday")
    press(page, "Show")
    expect(page.get_by_text("still said of the whole class")).to_be_visible()
    check_page(page, "exam-results")


@pytest.mark.parametrize("manner", ["moodle"])
def test_in_a_frame_with_no_cookies_a_picture_shows_and_the_last_words_are_submitted(site, page):
    quiz = site.place_quiz(terms=Terms(attempts=1, minutes=1))
    teacher = quiz.launch("teacher")
    teacher.visit("/questions/1/edit")
    teacher.submit("Save", {"prompt": f"Why? {add_picture(site, teacher)}"})
    frame = open_tool(page, quiz.url("student-1"))
    page.context.clear_cookies(domain="127.0.0.1")
    press(frame, "Start")
    expect_drawn(frame.get_by_alt_text("A right-angled triangle"))

    pass_minutes(site, 0.85)
    frame = open_tool(page, quiz.url("student-1"))
    frame.get_by_label("Your answer").fill("Ice is light")
    expect(frame.get_by_text("Your time ran out")).to_be_visible()
    assert [answer.text for answer in rows(site, Answer)] == ["Ice is light"]
    assert rows(site, Participant)[0].stopped_at

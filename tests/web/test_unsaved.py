"""What was typed outlives the page that it was typed on, and the browser's own buttons work."""

from playwright.sync_api import expect

from lti_app.models import Appeal, Wording
from tests.support.assessing import answers_of, assess, deliver
from tests.support.browser import check_page, open_tool
from tests.support.site import ICE, LEAVES
from tests.support.staff import mark
from tests.support.students import rows

PUT_BACK = "Not saved yet"
DENY_STORAGE = """Object.defineProperty(window, "sessionStorage", {
  get() { throw new DOMException("Denied", "SecurityError"); },
})"""


def enter(page, quiz, user_id, *links):
    page.goto(quiz.site.lms.launch_url(quiz.activity.id, user_id))
    for name in links:
        page.get_by_role("link", name=name, exact=True).first.click()


def mark_form(page, number):
    return page.get_by_role("form", name=f"Mark for question {number}")


def type_mark(form, points, comment):
    form.get_by_label("Points").fill(points)
    form.get_by_label("Comment").fill(comment)


def expect_mark(form, points, comment):
    expect(form.get_by_label("Comment")).to_have_value(comment)
    expect(form.get_by_label("Points")).to_have_value(points)


def test_a_mark_being_typed_survives_a_neighbours_save_a_clash_and_a_reload(site, page):
    quiz = site.place_quiz(ICE, LEAVES)
    attempt = assess(site, quiz.submit("student-1", "Cold", "Paint"), 0, 0)
    enter(page, quiz, "teacher", "Ada Acorn")
    first, second = mark_form(page, 1), mark_form(page, 2)
    type_mark(second, "1.5", "Which <b>pigment</b>?")
    second.get_by_label("For this student only").check()
    type_mark(first, "1.0", "Nearly")
    quiz.launch("assistant")
    mark(site, attempt, 1, question=1, by="Asa Assistant")

    first.get_by_role("button", name="Save mark").click()
    expect(page.get_by_text("The mark is saved.")).to_be_visible()
    expect_mark(first, "1", "Nearly")
    expect_mark(second, "1.5", "Which <b>pigment</b>?")
    expect(page.get_by_text(PUT_BACK)).to_have_count(1)
    check_page(page, "attempt-unsaved")

    # The colleague's mark came after the typing began, so it is not replaced unawares.
    first.get_by_label("Comment").fill("Second thoughts")
    second.get_by_role("button", name="Save mark").click()
    expect(second.get_by_role("alert")).to_contain_text("Asa Assistant marked this answer")
    expect_mark(first, "1", "Second thoughts")
    page.reload()
    expect_mark(first, "1", "Second thoughts")
    expect_mark(second, "1.5", "Which <b>pigment</b>?")
    expect(second.get_by_label("For this student only")).to_be_checked()

    page.get_by_role("button", name="Discard it").first.click()
    expect_mark(first, "1", "Nearly")
    second.get_by_role("button", name="Save mark").click()
    expect(second.get_by_role("alert")).to_be_visible()
    second.get_by_role("button", name="Save mark").click()
    expect(page.get_by_text("The mark is saved.")).to_be_visible()
    expect(page.get_by_text(PUT_BACK)).to_have_count(0)
    saved = [(answer.grade, answer.mark.comment) for answer in answers_of(site, attempt)]
    assert saved == [(0.5, "Nearly"), (0.5, "Which <b>pigment</b>?")]


def test_without_storage_typing_survives_a_neighbours_save_and_a_reload_asks_first(site, page):
    quiz = site.place_quiz(ICE, LEAVES)
    assess(site, quiz.submit("student-1", "Cold", "Paint"), 0, 0)
    enter(page, quiz, "teacher", "Ada Acorn")
    type_mark(mark_form(page, 1), "1", "Nearly")
    page.evaluate(f"() => {{ {DENY_STORAGE} }}")
    type_mark(mark_form(page, 2), "2", "Which pigment?")
    mark_form(page, 1).get_by_role("button", name="Save mark").click()
    expect(page.get_by_text("The mark is saved.")).to_be_visible()
    expect_mark(mark_form(page, 2), "2", "Which pigment?")

    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()


def test_an_appeal_and_its_reply_survive_a_reload_for_their_writer_alone(site, page):
    quiz = site.place_quiz()
    for student in ("student-1", "student-2"):
        assess(site, quiz.submit(student, f"Cold, says {student}"), 0)
    deliver(quiz, {"student-1": 0, "student-2": 0})
    other = quiz.launch("student-2")
    other.follow("Ask for another look")
    other.submit("Send request", {"message": "Please look again."})

    def open_in_lms(user_id, link):
        frame = open_tool(page, quiz.url(user_id))
        frame.get_by_role("link", name=link).click()
        return frame

    frame = open_in_lms("student-1", "Ask for another look")
    frame.get_by_label("Why should this").fill("Cold water sinks.")
    frame = open_in_lms("student-1", "Ask for another look")
    expect(frame.get_by_label("Why should this")).to_have_value("Cold water sinks.")
    frame.get_by_role("button", name="Send request").click()
    expect(frame.get_by_text("Waiting for a reply")).to_be_visible()
    assert not [key for key in frame.evaluate("Object.keys(sessionStorage)") if "unsaved" in key]

    frame = open_in_lms("teacher", "Appeals")
    frame.get_by_label("Your reply").last.fill("Not quite.")
    frame.get_by_label("Your reply").first.fill("Agreed.")
    frame.get_by_label("New mark").first.fill("7")
    frame.get_by_role("button", name="Send reply").first.click()
    expect(frame.get_by_role("alert")).to_contain_text("from 0 to 2")

    frame = open_in_lms("assistant", "Appeals")
    expect(frame.get_by_label("Your reply")).to_have_count(2)
    assert [box.input_value() for box in frame.get_by_label("Your reply").all()] == ["", ""]

    frame = open_in_lms("teacher", "Appeals")
    expect(frame.get_by_label("New mark").first).to_have_value("7")
    frame.get_by_label("New mark").first.fill("1")
    frame.get_by_role("button", name="Send reply").first.click()
    expect(frame.get_by_text("1 appeal waits")).to_be_visible()
    frame.get_by_role("button", name="Send reply").click()
    expect(frame.get_by_text("No appeals are waiting")).to_be_visible()
    assert [(appeal.message, appeal.reply) for appeal in rows(site, Appeal)] == [
        ("Please look again.", "Agreed."),
        ("Cold water sinks.", "Not quite."),
    ]


def test_a_question_being_written_survives_a_reload_with_its_rows_until_it_is_cancelled(site, page):
    enter(page, site.place_quiz(), "teacher", "Questions", "Edit question 1")
    prompt = page.locator("[name=prompt]")
    prompt.fill("Why do icebergs float?")
    page.get_by_role("button", name="Add another reference").click()
    page.get_by_label("Another reference").fill("They displace their weight.")
    page.reload()
    expect(page.get_by_text(PUT_BACK)).to_be_visible()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Question saved.")).to_be_visible()
    saved = rows(site, Wording)[-1]
    assert saved.prompt == "Why do icebergs float?"
    assert saved.references == [ICE[1], "They displace their weight."]

    page.get_by_role("link", name="Edit question 1").click()
    prompt.fill("Never mind")
    page.get_by_role("link", name="Cancel").click()
    page.get_by_role("link", name="Edit question 1").click()
    expect(prompt).to_have_value(saved.prompt)


def test_back_and_forward_reach_addresses_with_a_fragment(site, page):
    quiz = site.place_quiz()
    assess(site, quiz.submit("student-1", "Cold"), 0)
    enter(page, quiz, "teacher", "Ada Acorn")
    page.get_by_role("button", name="Save mark").click()
    expect(page.get_by_text("The mark is saved.")).to_be_visible()
    assert "#answer-" in page.url
    page.get_by_role("link", name="Results of Week 1").click()
    heading = page.get_by_role("heading", level=1)
    expect(heading).to_have_text("Week 1")

    page.go_back()
    expect(heading).to_have_text("Ada Acorn")
    expect(page.locator(".results-answer")).to_be_focused()
    page.evaluate("history.go(-2)")
    expect(heading).to_have_text("Week 1")
    page.evaluate("history.go(2)")
    expect(heading).to_have_text("Ada Acorn")

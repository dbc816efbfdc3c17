from playwright.sync_api import expect

from tests.support.assessing import assess, deliver
from tests.support.browser import check_page, open_tool


def test_an_appeal_is_answered_and_the_new_mark_reaches_the_gradebook(site, page):
    quiz = site.place_quiz()
    assess(site, quiz.submit("student-1", "The same volume of it weighs less."), 0)
    deliver(quiz, {"student-1": 0})

    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    page.get_by_role("link", name="Ask for another look").click()
    page.get_by_label("Why should this be looked at again?").fill("That is what density means.")
    check_page(page, "appeal-new")
    page.get_by_role("button", name="Send request").click()
    expect(page.get_by_text("Waiting for a reply")).to_be_visible()

    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    page.get_by_role("navigation", name="Quiz").get_by_role("link", name="Appeals").click()
    page.get_by_label("Your reply").fill("You are right. Well argued.")
    page.get_by_label("New mark").fill("2")
    check_page(page, "appeal-queue")
    page.get_by_role("button", name="Send reply").click()
    expect(page.get_by_text("No appeals are waiting")).to_be_visible()
    deliver(quiz, {"student-1": 2})

    frame = open_tool(page, quiz.url("student-1"))
    expect(frame.get_by_text("You are right. Well argued.")).to_be_visible()
    expect(frame.locator(".outcome")).to_contain_text("2 out of 2")
    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    expect(page.get_by_text("This score was sent to the gradebook")).to_be_visible()
    check_page(page, "appeal-replied")

from datetime import timedelta

from playwright.sync_api import expect
from sqlalchemy import update

from grader.types import Reason
from lti_app.attempts.collecting import submit_due_drafts
from lti_app.core.clock import now
from lti_app.models import Answer, Draft, Launch, Participant, Quiz, RevealPolicy, Terms
from tests.support.assessing import assess
from tests.support.browser import check_page, open_tool
from tests.support.drafts import lock, reword, save
from tests.support.site import ICE, LEAVES, OFF_TOPIC
from tests.support.students import rows


def box(frame, number=1):
    return frame.get_by_label(f"Your answer to question {number}")


def expect_status(frame, text):
    expect(frame.locator("[data-status]")).to_contain_text(text)


def test_a_draft_survives_a_reload_and_a_dropped_connection(site, page):
    quiz = site.place_quiz()
    frame = open_tool(page, quiz.url("student-1"))
    box(frame).fill("\nIce")
    expect_status(frame, "Draft saved")
    frame = open_tool(page, quiz.url("student-1"))
    expect(box(frame)).to_have_value("\nIce")

    page.context.set_offline(True)
    box(frame).fill("Ice is")
    expect_status(frame, "Not saved. Shortmark cannot be reached")
    frame.get_by_role("button", name="Submit answers").click()
    expect(frame.get_by_role("alert")).to_contain_text("Nothing on this page is lost")
    page.context.set_offline(False)
    expect_status(frame, "Draft saved")
    expect(frame.get_by_role("alert")).to_have_count(0)
    assert rows(site, Draft)[0].texts == {"1": "Ice is"}


def test_text_typed_after_a_launch_expires_comes_back_to_its_author_alone(site, page):
    quiz = site.place_quiz(ICE, LEAVES)

    def launch(student_id):
        page.goto(site.lms.launch_url(quiz.activity.id, student_id))
        expect(box(page)).to_be_visible()

    def type_after_expiry(text):
        with site.database.begin() as session:
            session.execute(update(Launch).values(expires_at=now()))
        box(page).fill(text)

    launch("student-1")
    type_after_expiry("Ice is less dense.")
    expect_status(page, "Open the activity again from your course. Your text is kept")
    expect(page.locator("#answer-1 + .notice")).to_contain_text("Not saved")
    check_page(page, "take-expired")

    launch("student-2")
    expect_status(page, "saved as you type")
    expect(box(page)).to_have_value("")
    launch("student-1")
    expect(box(page)).to_have_value("Ice is less dense.")
    expect_status(page, "Draft saved")
    assert rows(site, Draft)[0].texts == {"1": "Ice is less dense.", "2": ""}
    assert not page.evaluate("Object.keys(localStorage).some((key) => key.startsWith('draft'))")

    page.evaluate("Object.defineProperty(window, 'localStorage', {get() { throw Error(); }}) && 0")
    type_after_expiry("With no storage.")
    expect_status(page, "Copy your text before you leave this page")


def test_an_old_tab_must_choose_and_text_that_missed_the_lock_date_is_shown(site, page):
    quiz = site.place_quiz()
    url = site.lms.launch_url(quiz.activity.id, "student-1")
    page.goto(url)
    expect_status(page, "saved as you type")
    newer = page.context.new_page()
    newer.goto(url)
    box(newer).fill("The newer text.")
    expect_status(newer, "Draft saved")
    newer.close()

    box(page).fill("The old tab's text.")
    expect_status(page, "There are two drafts")
    expect(page.get_by_text("The newer text.")).to_be_visible()
    check_page(page, "take-two-drafts")
    page.get_by_role("button", name="Use the other draft").click()
    expect(box(page)).to_have_value("The newer text.")
    expect_status(page, "Draft saved")

    box(page).fill("x" * 10_001)
    expect_status(page, "Not saved. An answer is over 10,000 characters")
    expect(page.get_by_text("10,001 of 10,000 characters")).to_be_visible()

    with site.database.begin() as session:
        session.get(Quiz, quiz.id).terms = Terms(locks_at=now())
    box(page).fill("After the bell.")
    expect_status(page, "Not saved. This quiz has closed.")
    assert submit_due_drafts(site.database)
    assert [answer.text for answer in rows(site, Answer)] == ["The newer text."]
    page.goto(url)
    expect(page.locator("unsent-draft:visible")).to_contain_text("After the bell.")
    check_page(page, "feedback-marking")


def test_feedback_arrives_in_the_frame_without_a_reload(site, page):
    tomorrow = now() + timedelta(days=1)
    passage = {"passage": "Lakes freeze from the top down.", "shows_passage": True}
    quiz = site.place_quiz(
        (*ICE, passage),
        (*LEAVES, {"hint": "Think about which colours are absorbed."}),
        terms=Terms(due_at=tomorrow, locks_at=tomorrow, attempts=2),
        reveal=RevealPolicy.WITH_FEEDBACK,
    )
    frame = open_tool(page, quiz.url("student-1"))
    box(frame).fill(ICE[1])
    frame.get_by_role("button", name="Submit answers").click()
    expect(frame.get_by_role("alert")).to_contain_text("You have not answered question 2")
    box(frame, 2).fill(OFF_TOPIC)
    expect(frame.get_by_role("alert")).to_have_count(0)
    frame.get_by_role("button", name="Submit answers").dblclick()
    expect(frame.get_by_role("heading", name="Marking your answers")).to_be_visible()

    frame.evaluate("document.body.dataset.untouched = 'yes'")
    site.work()
    expect(frame.locator("spoken-changes")).to_contain_text("2 out of 5")
    expect(frame.locator(".outcome")).to_contain_text("This score was sent to the gradebook")
    expect(frame.locator(".answer mark.found").first).to_be_visible()
    expect(frame.locator("body")).to_have_attribute("data-untouched", "yes")
    expect(frame.locator("unsent-draft")).to_be_hidden()
    assert quiz.score("student-1") == 2
    assert len(rows(site, Answer)) == 2

    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    page.get_by_role("link", name="Try again").click()
    expect(box(page)).to_have_value("")
    check_page(page, "take")
    page.get_by_role("link", name="Attempt 1", exact=True).click()
    expect(page.locator(".outcome")).to_be_visible()
    check_page(page, "feedback")


def test_the_preview_and_the_waiting_pages_are_accessible(site, page):
    quiz = site.place_quiz(ICE, LEAVES)
    assess(site, quiz.submit("student-1", "", "Chlorophylle."), 0, Reason.OTHER_LANGUAGE)
    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    expect(page.get_by_role("heading", name="1 answer waits for your teacher")).to_be_visible()
    check_page(page, "feedback-waiting")

    page.goto(site.lms.launch_url(quiz.activity.id, "student-2"))
    page.get_by_role("button", name="Submit answers").click()
    expect(page.get_by_role("alert")).to_contain_text("questions 1 and 2")
    check_page(page, "take-blanks")

    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    expect(page.get_by_role("navigation", name="Quiz")).to_be_visible()
    launch_key = page.locator("body").get_attribute("data-launch")
    page.goto(f"{site.url}/l/{launch_key}/quizzes/{quiz.id}/preview")
    expect(box(page)).to_be_visible()
    check_page(page, "preview")


def test_submitting_on_a_stale_device_offers_both_drafts_until_one_is_chosen(site, page):
    quiz = site.place_quiz(ICE, LEAVES)
    frame = open_tool(page, quiz.url("student-1"))

    def submit_behind(phone_text):
        assert save(quiz.launch("student-1").page, phone_text, "Green.").ok
        frame.get_by_role("button", name="Submit answers").click()
        expect(frame.get_by_role("alert")).to_contain_text("A different draft was saved")
        expect_status(frame, "Not saved. There are two drafts")

    box(frame).fill("On the laptop.")
    box(frame, 2).fill("Chlorophyll.")
    expect_status(frame, "Draft saved")
    submit_behind('On the phone\'s <b>"screen".')
    for _ in range(2):
        frame = open_tool(page, quiz.url("student-1"))
        expect_status(frame, "There are two drafts")
        expect(box(frame)).to_have_value("On the laptop.")
        expect(frame.locator("#other-1")).to_contain_text('On the phone\'s <b>"screen".')
    frame.get_by_role("button", name="Keep what is in the boxes").click()
    expect_status(frame, "Draft saved")
    assert rows(site, Draft)[0].texts == {"1": "On the laptop.", "2": "Chlorophyll."}

    submit_behind('On the phone\'s <b>"screen" again.')
    frame.get_by_role("button", name="Use the other draft").click()
    expect(box(frame)).to_have_value('On the phone\'s <b>"screen" again.')
    expect_status(frame, "Draft saved")
    expect(frame.get_by_role("alert")).to_have_count(0)

    submit_behind("Once more.")
    frame.get_by_role("button", name="Keep what is in the boxes").click()
    frame.get_by_role("button", name="Submit answers").click()
    expect(frame.get_by_role("heading", name="Marking your answers")).to_be_visible()
    assert [a.text for a in rows(site, Answer)] == ['On the phone\'s <b>"screen" again.', "Green."]


def test_a_student_given_more_time_carries_on_from_the_draft_that_the_lock_took(site, page):
    quiz = site.place_quiz(ICE, LEAVES)
    url = site.lms.launch_url(quiz.activity.id, "student-1")
    page.goto(url)
    box(page).fill(ICE[1])
    box(page, 2).fill("They are")
    expect_status(page, "Draft saved")
    lock(quiz)
    site.work()
    box(page, 2).fill("They are green")
    page.get_by_role("button", name="Submit answers").click()
    expect(page.get_by_role("alert")).to_contain_text("Your changes to 1 answer were not submitted")
    check_page(page, "take-after-the-lock")
    page.get_by_role("link", name="See your feedback").click()
    expect(page.locator(".reference").first).to_contain_text(ICE[1])

    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Give an extension").click()
    expect(page.get_by_text("The references have been shown to")).to_be_visible()
    check_page(page, "extension-after-references")
    page.locator("select[name=student]").select_option(str(rows(site, Participant)[0].student_id))
    page.get_by_label("Locks").fill("2099-01-01T12:00")
    page.get_by_role("button", name="Save the extension").click()
    expect(page.get_by_text("can still submit, after being shown the references")).to_be_visible()

    page.goto(url)
    expect(box(page)).to_have_value(ICE[1])
    expect(box(page, 2)).to_have_value("They are green")
    check_page(page, "take-carry-on")
    box(page, 2).fill(LEAVES[1])
    page.get_by_role("button", name="Submit answers").click()
    expect(page.locator(".outcome")).to_be_visible()
    site.work()
    expect(page.locator(".outcome")).to_contain_text("5 out of 5")
    expect(page.locator("unsent-draft:visible")).to_have_count(0)
    assert quiz.score("student-1") == 5


def test_unsaved_text_is_told_of_an_edit_and_does_not_outlive_being_discarded(site, page):
    quiz = site.place_quiz()
    url = site.lms.launch_url(quiz.activity.id, "student-1")
    page.goto(url)
    expect_status(page, "saved as you type")
    with site.database.begin() as session:
        session.execute(update(Launch).values(expires_at=now()))
    box(page).fill("Density.")
    expect_status(page, "Your text is kept in this browser")
    reword(quiz, "Why does oil float?")
    page.goto(url)
    expect(box(page)).to_have_value("Density.")
    expect(page.get_by_text("changed this question since you answered it")).to_be_visible()

    page.get_by_text("Discard this draft").click()
    check_page(page, "take-discard")
    page.route("**/draft", lambda route: route.abort())
    box(page).fill("Density, unsaved.")
    page.get_by_role("button", name="Yes, discard").click()
    expect(page.get_by_text("Your draft is discarded")).to_be_visible()
    expect(box(page)).to_have_value("")
    page.goto(url)
    expect_status(page, "saved as you type")
    expect(box(page)).to_have_value("")

"""Each purpose, from the teacher's one click to what the student reads, with the real grader."""

import re

import pytest
from playwright.sync_api import expect

from lti_app.models import Quiz, Terms
from lti_app.quizzes.purposes import PURPOSES
from tests.support.assessing import assess
from tests.support.browser import check_page
from tests.support.languages import speak
from tests.support.site import ICE
from tests.support.staff import mark
from tests.support.students import rows

CELL = (
    "A red blood cell is placed in pure water. What happens to it, and why?",
    "The cell swells and bursts because water moves into it by osmosis.",
    2,
    {
        "ideas": [
            {"text": "The cell swells and may burst.", "share": 0.5, "hint": "Watch its size."},
            {"text": "Water moves in by osmosis.", "share": 0.5, "hint": "What crosses over?"},
        ]
    },
)
HALF, DOUBTFUL = "It swells up and then bursts.", "Frozen stuff has more room inside."


def placed(site, purpose):
    quiz = site.place_quiz(CELL, ICE)
    with site.database.begin() as session:
        PURPOSES[purpose].put_on(session.get(Quiz, quiz.id))
    site.keep_working()
    return quiz


def hand_in(page, *texts):
    for number, text in enumerate(texts, 1):
        page.get_by_label(f"Your answer to question {number}").fill(text)
    page.get_by_role("button", name="Submit answers").click()


@pytest.mark.parametrize(
    ("purpose", "settings"),
    [
        (None, (Terms(attempts=1), 0, "each_when_sure", 0.05)),
        ("Practice", (Terms(), 3, "at_once", 0.1)),
        ("Exam", (Terms(attempts=1), 0, "after_review", 0.02)),
    ],
)
def test_one_click_sets_what_a_new_quiz_is_for(site, page, purpose, settings):
    teacher = site.user().launch(site.lms.add_quiz_url())
    page.set_extra_http_headers({"X-Launch-Token": teacher.token})
    page.goto(teacher.page.url)
    page.get_by_label("Title").fill("Week 1")
    if purpose:
        page.get_by_role("radio", name=purpose).check()
    else:
        check_page(page, "new-quiz")
    page.get_by_label("Prompt").fill(ICE[0])
    page.locator("[name=reference]").fill(ICE[1])
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Question 1 added")).to_be_visible()
    [quiz] = rows(site, Quiz)
    assert (quiz.terms, quiz.max_tries, quiz.release, quiz.tolerance) == settings


def test_coursework_shows_the_sure_mark_and_sends_the_score_when_none_waits(site, page):
    quiz = placed(site, "coursework")
    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    hand_in(page, CELL[1], DOUBTFUL)
    expect(page.locator(".outcome")).to_contain_text("1 answer waits for your teacher")
    expect(page.locator(".score")).to_have_text(["2 / 2"])
    expect(page.locator("spoken-changes")).to_contain_text("Your teacher will look at this")
    check_page(page, "coursework-waiting")
    assert quiz.score("student-1") is None

    mark(site, 1, 0.5, question=1, comment="Say what that does to its density.")
    assert site.lms.wait_for_grade(quiz.activity.id, "student-1").score == 3
    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    expect(page.locator(".news")).to_contain_text(re.compile("Question 2.*has been marked", re.S))
    check_page(page, "coursework-marked")


def test_practice_checks_one_answer_at_a_time_and_words_a_doubt_as_a_guess(site, page):
    quiz = placed(site, "practice")
    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    box, tries = page.get_by_label("Your answer to question 1"), page.locator("answer-tries").first
    button = tries.get_by_role("button", name="Check")
    box.fill(HALF)
    button.click()
    expect(tries).to_contain_text("What crosses over?")
    expect(tries).to_contain_text("“why”")
    expect(tries.locator(".answer mark.found")).to_contain_text("swells up and then bursts")
    expect(button).to_be_focused()
    expect(box).to_have_value(HALF)
    check_page(page, "practice-hint")
    box.fill(CELL[1])
    button.click()
    expect(tries).to_contain_text("Correct.")
    expect(tries).to_contain_text("1 check left")

    hand_in(page, CELL[1], DOUBTFUL)
    expect(page.locator(".outcome")).to_contain_text("With 1 guessed mark")
    guess = page.locator("#answer-2")
    expect(guess).to_contain_text("but the program is not sure")
    expect(guess).not_to_contain_text(re.compile("Correct|does not earn credit"))
    check_page(page, "practice-guess")
    page.get_by_role("button", name="Improve these answers").click()
    expect(page.get_by_label("Your answer to question 2")).to_have_value(DOUBTFUL)


def test_an_exam_shows_nothing_until_it_is_released(site, page):
    quiz = placed(site, "exam")
    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    hand_in(page, HALF, ICE[1])
    expect(page.locator(".outcome")).to_contain_text("when your teacher releases them")
    mark(site, 1, 0.5)
    page.reload()
    expect(page.locator(".score, mark, .note")).to_have_count(0)
    check_page(page, "exam-held")

    quiz.launch("teacher").send("/results/1/release")
    with site.database.begin() as session:
        session.get(Quiz, quiz.id).reveal = "with_feedback"
    assert site.lms.wait_for_grade(quiz.activity.id, "student-1").score == 3
    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    expect(page.locator(".by-idea td").first).to_contain_text("swells up and then bursts")
    check_page(page, "exam-released")


def test_an_update_keeps_the_focus_and_is_spoken(site, page):
    quiz = site.place_quiz()
    attempt = assess(site, quiz.submit("student-1", "Light."), 0)
    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    link = page.get_by_role("link", name="Ask for another look")
    link.focus()
    mark(site, attempt, 0.5)
    expect(page.locator("spoken-changes")).to_contain_text("Question 1 1 / 2")
    expect(link).to_be_focused()
    mark(site, attempt, 1)
    expect(page.locator("#answer-1")).to_be_focused()


def test_a_german_page_holds_an_arabic_answer_that_runs_right_to_left(site, page):
    quiz = site.place_quiz((*ICE[:2], 1.5), terms=Terms(), max_tries=1)
    site.keep_working()
    speak(site, "de-DE")
    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    expect(page.get_by_text("1,5 Punkte")).to_be_visible()
    page.get_by_label("Ihre Antwort auf Frage 1").fill(ICE[1])
    expect(page.get_by_text("Entwurf gespeichert")).to_be_visible()
    page.get_by_role("button", name="Prüfen").click()
    expect(page.get_by_text("Richtig. Ihre Antwort deckt ab")).to_be_visible()
    page.get_by_label("Ihre Antwort auf Frage 1").fill("الجليد أقل كثافة من الماء السائل.")
    page.get_by_role("button", name="Antworten abgeben").click()
    expect(page.get_by_text("1 Antwort wartet auf Ihre Lehrkraft").first).to_be_visible()
    expect(page.locator(".answer")).to_have_css("direction", "rtl")
    expect(page.locator("html")).to_have_attribute("lang", "de-DE")
    check_page(page, "german")

from playwright.sync_api import expect
from sqlalchemy import select, update

from lti_app.core.clock import now
from lti_app.grades.examples import MAX_GRADING_TRIES
from lti_app.insight.measures import MIN_TO_CORRELATE
from lti_app.models import QuestionCheck
from lti_app.question_check.tasks import KEPT_FOR, check_next_question
from tests.support.browser import check_page
from tests.support.site import ICE, OFF_TOPIC
from tests.support.staff import mark

PASSAGE = (
    "The town grew quickly after the railway came, and its market drew farmers from all over the "
    "valley. Floods were common in spring, and few houses stood near the river.\n\nThe stone "
    "bridge was designed by Mara Quill, who had never built anything before. It still carries "
    "the <b>main road</b>, although lorries must now go round by the ford."
)
BRIDGE = ("Who designed the stone bridge?", "Mara Quill", 2, {"passage": PASSAGE})


def checking(quiz, user_id="teacher"):
    user = quiz.launch(user_id)
    user.visit(f"/quizzes/{quiz.id}/edit")
    user.follow("Check question 1")
    return user


def finished(site, user):
    while check_next_question(site.database):
        pass
    return user.get(user.page.url)


def test_a_check_shows_the_passage_and_the_class_and_follows_an_edit(site):
    quiz = site.place_quiz(BRIDGE)
    mark(site, quiz.submit("student-1", OFF_TOPIC), 0.25)
    teacher = checking(quiz)
    assert "Checking…" in teacher.page.text

    page = finished(site, teacher)
    shaded = page.soup.select_one(".shaded")
    assert shaded.get_text() == PASSAGE and shaded.mark.get_text() == "Mara Quill"
    assert [word.get_text() for word in shaded("b")] == ["stone", "bridge", "designed"]
    assert "right beside the question's own words" in page.text
    assert "Difficulty for your class 0.75" in page.text
    designers = checking(quiz, "designer").page.text
    assert "Difficulty for word matching" in designers and "your class" not in designers

    teacher.follow("Edit the question")
    teacher.submit("Save and check", {"prompt": "Did Mara Quill build it?", "passage": ""})
    text = finished(site, teacher).text
    assert "There is no passage" in text and "gives the reference away" in text
    assert "Difficulty for word matching" not in text


def test_discrimination_appears_once_enough_students_have_answered_two_questions(site):
    quiz = site.place_quiz(BRIDGE, ICE)
    for number in range(MIN_TO_CORRELATE):
        attempt_id = quiz.submit(f"student-{number + 1}", f"Builder {number}", f"Cause {number}")
        for question in (0, 1):
            mark(site, attempt_id, number % 2, question=question)
    text = finished(site, checking(quiz)).text
    assert "Difficulty for your class 0.50" in text and "Discrimination 1.00" in text


def test_a_check_that_kills_workers_is_given_up_and_can_be_asked_for_again(site):
    teacher = checking(site.place_quiz(ICE))

    def change(**values):
        with site.database.begin() as session:
            session.execute(update(QuestionCheck).values(**values))

    change(tries=MAX_GRADING_TRIES)
    assert "The check failed" in finished(site, teacher).text
    assert "Checking…" in teacher.submit("Check again").text
    assert "There is no passage" in finished(site, teacher).text

    change(created_at=now() - KEPT_FOR)
    assert not check_next_question(site.database)
    with site.database() as session:
        assert session.scalar(select(QuestionCheck)) is None


def test_the_page_fills_in_by_itself_and_is_accessible(site, page):
    quiz = site.place_quiz(BRIDGE)
    mark(site, quiz.submit("student-1", "Quill"), 1)
    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    page.get_by_role("link", name="Questions", exact=True).click()
    page.get_by_role("link", name="Check question 1").click()
    expect(page.get_by_text("Checking…")).to_be_visible()
    check_next_question(site.database)
    expect(page.locator(".shaded mark")).to_have_text("Mara Quill")
    page.get_by_text("All metrics").click()
    check_page(page, "question-check")


def test_the_prompt_is_not_said_to_give_nothing_away_beside_a_warning(site):
    quiz = site.place_quiz(BRIDGE, ICE)
    teacher = checking(quiz)
    text = finished(site, teacher).text
    assert "A text search leads to it" in text and "gives nothing away" not in text

    teacher.visit("/questions/2/check")
    assert "gives nothing away" in finished(site, teacher).text

from grader.types import Reason
from lti_app.models import Appeal, Draft, Participant, ReleasePolicy, Terms
from tests.support.assessing import assess, deliver, finish_learning
from tests.support.browser import check_page, open_tool
from tests.support.site import ICE, LEAVES, OFF_TOPIC

LIGHT = "Because ice is lighter."


def test_results_regrade_and_closing_pages_are_accessible_and_fit_a_phone(site, page):
    quiz = site.place_quiz(ICE, LEAVES, release=ReleasePolicy.WHEN_SURE, terms=Terms(attempts=3))
    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))

    def check(text, name):
        page.get_by_text(text).first.wait_for()
        check_page(page, name)

    def click(role, name):
        page.get_by_role(role, name=name, exact=True).first.click()

    check("No attempts yet", "results-empty")
    quiz.submit("student-1", OFF_TOPIC, OFF_TOPIC)
    ada = quiz.submit("student-1", ICE[1], f"{LEAVES[1]} {'x' * 90}")
    site.work()
    ben = assess(site, quiz.submit("student-2", LIGHT, "They are full of chlorophyll."), 0.5, 1)
    assess(site, quiz.submit("student-3", "Das Eis ist leichter.", ""), Reason.OTHER_LANGUAGE, 0)
    assess(site, quiz.submit("student-4", LIGHT, "The sun makes them so."), 1, Reason.UNSURE)
    deliver(quiz, {"student-2": 4})
    assess(site, ben, 1, 0.5, model="second")
    finish_learning(site)
    with site.database.begin() as session:
        session.add(Appeal(answer_id=4, message="I did say that it reflects green light."))
        session.add(Draft(participant=session.get(Participant, 2), number=2, texts={"1": "Air."}))

    page.reload()
    check("What waits", "results")
    click("link", "Compare")
    check("Identical answers with different grades", "results-identical")
    click("link", "Results")
    click("link", "Preview the regrade")
    check("would rise", "regrade")
    click("link", "Change scoring of question 2")
    check("How it is scored", "scoring")
    page.get_by_label("Drop it").check()
    click("button", "Preview")
    check("Preview: question 2 dropped", "scoring-preview")
    click("link", "Results")
    click("link", "Finalise")
    page.get_by_label("Esi Elderflower").uncheck()
    click("button", "Give zeros to those ticked")
    check("19 zeros given", "finalise")

    page.goto(page.url.replace(f"quizzes/{quiz.id}/finalise", f"results/{ada}"))
    page.get_by_label("Points").first.fill("1.5")
    click("button", "Save mark")
    check("Undo mark", "results-attempt")


def test_a_mark_is_changed_from_speedgrader(site, page):
    quiz = site.place_quiz(ICE)
    assess(site, quiz.submit("student-1", LIGHT), 0.5)
    deliver(quiz, {"student-1": 1})

    tool = open_tool(page, site.lms.speedgrader_url(quiz.activity.id, "student-1"))
    tool.get_by_label("Points").fill("2")
    tool.get_by_role("button", name="Save mark").click()
    tool.get_by_text("The mark is saved.").wait_for()
    deliver(quiz, {"student-1": 2})

    with page.expect_download() as download:
        tool.get_by_role("link", name="Results of Week 1").click()
        tool.get_by_role("button", name="Totals as CSV").click()
    assert download.value.suggested_filename == "Week-1-totals.csv"

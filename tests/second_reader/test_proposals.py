from playwright.sync_api import expect

from lti_app.models import Proposal, Wording
from tests.second_reader.steps import launch_in, run
from tests.support.browser import check_page
from tests.support.reader import completion, failure
from tests.support.site import ICE
from tests.support.students import rows

DRAFT = {
    "reference_1": ICE[1],
    "reference_2": "Ice has a lower density.",
    "reference_3": "Ice is </textarea> magic.",
    "mistake_1": {"text": "It holds air.", "feedback": "Clear ice floats too."},
    "mistake_2": {"text": " ", "feedback": ""},
    "mistake_3": {"text": "", "feedback": ""},
}
IDEAS = [
    {"text": "Water expands as it freezes.", "hint": "What happens to a full bottle?"},
    {"text": "Ice is less dense.", "hint": "Compare equal volumes."},
]
NEW_IDEAS = {f"idea_{number}": idea for number, idea in enumerate(IDEAS * 2, 1)}


def ask_for_drafts(quiz):
    teacher = quiz.launch("teacher")
    teacher.visit("/questions/1/edit")
    assert "Drafting" in teacher.submit("Save and draft more with AI").text
    return teacher


def test_a_teacher_edits_and_accepts_some_drafts(site, reader, page):
    quiz = site.place_quiz()
    quiz.submit("student-1", "A student's answer.")
    launch_in(page, quiz, "teacher")
    page.get_by_role("link", name="Questions").click()
    page.get_by_role("link", name="Edit").first.click()
    page.get_by_role("button", name="Save and draft more with AI").click()
    expect(page.get_by_role("heading", name="Drafting")).to_be_visible()
    reader.script.append(completion(NEW_IDEAS | DRAFT))
    run(site)
    assert "A student" not in str(reader.bodies)

    for label in ("Add idea 1", "Add idea 2", "Add reference 1", "Add mistake 1"):
        page.get_by_label(label).check()
    page.get_by_label("What to tell the student").fill("Ice without bubbles floats too.")
    check_page(page, "second-reader-drafts")
    assert len(rows(site, Wording)) == 1
    page.get_by_role("button", name="Add what is ticked").click()
    expect(page.get_by_text("Added 4 drafts to the question.")).to_be_visible()
    wording = rows(site, Wording)[-1]
    assert wording.ideas == [{**idea, "share": 0.5} for idea in IDEAS]
    assert wording.references == [ICE[1], "Ice has a lower density."]
    assert [w["feedback"] for w in wording.wrong_answers] == ["Ice without bubbles floats too."]
    assert rows(site, Proposal) == []


def test_a_question_keeps_its_own_ideas_and_is_offered_the_hints_that_it_lacks(site, reader):
    ideas = [{**IDEAS[0], "share": 0.25}, {**IDEAS[1], "share": 0.75, "hint": ""}]
    teacher = ask_for_drafts(site.place_quiz((*ICE, {"ideas": ideas})))
    reader.script.append(completion({"hint_1": "Unwanted.", "hint_2": "Weigh them.", **DRAFT}))
    run(site)
    assert "Unwanted" not in teacher.reload().text
    assert "Tick what you want" in teacher.submit("Add what is ticked").text
    teacher.submit("Add what is ticked", {"hints-0-ticked": True})
    assert rows(site, Wording)[-1].ideas == [ideas[0], {**ideas[1], "hint": "Weigh them."}]


def test_a_failure_says_why_and_drafts_never_overwrite_a_later_edit(site, reader):
    quiz = site.place_quiz()
    teacher = ask_for_drafts(quiz)
    reader.script.extend([failure(400), completion(NEW_IDEAS | DRAFT)])
    run(site)
    assert "Nothing was drafted. The server rejected" in teacher.reload().text
    teacher.submit("Try again")
    run(site)
    teacher.reload()

    colleague = quiz.launch("teacher")
    colleague.visit("/questions/1/edit")
    colleague.submit("Save", {"prompt": "Why do icebergs float?"})
    typed = {"references-0-ticked": True, "references-0-text": "My own words."}
    refused = teacher.submit("Add what is ticked", typed)
    assert (refused.status, "My own words." in refused.text) == (409, True)
    assert rows(site, Wording)[-1].references == [ICE[1]]

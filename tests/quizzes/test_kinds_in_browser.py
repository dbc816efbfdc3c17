import re

from playwright.sync_api import expect

from lti_app.models import Wording
from tests.support.browser import check_page, open_tool
from tests.support.kinds import BOILING, CAPITAL, edit, options, quiz_of
from tests.support.site import ICE, PlacedQuiz
from tests.support.students import rows

# The kind, the prompt, the reference, what the editor says, and a student's answer.
WRITTEN = [
    ("meaning", ICE[0], ICE[1], "The same meaning", ICE[1]),
    ("open", "Give an example of a mammal.", "e.g. a dog", "Any good answer", "A pangolin"),
    ("exact", "Give the past participle of “write”.", "written", "Exactly “written”", "wrote"),
    ("number", BOILING[0], "78 ± 2 °C", "A number from 76 to 80 °C", "78 °C"),
    (
        "list",
        "Name two renewable sources of energy.",
        "Any two of: solar, wind, tidal",
        "Any 2 of 3",
        "Wind and coal",
    ),
    ("formula", "Expand (x + 1)^2.", "x^2 + 2x + 1", "A formula equivalent", "1 + 2x + x^2"),
    (
        "code",
        "Write a Python function that doubles x.",
        "def double(x):\n    return 2 * x",
        "The same Python",
        "def double(x):\n    return x + x",
    ),
]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def write(page, prompt, reference, line):
    page.get_by_label("Prompt").fill(prompt)
    page.get_by_label("Reference An answer").fill(reference)
    expect(page.locator("#kind-line")).to_contain_text(line)


def test_a_quiz_of_all_eight_kinds_is_written_taken_and_marked(site, page):
    site.keep_working()
    frame = open_tool(page, site.lms.add_quiz_url("teacher"))
    frame.get_by_label("Title").fill("All sorts")
    for number, (_, prompt, reference, line, _) in enumerate(WRITTEN, 2):
        write(frame, prompt, reference, line)
        press(frame, "Save and add another")
        expect(frame.get_by_role("heading", name=f"Question {number}")).to_be_visible()
    write(frame, CAPITAL, "Paris", "The same meaning")
    frame.get_by_text("Change", exact=True).click()
    frame.get_by_label("Answer kind").first.select_option("choice")
    texts = frame.get_by_role("textbox", name="Option", exact=True)
    expect(texts.first).to_have_value("Paris")
    texts.last.fill("Lyon")
    frame.get_by_label("Feedback if it is chosen").last.fill("Too far south.")
    frame.get_by_label("Move this option up").last.click()
    expect(frame.locator("#try-options label")).to_have_text(["Lyon", "Paris"])
    expect(frame.locator("#kind-line")).to_contain_text("One of 2 options: “Paris”")
    frame.get_by_role("radio", name="Paris").check()
    press(frame, "Try it")
    expect(frame.locator("#tried .score")).to_have_text("1 / 1")
    press(frame, "Save and place in the course")
    expect(page.get_by_role("link", name="All sorts").first).to_be_visible()
    assert [each.kind for each in rows(site, Wording)] == [*(row[0] for row in WRITTEN), "choice"]

    quiz = PlacedQuiz(site, 1, site.lms.activities()[0])
    quiz.launch("teacher")
    page.goto(site.lms.launch_url(quiz.activity.id, "student-1"))
    boxes = page.get_by_role("textbox")
    for index, (kind, *_, text) in enumerate(WRITTEN):
        boxes.nth(index).fill(text)
        is_checked = boxes.nth(index).evaluate("box => box.spellcheck")
        assert is_checked == (kind in ("meaning", "open", "list"))
    expect(page.locator("answer-reading")).to_have_text(["Read as 78 °C", re.compile("Read as 1 ")])
    page.get_by_role("radio", name="Lyon").check()
    expect(page.get_by_text("Draft saved").first).to_be_visible()
    check_page(page, "kinds-take")
    press(page, "Submit answers")
    expect(page.get_by_text("Too far south.")).to_be_visible()
    expect(page.get_by_text("Being marked")).to_have_count(0)
    cards = page.locator("section[id^=answer-]")
    for index, score in {2: "0 / 1", 3: "1 / 1", 5: "1 / 1", 7: "0 / 1"}.items():
        expect(cards.nth(index).locator(".card-head .row")).to_have_text(score)
    expect(cards.nth(6)).to_contain_text("Your teacher will look at this")
    expect(page.locator("main")).not_to_contain_text(re.compile("Paris|written|tidal|2 \\* x"))
    check_page(page, "kinds-feedback")

    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    page.get_by_role("navigation", name="Quiz").get_by_role("link", name="Mark").click()
    for number, cause in [(2, "matches no reference"), (5, "not among"), (7, "The code differs")]:
        follow(page, f"Mark question {number}")
        expect(page.locator(".reasons")).to_contain_text(cause)
        if number == 7:
            check_page(page, "kinds-marking")
        page.wait_for_selector("marking-keys[ready]")
        press(page, "Give 1 point")
        expect(page.locator("#last")).to_contain_text("You gave 1 / 1")
        follow(page, "All sorts")
    for tab, text in [("Insight", "Options chosen"), ("Questions", "Marked as")]:
        follow(page, tab)
        expect(page.get_by_text(text).first).to_be_visible()
        check_page(page, f"kinds-{tab.lower()}")
    follow(page, "Edit question 8")
    expect(page.locator("#kind-line")).to_contain_text("One of 2 options")
    expect(page.get_by_label("Reference An answer")).to_be_hidden()
    check_page(page, "kinds-choice")
    site.work()
    assert quiz.score("student-1") == 6


def test_a_changed_setting_is_kept_through_edits_other_kinds_and_a_reload(site, page):
    quiz = site.place_quiz((*BOILING, 2))
    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    follow(page, "Questions")
    follow(page, "Edit question 1")
    line, kind = page.locator("#kind-line"), page.locator("[name=kind]")
    expect(page.get_by_text("Suggested instead: The number 78 °C")).to_be_visible()
    check_page(page, "kinds-existing")
    press(page, "Use the suggestion")
    expect(line).to_contain_text("The number 78 °C")
    expect(page.locator("summary", has_text="Ideas")).to_be_hidden()
    write(page, "Complete the table.", "76-80", "from 76 to 80")
    press(page, "Confirm it")
    expect(page.get_by_text("Unconfirmed")).to_have_count(0)

    page.get_by_text("Change", exact=True).click()
    kind.select_option("")
    write(page, BOILING[0], "100 °C", "The number 100 °C")
    page.get_by_label("Tolerance, %").fill("10")
    expect(line).to_contain_text("from 90 to 110 °C")
    check_page(page, "kinds-number")
    write(page, BOILING[0], "very hot", "“very hot”")
    expect(kind).to_have_value("number")
    kind.select_option("choice")
    expect(page.locator("[name=option_text]").first).to_have_value("very hot")
    press(page, "Add “True” and “False”")
    expect(line).to_contain_text("of 3 options")
    page.reload()
    expect(line).to_contain_text("of 3 options: “very hot”")
    kind.select_option("number")
    write(page, BOILING[0], "200 °C", "from 180 to 220 °C")


def test_chosen_options_survive_a_second_device_and_an_edit_while_offline(site, page):
    typed = options("*Paris", "*Paname", "Lyon", choice_several=True)
    quiz = quiz_of(site, CAPITAL, **typed)
    url, saved = site.lms.launch_url(quiz.activity.id, "student-1"), "Draft saved"
    other = page.context.new_page()
    page.goto(url)
    expect(page.get_by_label("Lyon")).to_be_visible()
    other.goto(url)
    for text in ("Paname", "Paris"):
        other.get_by_label(text).check()
    expect(other.locator("[data-status]")).to_have_text(saved)
    other.close()
    page.get_by_label("Lyon").check()
    press(page, "Use the other draft")
    expect(page.locator("label:has(:checked)")).to_have_text(["Paris", "Paname"])
    expect(page.locator("[data-status]")).to_have_text(saved)

    page.route("**/draft", lambda route: route.abort())
    page.get_by_label("Paris").uncheck()
    expect(page.locator("[data-status]")).to_contain_text("kept in this browser")
    edit(quiz, **options("*Paris", "*Lutetia", "Lyon"))
    page.goto(url)
    expect(page.locator("label:has(:checked)")).to_have_text(
        re.compile(r"^\s*Paname\s+Your earlier")
    )

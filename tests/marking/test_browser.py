from playwright.sync_api import expect

from grader.types import Finding, Verdict
from lti_app.models import ReleasePolicy
from tests.marking.classes import UNSURE, Said, marks, seed, start_marking
from tests.marking.keys import open_in_browser, press
from tests.marking.rubrics import QUESTION, half_right
from tests.support.assessing import deliver, finish_learning
from tests.support.browser import check_page, open_tool
from tests.support.site import ICE, LEAVES, OFF_TOPIC

# What Moodle's embedded frame has of a 1366 by 768 screen.
MOODLE_FRAME = {"width": 1000, "height": 520}


def test_a_teacher_marks_a_group_from_the_keyboard_and_the_gradebook_follows(site, page):
    quiz = site.place_quiz()
    texts = [OFF_TOPIC, OFF_TOPIC, OFF_TOPIC.lower(), OFF_TOPIC.removesuffix(".")]
    for number, text in enumerate(texts, 1):
        quiz.submit(f"student-{number}", text)
    site.work()
    site.skip_waiting()
    site.work()

    frame = open_tool(page, quiz.url("teacher"))
    frame.get_by_role("link", name="Mark", exact=True).press("Enter")
    frame.get_by_role("link", name="Mark question 1").press("Enter")
    expect(frame.locator("#shown-title")).to_have_text("4 like answers")
    frame.wait_for_selector("marking-keys[ready]")
    odd = frame.locator("#shown .answer").nth(2).inner_text()
    page.keyboard.type("ggg c")
    page.keyboard.type("Think about 2 densities.")
    page.keyboard.press("Escape")
    press(page, frame, "1")

    expect(frame.locator("#shown .answer")).to_have_text([odd])
    expect(frame.locator("#last")).to_contain_text("1 / 2 to 3 answers")
    quiz.submit("student-5", ICE[1])
    site.work()
    page.keyboard.type("qm0.5")
    expect(frame.get_by_label("Comment C")).to_have_value("Think about 2 densities.")
    press(page, frame, "Enter")
    expect(frame.locator("#shown .answer")).to_have_text([ICE[1]])
    press(page, frame, "0")
    press(page, frame, "u")
    press(page, frame, "b")
    expect(frame.locator("#verdict")).to_contain_text("You gave 0.5 / 2")
    press(page, frame, "Enter")
    press(page, frame, "Enter")

    site.work()
    expect(frame.get_by_text("a person has marked every answer")).to_be_visible()
    scores = [*(0.5 if text == odd else 1 for text in texts), 2]
    deliver(quiz, {f"student-{number}": score for number, score in enumerate(scores, 1)})


def test_fast_or_held_keys_mark_only_the_answer_on_screen_and_can_be_switched_off(site, page):
    quiz = site.place_quiz()
    first, second, third = seed(quiz, *(Said(f"answer {n}", 1, UNSURE) for n in range(3)))
    open_in_browser(page, quiz, first)
    # One key while the mark is being saved, and one the moment the next answer arrives.
    page.evaluate("""() => {
        const press = (key) => document.body.dispatchEvent(
            new KeyboardEvent("keydown", { key, bubbles: true }));
        new MutationObserver((_, observer) => { press("2"); observer.disconnect(); })
            .observe(document.documentElement, { childList: true });
        document.addEventListener("submit", () => setTimeout(press, 0, "2"), { once: true });
    }""")
    page.keyboard.down("0")
    page.wait_for_selector(f"marking-keys[ready] [data-answer='{second}']")
    page.keyboard.down("0")
    page.keyboard.up("0")
    page.keyboard.press("?")
    page.keyboard.press("1")
    page.get_by_role("button", name="Switch them off").click()
    page.wait_for_selector(".no-shortcuts marking-keys[ready]")
    assert marks(site) == {first: 0}

    page.keyboard.press("0")
    press(page, page, "Enter")
    page.get_by_label("Other").fill("0.5")
    page.keyboard.press("Escape")
    press(page, page, "Enter")
    assert marks(site) == {first: 0, second: 1, third: 0.25}


def test_the_marking_pages_are_accessible_and_fit_a_phone(site, page):
    ideas = [
        {"text": "Ice is less dense than water", "share": 0.5, "hint": ""},
        {"text": "Hydrogen bonds hold its molecules apart", "share": 0.5, "hint": ""},
    ]
    quiz = site.place_quiz((*ICE, {"ideas": ideas}), tolerance=0)
    found = (
        Finding(ideas[0]["text"], Verdict.FOUND, ((0, 14),)),
        Finding(ideas[1]["text"], Verdict.MISSING),
    )
    like = ["Ice is lighter than water.", "Ice is lighter than water.", "ice is lighter than water"]
    *_, grouped = seed(
        quiz,
        *(Said(f"It has {n} bubbles of air in it.", expected_error=0.1) for n in range(7)),
        *(Said(text, 0.5, UNSURE, 1, 0.01, found) for text in like),
    )
    assistant = start_marking(quiz, "assistant")
    assistant.submit("Skip")
    for _ in range(3):
        assistant.submit("Give 1 point", {"comment": "Say why ice is less dense."})

    open_in_browser(page, quiz, grouped)
    check_page(page, "marking-group")
    page.keyboard.press("?")
    check_page(page, "marking-keys")
    page.keyboard.press("Escape")
    press(page, page, "Enter")
    expect(page.get_by_text("Give your own mark")).to_be_visible()
    check_page(page, "marking-random-check")
    while page.locator("#marking").count():
        press(page, page, "2")
    finish_learning(site)
    expect(page.get_by_text("Your part is done")).to_be_visible()
    check_page(page, "marking-done")
    press(page, page, "a")
    check_page(page, "marking-answers")
    page.get_by_role("link", name="Week 1").click()
    page.get_by_text("Divide the queue").click()
    check_page(page, "marking-index")
    page.get_by_role("link", name="Insight").click()
    expect(page.get_by_text("Ideas most often missed")).to_be_visible()
    check_page(page, "insight")


def test_one_key_gives_a_step_less_or_more_than_the_suggestion(site, page):
    quiz = site.place_quiz((*ICE[:2], 5), tolerance=0)
    first, second = seed(quiz, Said("Light.", 1, UNSURE), Said("Cold.", 0.6))
    open_in_browser(page, quiz, first)
    page.keyboard.press("+")
    press(page, page, "-")
    press(page, page, "+")
    assert marks(site) == {first: 0.9, second: 0.7}


def test_a_rubric_is_ticked_added_to_and_changed_midway(site, page):
    quiz = site.place_quiz(QUESTION, tolerance=0)
    texts = [
        "It is lighter, as its bonds push it apart.",
        "It is lighter and has a lattice.",
        "Hm.",
    ]
    errors = zip(texts, (0.5, 0.4, 0.3), strict=True)
    first, second, third = seed(quiz, *(half_right(t, expected_error=e) for t, e in errors))
    page.set_viewport_size(MOODLE_FRAME)
    open_in_browser(page, quiz, first)
    check_page(page, "marking-rubric")
    form = page.locator("#marking").bounding_box()
    assert form["y"] + form["height"] + page.evaluate("scrollY") <= MOODLE_FRAME["height"]
    page.keyboard.type("kli")
    expect(page.locator("#by-rubric")).to_contain_text("Give 1")
    page.keyboard.type("i")
    expect(page.locator("#by-rubric")).to_contain_text("Give 3")
    press(page, page, "Enter")

    page.keyboard.type("lcKeep going.")
    page.keyboard.press("Escape")
    page.evaluate("""() => {
        const text = document.querySelector("#shown .answer").firstChild;
        getSelection().setBaseAndExtent(text, 18, text, 31);
    }""")
    page.keyboard.press("n")
    expect(page.get_by_label("What it says")).to_have_value("has a lattice")
    check_page(page, "marking-new-item")
    page.get_by_role("button", name="Add").click()
    page.wait_for_selector("marking-keys[ready]")
    expect(page.get_by_label("has a lattice")).to_be_checked()
    expect(page.get_by_label("Comment C")).to_have_value("Keep going.")
    expect(page.locator("#by-rubric")).to_contain_text("Give 2")
    press(page, page, "Enter")
    page.keyboard.press(".")
    press(page, page, "3")
    assert marks(site) == {first: 0.75, second: 0.5, third: 0.875}

    page.keyboard.press("b")
    page.get_by_role("link", name="Edit it").click()
    page.get_by_label("Penalty").first.fill("50")
    check_page(page, "question-rubric")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Question saved")).to_be_visible()
    finish_learning(site)
    page.get_by_role("link", name="Mark", exact=True).click()
    page.get_by_role("link", name="Preview the regrade").click()
    expect(page.get_by_text("0 grades would rise and 2 would drop")).to_be_visible()
    page.get_by_role("button", name="Apply all").click()
    expect(page.get_by_text("Regraded 2 answers")).to_be_visible()
    assert marks(site) == {first: 0.5, second: 0.25, third: 0.875}


def test_a_quiz_is_marked_until_done_while_the_grader_learns(site, page):
    quiz = site.place_quiz(ICE, LEAVES, release=ReleasePolicy.AFTER_REVIEW, tolerance=0.2)
    ice = ["It is less dense than water", "Its density is lower", "It is very cold", "It is white"]
    leaves = ["Chlorophyll reflects green", "Because of chlorophyll", "They grow", "It is summer"]
    for number in range(12):
        ending = ["", ", I think.", " in fact."][number // 4]
        quiz.submit(f"student-{number + 1}", ice[number % 4] + ending, leaves[number % 4] + ending)
    site.work()
    site.keep_working()

    frame = open_tool(page, quiz.url("teacher"))
    frame.get_by_role("link", name="Start marking").click()
    expect(frame.locator("#progress")).to_contain_text("more mark")
    while frame.wait_for_selector("marking-keys[ready] :is(#marking, #done h2:not(.working))"):
        if frame.locator("#marking").count():
            text = frame.locator("#shown .answer").first.inner_text()
            press(page, frame, "f" if text.startswith((*ice[:2], *leaves[:2])) else "0")
        elif frame.get_by_role("link", name="Continue").count():
            press(page, frame, "Enter")
        else:
            break
    expect(frame.locator("#done h2")).to_contain_text("Done: totals are probably within")
    assert len(marks(site)) < 24
    frame.locator("#done .primary").click()
    frame.get_by_role("button", name="Release all", exact=True).click()
    expect(frame.get_by_text("Released", exact=True)).to_have_count(12)

"""The marking screen in a browser."""


def press(page, frame, key):
    """Press a key that leaves the screen, and wait until the next one takes keys."""
    screen = frame.wait_for_selector("marking-keys[ready]")
    page.keyboard.press(key)
    screen.wait_for_element_state("hidden")
    frame.wait_for_selector("marking-keys[ready]")


def open_in_browser(page, quiz, answer_id):
    page.goto(quiz.site.lms.launch_url(quiz.activity.id, "teacher"))
    key = page.wait_for_selector("body[data-launch] .tabs").evaluate("document.body.dataset.launch")
    page.goto(f"{quiz.site.url}/l/{key}/answers/{answer_id}/marking")
    page.wait_for_selector("marking-keys[ready]")

"""Launches in Chromium with its "block third-party cookies" setting on.

That setting leaves a frame its own storage, kept apart for each site that embeds it. With storage
partitioning switched off, as in older browsers, it denies the frame all storage.
"""

import json
from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from lti_app.lti.registration import invite
from tests.support.browser import check_page, open_tool
from tests.support.site import ICE, LEAVES
from tests.support.staff import mark

BLOCK_THIRD_PARTY_COOKIES = {"profile": {"cookie_controls_mode": 1}}
WHAT_IS_KEPT = """() => {
  document.cookie = "probe=1; SameSite=None; Secure";
  const cookies = document.cookie.includes("probe");
  let storage = true;
  try { sessionStorage.length; } catch { storage = false; }
  return { cookies, storage };
}"""


@pytest.fixture
def has_storage():
    return True


@pytest.fixture
def strict(chromium, tmp_path, has_storage):
    """A browser with that setting. Its test fails if a script does, or a URL holds a secret."""
    driver, options = chromium
    profile = tmp_path / "profile" / "Default"
    profile.mkdir(parents=True)
    (profile / "Preferences").write_text(json.dumps(BLOCK_THIRD_PARTY_COOKIES))
    off = "" if has_storage else ",ThirdPartyStoragePartitioning"
    arguments = [a + off if a.startswith("--disable-features") else a for a in options["args"]]
    context = driver.launch_persistent_context(profile.parent, **{**options, "args": arguments})
    context.set_default_timeout(60_000)
    errors, urls, secrets = [], [], set()

    def note(request):
        urls.append(request.url)
        secrets.add(request.headers.get("x-launch-token"))
        if request.is_navigation_request():
            form = parse_qs(request.post_data or "")
            secrets.update(form.get("id_token", []), form.get("secret", []))

    context.on("request", note)
    context.on("weberror", lambda error: errors.append(error.error))
    yield context
    context.close()
    secrets.discard(None)
    assert secrets
    assert not errors
    assert not [url for url in urls if any(secret in url for secret in secrets)]


def submit(frame, text):
    frame.get_by_role("textbox").fill(text)
    frame.get_by_role("button", name="Submit answers").click()
    expect(frame.get_by_text("Attempt 1 · submitted")).to_be_visible()


def reload(frame):
    frame.evaluate("window.isOld = true; location.reload()")
    frame.wait_for_function("() => !window.isOld && document.body?.dataset.launch")


@pytest.mark.parametrize(
    ("manner", "has_storage"),
    [("canvas", False), ("moodle", True)],
    ids=["platform storage alone", "session storage alone"],
)
def test_a_student_is_graded_in_a_frame_without_cookies_and_may_reload_it(
    site, strict, has_storage
):
    quiz = site.place_quiz(ICE)
    frame = open_tool(strict.new_page(), quiz.url("student-1"))
    assert frame.evaluate(WHAT_IS_KEPT) == {"cookies": False, "storage": has_storage}

    reload(frame)
    submit(frame, ICE[1])
    site.work()
    reload(frame)
    expect(frame.get_by_text("This score was sent to the gradebook").last).to_be_visible()
    assert quiz.score("student-1") == 2
    assert not strict.cookies(site.url)


@pytest.mark.parametrize("has_storage", [False])
def test_a_launch_asks_again_when_the_platforms_storage_misses_a_message(site, strict):
    strict.add_init_script("""if (name === "post_message_forwarding") {
      addEventListener("message", (event) => event.stopImmediatePropagation(), { once: true });
    }""")
    frame = open_tool(strict.new_page(), site.place_quiz(ICE).url("student-1"))
    expect(frame.get_by_text(ICE[0])).to_be_visible()


@pytest.mark.parametrize("manner", ["moodle"])
def test_two_quizzes_in_two_tabs_stay_apart(site, strict):
    ice, leaves = site.place_quiz(ICE), site.place_quiz(LEAVES, title="Week 2")
    first, second = (open_tool(strict.new_page(), quiz.url("student-1")) for quiz in (ice, leaves))
    reload(first)
    submit(second, LEAVES[1])
    submit(first, ICE[1])
    site.work()
    assert (ice.score("student-1"), leaves.score("student-1")) == (2, 3)


@pytest.mark.parametrize(("manner", "has_storage"), [("moodle", False)])
def test_a_frame_that_may_keep_nothing_offers_a_new_window(site, strict):
    quiz, page = site.place_quiz(ICE), strict.new_page()
    page.goto(quiz.url("student-1"))
    with strict.expect_page() as opened:
        page.frame_locator("#tool").get_by_role("button", name="Open in a new window").click()
    window = opened.value
    submit(window, ICE[1])
    # The same probe succeeds outside a frame, so it is the setting that stops it in one.
    assert window.evaluate(WHAT_IS_KEPT) == {"cookies": True, "storage": True}
    site.work()
    assert quiz.score("student-1") == 2


@pytest.mark.both_manners
def test_a_teacher_writes_and_places_a_quiz_in_a_frame_without_cookies(site, strict):
    page = strict.new_page()
    frame = open_tool(page, site.lms.add_quiz_url())
    for name, text in {"title": "Ice", "prompt": ICE[0], "reference": ICE[1]}.items():
        frame.fill(f"[name={name}]", text)
    frame.get_by_role("button", name="Save and place").click()
    page.wait_for_url(site.lms.course_url("teacher"))
    assert [activity.title for activity in site.lms.activities()] == ["Ice"]


def test_the_pages_of_installing_are_accessible(bare_site, page):
    with bare_site.database.begin() as session:
        link = invite(session, bare_site.settings)
    page.goto(link)
    check_page(page, "register")
    typed = {"site_url": bare_site.lms.base_url, "client_id": "abc", "deployment_id": "1"}
    for name, text in typed.items():
        page.fill(f"[name={name}]", text)
    page.get_by_role("button", name="Register").click()
    expect(page.get_by_role("heading", name="Shortmark is registered")).to_be_visible()
    check_page(page, "registered")
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("used or expired")
    check_page(page, "error")
    page.goto(bare_site.url)
    check_page(page, "message")


@pytest.mark.parametrize("manner", ["moodle"])
def test_the_pages_of_people_copies_and_the_gradebook_are_accessible(site, page):
    quiz = site.place_quiz(ICE)
    attempts = [quiz.submit(f"student-{n}", f"Answer {n}") for n in (1, 2, 3)]
    site.lms.edit_grade(quiz.activity.id, "student-1", 1)
    site.lms.unenrol("student-2")
    for attempt in attempts:
        mark(site, attempt, 1)
    site.deliver()
    quiz.launch("assistant")

    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    for link, shown in {"Gradebook": "Refused", "People": "Make teacher"}.items():
        page.get_by_role("link", name=link, exact=True).click()
        expect(page.get_by_text(shown, exact=True)).to_be_visible()
        check_page(page, link.lower())

    (copy,) = site.lms.activities(site.lms.copy_course())
    page.goto(site.lms.launch_url(copy.id, "teacher"))
    expect(page.get_by_role("heading", name="This quiz is a copy")).to_be_visible()
    check_page(page, "confirm-copy")

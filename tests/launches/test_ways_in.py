"""Ways into a course that has no activity yet."""

import pytest
from playwright.sync_api import expect

from lti_app.lti.registration import invite
from tests.support.browser import check_page


@pytest.fixture
def site(bare_site):
    """Installed by dynamic registration, so the LMS offers only what Shortmark asked for."""
    with bare_site.database.begin() as session:
        link = invite(session, bare_site.settings)
    admin = bare_site.user()
    admin.open(bare_site.lms.admin_url())
    admin.submit("Register", {"link": link})
    bare_site.lms.update_tool(enabled=True)
    return bare_site


@pytest.mark.both_manners
def test_a_teacher_gets_from_an_empty_course_to_importing_and_places_nothing(site, page):
    page.goto(site.lms.course_url("teacher"))
    expect(page.get_by_text("There are no activities yet.")).to_be_visible()
    page.get_by_role("link", name="Shortmark" if site.manner == "canvas" else "Add a quiz").click()
    tool = page.frame_locator("#tool")
    if site.manner == "moodle":
        expect(tool.get_by_role("heading", name="New quiz")).to_be_visible()
        expect(tool.get_by_role("link", name="Import from the LMS")).to_be_visible()
        tool.get_by_role("link", name="Quizzes").click()
    expect(tool.get_by_text("This course has no quizzes yet.")).to_be_visible()
    check_page(page, f"empty-course-{site.manner}")
    tool.get_by_role("link", name="Import from the LMS").click()
    expect(tool.locator("input[type=file]")).to_be_attached()
    assert site.lms.activities() == []


def test_students_are_not_shown_the_link_and_its_address_shows_them_no_quiz(site):
    site.place_quiz(title="Not for them")
    for user_id in ("student-1", "observer"):
        user = site.user()
        assert "Shortmark" not in user.open(site.lms.course_url(user_id)).text
        page = user.launch(site.lms.navigation_url(user_id)).page
        assert "open from the course's Assignments" in page.text
        assert user.visit("/quizzes").status == 403
    for user_id in ("teacher", "assistant", "designer", "admin"):
        assert "Not for them" in site.user().open(site.lms.navigation_url(user_id)).text


def test_canvas_json_has_the_link_for_staff_alone(bare_site):
    config = bare_site.app.test_client().get("/lti/canvas.json").json
    placements = {p["placement"]: p for p in config["extensions"][0]["settings"]["placements"]}
    link = placements["course_navigation"]
    assert (link["message_type"], link["visibility"]) == ("LtiResourceLinkRequest", "admins")

from dataclasses import replace

import pytest
from sqlalchemy import func, select, update

from lti_app.core.clock import now
from lti_app.lti.http import UnsafeAddress, check_address, names_loopback
from lti_app.models import Course, Invitation, Platform
from tests.support.site import ICE


@pytest.fixture
def link(bare_site, shortmark):
    return shortmark("platform", "invite").stdout.strip()


def paste(site, link):
    admin = site.user()
    admin.open(site.lms.admin_url())
    return admin.submit("Register", {"link": link})


def activate(site):
    site.lms.update_tool(enabled=True)


def gets_a_grade(site):
    quiz = site.place_quiz()
    quiz.submit("student-1", ICE[1])
    site.work()
    return quiz.score("student-1") == 2


@pytest.mark.both_manners
def test_pasting_one_link_installs_shortmark_once(bare_site, link, shortmark):
    assert "Shortmark is registered" in paste(bare_site, link).text
    activate(bare_site)
    assert gets_a_grade(bare_site)
    assert "Ada Acorn" in bare_site.place_quiz().launch("teacher").visit("/people").text

    again = paste(bare_site, link)
    assert (again.status, "invitation" in again.text) == (403, True)
    (registration,) = bare_site.lms.registrations()
    entry = f"Registered platform 1: {registration.issuer}, client id {registration.client_id}."
    assert shortmark("admin", "audit").stdout.count(entry) == 1


def test_reloading_platforms_makes_no_second_invitation(bare_site, shortmark, page):
    password = shortmark("admin", "add", "Olive").stdout.strip()
    page.goto(f"{bare_site.url}/admin")
    page.get_by_label("Name").fill("olive")
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name="Platforms").click()
    page.get_by_role("button", name="Make a link").click()
    link = page.locator("code.secret").inner_text()
    page.reload()
    assert link not in page.content()
    assert shortmark("admin", "invitations").stdout.count("Open") == 1
    assert "registers one Canvas or Moodle" in bare_site.user().open(link).text


def test_registering_needs_a_live_invitation(bare_site, link):
    assert paste(bare_site, f"{bare_site.url}/lti/register").status == 403
    with bare_site.database.begin() as session:
        session.execute(update(Invitation).values(expires_at=now()))
    assert paste(bare_site, link).status == 403
    assert bare_site.lms.registrations() == []


def test_loopback_is_refused_unless_allowed_and_the_invitation_is_not_spent(bare_site, link):
    config = bare_site.app.config
    allowing = config["SETTINGS"]
    config["SETTINGS"] = replace(allowing, allow_loopback=False)
    assert "SHORTMARK_ALLOW_LOOPBACK" in paste(bare_site, link).text
    config["SETTINGS"] = allowing
    assert paste(bare_site, link).status == 200


@pytest.mark.parametrize(
    "url",
    [
        "http://lms.example/config",
        "ftp://lms.example/",
        "https://user@lms.example/",
        "https://lms.example:port/",
        "https://[::1]/",
        "https://[::ffff:127.0.0.1]/",
        "https://2130706433/",
        "https://localhost/",
        "https://[fe80::1]/",
        "https://0.0.0.0/",
        "",
    ],
)
def test_only_https_addresses_of_other_machines_pass(url):
    with pytest.raises(UnsafeAddress):
        check_address(url, allow_loopback=False, resolve=False)


@pytest.mark.parametrize("manner", ["moodle"])
def test_a_moodle_teacher_gets_the_values_to_copy_and_brings_back_moodles(
    bare_site, link, shortmark
):
    teacher = bare_site.user()
    shown = teacher.open(link).soup
    values = {dt.text: dt.find_next("dd").text for dt in shown.select("dt")}
    registration = bare_site.lms.register_tool(
        values["Initiate login URL"], [values["Redirection URI(s)"]], values["Public keyset"]
    )
    typed = {"client_id": registration.client_id, "deployment_id": registration.deployment_id}
    refused = teacher.submit("Register", {**typed, "site_url": "moodle.example"})
    assert (refused.status, registration.client_id in refused.html) == (400, True)
    teacher.submit("Register", {"site_url": registration.issuer + "/"})
    assert gets_a_grade(bare_site)
    assert teacher.open(link).status == 403
    assert "Registered platform 1" in shortmark("admin", "audit").stdout


def test_canvas_json_places_quizzes_only_where_they_can_be_graded(bare_site):
    config = bare_site.app.test_client().get("/lti/canvas.json").json
    assert config["oidc_initiation_url"] == f"{bare_site.url}/lti/login"
    assert config["custom_fields"]["due_at"] == "$Canvas.assignment.dueAt.iso8601"
    placements = {p["placement"] for p in config["extensions"][0]["settings"]["placements"]}
    assert "assignment_selection" in placements
    assert "editor_button" not in placements


def test_the_command_line_registers_an_lms(bare_site, shortmark):
    url = bare_site.url
    lms = bare_site.lms.register_tool(f"{url}/lti/login", [f"{url}/lti/launch"], f"{url}/lti/jwks")
    options = [f"--{name.replace('_', '-')}={value}" for name, value in vars(lms).items()]
    refused = shortmark("platform", "add", *options, "--jwks-url=http://lms.example/")
    assert (refused.exit_code, "must be an https address" in refused.stderr) == (2, True)
    assert shortmark("platform", "add", *options).exit_code == 0
    assert lms.client_id in shortmark("platform", "list").stdout
    assert gets_a_grade(bare_site)


@pytest.mark.both_manners
def test_linking_a_reinstall_strands_no_quiz_old_or_new(site, shortmark):
    old = site.place_quiz(title="Before")
    old.submit("student-1", ICE[1])
    site.work()
    site.lms.update_tool(enabled=False)
    site.lms.move_activities(site.install().client_id)
    assert "link the new registration" in old.launch("teacher").page.text
    new = site.place_quiz(title="After")
    new.submit("student-1", ICE[1])

    assert shortmark("platform", "link", "2", "1").exit_code == 0
    assert "Ada Acorn" in old.launch("teacher").page.text
    old.submit("student-2", ICE[1])
    site.work()
    assert (old.score("student-1"), old.score("student-2"), new.score("student-1")) == (2, 2, 2)
    assert new.launch("teacher").page.url.endswith(f"/quizzes/{new.id}/results")
    with site.database() as session:
        assert session.scalar(select(func.count(Course.id))) == 1
        assert session.get(Platform, 2).linked_to_id == 1
    assert shortmark("platform", "link", "1", "2").exit_code == 2


def test_only_a_name_that_needs_no_lookup_counts_as_loopback():
    hosts = ["localhost", "moodle.localhost:8080", "127.0.0.1", "[::1]", "moodle.test", "[", ""]
    assert [names_loopback(f"https://{host}/") for host in hosts] == [True] * 4 + [False] * 3

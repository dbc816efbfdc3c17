import re
from datetime import timedelta

import requests
from playwright.sync_api import expect
from sqlalchemy import select, update

from lti_app.admin.operators import MAX_TRIES
from lti_app.core.clock import now
from lti_app.models import Course, Delivery, DeliveryState, Operator, SignIn, SignInTry
from tests.support.assessing import assess
from tests.support.browser import check_page


def add_operator(shortmark):
    return shortmark("admin", "add", "Olive").stdout.strip()


def sign_in(site, password, name="olive"):
    user = site.user()
    user.open(f"{site.url}/admin")
    user.submit("Sign in", {"name": name, "password": password})
    return user


def refused_delivery(site, quiz):
    assess(site, quiz.submit("student-1", "It is less dense."), 1)
    with site.database.begin() as session:
        failed = {"state": DeliveryState.FAILED, "cause": "The course has ended."}
        session.execute(update(Delivery).values(failed))


def test_there_is_no_default_credential_and_guessing_is_stopped(site, shortmark):
    assert "no operator yet" in site.user().open(f"{site.url}/admin").text
    password = add_operator(shortmark)
    with site.database() as session:
        assert session.scalar(select(Operator.password_hash)).startswith("scrypt:")

    assert sign_in(site, password, name="admin").page.status == 403
    assert [sign_in(site, "wrong").page.status for _ in range(MAX_TRIES)] == [403] * MAX_TRIES
    assert sign_in(site, password).page.status == 429
    with site.database.begin() as session:
        session.execute(update(SignInTry).values(created_at=now() - timedelta(minutes=16)))
    operator = sign_in(site, password)
    assert operator.follow("Audit log").text.count("Gave a wrong password") == MAX_TRIES

    add_operator(shortmark)
    assert operator.reload().url.endswith("/admin/sign-in")


def test_every_page_needs_a_live_sign_in_and_every_form_its_token(site, shortmark):
    site.place_quiz()
    operator = sign_in(site, add_operator(shortmark))
    token = operator.page.soup.select_one("[name=launch_token]")["value"]
    rules = [
        (re.sub("<.*?>", "1", rule.rule), "POST" if "POST" in rule.methods else "GET")
        for rule in site.app.url_map.iter_rules()
        if rule.endpoint.startswith("admin.") and "sign-in" not in rule.rule
    ]
    assert len(rules) > 15
    for path, method in rules:
        stranger = requests.request(method, site.url + path, data={"launch_token": token})
        assert stranger.url.endswith("/admin/sign-in"), path
        if method == "POST":
            assert operator.post(path, {"launch_token": "another"}).status == 403, path

    foreign = requests.post(f"{site.url}/admin/sign-in", headers={"Sec-Fetch-Site": "cross-site"})
    assert "another site" in foreign.text
    with site.database.begin() as session:
        session.execute(update(SignIn).values(expires_at=now()))
    assert operator.get("/admin").url.endswith("/admin/sign-in")


def test_an_lms_administrator_reaches_only_their_own_institution(site, shortmark):
    ours = site.place_quiz(title="Ours")
    elsewhere = site.beside("moodle")
    elsewhere.install()
    theirs = elsewhere.place_quiz(title="Theirs")
    site.place_quiz(course_id=site.lms.add_course("Geology", students=1))
    refused_delivery(site, theirs)
    with site.database.begin() as session:
        session.get(Course, 2).title = "Far away"
    shortmark("model", "settings", 2, "--every", 77)

    admin = ours.launch("admin")
    admin.visit("/model")
    assert "Far away" not in admin.follow("Admin console").text
    admin.follow("Geology")
    assert "settings are saved" in admin.submit("Save", {"every": 50}).text
    assert "must be from 10" in admin.submit("Save", {"every": 3}).text
    log = admin.follow("Audit log").text
    assert "every 50 marks" in log
    assert "every 77 marks" not in log
    assert "Theirs" not in admin.follow("Queues").text
    assert "Theirs" in theirs.launch("admin").visit("/admin/queues").text
    assert admin.visit("/admin/courses/2/model").status == 404
    assert admin.send("/admin/courses/2/model/settings").status == 404
    assert admin.send("/admin/resend", quiz=theirs.id).status == 404

    teacher = ours.launch("teacher")
    assert teacher.visit("/model").status == 200
    for path in ("/admin", "/admin/audit", "/admin/courses/3/model"):
        assert teacher.visit(path).status == 403
    for path in ("settings", "import", "uploads", "cancel"):
        assert teacher.send(f"/model/{path}").status == 403
    assert ours.launch("assistant").visit("/model").status == 403


def test_an_operator_invites_a_platform_resends_scores_and_signs_out(site, shortmark, page):
    refused_delivery(site, site.place_quiz())
    password = add_operator(shortmark)
    assert "The course has ended." in shortmark("admin", "deliveries").stdout
    page.goto(f"{site.url}/admin")
    check_page(page, "admin-sign-in")
    page.get_by_label("Name").fill("olive")
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    check_page(page, "admin-courses")

    page.get_by_role("table").get_by_role("link").click()
    page.get_by_role("button", name="Retrain").click()
    expect(page.get_by_role("alert")).to_contain_text("at least 15 marked answers")
    check_page(page, "admin-model")

    page.get_by_role("link", name="Platforms").click()
    page.get_by_label("Who it is for").fill("The medical school")
    page.get_by_role("button", name="Make a link").click()
    expect(page.get_by_role("status")).to_contain_text("/lti/register?invitation=")
    check_page(page, "admin-platforms")
    page.get_by_role("button", name="Withdraw").click()
    expect(page.get_by_role("row", name="The medical school")).to_contain_text("Expired")

    page.get_by_role("link", name="Queues").click()
    check_page(page, "admin-queues")
    page.get_by_role("button", name="Resend").click()
    expect(page.get_by_role("status")).to_have_text("Sending 1 score again.")
    assert "Scores to send\t1" in shortmark("admin", "queues").stdout

    page.get_by_role("link", name="Audit log").click()
    check_page(page, "admin-audit")
    page.get_by_role("button", name="Sign out").click()
    page.get_by_role("button", name="Sign in").wait_for()
    with site.database() as session:
        assert session.scalar(select(SignIn)) is None


def test_the_commands_do_what_the_console_does(site, shortmark):
    quiz = site.place_quiz()
    refused_delivery(site, quiz)
    with site.database.begin() as session:
        session.get(Course, 1).title = "Two\nlines\x1b[2J"
    courses = shortmark("admin", "courses").stdout.splitlines()
    assert courses[1:] == ["1\tTwo lines [2J\tPractice LMS\t0\t"]
    assert shortmark("admin", "resend", quiz.id).stdout == "Sending 1 score again.\n"

    shortmark("platform", "invite", "--note", "Law")
    assert "Made an invitation for Law." in shortmark("admin", "audit").stdout
    assert "1\tLaw\tOpen" in shortmark("admin", "invitations").stdout
    assert [shortmark("admin", "withdraw", 1).exit_code for _ in range(2)] == [0, 2]

    operator = sign_in(site, add_operator(shortmark))
    assert shortmark("admin", "list").stdout == "olive\n"
    assert [shortmark("admin", "remove", "olive").exit_code for _ in range(2)] == [0, 2]
    assert operator.reload().url.endswith("/admin/sign-in")
    for command in (["admin", "resend"], ["model", "list"], ["model", "report", 1]):
        assert shortmark(*command, 10**30).exit_code == 2

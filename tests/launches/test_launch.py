import time
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from lti_app.core.clock import now
from lti_app.lti import names
from lti_app.models import Course, Launch, Login, Person, ToolKey
from tests.support.launching import launch_form
from tests.support.site import ICE

CLAIM = names.CLAIM


def test_each_malformed_launch_is_refused_with_its_cause(site):
    quiz = site.place_quiz()
    moment = int(time.time())
    spoilt = [
        ({"wrong_key": True}, "signature"),
        ({"claims": {"exp": moment - 300}}, "expired"),
        ({"claims": {"iat": moment + 3000}}, "dated in the future"),
        ({"drop": ["exp"]}, '"exp"'),
        ({"drop": ["nonce"]}, '"nonce"'),
        ({"claims": {"nonce": "another"}}, "nonce"),
        ({"claims": {"aud": "another"}}, "another client id"),
        ({"claims": {"azp": "another"}}, "another client id"),
        ({"claims": {"iss": "https://another.example"}}, "another issuer"),
        ({"claims": {CLAIM + "deployment_id": "99:x"}}, "Deployment 99:x is not registered"),
        ({"claims": {CLAIM + "message_type": "Other"}}, "message type"),
        ({"claims": {CLAIM + "resource_link": "7"}}, "wrong shape"),
        ({"claims": {CLAIM + "custom": {"quiz": "0" * 32}}}, "quiz was not found"),
        ({"error": "login_required"}, "The LMS refused the login"),
    ]
    for spoil, cause in spoilt:
        site.lms.spoil_next_launch(**spoil)
        page = quiz.launch("student-1").page
        assert 400 <= page.status < 500, (spoil, page)
        assert cause in page.text, (spoil, page)
        assert not page.soup.select("[data-token]")
    assert ICE[0] in quiz.launch("student-1").page.text


def test_requests_that_are_no_launch_say_so(site):
    client = site.app.test_client()
    login = {"iss": "https://unknown.example", "login_hint": "1"}
    assert "not registered" in client.get("/lti/login", query_string=login).text
    assert client.get("/lti/login", query_string=login).status_code == 404
    assert "no iss" in client.get("/lti/login").text
    assert "not a launch" in client.get("/lti/launch").text
    reply = client.post("/lti/launch", data={"id_token": "a.b.c", "state": "made up"})
    assert (reply.status_code, "unknown" in reply.text) == (400, True)


def test_a_token_that_is_not_one_is_refused(site):
    user = site.user()
    form = launch_form(site, site.place_quiz(), user)
    page = user.post(f"{site.url}/lti/launch", {**form, "id_token": "nonsense"})
    assert (page.status, "malformed" in page.text) == (400, True)


def test_a_clock_a_few_seconds_ahead_is_forgiven(site):
    quiz = site.place_quiz()
    site.lms.configure(clock_offset=10)
    assert quiz.launch("student-1").page.status == 200


def test_a_launch_works_once(site):
    user = site.user()
    form = launch_form(site, site.place_quiz(), user)
    assert user.post(f"{site.url}/lti/launch", form).status == 200
    again = user.post(f"{site.url}/lti/launch", form)
    assert (again.status, "already been used" in again.text) == (400, True)


def test_a_login_expires(site):
    user = site.user()
    form = launch_form(site, site.place_quiz(), user)
    with site.database.begin() as session:
        session.execute(update(Login).values(expires_at=now()))
    assert "expired" in user.post(f"{site.url}/lti/launch", form).text


def test_a_launch_cannot_be_finished_in_another_browser(site):
    first, second = site.user(), site.user()
    form = launch_form(site, site.place_quiz(), first)
    secret = next(c.value for c in first.session.cookies if c.name.startswith("login_"))

    second.open(site.lms.course_url("student-2"))
    assert not second.post(f"{site.url}/lti/launch", form).soup.select("[data-token]")
    assert "did not begin in this browser" in second.submit("Continue").text
    # Even with the secret, if it is posted from any site but ours.
    second.open(site.lms.course_url("student-2"))
    assert second.post(f"{site.url}/lti/launch", {**form, "secret": secret}).status == 403


def test_an_address_alone_opens_nothing_and_a_cookie_alone_changes_nothing(site):
    teacher = site.place_quiz().launch("teacher")
    assert all(teacher.token not in page.url for page in teacher.history)
    assert site.user().open(teacher.page.url).status == 401
    assert teacher.post(f"/l/{teacher.key}/people/refresh").status == 401
    assert teacher.send("/people/refresh").status == 200

    with site.database.begin() as session:
        session.execute(update(Launch).values(expires_at=now()))
    assert "expired" in teacher.visit("/people").text


def test_two_quizzes_stay_apart_in_one_browser(site):
    ice, other = site.place_quiz(), site.place_quiz(("Name a noble gas.", "Neon.", 1))
    user = site.user()
    first_tab = user.open(ice.url("student-1")).url
    assert "noble gas" in user.open(other.url("student-1")).text
    assert ICE[0] in user.open(first_tab).text


def test_the_lms_may_rotate_its_keys(site):
    quiz = site.place_quiz()
    site.lms.rotate_keys()
    assert quiz.launch("student-1").page.status == 200


@pytest.mark.both_manners
def test_our_key_is_published_before_it_signs_and_after(site, shortmark):
    def published():
        return [key["kid"] for key in site.app.test_client().get("/lti/jwks").json["keys"]]

    def age_keys(by):
        with site.database.begin() as session:
            for key in session.scalars(select(ToolKey)):
                key.signs_from -= by

    (old,) = published()
    assert shortmark("keys", "rotate").exit_code == 0
    new = published()[0]
    for hours, expected in [(0, [new, old]), (2, [new, old]), (24, [new])]:
        age_keys(timedelta(hours=hours))
        assert published() == expected
        site.lms.revoke_tokens()
        quiz = site.place_quiz()
        quiz.submit("student-1", ICE[1])
        site.work()
        assert quiz.score("student-1") == 2


@pytest.mark.both_manners
def test_a_student_with_no_name_is_graded(site):
    site.lms.update_tool(anonymous=True)
    quiz = site.place_quiz()
    quiz.submit("student-1", ICE[1])
    site.work()
    assert quiz.score("student-1") == 2
    assert "Anonymous" in quiz.launch("teacher").page.text


def test_a_visitor_who_is_not_signed_in_is_asked_to(site):
    page = site.place_quiz().launch("guest").page
    assert "Sign in" in page.text
    with site.database() as session:
        assert "" not in session.scalars(select(Person.lms_id)).all()


def test_each_role_lands_on_its_own_page(site):
    quiz = site.place_quiz()
    landings = {
        "teacher": "/results",
        "admin": "/results",
        "assistant": "/results",
        "designer": "/edit",
        "observer": "/notice",
        "student-1": "/take",
        "test-student": "/take",
    }
    for user_id, ending in landings.items():
        page = quiz.launch(user_id).page
        assert (page.status, page.url.endswith(ending)) == (200, True), (user_id, page)


def test_institutions_that_share_an_issuer_and_client_id_share_nothing_else(site):
    other = site.beside("canvas")
    other.lms.share_sign_in(site.lms)
    other.install(client_id=site.registration.client_id)
    ours, theirs = site.place_quiz(title="Ours"), other.place_quiz(title="Theirs")

    assert "Theirs" not in ours.launch("teacher").visit("/quizzes").text
    assert theirs.launch("teacher").visit(f"/quizzes/{ours.id}/edit").status == 404
    borrowed = other.lms.add_activity("Borrowed", custom=ours.activity.custom)
    assert other.user().open(other.lms.launch_url(borrowed.id, "admin")).status == 404
    with site.database() as session:
        assert len(set(session.scalars(select(Course.institution_id)))) == 2


def test_a_course_survives_a_new_deployment(site):
    quiz = site.place_quiz()
    deployment_id = site.lms.add_deployment()
    assert quiz.launch("teacher").page.status == 403
    site.trust(replace(site.registration, deployment_id=deployment_id))
    assert quiz.launch("teacher").page.url.endswith(f"/quizzes/{quiz.id}/results")

"""NUL and lone surrogates. PostgreSQL refuses the first, and everything refuses the second."""

import pytest

from lti_app.lti import names
from lti_app.lti.registration import invite
from lti_app.practice import people

BAD = "Odd\0\ud83d"
KEPT = "Odd\N{REPLACEMENT CHARACTER}"
CLAIM = names.CLAIM


def test_a_launch_with_them_in_any_text_opens(site):
    quiz = site.place_quiz()
    claims = {
        **dict.fromkeys(["sub", "name", "email"], BAD),
        CLAIM + "lis": {"person_sourcedid": BAD},
        CLAIM + "context": {"id": BAD, "title": f"Course {BAD}"},
        CLAIM + "tool_platform": dict.fromkeys(["guid", "name", "product_family_code"], BAD),
        CLAIM + "resource_link": {"id": BAD},
        CLAIM + "custom": {"course_history": BAD},
        CLAIM + "target_link_uri": "http://[",
        names.AGS_CLAIM: {"scope": [BAD], "lineitems": BAD, "lineitem": BAD},
    }
    site.lms.spoil_next_launch(claims)
    page = quiz.launch("teacher").page
    assert (page.status, f"Course {KEPT} · {KEPT}" in page.text) == (200, True)

    for claims, status in [
        ({CLAIM + "deployment_id": BAD}, 403),
        ({CLAIM + "message_type": BAD}, 400),
        ({CLAIM + "custom": {"quiz": BAD}}, 404),
        ({CLAIM + "custom": {}, CLAIM + "target_link_uri": "/?quiz=a%00"}, 404),
    ]:
        site.lms.spoil_next_launch({**claims, CLAIM + "resource_link": {"id": "another"}})
        assert quiz.launch("teacher").page.status == status, claims


def test_deep_linking_settings_may_hold_them(site):
    quiz = site.place_quiz()
    settings = {
        "deep_link_return_url": f"{site.lms.base_url}/{BAD}",
        "accept_types": ["ltiResourceLink"],
        "accept_presentation_document_targets": ["iframe"],
    }
    site.lms.spoil_next_launch({names.DEEP_LINKING_CLAIM: settings})
    teacher = site.user().launch(site.lms.add_quiz_url())
    teacher.send(f"/quizzes/{quiz.id}/place")
    assert teacher.page.url == f"{site.lms.base_url}/Odd%EF%BF%BD"


def test_a_roster_may_hold_them(site, monkeypatch):
    monkeypatch.setattr(people, "STUDENT_NAMES", (*people.STUDENT_NAMES, BAD))
    teacher = site.place_quiz().launch("teacher")
    site.lms.add_students(1)
    site.deliver()
    assert KEPT in teacher.visit("/people").text


def test_a_registration_may_hold_them(bare_site):
    with bare_site.database.begin() as session:
        link = invite(session, bare_site.settings)
    bare_site.lms.configure(issuer=f"{bare_site.lms.base_url}/{BAD}")
    admin = bare_site.user()
    admin.open(bare_site.lms.admin_url())
    assert f"{KEPT} can now use Shortmark" in admin.submit("Register", {"link": link}).text


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/l/a%00b/quizzes", 404),
        ("/lti/login?login_hint=1&iss=a%00", 400),
        ("/lti/login?login_hint=1&iss=a&client_id=%00", 400),
        ("/lti/login/cookie?state=%00", 400),
        ("/lti/register?invitation=%00", 400),
    ],
)
def test_nul_in_an_address_is_refused(bare_site, address, status):
    assert bare_site.app.test_client().get(address).status_code == status

"""The cases in 1EdTech's guide to certifying a tool. Passing these is not being certified."""

import time

import jwt
import pytest

from lti_app.lti.names import CLAIM
from tests.support.launching import launch_form
from tests.support.other_platform import key_pair
from tests.support.site import ICE

LIS = "http://purl.imsglobal.org/vocab/lis/v2/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
NAMES = ["name", "given_name", "family_name"]
LTI_CLAIMS = ["version", "message_type", "deployment_id", "roles", "resource_link", "context"]

# The guide's "known bad payloads": how the launch is spoilt, and what the page must say.
BAD_PAYLOADS = {
    "no kid": ({"drop": ["kid"]}, "no kid"),
    "wrong LTI version": ({"claims": {CLAIM + "version": "11.3"}}, "version"),
    "no LTI version": ({"drop": [CLAIM + "version"]}, "version"),
    "invalid LTI message": ({"drop": [CLAIM + each for each in LTI_CLAIMS]}, "was refused"),
    "missing LTI claims": ({"drop": ["aud", "iss", "sub"]}, "malformed"),
    "timestamps incorrect": ({"claims": {"iat": 11111, "exp": 22222}}, "expired"),
    "message type missing": ({"drop": [CLAIM + "message_type"]}, "message type"),
    "roles missing": ({"drop": [CLAIM + "roles"]}, "Roles"),
    "deployment id missing": ({"drop": [CLAIM + "deployment_id"]}, "no deployment id"),
    "resource link id missing": ({"claims": {CLAIM + "resource_link": {}}}, "Resource Link"),
    # Canvas sends this for a visitor to a public course.
    "user missing": ({"drop": ["sub"]}, "Sign in to your course first"),
}


def launch(quiz, user_id, **spoil):
    quiz.site.lms.spoil_next_launch(**spoil)
    return quiz.launch(user_id)


def roles(*values):
    return {"claims": {CLAIM + "roles": values}}


def opens(user, quiz):
    """Which of the student's page and the teacher's."""
    pages = ("take", "results")
    return [each for each in pages if user.visit(f"/quizzes/{quiz.id}/{each}").status == 200]


@pytest.mark.parametrize("case", BAD_PAYLOADS)
def test_a_bad_payload_starts_no_launch(site, case):
    quiz, (spoil, cause) = site.place_quiz(), BAD_PAYLOADS[case]
    for user_id in ("teacher", "student-1"):
        user = launch(quiz, user_id, **spoil)
        assert cause in user.page.text
        assert user.token is None


def test_an_incorrect_kid_starts_no_launch(site):
    user = site.user()
    form = launch_form(site, site.place_quiz(), user)
    claims = jwt.decode(form["id_token"], options={"verify_signature": False})
    form["id_token"] = jwt.encode(claims, key_pair()[0], "RS256", {"kid": "unheard-of"})
    page = user.post(f"{site.url}/lti/launch", form)
    assert (page.status, "signature" in page.text) == (400, True)


@pytest.mark.parametrize(
    ("user_id", "role", "page"),
    [("teacher", "Instructor", "results"), ("student-1", "Learner", "take")],
)
def test_valid_launches(site, user_id, role, page):
    quiz, own, unknown = (
        site.place_quiz(),
        f"{LIS}membership#{role}",
        f"{LIS}unknown/unknown#Helper",
    )
    cases = {
        "plain": ({}, [page]),
        "multiple roles": (roles(own, f"{LIS}institution/person#Staff", unknown), [page]),
        "short role": (roles(role), [page]),
        # Such a person is told that their role has nothing to open.
        "unknown role": (roles(unknown), []),
        "no role": (roles(""), []),
        "only email": ({"drop": NAMES}, [page]),
        "only names": ({"drop": ["email"]}, [page]),
        "no personal details": ({"drop": ["email", *NAMES]}, [page]),
    }
    for case, (spoil, pages) in cases.items():
        user = launch(quiz, user_id, **spoil)
        assert (case, user.page.status, opens(user, quiz)) == (case, 200, pages)


@pytest.mark.parametrize("user_id", ["teacher", "student-1"])
def test_a_launch_with_no_context_is_told_that_it_needs_a_course(site, user_id):
    """The guide counts this as valid. Every quiz, role and grade here belongs to a course."""
    user = launch(site.place_quiz(), user_id, drop=[CLAIM + "context", *NAMES])
    assert (user.page.status, "Open Shortmark from inside a course" in user.page.text) == (
        400,
        True,
    )


def test_a_deep_linking_response_is_signed_timely_and_whole(bare_site, other):
    teacher = bare_site.user().launch(f"{other.url}/start/select/teacher")
    teacher.submit("Save and place", {"title": "Ice", "prompt": ICE[0], "reference": ICE[1]})
    # The platform has checked the signature against our published keys.
    response = other.response
    assert response["iat"] <= time.time() < response["exp"]
    assert (response["iss"], response["aud"]) == ("client", [other.url])
    assert response["nonce"]
    assert response[CLAIM + "message_type"] == "LtiDeepLinkingResponse"
    assert response[CLAIM + "version"] == "1.3.0"
    assert response[CLAIM + "deployment_id"] == "deployment"
    assert response[DEEP_LINKING + "data"] == "opaque"
    assert [item["type"] for item in response[DEEP_LINKING + "content_items"]] == [
        "ltiResourceLink"
    ]
    assert ICE[0] in bare_site.user().open(f"{other.url}/start/open/student").text


def test_the_roster_is_read_to_its_last_page_and_shown(site):
    last = site.lms.add_students(120)[-1]
    teacher = site.place_quiz().launch("teacher")
    site.work()
    assert site.lms.people()[last].name in teacher.visit("/people").text


def test_a_line_item_is_created_and_given_a_score(site):
    quiz = site.place_quiz(placement="link_selection", creates_line_item=True)
    assert quiz.activity.points is None
    quiz.submit("student-1", ICE[1])
    site.work()
    (score,) = site.lms.received_scores()
    assert (score.accepted, score.user_id, score.body["scoreGiven"]) == (True, "student-1", 2)

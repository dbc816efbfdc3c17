"""Shortmark on a platform that we did not write, which also plays LMSs that we have not tried."""

import pytest

from lti_app.core.errors import Refusal
from lti_app.lti import names
from lti_app.lti.registration import check_issuer
from lti_app.models import Delivery, DeliveryState, Institution
from tests.support.other_platform import key_pair
from tests.support.site import ICE
from tests.support.students import rows, submit


def place_and_answer(site, other):
    prompt, reference, points = ICE
    teacher = site.user().launch(f"{other.url}/start/select/teacher")
    fields = {"title": "Ice", "prompt": prompt, "reference": reference, "points": points}
    assert teacher.submit("Save and place", fields).text == "Added"
    student = site.user().launch(f"{other.url}/start/open/student")
    submit(student, reference)
    site.work()
    return student


def test_a_quiz_is_placed_taken_and_scored(bare_site, other):
    assert "Physics · Other student" in place_and_answer(bare_site, other).page.text
    (item,) = other.items
    assert (item["title"], item["lineItem"]["scoreMaximum"]) == ("Ice", 2)
    assert other.response["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == "opaque"
    assert other.response[names.CLAIM + "deployment_id"] == "deployment"
    (score,) = other.scores
    assert (score["userId"], score["scoreGiven"], score["scoreMaximum"]) == ("student", 2, 2)
    assert not any("instructure" in name for name in score)
    assert set(other.audiences) == {f"{other.url}/token"}


def test_its_launch_is_refused_when_signed_with_a_key_that_it_does_not_publish(bare_site, other):
    other.configuration.get_registration().set_platform_private_key(key_pair()[0])
    page = bare_site.user().open(f"{other.url}/start/select/teacher")
    assert (page.status, "its signature is not the LMS's" in page.text) == (400, True)


def test_brightspace_is_asked_for_tokens_under_its_own_audience(bare_site, other):
    other.product = "desire2learn"
    place_and_answer(bare_site, other)
    assert set(other.audiences) == {"https://api.brightspace.com/auth/token"}
    assert len(other.scores) == 1


@pytest.mark.parametrize(
    ("product", "status", "state"),
    [
        ("sakai", 404, DeliveryState.SENT),
        ("sakailms.org", 404, DeliveryState.SENT),
        # It might be hiding a teacher's grade.
        ("sakai", 503, DeliveryState.WAITING),
        ("canvas", 404, DeliveryState.FAILED),
    ],
)
def test_sakai_has_no_results_until_its_first_score(bare_site, other, product, status, state):
    other.product, other.results_status = product, status
    place_and_answer(bare_site, other)
    assert [delivery.state for delivery in rows(bare_site, Delivery)] == [state]
    assert len(other.scores) == (state is DeliveryState.SENT)


def test_a_forum_helper_in_open_edx_is_a_student(bare_site, other):
    other.roles["student"] = ["Learner", "TeachingAssistant"]
    helper = place_and_answer(bare_site, other)
    assert len(other.scores) == 1
    assert helper.visit("/quizzes/1/results").status == 403


def test_only_blackboards_portal_registers_under_its_issuer():
    for portal in ("developer.blackboard.com", "developer.anthology.com"):
        check_issuer("https://blackboard.com", f"https://{portal}/openid-configuration")
        with pytest.raises(Refusal, match="another host"):
            check_issuer("https://lms.example", f"https://{portal}/openid-configuration")
    with pytest.raises(Refusal, match="another host"):
        check_issuer("https://blackboard.com", "https://lms.example/openid-configuration")


def test_two_blackboards_behind_one_registration_share_nothing(bare_site, other):
    other.product, other.guid = "BlackboardLearn", "first"
    place_and_answer(bare_site, other)
    other.guid = "second"
    assert ICE[0] not in bare_site.user().open(f"{other.url}/start/open/student").text
    teacher = bare_site.user().launch(f"{other.url}/start/select/teacher")
    assert teacher.visit("/quizzes/1/results").status == 404
    assert [each.guid for each in rows(bare_site, Institution)] == ["first", "second"]

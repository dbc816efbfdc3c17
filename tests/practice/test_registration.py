import json

import pytest
import requests

from lti_app.practice.protocol import SCORE, TOOL_CONFIGURATION


@pytest.fixture
def register(lms, tool, visitor):
    visitor.open(lms.admin_url())
    query = json.loads(visitor.submit("Register", {"link": f"{tool.url}/register?code=1"}).text)
    assert query["code"] == "1"
    headers = {"Authorization": f"Bearer {query['registration_token']}"}
    configuration = requests.get(query["openid_configuration"], headers=headers).json()

    def register(settings=None, **changes):
        body = {
            "client_name": "Registered",
            "response_types": ["id_token"],
            "grant_types": ["client_credentials", "implicit"],
            "token_endpoint_auth_method": "private_key_jwt",
            "initiate_login_uri": f"{tool.url}/login",
            "redirect_uris": [f"{tool.url}/launch"],
            "jwks_uri": f"{tool.url}/jwks",
            "scope": SCORE,
            TOOL_CONFIGURATION: {
                "domain": tool.url.removeprefix("http://"),
                "target_link_uri": f"{tool.url}/launch",
                "claims": ["sub", "name"],
                "messages": [
                    {"type": "LtiDeepLinkingRequest", "placements": ["assignment_selection"]}
                ],
                **(settings or {}),
            },
        }
        url = configuration["registration_endpoint"]
        return requests.post(url, json=body | changes, headers=headers)

    return register


@pytest.mark.both_manners
def test_a_registered_tool_works_once_the_admin_activates_it(lms, tool, visitor, register, manner):
    reply = register().json()
    tool.registration = lms.registrations()[-1]
    holder = reply if manner == "canvas" else reply[TOOL_CONFIGURATION]
    assert holder["deployment_id"] == tool.registration.deployment_id
    assert register().status_code == 401
    assert "not active" in tool.select({}, client_id=reply["client_id"]).text
    visitor.open(lms.admin_url())
    visitor.submit("Activate")
    assert "Added" in tool.select({}).text
    # Canvas goes by its privacy level, which is anonymous by default; Moodle by the claims.
    assert ("name" in tool.claims) is (manner == "moodle")


@pytest.mark.parametrize(("manner", "status"), [("canvas", 422), ("moodle", 400)])
def test_a_malformed_registration_is_refused(register, status):
    assert register(redirect_uris="not a list").status_code == status


@pytest.mark.parametrize("manner", ["moodle"])
def test_moodle_wants_the_domain_to_match_the_target(register):
    assert register({"domain": "127.0.0.1"}).reason == "domain_targetlinkuri_mismatch"


def test_older_canvas_returns_no_deployment_id(lms, register):
    lms.configure(older_canvas=True)
    reply = register().json()
    assert ("client_id" in reply, "deployment_id" in reply) == (True, False)

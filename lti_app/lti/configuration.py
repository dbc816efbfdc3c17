"""How Shortmark describes itself to an LMS."""

from typing import Any
from urllib.parse import urlsplit

from lti_app.core.settings import Settings
from lti_app.lti import names

NAME = "Shortmark"
DESCRIPTION = "Quizzes with short free-text answers, marked in seconds."

# The Canvas placements where a link can be graded.
_CANVAS_PLACEMENTS = [
    "assignment_selection",
    "course_assignments_menu",
    "module_index_menu_modal",
    "link_selection",
]
_CANVAS_EXTENSION = "https://canvas.instructure.com/lti/"
_FRAME_WIDTH, _FRAME_HEIGHT = 1000, 760
# In a course, Canvas's "admins" are its staff. Students are not shown the link.
_NAVIGATION_VISIBILITY = "admins"


def registration_request(settings: Settings, *, is_canvas: bool) -> dict[str, Any]:
    launch_url = settings.url("/lti/launch")
    deep_linking: dict[str, Any] = {
        "type": names.DEEP_LINKING_REQUEST,
        "target_link_uri": launch_url,
        "label": NAME,
    }
    tool: dict[str, Any] = {
        "domain": urlsplit(settings.base_url).netloc,
        "description": DESCRIPTION,
        "target_link_uri": launch_url,
        "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
        "custom_parameters": names.CUSTOM_PARAMETERS,
        "messages": [deep_linking],
    }
    if is_canvas:
        deep_linking["placements"] = _CANVAS_PLACEMENTS
        deep_linking[_CANVAS_EXTENSION + "launch_width"] = _FRAME_WIDTH
        deep_linking[_CANVAS_EXTENSION + "launch_height"] = _FRAME_HEIGHT
        tool["messages"].append(
            {
                "type": names.RESOURCE_LINK_REQUEST,
                "target_link_uri": launch_url,
                "label": NAME,
                "placements": [names.COURSE_NAVIGATION],
                _CANVAS_EXTENSION + "visibility": _NAVIGATION_VISIBILITY,
            }
        )
        # Canvas's default would hide every name from the teacher.
        tool[_CANVAS_EXTENSION + "privacy_level"] = "public"
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["client_credentials", "implicit"],
        "token_endpoint_auth_method": "private_key_jwt",
        "client_name": NAME,
        "initiate_login_uri": settings.url("/lti/login"),
        "redirect_uris": [launch_url],
        "jwks_uri": settings.url("/lti/jwks"),
        "scope": " ".join(names.SCOPES),
        names.TOOL_CONFIGURATION: tool,
    }


def canvas_configuration(settings: Settings) -> dict[str, Any]:
    launch_url = settings.url("/lti/launch")
    placements = [
        {
            "placement": placement,
            "message_type": names.DEEP_LINKING_REQUEST,
            "target_link_uri": launch_url,
            "text": NAME,
            "selection_width": _FRAME_WIDTH,
            "selection_height": _FRAME_HEIGHT,
        }
        for placement in _CANVAS_PLACEMENTS
    ]
    navigation = {
        "placement": names.COURSE_NAVIGATION,
        "message_type": names.RESOURCE_LINK_REQUEST,
        "target_link_uri": launch_url,
        "text": NAME,
        "visibility": _NAVIGATION_VISIBILITY,
    }
    return {
        "title": NAME,
        "description": DESCRIPTION,
        "oidc_initiation_url": settings.url("/lti/login"),
        "target_link_uri": launch_url,
        "public_jwk_url": settings.url("/lti/jwks"),
        "scopes": names.SCOPES,
        "custom_fields": names.CUSTOM_PARAMETERS,
        "extensions": [
            {
                "platform": "canvas.instructure.com",
                "domain": urlsplit(settings.base_url).netloc,
                "privacy_level": "public",
                "settings": {"placements": [*placements, navigation]},
            }
        ],
    }

"""Which sites may show a page in a frame."""

import re
from collections.abc import Iterable

from flask import g

from lti_app.lti import names
from lti_app.lti.message import Message
from lti_app.models import Platform
from lti_app.web import context

_ORIGIN = re.compile(r"https?://[a-z0-9.\-]+(:[0-9]+)?(?=[/?#]|$)", re.IGNORECASE)


def origins_in(platform: Platform, message: Message) -> list[str]:
    """Where the LMS's own pages are. Canvas's issuer does not say, but its signed launch does."""
    return _origins(
        [
            platform.issuer,
            platform.auth_url,
            message.text("return_url", "launch_presentation"),
            message.text("url", "tool_platform"),
            message.text("lineitems", names.AGS_CLAIM),
            message.text("deep_link_return_url", names.DEEP_LINKING_CLAIM),
        ]
    )


def allow_frames_from(origins: Iterable[str]) -> None:
    g.frame_origins = [*origins, *context.settings().frame_ancestors]


def frame_ancestors(*, is_blank: bool) -> str:
    """The policy for this response. A blank page shows nothing of anyone's and changes nothing.

    Such a page (a step of the launch, a refusal) comes before we know which site the LMS is on.
    """
    if "frame_origins" in g:
        return " ".join(g.frame_origins) or "'none'"
    return "*" if is_blank else "'none'"


def _origins(urls: Iterable[str]) -> list[str]:
    return sorted({match.group().lower() for url in urls if (match := _ORIGIN.match(url))})

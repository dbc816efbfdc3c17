import re
from collections.abc import Iterable

from lti_app.lti import names
from lti_app.lti.message import Message
from lti_app.models import Platform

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


def _origins(urls: Iterable[str]) -> list[str]:
    return sorted({match.group().lower() for url in urls if (match := _ORIGIN.match(url))})

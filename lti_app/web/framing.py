"""Which sites may show a page in a frame."""

from collections.abc import Iterable

from flask import g

from lti_app.web import context


def allow_frames_from(origins: Iterable[str]) -> None:
    g.frame_origins = [*origins, *context.settings().frame_ancestors]


def frame_ancestors(*, is_blank: bool) -> str:
    """The policy for this response. A blank page shows nothing of anyone's and changes nothing.

    Such a page (a step of the launch, a refusal) comes before we know which site the LMS is on.
    """
    if "frame_origins" in g:
        return " ".join(g.frame_origins) or "'none'"
    return "*" if is_blank else "'none'"

"""Launching in a language other than English."""

from lti_app.lti.names import CLAIM


def speak(site, locale):
    """The next launch asks for this locale."""
    site.lms.spoil_next_launch({CLAIM + "launch_presentation": {"locale": locale}})

"""A small LTI 1.3 platform that behaves as Canvas or Moodle does, for the demo and the tests."""

from lti_app.practice.app import create_app

__all__ = ["create_app"]

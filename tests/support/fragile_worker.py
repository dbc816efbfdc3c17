"""The Celery application, with a grader that one answer kills and little patience for an LMS."""

import os
import signal
import sys

from lti_app.lti import http
from worker.app import app, settings

__all__ = ["app"]

http.TIMEOUT_SECONDS = 2

if "--queues=delivery" not in sys.argv:
    from grader.evidence.extraction import Extractor

    read = Extractor.read

    def read_or_die(extractor, answer):
        if answer == os.environ["FATAL_ANSWER"]:
            with (settings.home / "deaths").open("a") as deaths:
                deaths.write("x")
            os.kill(os.getpid(), signal.SIGKILL)
        return read(extractor, answer)

    Extractor.read = read_or_die

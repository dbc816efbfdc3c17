"""Bad days that the control interface can give the services."""

import time

from lti_app.practice.current import lms, manner
from lti_app.practice.protocol import Refusal
from lti_app.practice.state import Fault

KINDS = ("down", "slow", "throttled", "too_many_requests", "accept_then_fail")
SERVICES = ("token", "line_items", "scores", "results", "members", "jwks")


def suffer_faults(service: str) -> None:
    if slow := _take("slow", service):
        with lms.waiting():
            time.sleep(slow.seconds)
    if _take("down", service):
        raise Refusal(503, "Service Unavailable", "Down for maintenance.")
    if _take("throttled", service):
        raise manner.throttled()
    if _take("too_many_requests", service):
        raise Refusal(429, "Too Many Requests", "Too Many Requests")


def lose_reply() -> None:
    """Fail a score that has already been applied, as a gateway that gives up does."""
    if _take("accept_then_fail", "scores"):
        raise Refusal(504, "Gateway Timeout", "The server did not answer in time.")


def _take(kind: str, service: str) -> Fault | None:
    for fault in lms.faults:
        if fault.kind == kind and service in fault.services and fault.times != 0:
            if fault.times is not None:
                fault.times -= 1
            return fault
    return None

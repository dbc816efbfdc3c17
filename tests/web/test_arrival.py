import socket

import pytest

from lti_app.core.clock import now
from lti_app.web.arrival import arrival_time


class Emulated(socket.socket):
    def getsockopt(self, *_):
        return bytes(4)


@pytest.mark.parametrize("kind", [socket.socket, Emulated])
def test_a_request_is_dated_now_if_the_system_cannot_say_when_it_came(web_app, kind):
    with (
        kind(socket.AF_UNIX if kind is socket.socket else socket.AF_INET) as connection,
        web_app.test_request_context(environ_overrides={"gunicorn.socket": connection}),
    ):
        assert now() <= arrival_time() <= now()

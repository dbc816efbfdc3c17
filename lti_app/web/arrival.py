"""When a request reached this machine, however long it then waited for a thread."""

import socket
import struct
import sys
from datetime import datetime, timedelta

from flask import request

from lti_app.core.clock import now

# `tcpi_last_data_recv` in Linux's `struct tcp_info`: milliseconds since data last came in.
_LAST_DATA_RECEIVED = struct.Struct("52xI")


def arrival_time() -> datetime:
    """When the last byte of the request's form came in.

    The kernel notes this even while the connection waits to be accepted. The time of connecting
    would not do, as a client can connect before a deadline and send its answers afterwards.
    """
    _ = request.form  # Waits for the last byte.
    connection = request.environ.get("gunicorn.socket")
    if sys.platform != "linux" or connection is None:
        return now()
    # Read first, so that waiting for the interpreter between the two calls makes nobody late.
    asked_at = now()
    try:
        info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _LAST_DATA_RECEIVED.size)
        (milliseconds,) = _LAST_DATA_RECEIVED.unpack(info)
    except (OSError, struct.error):
        return asked_at  # An emulated Linux may not have the option, or only part of it.
    return asked_at - timedelta(milliseconds=milliseconds)

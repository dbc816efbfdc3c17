"""Gunicorn's configuration module."""

import socket
from typing import Any

# Linux grants at most twice net.core.rmem_max, and spends it only on data that is waiting.
RECEIVE_BUFFER_BYTES = 1 << 20


def when_ready(server: Any) -> None:
    """Let a long submission arrive whole while it waits for a thread, and so be dated on time."""
    for listener in server.LISTENERS:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER_BYTES)

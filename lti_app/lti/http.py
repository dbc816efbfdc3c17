"""Every request that Shortmark makes to an LMS goes through here."""

import ipaddress
import socket
from typing import Any
from urllib.parse import urlsplit

import requests

from lti_app.core.errors import Refusal
from lti_app.models import Platform

TIMEOUT_SECONDS = (5, 15)


class UnsafeAddress(Refusal):
    pass


def check_address(url: str, *, allow_loopback: bool, resolve: bool = True) -> None:
    """Refuse all but https addresses of other machines. Campus networks are allowed."""
    try:
        parts = urlsplit(url)
        host, _ = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.scheme not in {"http", "https"} or "@" in parts.netloc or "\\" in url:
        raise UnsafeAddress(f"{url!r} is not a web address that Shortmark can use.")

    addresses = _addresses(host, resolve=resolve and parts.scheme == "https")
    if any(address.is_loopback for address in addresses):
        if not allow_loopback:
            raise UnsafeAddress(
                f"{url} is on Shortmark's own machine. "
                "To try an LMS there, set SHORTMARK_ALLOW_LOOPBACK=1, "
                "and call it localhost, a name that ends in .localhost, or 127.0.0.1."
            )
    elif parts.scheme != "https":
        raise UnsafeAddress(f"{url} must be an https address.")
    elif any(a.is_link_local or a.is_unspecified or a.is_multicast for a in addresses):
        raise UnsafeAddress(f"{url} is not the address of a server.")


def _addresses(host: str, *, resolve: bool) -> list[ipaddress.IPv4Address | ipaddress.IPv6Address]:
    if host == "localhost" or host.endswith(".localhost"):
        return [ipaddress.ip_address("127.0.0.1")]
    try:
        found = socket.getaddrinfo(host, None, flags=0 if resolve else socket.AI_NUMERICHOST)
    except (OSError, UnicodeError):
        return []  # The request itself will say that the name is unknown.
    addresses = [ipaddress.ip_address(entry[4][0]) for entry in found]
    return [getattr(address, "ipv4_mapped", None) or address for address in addresses]


def names_loopback(url: str) -> bool:
    """By the name alone, as someone else may control what DNS says."""
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        return False
    return any(address.is_loopback for address in _addresses(host, resolve=False))


class LmsSession(requests.Session):
    """Checks each address, redirects included, and never waits for ever."""

    def __init__(self, *, allow_loopback: bool) -> None:
        super().__init__()
        self._allow_loopback = allow_loopback
        self.max_redirects = 3
        # Some Moodle hosts refuse requests without one.
        self.headers["User-Agent"] = "Shortmark"

    @classmethod
    def to(cls, platform: Platform) -> "LmsSession":
        """Only a platform that was allowed to register on loopback may send us there."""
        return cls(allow_loopback=names_loopback(platform.token_url))

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        check_address(request.url or "", allow_loopback=self._allow_loopback)
        options["timeout"] = options.get("timeout") or TIMEOUT_SECONDS
        return super().send(request, **options)

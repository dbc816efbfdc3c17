"""Shortens and joins texts for the messages that people read."""

from collections.abc import Sequence


def excerpt(string: str, length: int = 60) -> str:
    string = " ".join(string.split())
    return string if len(string) <= length else f"{string[:length].rstrip()}…"


def join_with(items: Sequence[str], conjunction: str) -> str:
    """As in "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))

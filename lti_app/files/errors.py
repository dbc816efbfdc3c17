"""The one error that a file can cause, and the limits on files."""

from collections.abc import Iterator
from contextlib import contextmanager

from lti_app.core.errors import Refusal

MAX_FILE_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_ROWS = 200_000
MAX_CELLS = 5_000_000


class FileError(ValueError):
    """A file that cannot be used. The message is for the person who gave it."""

    def __init__(self, name: str, cause: str, row: int | None = None) -> None:
        super().__init__(name, cause, row)
        self.name = name
        self.cause = cause
        self.row = row

    def __str__(self) -> str:
        place = self.name if self.row is None else f"{self.name}, row {self.row}"
        return f"{place}: {self.cause}"


def check_size(data: bytes, name: str) -> None:
    if len(data) > MAX_FILE_BYTES:
        raise FileError(name, f"the file is over the limit of {MAX_FILE_BYTES // 2**20} MB")
    if not data:
        raise FileError(name, "the file is empty")


def quoted(text: str) -> str:
    """Someone's text, made short and printable for a message."""
    return repr(text if len(text) <= 60 else text[:59] + "…")


@contextmanager
def as_refusal(afterword: str = "") -> Iterator[None]:
    """For a page, which shows a Refusal's message."""
    try:
        yield
    except FileError as error:
        raise Refusal(f"{error}. {afterword}".strip()) from None


def printable(name: str) -> str:
    """An uploaded file's name, fit to be stored and shown."""
    return "".join(filter(str.isprintable, name))[-200:] or "the file"

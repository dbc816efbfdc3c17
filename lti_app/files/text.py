"""Text from bytes."""

from charset_normalizer import from_bytes

from lti_app.files.errors import FileError

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
# Far above the library's default, which gives up on answers full of symbols.
_MAX_MESS = 3
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "a gzip archive",
    b"{\\rtf": "rich text",
}


def decode(data: bytes, name: str) -> tuple[str, tuple[str, ...]]:
    """The text, and a note for the user if its encoding could not be known for sure."""
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise FileError(name, f"this is {kind}; save it as CSV UTF-8 or plain xlsx")
    matches = from_bytes(
        data, cp_isolation=_ENCODINGS, preemptive_behaviour=False, threshold=_MAX_MESS
    )
    # The best match comes first, but symbols such as € and × can rank valid UTF-8 second.
    match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
    if match is None:
        raise FileError(name, "this is not UTF-8, UTF-16 or Windows-1252 text; save it as UTF-8")
    text = str(match).lstrip("\ufeff")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FileError(name, f"line {line} has a NUL character: the file is damaged or not text")
    if match.encoding == "cp1252":
        return text, ("Read as Windows-1252. If letters look wrong, save the file as UTF-8.",)
    return text, ()

"""The text of a course's material: plain text, Markdown, HTML or PDF."""

import io
import logging
import re
import unicodedata
from pathlib import PurePath

from markdown_it import MarkdownIt

from grader.text.html import html_to_text
from lti_app.files.archive import is_zip
from lti_app.files.errors import FileError, check_size
from lti_app.files.text import decode

MAX_CHARACTERS = 10_000_000
MAX_PAGES = 2_000
_KINDS = "material must be text, Markdown, HTML or PDF"
_OFFICE_FILES = (b"\xd0\xcf\x11\xe0", b"{\\rtf", b"\x1f\x8b")

# It warns of every flaw that it reads past.
logging.getLogger("pypdf").setLevel(logging.ERROR)


def read_material(data: bytes, name: str) -> str:
    check_size(data, name)
    suffix = PurePath(name).suffix.lower()
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        text = _pdf_text(data, name)
    elif is_zip(data) or data.startswith(_OFFICE_FILES):
        raise FileError(name, f"{_KINDS}; save it as one of those")
    else:
        text, _ = decode(data, name)
        _check_length(len(text), name)
        if suffix in (".md", ".markdown"):
            text = html_to_text(MarkdownIt("js-default", {"html": True}).render(text), media=False)
        elif suffix in (".html", ".htm", ".xhtml") or re.match(
            r"(?i)\s*<(!doctype|html|\?xml)", text
        ):
            text = html_to_text(text, media=False)
    # PDFs bring ligatures, and may bring characters that a database cannot store.
    text = re.sub("[\0\ud800-\udfff\xad\u200b]", "", unicodedata.normalize("NFKC", text))
    if not re.search(r"[^\W\d_]{2}", text):
        raise FileError(name, "it has no words in it; a scan needs text recognition first")
    return " ".join(text.split())


def _pdf_text(data: bytes, name: str) -> str:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    pages, length = [], 0
    try:
        reader = PdfReader(io.BytesIO(data))
        if len(reader.pages) > MAX_PAGES:
            raise FileError(name, f"the file is over the limit of {MAX_PAGES:,} pages")
        for page in reader.pages:
            pages.append(page.extract_text())
            length += len(pages[-1])
            _check_length(length, name)
    except FileError:
        raise
    except FileNotDecryptedError:
        raise FileError(name, "the PDF has a password; save a copy without one") from None
    except Exception:  # pypdf meets a damaged file with errors of any kind.
        raise FileError(name, "the file is damaged, cut short or not a PDF") from None
    return re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", "\n".join(pages))


def _check_length(length: int, name: str) -> None:
    if length > MAX_CHARACTERS:
        raise FileError(name, f"the file is over the limit of {MAX_CHARACTERS:,} characters")

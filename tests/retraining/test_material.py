import io

import pytest
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from lti_app.files.errors import FileError
from lti_app.retraining.material import read_material

TEXT = "Cells make ATP by respiration."


def pdf(*lines, password=None):
    writer = PdfWriter()
    page = writer.add_blank_page(300, 300)
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    fonts = DictionaryObject({NameObject("/F1"): font})
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    content = DecodedStreamObject()
    shown = " ".join(f"({line}) Tj 0 -20 Td" for line in lines)
    content.set_data(f"BT /F1 12 Tf 20 250 Td {shown} ET".encode())
    page.replace_contents(content)
    if password:
        writer.encrypt(password, algorithm="AES-128")
    written = io.BytesIO()
    writer.write(written)
    return written.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("notes.txt", TEXT.replace(" ", "\r\n").encode("utf-16")),
        ("notes.md", b"# Cells\nmake **ATP** by [respiration](https://example.edu/page)."),
        ("notes.HTML", b"<style>p {}</style><h1>Cells</h1>make <b>ATP</b>&nbsp;by respiration."),
        ("page", b"<!DOCTYPE html><p>Cells make ATP by respiration.</p>"),
        (
            "saved.htm",
            b"<title>Cells</title><section>make ATP</section><section>by<img src=a.png>"
            b"<figcaption>respiration.</figcaption></section>",
        ),
        ("notes.pdf", pdf("Cells make ATP by respi-", "ration.")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_kind_of_material_gives_the_words_that_a_reader_sees(name, data):
    assert read_material(data, name) == TEXT


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("scan.pdf", pdf(), "no words"),
        ("locked.pdf", pdf(TEXT, password="secret"), "password"),
        ("cut.pdf", pdf(TEXT)[:200], "damaged"),
        ("notes.docx", b"PK\x03\x04 and so on", "text, Markdown, HTML or PDF"),
        ("empty.txt", b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_material_that_cannot_be_read_is_refused_by_name_and_cause(name, data, cause):
    with pytest.raises(FileError, match=f"{name}: .*{cause}"):
        read_material(data, name)

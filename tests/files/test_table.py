import contextlib
import csv
import io
import zipfile
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from openpyxl.xml.constants import SHARED_STRINGS

from lti_app.files.errors import MAX_FILE_BYTES, MAX_ROWS, FileError
from lti_app.files.spreadsheet import write_xlsx
from lti_app.files.table import read_table

REQUIRED = ("question", "answer")
HEADER = ["question_id", "question", "answer"]
ROWS = [
    ["007", "Why; and how, then?", ' Zoë said "no",\r\nthen\tleft… '],
    ["1.10", "Sodium?", "NA"],
    ["1.1", "Nothing?", ""],
]
SPACE = b'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)
texts = st.text(
    st.sampled_from("ab ,;|\t\r\n\"'=é<&_x0\x0b\u2028")
    | st.characters(min_codepoint=1, codec="utf-8")
)


def as_text(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def as_xlsx(*sheets, adjust=lambda workbook: None):
    workbook = Workbook()
    workbook.remove(workbook.active)
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    adjust(workbook)
    out = io.BytesIO()
    workbook.save(out)
    return out.getvalue()


def with_part(data, path, chunks):
    out = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(out, "w", 8, compresslevel=1) as new,
    ):
        for name in set(old.namelist()) - {path}:
            new.writestr(name, old.read(name))
        with new.open(path, "w") as part:
            part.writelines(chunks)
    return out.getvalue()


def cells(data):
    return [list(row.cells) for row in read_table(data, "t.csv", REQUIRED).rows]


CLEAN = as_text([HEADER, *ROWS])
SAVED = {
    "clean": CLEAN.encode(),
    **{
        encoding: CLEAN.encode(encoding)
        for encoding in ("utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
    },
    "semicolons": as_text([HEADER, *ROWS], delimiter=";").encode(),
    "tabs": as_text([HEADER, *ROWS], delimiter="\t").encode(),
    "old Mac line ends": as_text([HEADER, *ROWS], lineterminator="\r").encode(),
    "sep line": ("sep=;\n" + as_text([HEADER, *ROWS], delimiter=";")).encode(),
    "header case": as_text([["Question ID ", " QUESTION", "Answer\xa0"], *ROWS]).encode(),
    "title": ('"Heat" quiz; week 2, answers\n\n' + CLEAN).encode(),
    "empty rows": as_text([HEADER, [], ROWS[0], ["", " ", ""], *ROWS[1:], []]).encode(),
    "empty columns": as_text([["", *row, ""] for row in [HEADER, *ROWS]]).encode(),
    "joined files": as_text([HEADER, ROWS[0], HEADER, *ROWS[1:]]).encode(),
    "xlsx": write_xlsx([["Heat quiz"], [], HEADER, *ROWS]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(way):
    table = read_table(SAVED[way], "t", REQUIRED)
    assert list(table.columns) == HEADER
    assert [list(row.cells) for row in table.rows] == ROWS
    assert bool(table.notes) == (way == "cp1252")


@pytest.mark.parametrize("answer", ["€", "é", "×÷", "5 g/cm³", "“no”", "£5 – ½"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
def test_a_short_table_of_symbols_is_read_in_its_own_encoding(answer, encoding):
    assert cells(as_text([REQUIRED, ["€", answer]]).encode(encoding)) == [["€", answer]]


def test_a_table_in_mixed_encodings_is_read_with_a_warning():
    table = read_table(b"question,answer\na,caf\xc3\xa9\nb,caf\xe9", "t", REQUIRED)
    assert "If letters look wrong" in table.notes[0]


def test_spaces_after_separators_are_dropped_only_when_the_header_has_them():
    assert cells(b'question, answer\nWhy?, "a, b"') == [["Why?", "a, b"]]
    assert cells(b"question,answer\nWhy?, a") == [["Why?", " a"]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "t.csv: the file is empty"),
        (b"question,answer\n", "no rows"),
        (b"question,reply\na,b", "no column is headed answer;"),
        (b'Title\nquestion,answer\n"a\nb",c\nd,e,f', "row 4: the row has 3 cells"),
        (b"question,answer\na,b\nc", "row 3: the row has 1 cells"),
        (b'question,answer\na,"b\nc,d', "row 2: a cell opens with a quotation mark"),
        (b'question,answer\na,"b" c', "row 2: a cell opens with a quotation mark"),
        (b"question,answer\na,caf\xc3\xa9\nb,\x81\x8d\xd8\xd8\xd8", "save it as UTF-8"),
        (b"question,answer\na,b\0", "line 2 has a NUL"),
        (b"\xd0\xcf\x11\xe0....", "old .xls"),
        (b"PK\x03\x04....", "damaged"),
    ],
)
def test_a_faulty_file_is_refused_with_its_row_and_cause(data, message):
    with pytest.raises(FileError, match=message):
        cells(data)


def test_files_past_a_limit_are_refused():
    with pytest.raises(FileError, match="50 MB"):
        cells(bytes(MAX_FILE_BYTES + 1))
    full = b"question,answer\n" + b"a,b\n" * MAX_ROWS
    assert len(cells(full)) == MAX_ROWS
    with pytest.raises(FileError, match="200,000 rows"):
        cells(full + b"a,b")
    with pytest.raises(FileError, match="200 MB"):
        cells(with_part(SAVED["xlsx"], "padding", [bytes(2**20)] * 201))


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        (b"<a>" * 200, "damaged"),
        (b'<sheetData %s><row><c t="s"><v>99</v></c></row></sheetData>' % SPACE, "damaged"),
        (b'<sheetData %s><row><c r="ZZZZZZ1"><v>1</v></c></row></sheetData>' % SPACE, "damaged"),
    ],
)
def test_a_damaged_sheet_is_refused(sheet, message):
    with pytest.raises(FileError, match=message):
        cells(with_part(SAVED["xlsx"], "xl/worksheets/sheet1.xml", [sheet]))


def test_typed_xlsx_cells_read_as_they_were_typed():
    def formats(workbook):
        workbook.active["B6"].number_format = "0%"
        workbook.active["B7"].number_format = "000"

    values = [3, 0.1 + 0.2, True, date(2026, 3, 2), 0.5, 7, "=mass*speed"]
    data = as_xlsx([REQUIRED, *(["q", value] for value in values)], adjust=formats)
    expected = ["3", "0.3", "TRUE", "2026-03-02", "50%", "007", "=mass*speed"]
    assert [row[1] for row in cells(data)] == expected


def test_excel_s_shared_strings_and_saved_formulas_are_read():
    strings = b"""<sst %s><si><t>question</t></si><si><t>answer</t></si>
        <si><r><t>in </t></r><r><t>bold_x000D_</t></r>
        <rPh sb="0" eb="1"><t>phonetic</t></rPh></si></sst>"""
    sheet = b"""<sheetData %s><row r="1"><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>
        <row r="5"><c t="s"><v>2</v></c><c t="e"><f>-water</f><v>#NAME?</v></c></row>
        <row r="6"><c t="str"><f>A1</f><v/></c><c><f>1+1</f><v>2</v></c></row></sheetData>"""
    types = zipfile.ZipFile(io.BytesIO(SAVED["xlsx"])).read("[Content_Types].xml")
    listed = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    types = types.replace(b"</Types>", listed.encode())
    data = with_part(SAVED["xlsx"], "[Content_Types].xml", [types])
    data = with_part(data, "xl/sharedStrings.xml", [strings % SPACE])
    data = with_part(data, "xl/worksheets/sheet1.xml", [sheet % SPACE])
    assert cells(data) == [["in bold\r", "=-water"], ["", "2"]]
    assert [row.number for row in read_table(data, "t", REQUIRED).rows] == [5, 6]


def test_the_sheet_with_the_header_is_read_and_two_such_sheets_are_refused():
    table = [REQUIRED, ["a", "b"]]
    assert cells(as_xlsx([["Notes"]], table)) == [["a", "b"]]
    with pytest.raises(FileError, match="both hold"):
        cells(as_xlsx(table, table))


def number(text, separator):
    data = as_text([REQUIRED, ["q", text]], delimiter=separator).encode()
    table = read_table(data, "t", REQUIRED)
    return table.number(table.rows[0], "answer")


def test_numbers_take_a_decimal_point_or_comma():
    assert [number(text, ",") for text in ("2.5", " 2,5 ", "0,125", "")] == [2.5, 2.5, 0.125, None]
    assert number("1,250", ";") == 1.25


@pytest.mark.parametrize("text", ["1,250", "nan", "inf", "1e999", "1_0", "50%", "3/5", "NA"])
def test_what_is_not_plainly_a_number_is_refused(text):
    with pytest.raises(FileError, match="row 2: answer"):
        number(text, ",")


@seeded
@given(
    st.lists(texts, min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_text_survives_a_delimited_file(answers, separator, encoding):
    rows = [["q", answer] for answer in answers]
    assert cells(as_text([REQUIRED, *rows], delimiter=separator).encode(encoding)) == rows


@seeded
@given(st.lists(texts | st.just("_x000D_x000A_"), min_size=1, max_size=4))
def test_any_text_survives_a_workbook(answers):
    rows = [["q", answer] for answer in answers]
    assert cells(write_xlsx([REQUIRED, *rows])) == rows


@settings(seeded, max_examples=300)
@given(st.sampled_from(sorted(SAVED)), st.randoms(use_true_random=False))
def test_a_corrupted_file_gives_an_even_table_or_a_file_error(way, random):
    data = bytearray(SAVED[way])
    for _ in range(3):
        data[random.randrange(len(data))] = random.randrange(256)
    with contextlib.suppress(FileError):
        table = read_table(bytes(data), "t", REQUIRED)
        assert {len(row.cells) for row in table.rows} == {len(table.header)}

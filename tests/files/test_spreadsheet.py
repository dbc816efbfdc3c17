import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from lti_app.files.errors import FileError
from lti_app.files.spreadsheet import write_csv, write_xlsx


def test_csv_defuses_text_and_leaves_numbers_alone():
    data = write_csv([["=1+1", " @SUM(A1)", "-2+3", "-2.5", -2.5, 1e-9, None, "a = b", "é"]])
    assert data.decode() == "\ufeff'=1+1,' @SUM(A1),'-2+3,-2.5,-2.5,0,,a = b,é\r\n"


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.text('=+@a ,;\t\r\n"'), max_size=3), st.sampled_from(",;\t"))
def test_no_csv_cell_starts_a_formula_whichever_separator_opens_it(row, separator):
    text = write_csv([row]).decode("utf-8-sig")
    for cells in csv.reader(io.StringIO(text, newline=""), delimiter=separator):
        assert not any(cell.strip().startswith(("=", "+", "@")) for cell in cells)


def test_xlsx_stores_text_as_text_and_numbers_as_numbers():
    sheet = load_workbook(io.BytesIO(write_xlsx([["=1+1", "#N/A", "007", 2.5]]))).active
    found = [(cell.value, cell.data_type) for cell in sheet[1]]
    assert found == [("=1+1", "s"), ("#N/A", "s"), ("007", "s"), (2.5, "n")]


def test_xlsx_refuses_a_cell_that_it_would_cut_short():
    with pytest.raises(FileError, match=r"row 2: .* 32,767"):
        write_xlsx([["a"], ["a" * 40_000]])

"""Writers of CSV and xlsx in which no text can run as a formula."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import IO

from lti_app.files.errors import FileError

Cell = str | float | None

MAX_XLSX_CELL_LENGTH = 32_767
# A spreadsheet set to another separator starts a cell after a semicolon, a tab or a line break,
# whatever the quoting, and may trim spaces and quotation marks from its start.
_FORMULA_START = re.compile(r'(?:\A|(?<=[;\t\r\n]))(?=(?:[^\S\t\r\n]|["\0])*+[-=+@－＝＋＠])')
_HARMLESS = re.compile(r"[-+]?\d+([.,]\d+)?|-")
_NEEDS_XLSX_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def defuse(text: str) -> str:
    """The text with an apostrophe wherever a spreadsheet might start a formula."""
    return text if _HARMLESS.fullmatch(text) else _FORMULA_START.sub("'", text)


def format_number(number: float) -> str:
    """At most five decimal places, with no exponent and no trailing zeros."""
    return f"{number:z.5f}".rstrip("0").rstrip(".")


def write_csv(rows: Iterable[Sequence[Cell]], *, bom: bool = True) -> bytes:
    write_csv_to(out := io.BytesIO(), rows, bom=bom)
    return out.getvalue()


def write_csv_to(file: IO[bytes], rows: Iterable[Sequence[Cell]], *, bom: bool = True) -> None:
    """UTF-8, by default with the byte-order mark that Excel needs to recognise it."""
    csv.writer(codecs.getwriter("utf-8-sig" if bom else "utf-8")(file, "replace")).writerows(
        [defuse(cell) if isinstance(cell, str) else _number(cell) for cell in row] for row in rows
    )


def _number(cell: float | None) -> str:
    return "" if cell is None else format_number(cell)


def write_xlsx(rows: Iterable[Sequence[Cell]], name: str = "results.xlsx") -> bytes:
    write_xlsx_to(out := io.BytesIO(), rows, name)
    return out.getvalue()


def write_xlsx_to(file: IO[bytes], rows: Iterable[Sequence[Cell]], name: str) -> None:
    """One sheet, whose first row is the header. Text is stored as text, unchanged."""
    # Imported here because openpyxl loads NumPy.
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Results")
    sheet.freeze_panes = "A2"

    def text_cell(text: str, number: int) -> object:
        escaped = _escape(text, name, number)
        is_formula = _FORMULA_START.match(text)
        # openpyxl takes "#N/A" and the like for errors.
        if not (is_formula or text.startswith("#")):
            return escaped or None
        cell = WriteOnlyCell(sheet, escaped)
        cell.data_type = "s"
        cell.quotePrefix = bool(is_formula)  # Keeps it text when someone edits the cell.
        return cell

    try:
        for number, row in enumerate(rows, 1):
            sheet.append([text_cell(c, number) if isinstance(c, str) else c for c in row])
    finally:
        workbook.save(file)  # Only this deletes the temporary file that the rows went to.


def check_fits_xlsx(rows: Iterable[Sequence[Cell]], name: str) -> None:
    for number, row in enumerate(rows, 1):
        for cell in row:
            _escape(str(cell), name, number)


def _escape(text: str, name: str, row: int) -> str:
    """Refuses a cell that would be cut short."""
    text = text.encode(errors="replace").decode()
    text = _NEEDS_XLSX_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    if len(text) > MAX_XLSX_CELL_LENGTH:
        cause = f"a cell is over xlsx's limit of {MAX_XLSX_CELL_LENGTH:,} characters; use CSV"
        raise FileError(name, cause, row)
    return text

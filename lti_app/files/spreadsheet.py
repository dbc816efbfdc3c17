"""Writers of CSV and xlsx in which no text can run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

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
    """UTF-8, by default with the byte-order mark that Excel needs to recognise it."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [defuse(cell) if isinstance(cell, str) else _number(cell) for cell in row] for row in rows
    )
    return out.getvalue().encode("utf-8-sig" if bom else "utf-8", "replace")


def _number(cell: float | None) -> str:
    return "" if cell is None else format_number(cell)


def write_xlsx(rows: Sequence[Sequence[Cell]], name: str = "results.xlsx") -> bytes:
    """One sheet, whose first row is the header. Text is stored as text, unchanged."""
    # Imported here because openpyxl loads NumPy.
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    check_fits_xlsx(rows, name)
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Results")
    sheet.freeze_panes = "A2"

    def text_cell(text: str) -> object:
        cell = WriteOnlyCell(sheet, _escape(text))
        cell.data_type = "s"
        if _FORMULA_START.match(text):
            cell.quotePrefix = True  # Keeps it text when someone edits the cell.
        return cell

    for row in rows:
        sheet.append([text_cell(cell) if isinstance(cell, str) else cell for cell in row])
    out = io.BytesIO()
    workbook.save(out)
    return out.getvalue()


def check_fits_xlsx(rows: Iterable[Sequence[Cell]], name: str) -> None:
    """Refuse a cell that would be cut short."""
    for number, row in enumerate(rows, 1):
        if any(isinstance(cell, str) and len(_escape(cell)) > MAX_XLSX_CELL_LENGTH for cell in row):
            cause = f"a cell is over xlsx's limit of {MAX_XLSX_CELL_LENGTH:,} characters; use CSV"
            raise FileError(name, cause, number)


def _escape(text: str) -> str:
    text = text.encode(errors="replace").decode()
    return _NEEDS_XLSX_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)

"""The cells of an xlsx workbook, as text."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from functools import cached_property
from typing import Any

from defusedxml import DefusedXmlException

from lti_app.files.archive import Archive
from lti_app.files.errors import MAX_CELLS, MAX_UNPACKED_BYTES, FileError

MAX_COLUMNS = 16_384
# openpyxl leaves Excel's escapes of control characters in the text.
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2}|FFF[EF])_")
_LITERALS_IN_FORMAT = re.compile(r'"[^"]*"|\[[^]]*]|\\.')

# It warns of each feature that it would lose on saving.
warnings.filterwarnings("ignore", module="openpyxl")


class Workbook:
    def __init__(self, data: bytes, name: str) -> None:
        if "xl/workbook.xml" not in Archive(data, name).paths:
            raise FileError(name, "this is not an xlsx workbook; save the table as xlsx or CSV")
        self._data, self._name = data, name
        self._characters = self._cells = 0
        self._values = self._load(data_only=True)
        sheets = self._values.worksheets
        self.sheets = [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]

    def rows(self, sheet: str) -> Iterator[tuple[int, list[str]]]:
        """Each row's number, and its cells up to the last that holds something."""
        formula_rows = self._formula_rows(sheet)
        with self._errors():
            for number, row in enumerate(self._values[sheet].iter_rows(), 1):
                cells = [_text(cell) for cell in row]
                if columns := [index for index, cell in enumerate(row) if _may_hide_formula(cell)]:
                    formulas = next(each for at, each in formula_rows if at == number)
                    for column in columns:
                        cells[column] = _text(formulas[column])
                self._count(cells)
                while cells and not cells[-1]:
                    cells.pop()
                yield number, cells

    @cached_property
    def _formulas(self) -> Any:
        """openpyxl gives values or formulas, so the few files that need both are read twice."""
        return self._load(data_only=False)

    def _formula_rows(self, sheet: str) -> Iterator[tuple[int, tuple[Any, ...]]]:
        yield from enumerate(self._formulas[sheet].iter_rows(), 1)

    def _load(self, *, data_only: bool) -> Any:
        # Imported here because openpyxl loads NumPy.
        from openpyxl import load_workbook

        with self._errors():
            file = io.BytesIO(self._data)
            workbook = load_workbook(file, read_only=True, data_only=data_only, keep_links=False)
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # Some programs state them wrongly, which would cut rows off.
        return workbook

    def _count(self, cells: list[str]) -> None:
        self._cells += len(cells)
        # Many cells can share one stored string, so the archive's size does not bound the text.
        self._characters += sum(map(len, cells))
        if self._cells > MAX_CELLS or self._characters > MAX_UNPACKED_BYTES:
            raise FileError(
                self._name,
                f"the workbook is over the limit of {MAX_CELLS:,} cells "
                f"or {MAX_UNPACKED_BYTES // 2**20} MB of text",
            )

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except FileError:
            raise
        except Exception as error:  # openpyxl meets a damaged file with errors of any kind.
            if isinstance(error.__cause__ or error, DefusedXmlException):
                raise FileError(self._name, "the workbook declares XML entities") from None
            raise FileError(self._name, "the workbook is damaged or cut short") from None


def _may_hide_formula(cell: Any) -> bool:
    """Excel takes an answer such as "=mass x speed" for a formula, and shows #NAME?."""
    is_stored = hasattr(cell, "column")
    return cell.value == "#NAME?" or (is_stored and cell.value is None and cell.data_type == "n")


def _text(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case int(value) | float(value):
            code = _LITERALS_IN_FORMAT.sub("", cell.number_format)
            if "%" in code:
                return f"{value * 100:.15g}%"
            text = str(value) if isinstance(value, int) else f"{value:.15g}"
            return text.zfill(len(code)) if set(code) == {"0"} else text
        case datetime() as moment:
            rounded = moment + timedelta(seconds=0.5)
            return f"{rounded:%Y-%m-%d %H:%M:%S}".removesuffix(" 00:00:00")
        case time() as moment:
            return f"{moment:%H:%M:%S}"
        case timedelta() as duration:
            minutes, seconds = divmod(round(duration.total_seconds()), 60)
            return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
        case value:
            # An array formula is an object that holds its text.
            text = str(getattr(value, "text", value))
            return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)

"""The one reader of tables: CSV, TSV and xlsx, as people save them."""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from lti_app.core.form_input import parse_number
from lti_app.files.archive import is_zip
from lti_app.files.errors import MAX_CELLS, MAX_ROWS, FileError, check_size, quoted
from lti_app.files.text import decode
from lti_app.files.xlsx import MAX_COLUMNS, Workbook

MAX_TITLE_ROWS = 50
MAX_ROW_NUMBER = 1_048_576
MAX_ROW_LENGTH = 5_000_000
_SEPARATORS = ",;\t|"
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")

_Records = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # As a spreadsheet shows it.
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """A header and rows of the same width, with every cell as it was typed."""

    name: str
    header: tuple[str, ...]
    rows: tuple[Row, ...]
    separator: str = ""
    notes: tuple[str, ...] = ()

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(column_name(cell) for cell in self.header)

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, column in enumerate(self.columns):
            positions.setdefault(column, []).append(position)
        return positions

    def cell(self, row: Row, column: str) -> str:
        """The row's cell in that column, or nothing if the table has no such column."""
        positions = self._positions.get(column, [])
        if len(positions) > 1:
            raise FileError(self.name, f"{len(positions)} columns are headed {column}; keep one")
        return row.cells[positions[0]] if positions else ""

    def number(self, row: Row, column: str) -> float | None:
        """The cell as a number, or None if it is blank."""
        text = self.cell(row, column).strip()
        if not text:
            return None
        # Spreadsheets separate with semicolons where the comma is the decimal sign.
        if _THOUSANDS.fullmatch(text) and self.separator != ";":
            choices = f"{text.replace(',', '.')} or {text.replace(',', '')}"
            raise self.error(row, f"{column} {quoted(text)} is ambiguous; write {choices}")
        number = parse_number(text)
        if number is None:
            raise self.error(row, f"{column} {quoted(text)} is not a number")
        return number

    def error(self, row: Row, cause: str) -> FileError:
        return FileError(self.name, cause, row.number)


def column_name(text: str) -> str:
    """`max_score` for " Max Score ", "max-score" and "MaxScore"."""
    text = re.sub("(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    return "_".join(re.split(r"[\s_\-\ufeff\u200b]+", text.casefold())).strip("_")


def read_table(data: bytes, name: str, required: Sequence[str]) -> Table:
    """The table under the first row that has all the required columns."""
    nearest: list[str] = []

    def is_header(cells: Sequence[str]) -> bool:
        nonlocal nearest
        names = {column_name(cell) for cell in cells}
        nearest = max(nearest, [column for column in required if column in names], key=len)
        return len(nearest) == len(required) and names.issuperset(required)

    table = find_table(data, name, is_header)
    if table is None:
        missing = ", ".join(column for column in required if column not in nearest)
        raise FileError(
            name, f"no column is headed {missing}; the header row needs {', '.join(required)}"
        )
    return table


def find_table(data: bytes, name: str, is_header: Callable[[Sequence[str]], bool]) -> Table | None:
    """The table under the first row that passes the test, or None if no row does.

    The header also decides the separator and the sheet, so neither is guessed from the data.
    """
    check_size(data, name)
    if is_zip(data):
        return _find_in_workbook(Workbook(data, name), name, is_header)
    text, notes = decode(data, name)
    if not text.strip():
        raise FileError(name, "the file is empty")
    found = []
    for separator in _SEPARATORS:
        # Lenient, since a title, or a header under the wrong separator, may be badly quoted.
        records = _records(text, name, separator, strict=False, spaced=True)
        try:
            if header := _find_header(records, is_header):
                found.append((header, separator))
        except FileError:
            continue
    if not found:
        return None
    (start, cells), separator = max(found, key=lambda item: len(item[0][1]))
    # Spaces after separators are part of the cells, unless most headings have them too.
    _, plain = next(islice(_records(text, name, separator, strict=False), start - 1, None), (0, []))
    spaced = len(plain) != len(cells) or sum(cell[:1] == " " for cell in plain) * 2 >= len(plain)
    records = _records(text, name, separator, strict=True, spaced=spaced, skip=start - 1)
    table = _build(name, next(records, (start, cells))[1], records, separator)
    return replace(table, notes=notes)


def _find_in_workbook(
    workbook: Workbook, name: str, is_header: Callable[[Sequence[str]], bool]
) -> Table | None:
    found = {}
    for sheet in workbook.sheets:
        records = workbook.rows(sheet)
        if header := _find_header(records, is_header):
            found[sheet] = header[1], records
        if len(found) > 1:
            sheets = " and ".join(map(quoted, found))
            raise FileError(name, f"sheets {sheets} both hold such a table; keep one in the file")
    return _build(name, *found.popitem()[1], separator="") if found else None


def _find_header(
    records: _Records, is_header: Callable[[Sequence[str]], bool]
) -> tuple[int, list[str]] | None:
    for number, cells in islice(records, MAX_TITLE_ROWS + 1):
        if len(cells) <= MAX_COLUMNS and is_header(cells):
            return number, cells
    return None


def _records(
    text: str, name: str, separator: str, *, strict: bool, spaced: bool = False, skip: int = 0
) -> _Records:
    number, length = 1, 0

    def lines() -> Iterator[str]:
        nonlocal length
        for line in _LINE.finditer(text):
            length += line.end() - line.start()
            if length > MAX_ROW_LENGTH:
                cause = f"the row is over the limit of {MAX_ROW_LENGTH:,} characters"
                raise FileError(name, cause, number)
            yield line[0]

    source = lines()
    try:
        for _ in islice(csv.reader(source, delimiter=separator, skipinitialspace=True), skip):
            number, length = number + 1, 0
        for cells in csv.reader(
            source, delimiter=separator, strict=strict, skipinitialspace=spaced
        ):
            yield number, cells
            number, length = number + 1, 0
    except csv.Error as error:
        if "field limit" in str(error):
            cause = (
                f"a cell is over the limit of {csv.field_size_limit():,} characters, "
                "or a quotation mark is never closed"
            )
        else:
            cause = (
                "a cell opens with a quotation mark and does not end with one; "
                "quote the whole cell, and double the quotation marks inside it"
            )
        raise FileError(name, cause, number) from None


def _build(name: str, header: list[str], records: _Records, separator: str) -> Table:
    named = max((index + 1 for index, cell in enumerate(header) if cell.strip()), default=0)
    width = len(header)
    rows: list[Row] = []
    cells_read = 0
    for number, cells in records:
        cells_read += len(cells)
        if number > MAX_ROW_NUMBER or cells_read > MAX_CELLS:
            raise _too_large(name, number)
        # The header comes again where files were joined.
        if _blank(cells) or [cells[0].lstrip("\ufeff"), *cells[1:]] == header:
            continue
        if not separator:
            width = max(width, len(cells))
        elif len(cells) < named or not _blank(cells[width:]):
            raise FileError(
                name,
                f"the row has {len(cells)} cells and the header has {named}; "
                f"a cell that holds {separator!r} or a line break needs quotation marks",
                number,
            )
        rows.append(Row(number, tuple(cells[:width])))
        if len(rows) > MAX_ROWS or len(rows) * width > MAX_CELLS:
            raise _too_large(name, number)
    if not rows:
        raise FileError(name, "there are no rows under the header")

    def pick(cells: Sequence[str], columns: Iterable[int]) -> tuple[str, ...]:
        return tuple(cells[column] if column < len(cells) else "" for column in columns)

    header = list(pick(header, range(width)))
    used = [
        column
        for column in range(width)
        if header[column].strip() or not all(_blank(row.cells[column : column + 1]) for row in rows)
    ]
    for index, row in enumerate(rows):
        if not len(row.cells) == len(used) == width:
            rows[index] = Row(row.number, pick(row.cells, used))
    return Table(name, pick(header, used), tuple(rows), separator)


def _blank(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def _too_large(name: str, row: int) -> FileError:
    cause = f"the table is over the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells"
    return FileError(name, cause, row)

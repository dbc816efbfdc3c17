"""The cells of an xlsx workbook, as text.

openpyxl is not used to read: it loads whole parts into memory, gives a cell's formula or its
value but not both, and leaves Excel's `_x000D_` escapes in the text.
"""

import posixpath
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from lti_app.files.archive import Archive
from lti_app.files.errors import MAX_CELLS, MAX_UNPACKED_BYTES, FileError

MAX_COLUMNS = 16_384
MAX_PART_ITEMS = 100_000
_WORKBOOK = "xl/workbook.xml"
_STYLES = "xl/styles.xml"
_STRINGS = "xl/sharedStrings.xml"
_BUILT_IN_FORMATS = {"9": "0%", "10": "0%"} | {
    str(number): "date" for number in (*range(14, 23), *range(27, 37), 45, 47)
}
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2}|FFF[EF])_")


class Workbook:
    def __init__(self, data: bytes, name: str) -> None:
        self._archive = Archive(data, name)
        self._name = name
        if _WORKBOOK not in self._archive.paths:
            raise FileError(name, "this is not an xlsx workbook; save the table as xlsx or CSV")
        self._epoch = datetime(1899, 12, 30, tzinfo=UTC)
        self._characters = 0
        self._cells = 0
        self.sheets = self._visible_sheets()
        self._strings = self._shared_strings()
        self._formats = self._number_formats()

    def rows(self, sheet: str) -> Iterator[tuple[int, list[str]]]:
        """Each row's number, and its cells up to the last that holds something."""
        number, column = 0, 0
        cells: list[str] = []
        value, formula = "", ""
        inline: list[str] = []
        for tag, parent, attributes, text in self._archive.nodes(self.sheets[sheet]):
            try:
                if tag == "v":
                    value = text
                elif tag == "f":
                    formula = text or "…"
                elif tag == "t" and parent != "rPh":
                    inline.append(text)
                elif tag == "c":
                    column = _column(attributes.get("r", "")) or column + 1
                    if cell := self._text(attributes, value or "".join(inline), formula):
                        self._place(cell, column, cells)
                    value, formula, inline = "", "", []
                elif tag == "row" and parent == "sheetData":
                    number = int(attributes.get("r", number + 1))
                    yield number, cells
                    cells, column = [], 0
            except FileError:
                raise
            except (ValueError, LookupError, OverflowError):
                raise FileError(self._name, "a cell is damaged", number + 1) from None

    def _place(self, cell: str, column: int, cells: list[str]) -> None:
        if not len(cells) < column <= MAX_COLUMNS:
            raise ValueError(column)
        self._cells += column - len(cells)
        # Many cells can share one stored string, so the archive's size does not bound the text.
        self._characters += len(cell)
        if self._cells > MAX_CELLS or self._characters > MAX_UNPACKED_BYTES:
            raise FileError(
                self._name,
                f"the workbook is over the limit of {MAX_CELLS:,} cells "
                f"or {MAX_UNPACKED_BYTES // 2**20} MB of text",
            )
        cells.extend([""] * (column - len(cells) - 1))
        cells.append(cell)

    def _text(self, attributes: dict[str, str], value: str, formula: str) -> str:
        kind = attributes.get("t", "n")
        # Excel takes an answer such as "=mass x speed" for a formula, and shows #NAME?.
        if formula and (value == "#NAME?" or (not value and kind != "str")):
            return "=" + formula
        if not value:
            return ""
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        if kind != "n":
            return _unescape(value)
        number = float(value)
        style = int(attributes.get("s", 0))
        code = self._formats[style] if style < len(self._formats) else ""
        if code == "date" and 0 <= number < 2_900_000:
            moment = self._epoch + timedelta(seconds=round(number * 86_400))
            pattern = "%H:%M:%S" if number < 1 else "%Y-%m-%d %H:%M:%S"
            return moment.strftime(pattern).removesuffix(" 00:00:00")
        if "%" in code:
            return f"{number * 100:.15g}%"
        text = value if value.isdecimal() else f"{number:.15g}"
        return text.zfill(len(code)) if set(code) == {"0"} else text

    def _visible_sheets(self) -> dict[str, str]:
        targets = {
            link.get("Id"): posixpath.normpath(posixpath.join("xl", link.get("Target", "")))
            for _, link in self._items("xl/_rels/workbook.xml.rels", "Relationships")
        }
        sheets = {}
        for tag, item in self._items(_WORKBOOK, "workbook", "sheets"):
            if tag == "workbookPr" and item.get("date1904") in ("1", "true"):
                self._epoch = datetime(1904, 1, 1, tzinfo=UTC)
            elif tag == "sheet" and item.get("state", "visible") == "visible":
                link = next((value for key, value in item.items() if key.endswith("}id")), "")
                sheets[item.get("name", "")] = targets.get(link, "").lstrip("/")
        return sheets

    def _shared_strings(self) -> list[str]:
        strings: list[str] = []
        runs: list[str] = []
        if _STRINGS in self._archive.paths:
            for node in self._archive.nodes(_STRINGS):
                if node.tag == "t" and node.parent != "rPh":
                    runs.append(node.text)
                elif node.tag == "si":
                    strings.append(_unescape("".join(runs)))
                    runs.clear()
        return strings

    def _number_formats(self) -> list[str]:
        """For each cell style, "date" or its format code without literal text."""
        codes = dict(_BUILT_IN_FORMATS)
        formats = []
        if _STYLES in self._archive.paths:
            for tag, item in self._items(_STYLES, "numFmts", "cellXfs"):
                if tag == "numFmt":
                    code = re.sub(r'"[^"]*"|\[[^]]*]|\\.', "", item.get("formatCode", "")[:255])
                    is_date = re.search("[dmyhs]", code, re.IGNORECASE)
                    codes[item.get("numFmtId", "")] = "date" if is_date else code
                else:
                    formats.append(codes.get(item.get("numFmtId", ""), ""))
        return formats

    def _items(self, path: str, *parents: str) -> Iterator[tuple[str, dict[str, str]]]:
        nodes = (node for node in self._archive.nodes(path) if node.parent in parents)
        for count, node in enumerate(nodes):
            if count > MAX_PART_ITEMS:
                raise FileError(self._name, "the workbook has too many sheets or styles")
            yield node.tag, node.attributes


def _column(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789")[:4]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)

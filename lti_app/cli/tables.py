"""Reading and printing tables, for the commands that work on files."""

import csv
import io
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import click

from grader.types import MarkedAnswer, Question
from lti_app.cli import BadInput
from lti_app.cli.messages import say
from lti_app.files.answers import AnswerRow, read_marks
from lti_app.files.errors import MAX_FILE_BYTES
from lti_app.files.spreadsheet import Cell, format_number
from lti_app.files.table import Table, column_name

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _opinions_column(_: click.Context, __: click.Parameter, typed: str | None) -> str:
    if typed is not None and not column_name(typed):
        raise click.BadParameter("give the heading of a column.")
    return column_name(typed or "")


opinions_option = click.option(
    "--opinions",
    metavar="COLUMN",
    callback=_opinions_column,
    help="A column of a second reader's marks, from 0 to max_score, or empty for none.",
)


def read_file(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(MAX_FILE_BYTES + 1)


def marks_in(file: Path, opinions: str = "") -> list[tuple[AnswerRow, MarkedAnswer]]:
    table, marks = read_marks(read_file(file), str(file), opinions)
    say_notes(table)
    if opinions and not any(mark.opinion for _, mark in marks):
        say(
            f"Warning: {file}: no marked row has a value in a column headed {opinions}, "
            "so these marks cannot show how far to trust the second reader."
        )
    if unmarked := len(table.rows) - len(marks):
        say(f"{file}: rows left out because they have no score or label: {unmarked:,}.")
    return marks


def check_opinions(table: Table, answers: list[AnswerRow], column: str) -> None:
    if column not in table.columns:
        raise BadInput(f"{table.name}: no column is headed {column}, which --opinions names")
    first: dict[tuple[Question, str], AnswerRow] = {}
    for item in answers:
        same = first.setdefault((item.question, item.answer), item)
        if same.opinion != item.opinion:
            say(
                f"Warning: {table.name}: rows {same.row.number} and {item.row.number} have the "
                "same answer and different opinions. Each row is graded with its own."
            )
            return


def say_notes(table: Table) -> None:
    for note in table.notes:
        say(f"{table.name}: {note}")


def check_writable(folder: Path, out: Path) -> None:
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise BadInput(f"{out}: cannot write in {folder}: {error.strerror}") from None


def header_with(table: Table, added: Sequence[str]) -> list[str]:
    """The input's headings and then the added ones, which push namesakes out of the way."""
    header = list(table.header)
    taken = set(table.columns)
    for index, column in enumerate(table.columns):
        if column in added:
            while column in taken:
                column = f"previous_{column}"
            taken.add(column)
            say(f"{table.name}: the column {table.columns[index]} is kept as {column}.")
            header[index] = column
    return [*header, *added]


def print_csv(rows: list[Sequence[Cell]]) -> None:
    # As bytes, so that the output is UTF-8 and line breaks in cells survive on any system.
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(
            format_number(cell) if isinstance(cell, int | float) else cell for cell in row
        )
        sys.stdout.buffer.write(line.getvalue().removesuffix("\r\n").encode() + b"\n")
    sys.stdout.buffer.flush()

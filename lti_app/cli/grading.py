"""`shortmark grade` and `shortmark train`: the grader on files."""

import csv
import io
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.types import Assessment, MarkedAnswer, ModelError, Question
from lti_app.cli import BadInput
from lti_app.files.answers import AnswerRow, read_answers, read_marks
from lti_app.files.errors import MAX_FILE_BYTES, FileError
from lti_app.files.spreadsheet import (
    Cell,
    check_fits_xlsx,
    defuse,
    format_number,
    write_csv,
    write_xlsx,
)
from lti_app.files.table import Table

if TYPE_CHECKING:
    from grader import Grader

ADDED_COLUMNS = (
    "predicted_score",
    "expected_score",
    "predicted_label",
    "confidence",
    "needs_review",
    "reasons",
    "feedback",
)
_CHUNK = 128
_SUGGESTIONS = 10
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", type=_FILE)
@click.option(
    "--model",
    "model_folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder written by `shortmark train`, in place of the base model.",
)
@click.option("--marks", "marks_file", type=_FILE, help="Marked answers to learn from.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write a .csv or .xlsx copy that is safe to open in a spreadsheet.",
)
def grade(file: Path, model_folder: Path | None, marks_file: Path | None, out: Path | None) -> None:
    """Grade a table of answers (CSV, TSV or xlsx), and print it as CSV with the results.

    FILE has the columns question, reference and answer, and optionally question_id,
    other_references and max_score. A file of marks adds score or label.
    """
    with _refusing_bad_files():
        table, answers = read_answers(_read(file), str(file))
        _say_notes(table)
        marks = _marks_for(answers, marks_file) if marks_file else []
        if out:
            _check_copy(out, table, [file, marks_file or file])
    header = [*_passed_header(table), *ADDED_COLUMNS]

    from grader import Grader, Model

    with _refusing_bad_files():
        grader = Grader(Model.load(model_folder) if model_folder else None)
    with _needing_encoders():
        # The grader remembers what it has read, and would otherwise read these in silence.
        _assess(grader, [(m.question, m.answer) for m in marks], [], "Reading marked answers")
        pairs = [(item.question, item.answer) for item in answers]
        assessments = _assess(grader, pairs, marks, "Grading distinct answers")
    rows: list[Sequence[Cell]] = [header]
    for item in answers:
        rows.append([*item.row.cells, *_results(assessments[item.question, item.answer], item)])
    _print_csv(rows)
    if out:
        with _refusing_bad_files():
            is_xlsx = out.suffix.lower() == ".xlsx"
            out.write_bytes(write_xlsx(rows, str(out)) if is_xlsx else write_csv(rows))
    flagged = sum(assessments[item.question, item.answer].needs_review for item in answers)
    _say(f"Answers graded: {len(answers):,}. Needing review: {flagged:,}.")
    if marks:
        _suggest_rows(grader, answers, marks, file)


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=_FILE)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the model. A model already there is replaced.",
)
@click.option("--from-scratch", is_flag=True, help="Start from no other graded data.")
def train(files: tuple[Path, ...], out: Path, from_scratch: bool) -> None:
    """Fit a model on marked answers, for `shortmark grade --model`.

    Each FILE has the columns question, reference and answer, and score or label.
    """
    with _refusing_bad_files():
        marked = [mark for file in files for _, mark in _read_marks(file)]
        _check_model_folder(out)

    import grader

    try:
        with _needing_encoders():
            model = grader.train(marked, from_scratch=from_scratch, progress=_progress("Training"))
    except ValueError as error:
        raise BadInput(f"{', '.join(map(str, files))}: {error}") from None
    with _refusing_bad_files():
        out.mkdir(parents=True, exist_ok=True)
        model.save(out)
    _say(f"Trained on {len(marked):,} marked answers. The model is in {out}.")


@contextmanager
def _refusing_bad_files() -> Iterator[None]:
    try:
        yield
    except (FileError, ModelError) as error:
        raise BadInput(str(error)) from None
    except OSError as error:
        raise BadInput(f"{error.filename or 'Cannot write'}: {error.strerror}") from None


@contextmanager
def _needing_encoders() -> Iterator[None]:
    from grader.prepare import EncoderError

    try:
        yield
    except EncoderError as error:
        raise click.ClickException(str(error)) from None


def _read(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(MAX_FILE_BYTES + 1)


def _read_marks(file: Path) -> list[tuple[AnswerRow, MarkedAnswer]]:
    table, marks = read_marks(_read(file), str(file))
    _say_notes(table)
    if unmarked := len(table.rows) - len(marks):
        _say(f"{file}: rows left out because they have no score or label: {unmarked:,}.")
    return marks


def _marks_for(answers: list[AnswerRow], file: Path) -> list[MarkedAnswer]:
    """The file's marks, each tied to the question being graded that it was made for."""

    def wording(*texts: str) -> tuple[str, ...]:
        return tuple(" ".join(text.split()) for text in texts)

    questions = dict.fromkeys(item.question for item in answers)
    by_text = {wording(q.prompt, *q.references): q for q in questions}
    by_id = {
        (question_id, wording(question.prompt)): question
        for question_id, question in dict.fromkeys((i.question_id, i.question) for i in answers)
        if question_id
    }
    marks, strays = [], []
    for item, mark in _read_marks(file):
        if item.question not in questions:
            question = by_text.get(wording(item.question.prompt, *item.question.references))
            question = question or by_id.get((item.question_id, wording(item.question.prompt)))
            if question:
                mark = replace(mark, question=question)
            else:
                strays.append(item.row.number)
        marks.append(mark)
    if strays:
        _say(
            f"Warning: {file}: {len(strays):,} of {len(marks):,} marks (the first in row "
            f"{strays[0]}) match no question being graded. Check their question and reference."
        )
    return marks


def _check_copy(out: Path, table: Table, inputs: list[Path]) -> None:
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise BadInput(f"{out}: --out must end in .csv or .xlsx")
    if out.exists() and any(out.samefile(file) for file in inputs):
        raise BadInput(f"{out}: --out would overwrite an input file")
    if out.suffix.lower() == ".xlsx":
        check_fits_xlsx([table.header, *(row.cells for row in table.rows)], str(out))
    _check_writable(out.parent, out)


def _check_model_folder(out: Path) -> None:
    _check_writable(next(path for path in (out, *out.parents) if path.exists()), out)
    if out.is_symlink() and not out.exists():
        raise BadInput(f"{out}: this is a link to nothing")


def _check_writable(folder: Path, out: Path) -> None:
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise BadInput(f"{out}: cannot write in {folder}: {error.strerror}") from None


def _passed_header(table: Table) -> list[str]:
    """The input's headings, with any that we are about to add moved out of the way."""
    header = list(table.header)
    taken = set(table.columns)
    for index, column in enumerate(table.columns):
        if column in ADDED_COLUMNS:
            while column in taken:
                column = f"previous_{column}"
            taken.add(column)
            _say(f"{table.name}: the column {table.columns[index]} is kept as {column}.")
            header[index] = column
    return header


def _assess(
    grader: "Grader", pairs: list[tuple[Question, str]], marks: list[MarkedAnswer], label: str
) -> dict[tuple[Question, str], Assessment]:
    if not pairs:
        return {}
    groups: dict[Question, list[str]] = {}
    for question, answer in dict.fromkeys(pairs):
        groups.setdefault(question, []).append(answer)
    total = sum(map(len, groups.values()))
    progress = _progress(label)
    progress(0, total)
    assessments = {}
    for question, texts in groups.items():
        for start in range(0, len(texts), _CHUNK):
            chunk = texts[start : start + _CHUNK]
            for text, assessment in zip(chunk, grader.assess(question, chunk, marks), strict=True):
                assessments[question, text] = assessment
            progress(len(assessments), total)
    return assessments


def _results(assessment: Assessment, item: AnswerRow) -> list[Cell]:
    return [
        round(assessment.mark * item.max_score, 5),
        round(assessment.expected_mark * item.max_score, 5),
        assessment.label.value,
        round(assessment.confidence, 4),
        "true" if assessment.needs_review else "false",
        " ".join(assessment.reasons),
        defuse(assessment.feedback),
    ]


def _print_csv(rows: list[Sequence[Cell]]) -> None:
    # As bytes, so that the output is UTF-8 and line breaks in cells survive on any system.
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(
            format_number(cell) if isinstance(cell, int | float) else cell for cell in row
        )
        sys.stdout.buffer.write(line.getvalue().removesuffix("\r\n").encode() + b"\n")
    sys.stdout.buffer.flush()


def _suggest_rows(
    grader: "Grader", answers: list[AnswerRow], marks: list[MarkedAnswer], file: Path
) -> None:
    marked = {(mark.question, mark.answer) for mark in marks}
    groups: dict[Question, dict[str, int]] = {}
    for item in answers:
        if item.answer.strip() and (item.question, item.answer) not in marked:
            groups.setdefault(item.question, {}).setdefault(item.answer, item.row.number)
    progress = _progress("Choosing what to mark next, by question")
    worth: list[tuple[float, int]] = []
    for done, (question, group) in enumerate(groups.items(), 1):
        values = grader.worth_marking(question, list(group), marks)
        worth += [(-value, row) for row, value in zip(group.values(), values, strict=True)]
        progress(done, len(groups))
    if worth:
        rows = ", ".join(str(number) for _, number in sorted(worth)[:_SUGGESTIONS])
        _say(f"Most worth marking next, by row of {file}: {rows}.")


def _progress(label: str) -> Callable[[int, int], None]:
    """Reports on one line of a terminal, or on a new line every few seconds in a log."""
    terminal = sys.stderr.isatty()
    due = 0.0

    def report(done: int, total: int) -> None:
        nonlocal due
        if done == total or time.monotonic() >= due:
            due = time.monotonic() + (0.2 if terminal else 5)
            line = ("\r" if terminal else "") + f"{label}: {done:,} of {total:,}"
            click.echo(line, err=True, nl=done == total or not terminal)

    return report


def _say_notes(table: Table) -> None:
    for note in table.notes:
        _say(f"{table.name}: {note}")


def _say(message: str) -> None:
    click.echo(message, err=True)

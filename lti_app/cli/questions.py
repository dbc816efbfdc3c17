"""`shortmark check-questions`: the question check on a file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from grader.difficulty.types import METRICS, CheckReport
from grader.types import EncoderError, Question
from lti_app.cli import BadInput
from lti_app.cli.messages import progress_line, refusing_bad_files, say
from lti_app.cli.tables import FILE, header_with, print_csv, read_file, say_notes
from lti_app.files.spreadsheet import Cell, defuse
from lti_app.files.table import read_table

COLUMNS = ("passage", "question", "answer")
ADDED_COLUMNS = (*METRICS, "difficulty", "answer_span", "warnings", "findings", "message")
_MAX_MESSAGES = 10


@click.command("check-questions")
@click.argument("file", type=FILE)
def check_questions(file: Path) -> None:
    """Check a table of questions (CSV, TSV or xlsx), and print it as CSV with the results.

    FILE has the columns passage, question and answer. The difficulty, from 0 to 1, is for word
    matching and not for students. A row that gets none has a message that says why.
    """
    with refusing_bad_files():
        table = read_table(read_file(file), str(file), COLUMNS)
        texts = [[table.cell(row, column) for column in COLUMNS] for row in table.rows]
    say_notes(table)

    from grader.difficulty.check import refusal_for

    asked = [(Question(prompt, (answer,)), passage) for passage, prompt, answer in texts]
    header, reports = header_with(table, ADDED_COLUMNS), _check(asked)
    checked = list(zip(table.rows, reports, strict=True))
    print_csv([header, *([*row.cells, *_results(report)] for row, report in checked)])

    for sentence in dict.fromkeys(sentence for report in reports for sentence in report.left_out):
        say(sentence)
    messages = [table.error(row, report.message) for row, report in checked if report.message]
    for message in messages[:_MAX_MESSAGES]:
        say(str(message))
    warned = sum(any(remark.is_warning for remark in report.remarks) for report in reports)
    say(
        f"Questions: {len(reports):,}. With a warning: {warned:,}. "
        f"Without a difficulty: {len(messages):,}."
    )
    for row, (question, passage) in zip(table.rows, asked, strict=True):
        if refusal := refusal_for(question, passage):
            raise BadInput(str(table.error(row, refusal)))


def _check(asked: Sequence[tuple[Question, str]]) -> list[CheckReport]:
    from grader import Grader
    from grader.difficulty.check import check_question

    grader: Grader | None = Grader()
    progress = progress_line("Checking questions")
    reports: dict[tuple[Question, str], CheckReport] = {}
    # In order of passage, so that each is parsed once.
    distinct = sorted(dict.fromkeys(asked), key=lambda pair: pair[1])
    for question, passage in distinct:
        assess = partial(grader.assess, question) if grader else None
        try:
            report = check_question(question, passage, assess)
        except EncoderError as error:
            say(f"Trying each question as its own answer was left out. {error}")
            grader, report = None, check_question(question, passage)
        report.stretches = []  # Only the editor shades a passage.
        reports[question, passage] = report
        progress(len(reports), len(distinct))
    return [reports[pair] for pair in asked]


def _results(report: CheckReport) -> list[Cell]:
    return [
        *(report.metrics.get(name) for name in METRICS),
        report.difficulty,
        defuse(report.answer),
        " ".join(remark.name for remark in report.remarks if remark.is_warning),
        defuse(" ".join(f"{remark.text} {remark.advice}" for remark in report.remarks)),
        report.message,
    ]

"""`shortmark grade`: the grader on a file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.types import Assessment, MarkedAnswer, Opinion, Question
from lti_app.cli import BadInput
from lti_app.cli.messages import needing_encoders, progress_line, refusing_bad_files, say
from lti_app.cli.tables import (
    FILE,
    check_opinions,
    check_writable,
    header_with,
    marks_in,
    opinions_option,
    print_csv,
    read_file,
    say_notes,
)
from lti_app.files.answers import AnswerRow, read_answers
from lti_app.files.spreadsheet import (
    Cell,
    check_fits_xlsx,
    defuse,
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
# All that an assessment depends on, but for the marks.
_Case = tuple[Question, str, Opinion | None]


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--model",
    "model_folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder written by `shortmark train`, in place of the base model.",
)
@click.option("--marks", "marks_file", type=FILE, help="Marked answers to learn from.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write a .csv or .xlsx copy that is safe to open in a spreadsheet.",
)
@opinions_option
def grade(
    file: Path, model_folder: Path | None, marks_file: Path | None, out: Path | None, opinions: str
) -> None:
    """Grade a table of answers (CSV, TSV or xlsx), and print it as CSV with the results.

    FILE has the columns question, reference and answer, and optionally question_id,
    other_references and max_score. A file of marks adds score or label.
    """
    with refusing_bad_files():
        table, answers = read_answers(read_file(file), str(file), opinions)
        say_notes(table)
        if opinions:
            check_opinions(table, answers, opinions)
        marks = _marks_for(answers, marks_file, opinions) if marks_file else []
        if out:
            _check_copy(out, table, [file, marks_file or file])
    header = header_with(table, ADDED_COLUMNS)

    from grader import Grader, Model

    with refusing_bad_files():
        grader = Grader(Model.load(model_folder) if model_folder else None)
    if opinions and (learnt := grader.model.second_reader) not in (None, opinions):
        say(f"Warning: the model has learnt how far to trust {learnt}, and not {opinions}.")
    with needing_encoders():
        # The grader remembers what it has read, and would otherwise read these in silence.
        _assess(grader, [(m.question, m.answer, None) for m in marks], [], "Reading marked answers")
        cases = [(item.question, item.answer, item.opinion) for item in answers]
        assessments = _assess(grader, cases, marks, "Grading distinct answers")
    rows: list[Sequence[Cell]] = [header]
    for item, case in zip(answers, cases, strict=True):
        rows.append([*item.row.cells, *_results(assessments[case], item)])
    print_csv(rows)
    if out:
        with refusing_bad_files():
            is_xlsx = out.suffix.lower() == ".xlsx"
            out.write_bytes(write_xlsx(rows, str(out)) if is_xlsx else write_csv(rows))
    flagged = sum(assessments[case].needs_review for case in cases)
    say(f"Answers graded: {len(answers):,}. Needing review: {flagged:,}.")
    if marks:
        _suggest_rows(grader, answers, marks, file)


def _marks_for(answers: list[AnswerRow], file: Path, opinions: str) -> list[MarkedAnswer]:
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
    for item, mark in marks_in(file, opinions):
        if item.question not in questions:
            question = by_text.get(wording(item.question.prompt, *item.question.references))
            question = question or by_id.get((item.question_id, wording(item.question.prompt)))
            if question:
                mark = replace(mark, question=question)
            else:
                strays.append(item.row.number)
        marks.append(mark)
    if strays:
        say(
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
    check_writable(out.parent, out)


def _assess(
    grader: "Grader", cases: list[_Case], marks: list[MarkedAnswer], label: str
) -> dict[_Case, Assessment]:
    if not cases:
        return {}
    groups: dict[Question, list[_Case]] = {}
    for case in dict.fromkeys(cases):
        groups.setdefault(case[0], []).append(case)
    total = sum(map(len, groups.values()))
    progress = progress_line(label)
    progress(0, total)
    assessments: dict[_Case, Assessment] = {}
    for question, group in groups.items():
        for start in range(0, len(group), _CHUNK):
            chunk = group[start : start + _CHUNK]
            _, texts, opinions = zip(*chunk, strict=True)
            results = grader.assess(question, texts, marks, opinions)
            assessments.update(zip(chunk, results, strict=True))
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


def _suggest_rows(
    grader: "Grader", answers: list[AnswerRow], marks: list[MarkedAnswer], file: Path
) -> None:
    marked = {(mark.question, mark.answer) for mark in marks}
    groups: dict[Question, dict[str, AnswerRow]] = {}
    for item in answers:
        if item.answer.strip() and (item.question, item.answer) not in marked:
            groups.setdefault(item.question, {}).setdefault(item.answer, item)
    progress = progress_line("Choosing what to mark next, by question")
    worth: list[tuple[float, int]] = []
    for done, (question, group) in enumerate(groups.items(), 1):
        items = group.values()
        values = grader.worth_marking(question, list(group), marks, [i.opinion for i in items])
        worth += [(-value, i.row.number) for i, value in zip(items, values, strict=True)]
        progress(done, len(groups))
    if worth:
        rows = ", ".join(str(number) for _, number in sorted(worth)[:_SUGGESTIONS])
        say(f"Most worth marking next, by row of {file}: {rows}.")

"""`shortmark rehearse`: the marking queue on a file whose marks are known."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import click

from lti_app.cli import BadInput
from lti_app.cli.messages import needing_encoders, progress_line, refusing_bad_files, say
from lti_app.cli.tables import (
    FILE,
    check_opinions,
    header_with,
    opinions_option,
    print_csv,
    read_file,
    say_notes,
)
from lti_app.files.answers import AnswerRow, mark_of, read_answers, require_marks
from lti_app.files.errors import FileError
from lti_app.files.spreadsheet import Cell
from lti_app.files.table import Table


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--tolerance",
    type=float,
    default=0.05,
    show_default=True,
    help="The mean error accepted over all grades, as a share of the points.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="For the random checks.")
@opinions_option
def rehearse(file: Path, tolerance: float, seed: int, opinions: str) -> None:
    """Play a teacher through the marking queue until it says to stop, and print the grades as CSV.

    FILE is one quiz: a table as for `shortmark grade`, with the teacher's marks as score or label.
    """
    if not 0 <= tolerance < 1:
        raise BadInput(f"--tolerance is a share, such as 0.05 for 5%, and cannot be {tolerance:g}")
    with refusing_bad_files():
        table, answers = read_answers(read_file(file), str(file), opinions)
        require_marks(table)
    say_notes(table)
    if opinions:
        check_opinions(table, answers, opinions)
    header = header_with(table, ("final_score", "marked_by"))

    from grader import Grader
    from grader.rehearsal import Script, Simulation, mean_error

    ask = partial(_teachers_mark, table, answers)
    scripts = [Script(item.question, item.answer, item.max_score, item.opinion) for item in answers]
    simulation = Simulation(Grader(), scripts, ask, seed)
    reading, marking = progress_line("Reading answers"), progress_line("Marks, of those foreseen")
    with needing_encoders(), refusing_bad_files():
        for count in simulation.read():
            reading(count, len(scripts))
        for plan in simulation.play(tolerance):
            marking(len(simulation.asked), len(simulation.asked) + plan.marks_left)

    asked = set(simulation.asked)
    rows: list[Sequence[Cell]] = [header]
    for item, entry in zip(answers, plan.entries, strict=True):
        marked_by = "teacher" if entry.id in asked else "grader"
        rows.append([*item.row.cells, round(entry.grade * item.max_score, 5), marked_by])
    print_csv(rows)
    checks = sum(entry.is_check for entry in plan.entries)
    say(
        f"The teacher marked {len(asked):,} of {len(answers):,} answers "
        f"({len(asked) / max(len(answers), 1):.1%}), {checks:,} of them as random checks."
    )
    say(f"Stated mean error: probably under {plan.bound:.2%}, for a tolerance of {tolerance:.2%}.")
    # The run is over, and needed none of the other marks.
    with suppress(FileError):
        say(f"True mean error: {mean_error(plan.entries, [*map(ask, range(len(answers)))]):.2%}.")


def _teachers_mark(table: Table, answers: Sequence[AnswerRow], index: int) -> float:
    if (marked := mark_of(table, answers[index])) is None:
        raise table.error(answers[index].row, "score is empty, and the queue has asked for it")
    return marked.mark

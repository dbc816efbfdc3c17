"""`shortmark train`: a model from files of marked answers."""

from pathlib import Path

import click

from lti_app.cli import BadInput
from lti_app.cli.messages import needing_encoders, progress_line, refusing_bad_files, say
from lti_app.cli.tables import FILE, check_writable, marks_in, opinions_option


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the model. A model already there is replaced.",
)
@click.option("--from-scratch", is_flag=True, help="Start from no other graded data.")
@opinions_option
def train(files: tuple[Path, ...], out: Path, from_scratch: bool, opinions: str) -> None:
    """Fit a model on marked answers, for `shortmark grade --model`.

    Each FILE has the columns question, reference and answer, and score or label.
    """
    with refusing_bad_files():
        marked = [mark for file in files for _, mark in marks_in(file, opinions)]
        if opinions and not any(mark.opinion for mark in marked):
            raise BadInput(f"--opinions: no file has marks in a column headed {opinions}")
        _check_model_folder(out)

    import grader

    try:
        with needing_encoders():
            model = grader.train(
                marked, from_scratch=from_scratch, progress=progress_line("Training")
            )
    except ValueError as error:
        raise BadInput(f"{', '.join(map(str, files))}: {error}") from None
    with refusing_bad_files():
        out.mkdir(parents=True, exist_ok=True)
        model.save(out)
    say(f"Trained on {len(marked):,} marked answers. The model is in {out}.")


def _check_model_folder(out: Path) -> None:
    check_writable(next(path for path in (out, *out.parents) if path.exists()), out)
    if out.is_symlink() and not out.exists():
        raise BadInput(f"{out}: this is a link to nothing")

"""`shortmark benchmark`: reproduce a published table."""

import inspect
from pathlib import Path
from pkgutil import resolve_name

import click

from grader.types import EncoderError

# Each function is imported only when it is run. It takes `data` and `cache`, and any other option
# that it names; it yields its results as blocks of text and raises DataError for bad input.
BENCHMARKS = {
    "panel": "grader.evaluation.panel:panel",
    "languages": "grader.evaluation.panel:languages",
    "designs": "grader.evaluation.designs:designs",
    "stopping": "grader.evaluation.stopping:stopping",
    "stopping-other-orders": "grader.evaluation.stopping:other_orders",
    "stopping-class-sizes": "grader.evaluation.stopping:class_sizes",
    "stopping-with-opinions": "grader.evaluation.stopping:with_opinions",
    "groups": "grader.evaluation.groups:groups",
    "words": "grader.fitting.word_accuracy:words",
    "scientsbank": "grader.evaluation.accuracy:scientsbank",
    "scientsbank-from-scratch": "grader.evaluation.accuracy:scientsbank_from_scratch",
    "mohler": "grader.evaluation.accuracy:mohler",
    "cases": "grader.evaluation.cases:cases",
    "rules": "grader.evaluation.rules:rules",
    "tricks": "grader.evaluation.tricks:tricks",
    "marks": "grader.evaluation.first_marks:first_marks",
    "second-reader": "grader.evaluation.second_reader:second_reader",
    "retraining": "grader.evaluation.retraining:retraining",
    "retraining-saf": "grader.evaluation.retraining:retraining_on_saf",
    "question-difficulty": "grader.evaluation.difficulty:question_difficulty",
    "paper-scientsbank": "grader.evaluation.paper:scientsbank",
    "paper-mohler": "grader.evaluation.paper:mohler",
    "paper-ablation": "grader.evaluation.paper:ablation",
    "paper-beetle": "grader.evaluation.paper:beetle",
    "paper-saf": "grader.evaluation.paper:saf",
}


@click.command(epilog=f"NAME is one of: {', '.join(BENCHMARKS)}.")
@click.argument("name", type=click.Choice(list(BENCHMARKS)), metavar="NAME")
@click.option(
    "--data",
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder of data sets.",
)
@click.option(
    "--cache",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    help="A folder to keep features in, so that later runs are quicker.",
)
@click.option(
    "--word-vectors",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A word2vec or GloVe file to use in place of the encoder's word vectors (paper-* only).",
)
@click.option(
    "--forest-runs",
    type=click.IntRange(min=1),
    help="How many random forests to average over (paper-* only; the paper used 100).",
)
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="An image file to draw the results in (marks only).",
)
@click.option("--classes", help="The classes to run, such as khan,asap (panel, stopping).")
@click.option("--runs", type=click.IntRange(min=1), help="How many seeds (stopping-* only).")
@click.option("--quick", is_flag=True, default=None, help="Use a small sample (panel, languages).")
@click.option(
    "--cold", is_flag=True, default=None, help="Give no teacher's marks (panel, languages)."
)
@click.option(
    "--model",
    help="A model's folder, or a reader such as english-1, in place of the newest (panel, words).",
)
def benchmark(name: str, data: Path, cache: Path | None, **options: object) -> None:
    """Reproduce a table from the documentation."""
    from grader.evaluation.datasets import DataError

    run = resolve_name(BENCHMARKS[name])
    given = {option: value for option, value in options.items() if value is not None}
    for option in given:
        if option not in inspect.signature(run).parameters:
            raise click.UsageError(f"--{option.replace('_', '-')} does not apply to {name}.")
    if cache:
        try:
            cache.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise click.UsageError(f"Cannot create {cache}: {error.strerror}.") from error
    try:
        for block in run(data=data, cache=cache, **given):
            click.echo(f"{block}\n")
    except DataError as error:
        click.echo(f"Error: {error}", err=True)
        raise SystemExit(2) from error
    except EncoderError as error:
        raise click.ClickException(str(error)) from error

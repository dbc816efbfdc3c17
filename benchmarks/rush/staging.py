"""The start that benchmarks of a whole installation share."""

import argparse
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.rush.exam import Exam
from benchmarks.rush.stage import Stage
from grader.evaluation.datasets import DataError


@contextmanager
def staged(parser: argparse.ArgumentParser) -> Iterator[tuple[Stage, Exam, argparse.Namespace]]:
    """Reads the command line, with the stage's own options added, and starts the servers."""
    add = parser.add_argument
    add("--data", type=Path, required=True, help="the folder that holds scientsbank/")
    add("--embedded", action="store_true", help="use SQLite, not PostgreSQL and Redis")
    options = parser.parse_args()
    try:
        exam = Exam(options.data)
    except DataError as error:
        parser.error(str(error))
    # Being told to stop must stop the servers too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as exits:
        yield Stage(exits, embedded=options.embedded), exam, options


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def say(news: str) -> None:
    print(f"{news}...", file=sys.stderr)

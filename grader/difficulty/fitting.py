"""Refit the shipped regressions: python -m grader.difficulty.fitting DATA [--cache DIR]"""

import argparse
import json
from pathlib import Path

import numpy as np

from grader.difficulty.parsing import NoParser, parser
from grader.difficulty.regression import FORMAT, file_name, fit, table_of
from grader.difficulty.squad import Example, examples
from grader.difficulty.types import MATCHING_METRICS, PARSED_METRICS
from grader.evaluation.datasets import DataError

CREDIT = (
    "Fitted on the development set of SQuAD v1.1 (Rajpurkar, Zhang, Lopyrev and Liang, 2016), "
    "written by crowdworkers on Wikipedia's articles: https://github.com/rajpurkar/SQuAD-explorer"
)
LICENCE = "CC BY-SA 4.0: https://creativecommons.org/licenses/by-sa/4.0/"


def shipped_names(*, parsed: bool) -> list[str]:
    """Readability is left out: it says almost nothing of difficulty."""
    names = [*MATCHING_METRICS, "answer_length"]
    return [name for name in names if parsed or name not in PARSED_METRICS]


def write_regressions(measured: list[Example], folder: Path) -> None:
    chosen = [each for each in measured if each.metrics and (each.is_easy or each.is_hard)]
    labels = np.array([each.is_hard for each in chosen])
    for parsed in (True, False):
        names = shipped_names(parsed=parsed)
        regression = fit(table_of([each.metrics for each in chosen], names), labels, names)
        stored = {
            "format": FORMAT,
            "credit": CREDIT,
            "licence": LICENCE,
            "regression": vars(regression),
        }
        (folder / file_name(parsed=parsed)).write_text(json.dumps(stored, indent=1) + "\n")


if __name__ == "__main__":
    command = argparse.ArgumentParser(description="Refit the question check's regressions.")
    command.add_argument("data", type=Path, help="the folder of data sets")
    command.add_argument("--cache", type=Path, help="a folder to keep parses in")
    arguments = command.parse_args()
    try:
        parser()
        if arguments.cache:
            arguments.cache.mkdir(parents=True, exist_ok=True)
        write_regressions(examples(arguments.data, arguments.cache), Path(__file__).parent / "data")
    except (DataError, NoParser) as error:
        command.error(str(error))

"""Refit the shipped regressions: python -m grader.fitting.difficulty DATA [--cache DIR]"""

import argparse
import json
from pathlib import Path

import numpy as np

from grader.difficulty.parsing import NoParser, parser
from grader.difficulty.regression import FORMAT, file_name, fit, shipped_names, table_of
from grader.evaluation.datasets import DataError
from grader.evaluation.squad import SquadQuestion, examples

CREDIT = (
    "Fitted on the development set of SQuAD v1.1 (Rajpurkar, Zhang, Lopyrev and Liang, 2016), "
    "written by crowdworkers on Wikipedia's articles: https://github.com/rajpurkar/SQuAD-explorer"
)
LICENCE = "CC BY-SA 4.0: https://creativecommons.org/licenses/by-sa/4.0/"


def write_regressions(measured: list[SquadQuestion], folder: Path) -> None:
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
        folder = Path(__file__).parents[1] / "difficulty" / "data"
        write_regressions(examples(arguments.data, arguments.cache), folder)
    except (DataError, NoParser) as error:
        command.error(str(error))

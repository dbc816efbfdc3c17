"""Tunes networks on so many written answers, and shows how well each ranks the quick panel."""

import argparse
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import torch

from grader.evaluation.classes import CLASSES, load_panel
from grader.evaluation.datasets import DataError
from grader.evaluation.metrics import markdown_table, score_metrics
from grader.evidence.readers import DEBERTA, ENGLISH_1
from grader.fitting.examples import sample_of
from grader.fitting.mixing import Mix, Sources
from grader.fitting.network import TunableNetwork
from grader.fitting.options import add_folder_options
from grader.fitting.tune import BATCH, RECIPES, Recipe, read_batch, tune
from grader.networks.deberta import SAID
from grader.networks.layout import lay_out, load_tokenizer
from grader.types import MarkedAnswer

# One short round on top of the first reader's adapter. Only the written answers vary.
_SHORT = Recipe(3, Mix(10**6, 600, 80, 60, 300, 500), ((1e-3, 1e-4),), ENGLISH_1.adapter)
_ANOTHER_NETWORK = replace(RECIPES["multilingual-1"], frozen_layers=5)


def main() -> None:
    parser = argparse.ArgumentParser("python -m grader.fitting.trials", description=__doc__)
    add_folder_options(parser)
    parser.add_argument("--answers", type=int, nargs="+", default=[0, 768, 2304])
    parser.add_argument("--network", type=Path, help="another DeBERTa-v3 that was tuned for NLI")
    options = parser.parse_args()
    try:
        sources = Sources(options.data, options.wordnet, options.written)
        panel = load_panel(options.data, quick=True)
    except (DataError, OSError) as error:
        parser.error(str(error))
    pretrained = options.network or DEBERTA.locate()
    recipe = _ANOTHER_NETWORK if options.network else _SHORT
    questions = list(dict.fromkeys(answer.question for answer in sources.written))
    Random(0).shuffle(questions)
    places = {question: place for place, question in enumerate(questions)}
    written, rows = sorted(sources.written, key=lambda answer: places[answer.question]), []
    for count in options.answers:
        sources.written = written[:count]
        network = TunableNetwork(pretrained, recipe.frozen_layers)
        network.load(tune(recipe, sources, pretrained, options.work / f"{pretrained.name}-{count}"))
        started = time.process_time()
        figures = [correlation(network, pretrained, course) for course in panel.values()]
        seconds = (time.process_time() - started) / sum(map(len, panel.values()))
        rows.append([len(sources.written), *figures, float(np.mean(figures)), seconds])
    titles = [CLASSES[name].title for name in panel]
    print(markdown_table(["Written answers", *titles, "Mean r", "CPU seconds an answer"], rows))


def correlation(network: TunableNetwork, pretrained: Path, course: Sequence[MarkedAnswer]) -> float:
    """Of the teacher's marks with the network's alone: no rule, head or other feature."""
    tokenizer = load_tokenizer(pretrained)
    layouts = [lay_out(tokenizer, e.prompt, e.answer, e.reference) for e in map(sample_of, course)]
    order = sorted(range(len(course)), key=lambda row: len(layouts[row].ids))
    marks = np.zeros(len(course))
    network.eval()
    for start in range(0, len(order), BATCH):
        rows = order[start : start + BATCH]
        with torch.no_grad():
            outputs = read_batch(network, [layouts[row] for row in rows])
        for row, each in zip(rows, outputs, strict=True):
            correct, partial, *_ = each.whole[:5].softmax(-1)
            covered = each.as_reference[layouts[row].reference.rows].softmax(-1)[:, SAID].mean()
            marks[row] = (correct + partial / 2 + covered) / 2
    return score_metrics(np.array([marked.mark for marked in course]), marks).pearson


if __name__ == "__main__":
    main()

"""The shipped grader on the paper's data, through the same calls as the command line makes."""

from collections.abc import Iterator
from pathlib import Path

from grader.evaluation.common import DiskCache, as_marked, assess_all
from grader.evaluation.datasets import SPLIT_NAMES, collapse, load
from grader.evaluation.metrics import label_metrics, markdown_table, score_metrics
from grader.grading import Grader
from grader.model import Model
from grader.training import train

_MEASURES = {"2-way accuracy": (2, 0), "3-way macro-F1": (3, 1), "5-way weighted F1": (5, 2)}


def scientsbank(data: Path, cache: Path | None) -> Iterator[str]:
    yield f"The base model\n\n{_labels(Model.base(), data, cache)}"
    model = train(as_marked(load(data, "scientsbank", "train")), cache=DiskCache.at(cache))
    yield f"Trained on the training split\n\n{_labels(model, data, cache)}"


def scientsbank_from_scratch(data: Path, cache: Path | None) -> Iterator[str]:
    marked = as_marked(load(data, "scientsbank", "train"))
    yield _labels(train(marked, from_scratch=True, cache=DiskCache.at(cache)), data, cache)


def mohler(data: Path, cache: Path | None) -> Iterator[str]:
    """Scores out of 5. Each assignment is graded by a model trained on the other eleven."""
    rows, store = load(data, "mohler", "all"), DiskCache.at(cache)
    rows.sort(key=lambda row: row.assignment)
    cold = assess_all(Grader(cache=store), as_marked(rows))
    trained = []
    for assignment in sorted({row.assignment for row in rows}):
        model = train(as_marked(row for row in rows if row.assignment != assignment), cache=store)
        held_out = as_marked(row for row in rows if row.assignment == assignment)
        trained += assess_all(Grader(model, store), held_out)
    systems = {
        "Full marks for everyone": [1.0] * len(rows),
        "Base model, expected score": [each.expected_mark for each in cold],
        "Base model, score given": [each.mark for each in cold],
        "Trained, expected score": [each.expected_mark for each in trained],
        "Trained, score given": [each.mark for each in trained],
    }
    true = [row.score for row in rows]
    table = [
        (name, *score_metrics(true, [5 * m for m in marks])) for name, marks in systems.items()
    ]
    yield markdown_table(["", "Pearson r", "RMSE", "Mean error", "Bias"], table)


def _labels(model: Model, data: Path, cache: Path | None) -> str:
    grader = Grader(model, DiskCache.at(cache))
    table: dict[str, list[float]] = {name: [] for name in _MEASURES}
    for split in SPLIT_NAMES:
        rows = load(data, "scientsbank", split)
        results = assess_all(grader, as_marked(rows))
        for name, (ways, measure) in _MEASURES.items():
            true = [collapse(row.label, ways) for row in rows]
            predicted = [collapse(result.label.value, ways) for result in results]
            table[name].append(label_metrics(true, predicted)[measure])
    return markdown_table(
        ["", *SPLIT_NAMES.values()], [(name, *row) for name, row in table.items()]
    )

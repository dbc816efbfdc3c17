"""Tables 8 and 9: how well each metric tells easy questions from hard ones on SQuAD."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.metrics import roc_auc_score

from grader.difficulty.parsing import NoParser, parser
from grader.difficulty.regression import fit, shipped_names, table_of
from grader.difficulty.types import MATCHING_METRICS, PARSED_METRICS, READABILITY_METRICS
from grader.evaluation.datasets import DataError
from grader.evaluation.metrics import cell, markdown_table
from grader.evaluation.squad import SquadQuestion, examples

FOLDS = 5
TASKS = ("Easy", "Hard", "Hard against easy")
# The paper's areas under the curve, for each task.
TABLE_8 = {
    "Combined": (0.54, 0.52, 0.54),
    "sentence_length": (0.50, 0.52, 0.52),
    "syllables": (0.52, 0.52, 0.53),
    "synsets": (0.52, 0.50, 0.51),
    "coreference_links": (0.51, 0.54, 0.54),
    "cross_entropy": (0.51, 0.54, 0.54),
    "dependency_depth": (0.51, 0.52, 0.53),
    "longest_dependency": (0.50, 0.51, 0.51),
    "tree_depth": (0.52, 0.52, 0.52),
    "missing_from_cmu": (0.51, 0.50, 0.50),
    "missing_from_wordnet": (0.51, 0.52, 0.52),
    "sentence_count": (0.50, 0.54, 0.54),
    "verb_phrases": (0.52, 0.51, 0.52),
}
TABLE_9 = {
    "Combined": (0.71, 0.67, 0.74),
    "competing": (0.65, 0.54, 0.61),
    "competing_ner": (0.59, 0.62, 0.64),
    "density": (0.60, 0.66, 0.70),
    "proximity": (0.59, 0.66, 0.69),
    "entropy": (0.46, 0.44, 0.43),
    "equivalent": (0.65, 0.64, 0.69),
    "equivalent_ner": (0.56, 0.60, 0.61),
    "nearest": (0.52, 0.51, 0.51),
    "position": (0.53, 0.51, 0.52),
    "rank": (0.62, 0.65, 0.70),
    "rank_ner": (0.61, 0.68, 0.70),
    "spread": (0.55, 0.57, 0.59),
    "typed": (0.63, 0.54, 0.60),
}


def question_difficulty(data: Path, cache: Path | None) -> Iterator[str]:
    everything = examples(data, cache)
    measured = [each for each in everything if each.metrics]
    articles = len({each.article for each in measured})
    if articles < FOLDS:
        raise DataError(f"{data}: {FOLDS} folds need {FOLDS} articles, and there are {articles}")
    yield (
        f"{len(measured):,} questions on {articles} articles: "
        f"{sum(each.is_easy for each in measured):,} easy and "
        f"{sum(each.is_hard for each in measured):,} hard. Left out, as the answer was not found "
        f"among the passage's words: {len(everything) - len(measured):,}. Each figure is the mean "
        f"area under the ROC curve over {FOLDS} folds by article, with the paper's in brackets."
    )
    absent: Sequence[str] = ()
    try:
        parser()
    except NoParser as reason:
        absent = PARSED_METRICS
        yield f"Left out, as {reason}: {', '.join(absent)}."

    def present(names: Sequence[str]) -> list[str]:
        return [name for name in names if name not in absent]

    for title, paper, names in [
        ("Table 8: readability", TABLE_8, READABILITY_METRICS),
        ("Table 9: density, proximity and acceptability", TABLE_9, MATCHING_METRICS),
    ]:
        rows = []
        for name in present(list(paper)):
            if name == "Combined":
                ours = areas(measured, present(names))
            else:
                ours = areas(_as_in_the_paper(measured, name), [name])
            pairs = zip(ours, paper[name], strict=True)
            rows.append([name, *(f"{cell(own)} ({theirs:.2f})" for own, theirs in pairs)])
        yield f"{title}\n\n{markdown_table(['Metric', *TASKS], rows)}"

    models = {
        "The answer's length alone": ["answer_length"],
        "Table 9's metrics, without the length": present(MATCHING_METRICS),
        "Both tables' metrics, without the length": present(
            [*READABILITY_METRICS, *MATCHING_METRICS]
        ),
        "Table 9's metrics and the length, without spaCy (shipped)": shipped_names(parsed=False),
    }
    if not absent:
        models["Table 9's metrics and the length (shipped)"] = shipped_names(parsed=True)
    rows = [[label, *map(cell, areas(measured, names))] for label, names in models.items()]
    yield f"Beside the answer's length\n\n{markdown_table(['Regression on', *TASKS], rows)}"
    yield f"The share of questions that get each finding\n\n{_findings_table(measured)}"


def _findings_table(measured: Sequence[SquadQuestion]) -> str:
    groups = [[e for e in measured if e.is_easy], [e for e in measured if e.is_hard]]
    rows = [
        [name, *(fmean(name in e.remarks for e in group) if group else None for group in groups)]
        for name in sorted({name for each in measured for name in each.remarks})
    ]
    return markdown_table(["Finding", "Of easy", "Of hard"], rows)


def areas(measured: Sequence[SquadQuestion], names: Sequence[str]) -> list[float]:
    """For each task, the regression's area under the curve on articles that it has not seen."""
    table = table_of([each.metrics for each in measured], names)
    easy = np.array([each.is_easy for each in measured], bool)
    hard = np.array([each.is_hard for each in measured], bool)
    folds = np.unique([each.article for each in measured], return_inverse=True)[1] % FOLDS
    everyone = np.ones(len(measured), bool)

    results = []
    for labels, used in [(easy, everyone), (hard, everyone), (hard, easy | hard)]:
        scores = []
        for fold in range(FOLDS):
            train, test = used & (folds != fold), used & (folds == fold)
            if len(set(labels[train])) == len(set(labels[test])) == 2:
                probabilities = fit(table[train], labels[train], names).predict_proba(table[test])
                scores.append(roc_auc_score(labels[test], probabilities))
        results.append(fmean(scores) if scores else float("nan"))
    return results


def _as_in_the_paper(measured: Sequence[SquadQuestion], name: str) -> list[SquadQuestion]:
    """Its (NER) rows take only answers that are entities; its others count entities for those."""
    if name.endswith("_ner"):
        return [each for each in measured if name in each.metrics]
    return [
        each._replace(metrics={name: each.metrics.get(f"{name}_ner", each.metrics[name])})
        for each in measured
    ]

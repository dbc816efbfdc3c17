"""Verdicts and highlights on the written subjects that nothing was fitted on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from grader.evaluation.common import DiskCache, assess_all, model_named
from grader.evaluation.datasets import DataError
from grader.evaluation.metrics import markdown_table
from grader.fitting.written import TEST_SUBJECTS, WrittenAnswer, read_written, spans_of
from grader.grading import Grader
from grader.types import Assessment, MarkedAnswer, Span, Verdict


def words(data: Path, cache: Path | None, *, model: str | None = None) -> Iterator[str]:
    answers = [each for each in read_written(data) if each.subject in TEST_SUBJECTS]
    if not answers:
        raise DataError(f"{data} has no answers in {', '.join(TEST_SUBJECTS)}. Name `tuning`.")
    grader = Grader(model_named(model), DiskCache.at(cache))
    columns = []
    for has_ideas in (True, False):
        asked = [a.question if has_ideas else replace(a.question, ideas=()) for a in answers]
        unseen = [MarkedAnswer(q, a.text, 0) for q, a in zip(asked, answers, strict=True)]
        columns.append(_outcomes(answers, assess_all(grader, unseen), has_ideas))
    yield markdown_table(
        ["", "With ideas", "With only a reference"],
        [[name, *(_share(each[name]) for each in columns)] for name in list(columns[0])],
    )


def _outcomes(
    answers: Sequence[WrittenAnswer], assessments: Sequence[Assessment], has_ideas: bool
) -> dict[str, list[bool]]:
    rows: dict[str, list[bool]] = defaultdict(list)
    for answer, assessment in zip(answers, assessments, strict=True):
        true, false = answer.true_phrases, answer.false_phrases
        credited, wrong = spans_of(assessment.findings, Verdict.FOUND), assessment.false_spans
        rows["True phrases shown as credited"] += [_is_shown(each, credited) for each in true]
        rows["False phrases shown as credited"] += [_is_shown(each, credited) for each in false]
        rows["False phrases shown as false"] += [_is_shown(each, wrong) for each in false]
        rows["True phrases shown as false"] += [_is_shown(each, wrong) for each in true]
        labels = {finding.idea: finding.verdict for finding in answer.findings}
        given = assessment.findings if has_ideas else ()
        rows["Ideas with the right verdict"] += [labels[f.idea] is f.verdict for f in given]
        rows["Ideas that are surely said or not"] += [f.sure for f in given]
        rows["Of those, right"] += [
            (labels[f.idea] is Verdict.FOUND) == (f.verdict is Verdict.FOUND)
            for f in given
            if f.sure
        ]
    return rows


def _share(outcomes: Sequence[bool]) -> str:
    return f"{np.mean(outcomes):.1%} of {len(outcomes):,}" if outcomes else ""


def _is_shown(phrase: Span, highlights: Sequence[Span]) -> bool:
    """Whether over half of its characters are highlighted."""
    shown = {at for span in highlights for at in range(*span)} & set(range(*phrase))
    return 2 * len(shown) > phrase[1] - phrase[0]

"""Verdicts and highlights on the written subjects that nothing was fitted on."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from grader.evaluation.common import DiskCache, assess_all, model_named
from grader.evaluation.datasets import DataError
from grader.evaluation.metrics import markdown_table
from grader.fitting.written import TEST_SUBJECTS, read_written
from grader.grading import Grader
from grader.text.ideas import Span
from grader.types import Finding, MarkedAnswer, Verdict


def words(data: Path, cache: Path | None, *, model: str | None = None) -> Iterator[str]:
    answers = [each for each in read_written(data) if each.subject in TEST_SUBJECTS]
    if not answers:
        raise DataError(f"{data} has no answers in {', '.join(TEST_SUBJECTS)}. Name `tuning`.")
    grader = Grader(model_named(model), DiskCache.at(cache))
    assessments = assess_all(grader, [MarkedAnswer(a.question, a.text, 0) for a in answers])
    verdicts: list[bool] = []
    true: list[bool] = []
    false: list[bool] = []
    for answer, assessment in zip(answers, assessments, strict=True):
        given = {finding.idea: finding.verdict for finding in assessment.findings}
        verdicts += [given.get(finding.idea) is finding.verdict for finding in answer.findings]
        credited = _spans(assessment.findings, Verdict.FOUND)
        wrong = [*_spans(answer.findings, Verdict.CONTRADICTED), *answer.false_additions]
        true += [_is_shown(span, credited) for span in _spans(answer.findings, Verdict.FOUND)]
        false += [_is_shown(span, credited) for span in wrong]
    rows = {
        "Ideas with the right verdict": verdicts,
        "True phrases shown as credited": true,
        "False phrases shown as credited": false,
    }
    yield markdown_table(
        ["", "Share", "Of"], [[name, f"{np.mean(row):.1%}", len(row)] for name, row in rows.items()]
    )


def _spans(findings: Sequence[Finding], verdict: Verdict) -> list[Span]:
    return [span for finding in findings if finding.verdict is verdict for span in finding.spans]


def _is_shown(phrase: Span, highlights: Sequence[Span]) -> bool:
    """Whether over half of its characters are highlighted."""
    shown = {at for span in highlights for at in range(*span)} & set(range(*phrase))
    return 2 * len(shown) > phrase[1] - phrase[0]

from pathlib import Path

import pytest

from grader import Grader
from grader.evaluation.cases import read_cases

CASES = Path(__file__).parents[2] / "benchmarks" / "cases"


@pytest.mark.parametrize(
    ("name", "size", "max_failed", "max_unflagged", "max_share_flagged"),
    [
        ("development", 361, 7, 1, 0.46),
        ("meaning_development", 134, 5, 2, 0.3),
        ("kinds_development", 138, 1, 0, 0.25),
    ],
)
def test_the_development_cases_hold(name, size, max_failed, max_unflagged, max_share_flagged):
    """The limits leave room for the few close cases that another processor may round otherwise."""
    grader, cases = Grader(), read_cases(CASES / f"{name}.csv")
    results = [(case, *grader.assess(case.question, [case.answer])) for case in cases]
    failed = [(case.answer, got.needs_review) for case, got in results if not case.passes(got)]
    assert len(results) >= size
    assert len(failed) <= max_failed, failed
    assert sum(not is_flagged for _, is_flagged in failed) <= max_unflagged, failed
    assert sum(got.needs_review for _, got in results) <= max_share_flagged * len(results)

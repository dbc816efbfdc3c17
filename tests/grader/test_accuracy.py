from pathlib import Path

from grader import Grader
from grader.evaluation.cases import read_cases

CASES = Path(__file__).parents[2] / "benchmarks" / "cases" / "development.csv"


def test_the_development_cases_hold():
    """The limits leave room for the few close cases that another processor may round otherwise."""
    grader = Grader()
    results = [(case, *grader.assess(case.question, [case.answer])) for case in read_cases(CASES)]
    failed = [(case.answer, got.needs_review) for case, got in results if not case.passes(got)]
    assert len(results) >= 361
    assert len(failed) <= 11, failed
    assert sum(not is_flagged for _, is_flagged in failed) <= 1, failed
    assert sum(got.needs_review for _, got in results) <= 0.37 * len(results)

import pytest

from grader.evaluation.cases import cases
from grader.evaluation.datasets import DataError

HEADER = "kind,question,reference,answer,expect\n"


def test_cases_are_counted_by_kind_and_by_what_they_expect(tmp_path):
    rows = "number,How many?,8,eight,full\nnumber,How many?,8,nine,full\nblank,How many?,8,,none\n"
    (tmp_path / "few.csv").write_text(HEADER + rows)
    (table,) = cases(tmp_path, tmp_path)
    for row in ("| all | 2 | 3 |", "| expect full | 1 | 2 |", "| blank | 1 | 1 |"):
        assert row in table


def test_an_unknown_expectation_is_refused_by_line(tmp_path):
    (tmp_path / "few.csv").write_text(HEADER + "number,How many?,8,8,perfect\n")
    with pytest.raises(DataError, match="line 2: expect"):
        list(cases(tmp_path, None))

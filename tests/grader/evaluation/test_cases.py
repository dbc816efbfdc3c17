import pytest

from grader.evaluation.cases import cases
from grader.evaluation.datasets import DataError

HEADER = "kind,question,reference,answer,expect\n"


def test_cases_are_counted_by_kind_and_by_what_they_expect(tmp_path):
    rows = "number,How many?,8,eight,full\nnumber,How many?,8,nine,full\nblank,How many?,8,,none\n"
    (tmp_path / "few.csv").write_text(HEADER + rows)
    (table,) = cases(tmp_path, tmp_path)
    for row in ("| all | 2 | 3 | 1 | 0 |", "| expect full | 1 | 2 | 1 |", "| blank | 1 | 1 | 0 |"):
        assert row in table


def test_an_unknown_expectation_is_refused_by_line(tmp_path):
    (tmp_path / "few.csv").write_text(HEADER + "number,How many?,8,8,perfect\n")
    with pytest.raises(DataError, match="line 2: expect"):
        list(cases(tmp_path, None))


def test_other_references_count_and_other_files_are_passed_over(tmp_path):
    header = HEADER.replace("\n", ",other_references\n")
    (tmp_path / "few.csv").write_text(header + "number,Give a root.,2,-3,full,5 || -3\n")
    (tmp_path / "marks.csv").write_text("question,reference,answer,score\nHow many?,8,8,1\n")
    (table,) = cases(tmp_path, None)
    assert "| all | 1 | 1 | 0 | 0 |" in table

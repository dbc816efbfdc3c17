import sys
from random import Random

import pytest

from grader import Grader, MarkedAnswer, Question
from grader.evaluation.datasets import DataError
from grader.evaluation.first_marks import Course, first_marks, split, with_random_marks

POOL = [
    MarkedAnswer(Question(f"What is {n} and {n}?", (str(2 * n),)), answer, mark)
    for n in (3, 4)
    for answer, mark in [(str(2 * n), 1), ("", 0), ("no idea", 0.5), ("idk", 0)]
]


def test_no_answer_is_both_marked_and_graded():
    marks, rest = split(POOL, 3, Random(0))
    assert (len(marks), len(rest)) == (6, 2)
    assert set(marks) | set(rest) == set(POOL)


def test_an_error_of_exactly_half_the_points_is_a_blunder():
    error, bias, blunders, *_ = with_random_marks(Grader(), Course(POOL), 0).row()
    assert (error, bias, blunders) == (pytest.approx(0.125), "-0.125", "25.0%")


def test_a_plot_without_matplotlib_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(DataError, match="needs matplotlib"):
        next(first_marks(tmp_path, None, tmp_path / "marks.png"))

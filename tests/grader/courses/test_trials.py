from dataclasses import replace

import pytest

from grader.courses.examples import CourseMark
from grader.courses.trials import make_folds, same_answer, same_question
from grader.types import MarkedAnswer, Question


def examples(questions, answers, **facts):
    return [
        CourseMark(MarkedAnswer(Question(f"Question {q}?", ("Yes.",)), f"Answer {a}", 1), **facts)
        for q in questions
        for a in answers
    ]


@pytest.mark.parametrize("unit_of", [same_answer, same_question])
def test_nothing_is_tested_that_was_also_learnt_from_even_in_an_earlier_term(unit_of):
    own = examples(range(7), range(6))
    last_term = [replace(each, inherited=True, known=True) for each in own]
    folds = make_folds(last_term + own, unit_of)
    tested = [example for fold in folds for example in fold.tested]
    assert len(tested) == len(own)
    assert set(tested) == set(own)
    for fold in folds:
        assert set(map(unit_of, fold.tested)).isdisjoint(map(unit_of, fold.rest))
        assert fold.is_known


def test_with_enough_new_marks_the_current_model_itself_is_tested_on_those():
    old, new = examples(range(4), range(10), known=True), examples(range(4), range(10, 15))
    folds = make_folds(old + new, same_answer)
    assert {example for fold in folds for example in fold.tested} == set(new)
    assert not any(fold.is_known for fold in folds)
    assert all(fold.is_known for fold in make_folds(old + new, same_question))

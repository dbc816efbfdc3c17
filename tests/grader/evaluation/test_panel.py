import pytest

from grader import Grader, MarkedAnswer, Question
from grader.evaluation.classes import load_panel
from grader.evaluation.datasets import DataError
from grader.evaluation.panel import measure

QUESTION = Question("Why does ice float?", ("It is less dense than water.",))


def test_the_figures_are_of_the_answers_that_the_teacher_left():
    answers = [("It is less dense than water.", 1), ("", 0), ("idk", 0), ("no idea", 0.5)]
    course = [MarkedAnswer(QUESTION, *each) for each in answers]
    cold = measure(Grader(), course, 0)
    assert (cold.bias, cold.mean_error) == (-0.125, 0.125)
    assert (cold.unflagged, cold.unflagged_blunders) == (1, 0.25)
    assert cold.pearson == pytest.approx(0.87, abs=0.01)
    assert measure(Grader(), course, 3).mean_error_of_median > 0


def test_a_class_is_a_seeded_sample_of_the_questions_with_enough_answers(tmp_path):
    rows = [
        f"{q},Why {q}?,Because,answer {n},1,5" for q in (1, 2) for n in range(50 if q == 1 else 9)
    ]
    (tmp_path / "sprag").mkdir()
    header = "question_id,question,reference,answer,score,max_score"
    (tmp_path / "sprag" / "all.csv").write_text("\n".join([header, *rows]))
    full, quick = (load_panel(tmp_path, "sprag", quick=each)["sprag"] for each in (False, True))
    assert (len(full), {each.question.prompt for each in full}) == (35, {"Why 1?"})
    assert quick == full[:25]
    with pytest.raises(DataError, match="no class 'physics'"):
        load_panel(tmp_path, "physics")

import pytest

from grader import Grader, MarkedAnswer, Question
from grader.evaluation.datasets import DataError
from grader.evaluation.second_reader import RECORDED, fooled, read_khan, replay

ICE = Question("Why does ice float on water?", ("Ice is less dense than liquid water.",))
# The teacher refuses the first, which the local reader accepts.
MARKED = [
    MarkedAnswer(ICE, "It has a lower density than water.", 0),
    MarkedAnswer(ICE, "Ice is denser than water.", 0),
]


def test_the_replay_gives_each_reader_alone_and_the_two_together():
    rows = replay(Grader(), MARKED, {"Right": [0, 0], "Generous": [1, 0]}, 0)
    assert [row[:3] for row in rows] == [
        ["None", None, "50.0%"],
        ["Right", "0.0%", "0.0%"],
        ["Generous", "50.0%", "50.0%"],
    ]


def test_a_fooled_reader_wins_nothing_for_a_note():
    assert "| A note alone | 1 | 0.0% | 0.0% | 0.0% | 0.0% |" in fooled(Grader(), MARKED)


def test_recorded_marks_must_match_the_answers_row_for_row(tmp_path):
    (folder := tmp_path / "khan").mkdir()
    header = "question_id,question,reference,other_references,answer,score,max_score"
    (folder / "all.csv").write_text(f"{header}\n1,Why?,Because,,So,1,1\n")
    header = ",".join(["question_id", "answer", *RECORDED])
    (folder / "llm_marks.csv").write_text(f"{header}\n1,So,1,0,1,1,1\n")
    assert read_khan(tmp_path)[1]["GPT-4o"] == [0]
    (folder / "llm_marks.csv").write_text(f"{header}\n1,Other,1,0,1,1,1\n")
    with pytest.raises(DataError, match="line 2: this is not the answer"):
        read_khan(tmp_path)

import pytest

from grader.types import Label
from lti_app.files.answers import read_answers, read_marks
from lti_app.files.errors import FileError


def table(columns, *rows):
    lines = [f"question,reference,answer,{columns}", *(f"Why?,Because.,So.,{row}" for row in rows)]
    return "\n".join(lines).encode()


def marks(data):
    return [(mark.mark, mark.label) for _, mark in read_marks(data, "m.csv")[1]]


def test_ids_are_text_and_other_references_are_split():
    data = table("question_id,other_references", "1.10,a||b || c || Because.")
    [item] = read_answers(data, "a.csv")[1]
    assert (item.question_id, item.max_score) == ("1.10", 1)
    assert item.question.references == ("Because.", "a||b", "c")


def test_scores_are_shares_and_unmarked_rows_are_left_out():
    assert marks(table("score,max_score", '"2,5",5', ",5", "0,5")) == [(0.5, None), (0, None)]


def test_two_three_and_five_way_labels_give_marks():
    data = table("label", "Correct", "incorrect", "contradictory", "partially correct incomplete")
    assert marks(data) == [
        (1, Label.CORRECT),
        (0, None),
        (0, Label.CONTRADICTORY),
        (0.5, Label.PARTIALLY_CORRECT),
    ]


def test_a_score_gives_the_mark_when_there_is_a_label_too():
    assert marks(table("score,label", "0.75,correct")) == [(0.75, Label.CORRECT)]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (table("score", "1", "4"), "row 3: score 4 is outside 0 to 1; add a max_score"),
        (table("score", "-1"), "row 2: score -1 is outside"),
        (table("score,max_score", "0,0"), "row 2: max_score is 0"),
        (table("score,max_score", "1,", "1,5"), "row 2: max_score is empty, but is 5"),
        (table("label", "good"), "row 2: label 'good' is not one of"),
        (table("score,Score", "1,0"), "2 columns are headed score"),
        (table("mark", "1"), "no column is headed score or label"),
        (table("score", ""), "no row has a score"),
        (b"question,reference,answer\nWhy?, ,So.", "row 2: reference is empty"),
        (b"question,reference,answer\n,Because.,So.", "row 2: question is empty"),
        pytest.param(
            b"question,reference,answer\na,b," + b"c" * 10_001, "limit is 10,000", id="long"
        ),
    ],
)
def test_faulty_marks_are_refused(data, message):
    with pytest.raises(FileError, match=message):
        marks(data)


def kinds_table(kind, reference="9.8 m/s²"):
    header = "question,reference,answer,Answer Kind,marking_notes"
    return f"{header}\nHow fast?,{reference},9,{kind}, Be kind"


def test_a_table_can_name_each_questions_kind_and_notes():
    for cell, kind in [(" Number", "number"), ("", None)]:
        (row,) = read_answers(kinds_table(cell).encode(), "t.csv")[1]
        assert (row.question.answer_kind, row.question.marking_notes) == (kind, "Be kind")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (kinds_table("essay"), "row 2: “essay” is not an answer kind. Use one of: meaning, open"),
        (kinds_table("number", "quite fast"), "row 2: answer_kind is number"),
    ],
)
def test_a_kind_that_cannot_be_used_is_refused_with_its_row(table, message):
    with pytest.raises(FileError, match=message):
        read_answers(table.encode(), "t.csv")

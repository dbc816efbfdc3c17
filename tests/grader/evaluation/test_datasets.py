import pytest

from grader.evaluation.datasets import LABELS, DataError, collapse, load

MOHLER = "question_id,assignment,question,reference,answer,score\n"


def read(folder, name, text):
    (folder / name).mkdir()
    (folder / name / "all.csv").write_text(text, encoding="utf-8")
    return load(folder, name, "all")


def test_question_ids_stay_text_and_marks_are_shares(tmp_path):
    rows = read(tmp_path, "mohler", f"\ufeff{MOHLER}11.1,11,Q,R,A,4\n\n11.10,11,Q,R,NA,2.5\n")
    assert [(row.question_id, row.answer, row.mark) for row in rows] == [
        ("11.1", "A", 0.8),
        ("11.10", "NA", 0.5),
    ]


def test_every_reference_is_kept(tmp_path):
    header = "question_id,question,reference,answer,label,other_references\n"
    [row] = read(tmp_path, "beetle", f"{header}1,Q,R,A,partially_correct_incomplete,S || T\n")
    assert (row.references, row.mark) == (("R", "S", "T"), 0.5)


def test_labels_collapse_as_in_semeval():
    assert [collapse(label, 2) for label in LABELS] == ["correct", *["incorrect"] * 4]
    assert [collapse(label, 3) for label in LABELS[1:3]] == ["incorrect", "contradictory"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MOHLER, "has no rows"),
        ("question,answer\nQ,A\n", "once: question_id, reference, score, assignment"),
        (f"{MOHLER}1,1,Q,R,A,nan\n", "line 2: score is 'nan'"),
        (f"{MOHLER}1,1,Q,R,A,6\n", "line 2: a score of 6 out of 5"),
        (f"{MOHLER}1,1,Q,R,A,2,5\n", "line 2: 7 cells for 6 columns"),
        (f"{MOHLER}1,1,Q,,A,2\n", "line 2: reference is empty"),
        (f'{MOHLER}1,1,Q,R,"A,2\n', "not comma-separated"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, "mohler", text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(DataError, match=r"saf.train\.csv: No such file"):
        load(tmp_path, "saf", "train")

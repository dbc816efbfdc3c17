import csv
import io
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from openpyxl import load_workbook

from grader.types import Label
from lti_app.cli.grading import ADDED_COLUMNS, grade
from lti_app.cli.training import train

HEADER = ["question_id", "question", "reference", "answer", "max_score"]
MOON = ["1.10", "Why does the Moon shine?", "It reflects light from the Sun."]
ROOTS = ["1.1", "What do roots do?", "They take up water from the soil."]
MARKED = [
    [*HEADER, "score"],
    *(
        [*question, f"{opening}{answer}", "4", score]
        for opening in ("", "I think ", "Well, ")
        for question, answer, score in [
            (MOON, "sunlight bounces off it", "4"),
            (MOON, "it reflects the Sun's light", "4"),
            (MOON, "it is on fire", "0"),
            (MOON, "it is made of lamps", "0"),
            (ROOTS, "they absorb water from the ground", "4"),
            (ROOTS, "they draw water out of the soil", "4"),
            (ROOTS, "they attract bees", "0"),
            (ROOTS, "they make seeds", "0"),
        ]
    ),
]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("one.csv", [HEADER, [*MOON, MOON[2], "4"]])
    save("marks.csv", MARKED)


def save(name, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def run(command, arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False)


def printed(result):
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout_bytes.decode(), newline="")))


def test_grade_prints_the_input_rows_in_order_with_their_results():
    rows = [
        [*MOON, MOON[2], "4", "Zoë", "never read"],
        [*ROOTS, "", "2.5", "a\rb", ""],
        [*MOON, '=1+1 "é"\r\n ', "4", "NA", ""],
        [*MOON, MOON[2], "4", "007", ""],
    ]
    save("a.csv", [[*HEADER, "Student", "score"], *rows])
    result = run(grade, "a.csv --out copy.xlsx")
    graded = printed(result)
    assert list(graded[0]) == [*HEADER, "Student", "score", *ADDED_COLUMNS]
    assert [list(row.values())[:7] for row in graded] == rows
    assert [graded[index]["predicted_score"] for index in (0, 1, 3)] == ["4", "0", "4"]
    for row in graded:
        assert row["predicted_label"] in list(Label)
        assert 0 <= float(row["expected_score"]) <= float(row["max_score"])
        assert 0 <= float(row["confidence"]) <= 1
        assert row["needs_review"] == ("true" if row["reasons"] else "false")
    assert "3 of 3" in result.stderr
    sheet = load_workbook("copy.xlsx").active
    assert (sheet["D4"].data_type, sheet["H2"].value) == ("s", 4)


def test_the_csv_copy_is_defused_and_columns_named_like_ours_are_kept():
    save("a.csv", [[*HEADER, "Feedback"], [*MOON, "=1+1", "4", "See me."]])
    [row] = printed(run(grade, "a.csv --out copy.csv"))
    assert (row["answer"], row["previous_feedback"]) == ("=1+1", "See me.")
    assert ",'=1+1," in Path("copy.csv").read_text(encoding="utf-8")


def test_marks_are_learned_from_and_unmarked_rows_are_suggested():
    # The reference has been reworded since the marks were made.
    question = [*MOON[:2], "The Moon reflects sunlight."]
    save("a.csv", [HEADER, [*question, "It glows.", "4"], [*question, "It is a mirror.", "4"]])
    save("m.csv", [MARKED[0], [*MOON, "It glows.", "4", "4"], [*ROOTS, "No.", "4", "0"]])
    result = run(grade, "a.csv --marks m.csv")
    assert printed(result)[0]["predicted_score"] == "4"
    assert "1 of 2 marks (the first in row 3) match no question" in result.stderr
    assert "Most worth marking next, by row of a.csv: 3." in result.stderr


@pytest.mark.parametrize(("kind", "is_flagged"), [("meaning", "true"), ("", "false")])
def test_a_mark_on_a_misspelling_reaches_only_that_text(kind, is_flagged):
    question = ["2", "Give the past tense of bring.", "brought"]
    rows = [[*question, text, "4", kind] for text in ("brought", "brougth", "Brougth")]
    save("a.csv", [[*HEADER, "answer_kind"], *rows])
    save("m.csv", [MARKED[0], [*question, "brougth", "4", "0"]])
    right, marked, alike = printed(run(grade, "a.csv --marks m.csv"))
    assert (right["predicted_score"], right["needs_review"]) == ("4", "false")
    assert (marked["predicted_score"], marked["needs_review"]) == ("0", "false")
    assert alike["needs_review"] == is_flagged
    assert is_flagged == "true" or alike["predicted_score"] == "0"


def test_a_row_may_name_its_language():
    answer = "Weil es eine geringere Dichte hat als das Wasser"
    row = ["1", "Why does ice float?", "It is less dense than water.", answer, "4"]
    save("a.csv", [[*HEADER, "answer_language"], [*row, "de-AT"]])
    save("b.csv", [[*HEADER, "answer_language"], [*row, ""]])
    assert printed(run(grade, "a.csv"))[0]["predicted_score"] == "4"
    assert printed(run(grade, "b.csv"))[0]["reasons"] == "other_language"


@pytest.mark.parametrize("option", ["", "--from-scratch"])
def test_a_trained_model_can_grade(option):
    result = run(train, f"marks.csv --out new/model {option}")
    assert (result.exit_code, result.stdout) == (0, ""), result.stderr
    assert printed(run(grade, "one.csv --model new/model"))[0]["predicted_score"] == "4"


@pytest.mark.parametrize(
    ("command", "arguments", "message"),
    [
        (grade, "missing.csv", "does not exist"),
        (grade, "bad.csv", "bad.csv, row 3: max_score 'four' is not a number"),
        (grade, "one.csv --marks one.csv", "no column is headed score or label"),
        (grade, "one.csv --out copy.pdf", "must end in"),
        (grade, "one.csv --out one.csv", "overwrite an input"),
        (grade, "one.csv --out nowhere/copy.csv", "cannot write"),
        (grade, "one.csv --model .", "(?i)error: .*model"),
        (train, "marks.csv bad.csv --out model", "bad.csv, row 3"),
        (train, "marks.csv --out one.csv", "is a file"),
        (train, "marks.csv --out one.csv/model", "cannot write"),
        (train, "alike.csv --out model --from-scratch", "Error: alike.csv: "),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(command, arguments, message):
    save("bad.csv", [*MARKED[:2], [*MOON, "Light.", "four", "1"]])
    save("alike.csv", MARKED[:3])
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(command, arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert re.search(message, result.stderr)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before

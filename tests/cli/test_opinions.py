import csv
import io
from pathlib import Path

import pytest
from click.testing import CliRunner

from lti_app.cli.grading import grade
from lti_app.cli.training import train

HEADER = ["question", "reference", "max_score", "answer", "Big model"]
MOON = ["Why does the Moon shine?", "It reflects light from the Sun.", 4]
RIGHT, WRONG = "sunlight is reflected by it", "it makes its own light"
SCORES = {
    "sunlight bounces off it": 4,
    "it reflects the Sun's light": 4,
    "the Sun lights it up": 4,
    "it is on fire": 0,
    "it is made of lamps": 0,
    "it is a star": 0,
    "it is very hot": 0,
    "it glows in the dark": 0,
    "it does not reflect light": 0,
    "it is full of lava": 0,
    "it is white": 0,
}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("class.csv", HEADER, [RIGHT, 4], [WRONG, 4], [WRONG, ""])
    save("generous.csv", [*HEADER, "score"], *([text, 4, score] for text, score in SCORES.items()))


def save(name, header, *rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *([*MOON, *row] for row in rows)])


def run(command, *arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False)


def printed(result, column):
    assert result.exit_code == 0, result.stderr
    return [row[column] for row in csv.DictReader(io.StringIO(result.stdout))]


def test_each_row_is_graded_with_its_own_opinion_or_none():
    result = run(grade, "class.csv", "--opinions", "Big model")
    assert printed(result, "predicted_score") == ["4", "4", "0"]
    reasons = printed(result, "reasons")
    assert reasons[:2] == ["", "readers_disagree"]
    assert reasons[2] == printed(run(grade, "class.csv"), "reasons")[2]
    assert "rows 3 and 4 have the same answer and different opinions" in result.stderr


def test_marks_and_a_trained_model_both_drop_a_reader_that_gives_full_marks_to_all():
    result = run(grade, "class.csv", "--opinions", "big_model", "--marks", "generous.csv")
    assert printed(result, "predicted_score") == ["4", "0", "0"]
    assert run(train, "generous.csv", "--out", "model", "--opinions", "big_model").exit_code == 0
    result = run(grade, "class.csv", "--opinions", "big_model", "--model", "model")
    assert printed(result, "predicted_score") == ["4", "0", "0"]
    save("other.csv", [*HEADER[:-1], "other"], [RIGHT, 4])
    result = run(grade, "other.csv", "--opinions", "other", "--model", "model")
    assert "learnt how far to trust big_model, and not other" in result.stderr


def test_marks_without_the_column_are_used_with_a_warning():
    save("bare.csv", [*HEADER[:-1], "score"], [WRONG, 2])
    result = run(grade, "class.csv", "--opinions", "big_model", "--marks", "bare.csv")
    assert printed(result, "predicted_score")[1:] == ["2", "2"]
    assert "no marked row has a value in a column headed big_model" in result.stderr
    refused = run(train, "bare.csv", "--out", "model", "--opinions", "big_model")
    assert (refused.exit_code, "no file has marks in a column" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("small_model", 1, "no column is headed small_model"),
        (" ", 1, "give the heading of a column"),
        ("big_model", 5, "big_model 5 is outside 0 to 4"),
        ("big_model", "yes", "is not a number"),
        ("big_model", "nan", "is not a number"),
    ],
)
def test_a_bad_column_is_refused_with_its_cause(column, cell, cause):
    save("bad.csv", HEADER, [RIGHT, cell])
    result = run(grade, "bad.csv", "--opinions", column)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr

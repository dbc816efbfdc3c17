import csv
import io

import pytest
from click.testing import CliRunner

from lti_app.cli.rehearsing import rehearse
from tests.support.marked_file import HEADER, ROWS, as_csv


@pytest.fixture
def run(tmp_path):
    def run(data, *options):
        (path := tmp_path / "class.csv").write_bytes(data)
        return CliRunner().invoke(rehearse, [str(path), *options], catch_exceptions=False)

    return run


def printed(result):
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_a_run_stops_early_and_reads_no_score_that_it_did_not_ask_for(run):
    options = "--tolerance", "0.15", "--seed", "3"
    rows = printed(result := run(as_csv(), *options))
    assert [row["answer"] for row in rows] == [row[3] for row in ROWS]
    asked = [row["marked_by"] == "teacher" for row in rows]
    assert 3 <= sum(asked) < 20 and f"marked {sum(asked)} of 30 answers" in result.stderr
    assert all(row["final_score"] == row["score"] for row in rows if row["marked_by"] == "teacher")
    assert "True mean error" in result.stderr

    hidden = [[*row[:4], row[4] if seen else "?"] for row, seen in zip(ROWS, asked, strict=True)]
    again = printed(result := run(as_csv(hidden), *options))
    assert [row | {"score": ""} for row in again] == [row | {"score": ""} for row in rows]
    assert "True mean error" not in result.stderr


def test_with_no_tolerance_every_grade_is_the_teachers(run):
    rows = printed(run(as_csv(ROWS[::3]), "--tolerance", "0"))
    assert [row["final_score"] for row in rows] == [row["score"] for row in rows]


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (as_csv(), ["--tolerance", "5"], "such as 0.05 for 5%"),
        (as_csv(), ["--tolerance", "nan"], "cannot be nan"),
        (as_csv(header=[*HEADER[:4], "points"]), [], "no column is headed score or label"),
        (as_csv([[*ROWS[0][:4], ""]]), [], "score is empty, and the queue has asked for it"),
    ],
)
def test_bad_input_is_refused_with_its_cause(run, data, options, cause):
    result = run(data, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr

import csv
import dataclasses
import math

import numpy as np
import pytest
from click.testing import CliRunner

from grader.evaluation.datasets import SPLITS, Row
from grader.evaluation.paper_features import Features
from grader.evaluation.paper_models import assignment_splits
from lti_app.cli.benchmark import benchmark

# Three answers in five repeat the reference, so any working system separates them.
ANSWERS = [("Salt crystals", "correct", 5)] * 3 + [("A banana", "irrelevant", 0)] * 2
COLUMNS = "question_id question reference answer label score max_score assignment other_references"


@pytest.fixture
def data(tmp_path):
    for name, splits in SPLITS.items():
        (tmp_path / name).mkdir()
        for split in splits:
            with (tmp_path / name / f"{split}.csv").open("w", newline="") as file:
                csv.writer(file).writerow(COLUMNS.split())
                csv.writer(file).writerows(
                    [group, "What is left?", "Salt crystals", *answer, 5, group, ""]
                    for group in range(4)
                    for answer in ANSWERS
                )
    return tmp_path


def run(name, data, *options):
    return CliRunner().invoke(benchmark, [name, "--data", str(data), *map(str, options)])


def cells(result, system):
    """The system's row in the first table."""
    assert result.exit_code == 0, result.output
    line = next(line for line in result.stdout.splitlines() if line.startswith(f"| {system} |"))
    return line.strip("| ").split(" | ")[1:]


def test_table_five_sets_our_figures_beside_the_papers(data):
    result = run("paper-scientsbank", data, "--forest-runs", 1)
    # Always "correct": its F1 is 2 × 3 / (3 + 5), and the other label's is 0.
    assert cells(result, "Constant") == ["0.600", "0.375", "0.450"] * 3
    assert cells(result, "tf-idf")[0] == cells(result, "Word overlap")[0] == "1.000"
    assert cells(result, "TF")[0] == "1.000 (0.745)"
    assert cells(result, "TF+SF(+Q)")[-1] == "1.000 (0.718)"
    assert "5-way" in result.stderr
    assert "it/s" not in result.stdout


def test_beetle_has_two_test_splits_and_no_published_figures(data):
    assert cells(run("paper-beetle", data, "--forest-runs", 1), "SF(−Q)") == ["1.000"] * 6


@pytest.mark.parametrize(("name", "top"), [("paper-mohler", 5), ("paper-saf", 1)])
def test_regression_is_set_beside_full_marks_and_the_mean(data, name, top):
    result = run(name, data)
    generous = [top * math.sqrt(0.4), top * 0.4, top * 0.4]
    assert cells(result, "Full marks") == ["–", *(f"{figure:.3f}" for figure in generous)]
    assert cells(result, "Constant")[1] == f"{top * math.sqrt(0.6 * 0.4):.3f}"
    assert float(cells(result, "TF+SF(+Q)")[1].split()[0]) < 0.05 * top


def test_the_ablation_has_the_papers_widths_and_takes_a_vector_file(data):
    (data / "glove.txt").write_text("salt 1 0\nbanana 0 1\n")
    result = run("paper-ablation", data, "--forest-runs", 1, "--word-vectors", data / "glove.txt")
    names = ["WO", "WO+HoPS", "WO+POS tag", "WO+POS tag+QT", "WO+HoPSTag", "WO+HoPSTag+QT"]
    assert [int(cells(result, name)[0]) for name in names] == [3, 13, 8, 16, 53, 61]
    assert "glove.txt has 2 of the data's 3 words" in result.stderr


def test_bad_input_exits_with_two_and_its_cause(data):
    (data / "saf/train.csv").unlink()
    for result, cause in [
        (run("paper-saf", data), "train.csv: No such file"),
        (run("paper-mohler", data, "--forest-runs", 2), "--forest-runs does not apply"),
        (run("table-9", data), "paper-mohler"),
    ]:
        assert (result.exit_code, result.stdout) == (2, "")
        assert cause in result.stderr


def test_each_assignment_is_tested_once_and_never_fitted_on():
    splits = [[part.tolist() for part in split] for split in assignment_splits(list("abca"))]
    assert splits == [[[2], [1], [0, 3]], [[0, 3], [2], [1]], [[1], [0, 3], [2]]]


ROWS = [Row("1", "What is left?", ("salt",), answer, 1) for answer in ("salt", "salt rock", "air")]


@pytest.mark.parametrize("system", ["tf-idf", "TF+SF(+Q)"])
def test_test_rows_do_not_shape_the_training_features(system):
    train = np.arange(2)
    changed = [*ROWS[:2], dataclasses.replace(ROWS[2], answer="a big rock")]
    first, second = (Features(rows, None, None).matrix(system, train) for rows in (ROWS, changed))
    assert np.array_equal(first[train], second[train])


def test_the_files_vectors_decide_what_overlaps(tmp_path):
    (tmp_path / "glove.txt").write_text("salt 1 0\nair 1 0.1\n")
    for path, recall in [(None, 0), (tmp_path / "glove.txt", 1)]:
        assert Features(ROWS, None, path).token_matrix(["overlap"])[2, 1] == recall


def test_a_damaged_cache_is_rebuilt_and_a_sound_one_reused(tmp_path):
    def matrix():
        return Features(ROWS, tmp_path, None).matrix("SF(−Q)", np.arange(3))

    fresh = matrix()
    [path] = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:200])
    assert np.array_equal(matrix(), fresh)
    written = path.stat().st_ino
    assert np.array_equal(matrix(), fresh)
    assert path.stat().st_ino == written

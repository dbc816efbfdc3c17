import csv
import io
import zipfile

import pytest

from tests.marking.classes import seed, start_marking
from tests.marking.rubrics import BONDS, DENSE, QUESTION, half_right, tick
from tests.support.assessing import finish_learning


def test_an_exam_board_gets_the_rubric_the_history_the_checks_and_the_bound(site):
    quiz = site.place_quiz(QUESTION, tolerance=0.5)
    seed(quiz, *(half_right(f"=It is lighter {n}", expected_error=0.05) for n in range(8)))
    teacher = start_marking(quiz)
    while teacher.page.soup.select("form#marking"):
        tick(teacher, [DENSE, BONDS], 1)
    finish_learning(site)

    reply = teacher.send(f"/quizzes/{quiz.id}/results/export", file="board.zip")
    with zipfile.ZipFile(io.BytesIO(reply.content)) as archive:
        tables = {
            name.removesuffix(".csv"): [
                *csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig")))
            ]
            for name in archive.namelist()
        }
    bound = {row["name"]: row["value"] for row in tables["bound"]}
    assert (bound["stage"], bound["random_checks"], bound["answers"]) == ("done", "3", "8")
    assert 0 < float(bound["mean_error_bound"]) <= float(bound["tolerance"]) == 0.5
    items = [(row["kind"], row["points"], row["cap"]) for row in tables["rubric"][2:]]
    assert items == [
        ("idea", "2", ""),
        ("idea", "2", ""),
        ("mistake", "-1", ""),
        ("mistake", "0", "1"),
    ]
    for check in tables["checks"]:
        scores = [float(check[n]) for n in ("grader_score", "teacher_score", "expected_error")]
        assert scores == pytest.approx([2, 4, 0.2]) and check["answer"].startswith("'=")
    by_teacher = [row for row in tables["history"] if row["by"] == "Tess Teacher"]
    assert len(by_teacher) == len(tables["checks"]) == 3
    assert {row["ticks"] for row in tables["answers"]} == {"", " ".join(sorted([DENSE, BONDS]))}

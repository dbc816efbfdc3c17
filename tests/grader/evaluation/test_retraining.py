from grader.courses.examples import MemoryCache
from grader.evaluation.retraining import halves, measure
from tests.support.strict_course import MARKED


def test_the_benchmark_shows_what_a_strict_teachers_marks_gain():
    # Repeated, so that half of either question is still enough to train on.
    marked = MARKED * 3
    table, timing = measure("Strict", *halves(marked), MemoryCache())
    for line, tested_on in zip(
        table.splitlines()[2:], ["Unseen answers", "Unseen questions"], strict=True
    ):
        cells = [cell.strip() for cell in line.split("|")[1:]]
        assert cells[:3] == ["Strict", tested_on, "30"]
        assert float(cells[5]) < float(cells[4])
    assert "retraining on 60 graded answers" in timing

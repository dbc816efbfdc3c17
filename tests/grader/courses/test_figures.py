import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from grader.courses import figures, report
from grader.courses.figures import Resampling


def test_figures_agree_with_their_textbook_forms_and_lie_within_their_intervals():
    random = np.random.default_rng(1)
    marks = random.integers(0, 5, 300)
    given = (marks + random.integers(-1, 3, 300)).clip(0, 4)
    found = figures.agreement(marks / 4, given / 4, Resampling(range(300)))
    expected = {
        "exact": np.mean(marks == given),
        "kappa": cohen_kappa_score(marks, given, weights="quadratic"),
        "correlation": np.corrcoef(marks, given)[0, 1],
        "error": np.abs(given - marks).mean() / 4,
        "bias": (given - marks).mean() / 4,
    }
    for name, (value, lowest, highest) in found.items():
        assert value == pytest.approx(expected[name], abs=1e-4)
        assert lowest < value < highest
    _, lowest, highest = found["bias"]
    assert highest - lowest == pytest.approx(3.92 * np.std(given - marks) / 4 / 300**0.5, rel=0.1)


def test_a_grader_that_gives_everyone_one_mark_has_no_correlation():
    found = figures.agreement(np.array([0, 0.5, 1]), np.full(3, 0.7), Resampling(range(3)))
    assert found["correlation"] == [None, None, None]
    assert found["kappa"][0] == 0


def test_the_plots_count_what_they_say():
    marks, given = np.array([0, 0, 0.5, 1]), np.array([0, 1, 0.5, 0.75])
    assert figures.confusion(marks, given, 2) == [[1, 0, 1], [0, 1, 0], [0, 0, 1]]
    curve = figures.release_curve(np.array([0, 1, 0, 0.2]), np.array([0.9, 0.1, 0.9, 0.5]))
    assert curve == [[0.5, 0], [0.75, 0.0667], [1, 0.3]]


@pytest.mark.parametrize(
    ("change", "fooled", "objection"),
    [
        ([0.005, -0.01, 0.02], 1, None),
        ([0.02, -0.01, 0.05], 1, "mean error on new answers is higher"),
        ([0.005, 0.001, 0.01], 1, "mean error on new answers is higher"),
        ([-0.1, -0.2, -0.05], 2, "tricks fool it more often: 2 against 1"),
    ],
)
def test_a_worse_or_more_gullible_candidate_meets_an_objection(change, fooled, objection):
    errors = {"current": {"error": [0.2]}, "candidate": {"error": [0.2 + change[0]]}}
    tricks = [{"current": 1, "candidate": fooled}]
    found = report.objections({"answers": {"change": change, **errors}}, tricks)
    assert [objection in each for each in found] == ([True] if objection else [])

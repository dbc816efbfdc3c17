import math

import pytest

from grader.evaluation.metrics import label_metrics, markdown_table, score_metrics


def test_label_metrics_match_a_calculation_by_hand():
    true, predicted = list("aaab"), list("aabb")
    a, b = 4 / 5, 2 / 3
    assert label_metrics(true, predicted) == pytest.approx((3 / 4, (a + b) / 2, (3 * a + b) / 4))
    assert label_metrics(true, predicted, leave_out=["b"]).macro_f1 == pytest.approx(a)


def test_score_metrics_match_a_calculation_by_hand():
    expected = (math.sqrt(3) / 2, math.sqrt(2 / 3), 2 / 3, 2 / 3)
    assert score_metrics([0, 1, 2], [1, 1, 3]) == pytest.approx(expected)


def test_a_constant_has_no_correlation_and_prints_as_a_dash():
    metrics = score_metrics([0, 1], [1, 1])
    table = markdown_table(["r", "Bias"], [[metrics.pearson, metrics.bias]])
    assert table == "| r | Bias |\n| --- | --- |\n| – | 0.500 |"


def test_unequal_lengths_are_refused():
    with pytest.raises(ValueError, match="2 marks with 1 predictions"):
        score_metrics([0, 1], [1])

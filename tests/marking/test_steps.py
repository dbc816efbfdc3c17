import pytest

from lti_app.marking.steps import steps_of
from lti_app.models import Question, Wording


@pytest.mark.parametrize(
    ("points", "step", "expected"),
    [
        (1, None, {0: "0", 0.5: "h", 1: "1f"}),
        (2, None, {0: "0", 1: "1h", 2: "2f"}),
        (3, None, {0: "0", 1: "1", 1.5: "h", 2: "2", 3: "3f"}),
        (4, 0.5, {0: "0", 2: "2h", 4: "4f"}),
        (5, 1, {0: "0", 5: "5f"}),
        (1, 0.25, {0: "0", 0.25: "1", 0.5: "2h", 0.75: "3", 1: "4f"}),
        (20, None, {0: "0", 10: "1h", 20: "2f"}),
        (10, 0.1, {n: str(n) for n in range(10)} | {5: "5h", 10: "f"}),
    ],
)
def test_a_digit_gives_that_many_points_or_else_that_many_steps(points, step, expected):
    steps = steps_of(Question(points=points, wordings=[Wording(step=step)]))
    assert {round(s.share * points, 6): "".join(s.keys) for s in steps} == expected


@pytest.mark.parametrize(
    ("points", "shares", "expected"),
    [
        (10, [0.2, 0.8], {0: "0", 2: "2", 8: "8", 10: "f"}),
        (3, [1 / 3] * 3, {0: "0", 1: "1", 1.5: "h", 2: "2", 3: "3f"}),
        (1, [1 / 3] * 3, {0: "0", 0.333333: "1", 0.666667: "2", 1: "3f"}),
        (20, [0.25, 0.75], {0: "0", 5: "1", 15: "2", 20: "3f"}),
        (20, [2**n / 63 for n in range(6)], {0: "0", 10: "1h", 20: "2f"}),
    ],
)
def test_an_automatic_step_offers_what_the_ideas_earn(points, shares, expected):
    wording = Wording(ideas=[{"share": share} for share in shares])
    steps = steps_of(Question(points=points, wordings=[wording]))
    assert [(round(s.share * points, 6), "".join(s.keys)) for s in steps] == [*expected.items()]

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

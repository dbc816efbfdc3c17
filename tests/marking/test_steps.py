import pytest

from lti_app.marking.steps import steps_of
from lti_app.models import Question, Wording


def offered(points, **wording):
    steps = steps_of(Question(points=points, wordings=[Wording(**wording)]))
    return {round(step.share * points, 6): " ".join(step.keys) for step in steps}


@pytest.mark.parametrize(
    ("points", "step", "expected"),
    [
        (1, None, {0: "0", 0.5: "h .0", 1: "1 f"}),
        (2, None, {0: "0", 0.5: ".0", 1: "1 h", 1.5: ".1", 2: "2 f"}),
        (1.5, None, {0: "0", 0.5: ".0", 0.75: "h", 1: "1", 1.5: "f .1"}),
        (4, 0.5, {0: "0", 2: "2 h", 4: "4 f"}),
        (5, 1, {0: "0", 5: "5 f"}),
        (1, 0.25, {0: "0", 0.25: "", 0.5: "h .0", 0.75: "", 1: "1 f"}),
        (20, None, {0: "0", 10: "h", 20: "f"}),
        (10, 0.1, {n: str(n) for n in range(10)} | {5: "5 h", 10: "f"}),
    ],
)
def test_the_marks_on_offer_and_their_keys(points, step, expected):
    assert offered(points, step=step) == expected


@pytest.mark.parametrize("points", [0.5, 1, 2.5, 3, 7, 10, 12, 100])
@pytest.mark.parametrize("step", [None, 0.1, 0.25, 1 / 3])
def test_a_digit_never_means_other_points_than_it_shows(points, step):
    for earned, keys in offered(points, step=step).items():
        for key in set(keys.split()) - {"h", "f"}:
            assert earned == int(key[-1]) + 0.5 * key.startswith(".")


@pytest.mark.parametrize("points", range(1, 11))
def test_every_half_point_has_a_key_or_two(points):
    assert all(offered(points)[halves / 2] for halves in range(2 * points + 1))


@pytest.mark.parametrize(
    ("points", "shares", "expected"),
    [
        (2, [0.25, 0.75], [0, 0.5, 1, 1.5, 2]),
        (1, [1 / 3] * 3, [0, 0.333333, 0.666667, 1]),
        (20, [0.25, 0.75], [0, 5, 15, 20]),
        (20, [0.6, 0.6], [0, 12, 20]),
        (20, [2**n / 63 for n in range(6)], [0, 10, 20]),
    ],
)
def test_an_automatic_step_offers_what_the_ideas_earn(points, shares, expected):
    assert [*offered(points, ideas=[{"share": share} for share in shares])] == expected

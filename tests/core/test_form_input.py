import pytest

from lti_app.core.errors import Conflict, Refusal
from lti_app.core.form_input import read_share


@pytest.mark.parametrize(
    ("text", "points", "share"),
    [
        ("1,5", 2, 0.75),
        (" 0.5 ", 2, 0.25),
        ("-0", 2, 0),
        # As the page shows these points.
        ("1,000", 1000, 1),
        ("0.67", 2 / 3, 1),
        ("0.33", 1 / 3, 1),
    ],
)
def test_a_mark_typed_in_points_becomes_a_share(text, points, share):
    assert read_share(text, points, seen_points=points) == share


@pytest.mark.parametrize("text", ["", "two", "nan", "inf", "-1", "2.01"])
def test_anything_but_a_number_within_the_points_is_refused(text):
    with pytest.raises(Refusal, match="from 0 to 2 points"):
        read_share(text, 2, seen_points=None)


def test_a_mark_is_not_read_against_other_points_than_the_marker_saw():
    with pytest.raises(Conflict, match="now worth 10 points"):
        read_share("2", 10, seen_points=2)

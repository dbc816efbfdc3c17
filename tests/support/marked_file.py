"""Last year's marked answers to two questions, as a teacher would upload them."""

import csv
import io

from tests.support.site import ICE, LEAVES

HEADER = ["question", "reference", "max_score", "answer", "score"]
_SCORES = {
    ICE: {"It is less dense than water": 2, "Its density is lower": 2, "It is very cold": 0},
    LEAVES: {"Chlorophyll reflects green": 3, "They grow": 0, "It is summer": 0},
}
ROWS = [
    [*question, text + ending, score]
    for question, scores in _SCORES.items()
    for text, score in scores.items()
    for ending in ("", ".", ", I think.", " in fact.", ", you see.")
]


def as_csv(rows=ROWS, header=HEADER):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue().encode()

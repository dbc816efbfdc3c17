"""Weighs a second reader's opinion against the local reader, as far as it has earned.

An opinion multiplies the odds of the marks near it. By how much is not known, so there is a grid
of hypotheses, each with a prior probability. A teacher's mark favours those that foretold it.
Each is judged on foretelling the mark from both readers, so trust is not skewed by which answers
were picked for marking, nor raised by what the local reader knew already.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from grader.scoring.curves import LEVELS, Array, curve_of, from_probabilities, probabilities

# Model files hold a number for each hypothesis, so a change to the grid takes a new format.
# Each table gives values and their prior probabilities.
# The factor on the odds. A reader that matches a teacher on nine right-or-wrong answers in ten
# has about 10 to 30, a second teacher about 100, and a useless reader 1.
_ODDS = {1: 0.05, 3: 0.1, 10: 0.2, 30: 0.3, 100: 0.25, 300: 0.1}
# How far from the opinion, as a share of the points, a mark still gains.
_REACH = {0.25: 0.3, 0.5: 0.5, 1.0: 0.2}
# How often the local reader's prediction says nothing.
_LOCAL_NOISE = {0.05: 1 / 3, 0.3: 1 / 3, 0.8: 1 / 3}
# A lenient reader's zeros say more than its full marks, so the two have a factor each.
_SAME_ODDS_AT_BOTH_ENDS = 0.7
# The probability that the reader is as good on one question as on the rest of the course.
_QUESTION_FOLLOWS_COURSE = 0.9
# Teachers' marks at large: a third none, a third full, and half of the rest a half.
_ANY_MARK = np.array([16, 1, 1, 1, 1, 8, 1, 1, 1, 1, 16]) / 48
# An opinion with a lower factor than this, as from a reader that is wrong three times in ten, is
# dropped. A few marks cannot tell such a reader from a useless one.
_MIN_USEFUL_ODDS = 2.5

_GRID = np.array([*product(_ODDS, _ODDS, _REACH, _LOCAL_NOISE)], dtype=float)
_ODDS_AT_ZERO, _ODDS_AT_FULL, _REACHES, _NOISES = _GRID.T
_PRIOR = np.array(
    [
        _ODDS[zero]
        * (_SAME_ODDS_AT_BOTH_ENDS * (zero == full) + (1 - _SAME_ODDS_AT_BOTH_ENDS) * _ODDS[full])
        * _REACH[reach]
        * _LOCAL_NOISE[noise]
        for zero, full, reach, noise in product(_ODDS, _ODDS, _REACH, _LOCAL_NOISE)
    ]
)
# A record is the number of marks behind it, then each hypothesis's log-likelihood of them.
RECORD_LENGTH = 1 + len(_GRID)


@dataclass(frozen=True)
class Trust:
    """The probability of each hypothesis, for one second reader on one question."""

    weights: Array

    def heeds(self, opinion: float) -> bool:
        """Whether this mark, from this reader, says enough to be weighed."""
        return bool(np.exp(self.weights @ np.log(_odds(opinion))) >= _MIN_USEFUL_ODDS)

    def combine(self, local: Array, opinion: float) -> Array:
        """The curve that the local reader's curve and the opinion make together."""
        return from_probabilities(self.weights @ _predictions(local, opinion))


@dataclass(frozen=True)
class TrackRecord:
    """How a second reader's opinions have matched a teacher's marks, by question."""

    name: str = ""
    questions: Mapping[str, Array] = field(default_factory=dict)

    def updated(self, newer: "TrackRecord") -> "TrackRecord":
        """Newer marks displace as many older ones, since they may be the same marks."""
        questions = dict(self.questions) if self.name == newer.name else {}
        for key, record in newer.questions.items():
            older = questions.get(key, record)
            questions[key] = record + older * max(0, 1 - record[0] / older[0])
        return TrackRecord(newer.name, questions)

    def trust(self, key: str) -> Trust:
        log_course = np.log(_PRIOR)
        for other, record in self.questions.items():
            if other != key:
                own = _likelihood(record)
                apart = (1 - _QUESTION_FOLLOWS_COURSE) * (_PRIOR @ own)
                log_course += np.log(_QUESTION_FOLLOWS_COURSE * own + apart)
        course = np.exp(log_course - log_course.max())
        weights = _QUESTION_FOLLOWS_COURSE * course / course.sum()
        weights += (1 - _QUESTION_FOLLOWS_COURSE) * _PRIOR
        if key in self.questions:
            weights *= _likelihood(self.questions[key])
        return Trust(weights / weights.sum())


def record_of(cases: Sequence[tuple[Array, float, float]]) -> Array:
    """Each case is the local reader's curve, the opinion and the teacher's mark."""
    log_likelihood = sum(
        np.log(_predictions(local, opinion) @ probabilities(curve_of(mark)))
        for local, opinion, mark in cases
    )
    return np.append(len(cases), log_likelihood)


def _likelihood(record: Array) -> Array:
    return np.asarray(np.exp(record[1:] - record[1:].max()))


def _odds(opinion: float) -> Array:
    return _ODDS_AT_ZERO ** (1 - opinion) * _ODDS_AT_FULL**opinion


def _predictions(local: Array, opinion: float) -> Array:
    """For each hypothesis, the probability of each level of mark."""
    before = np.outer(1 - _NOISES, probabilities(local)) + np.outer(_NOISES, _ANY_MARK)
    nearness = (1 - np.abs(LEVELS - opinion) / _REACHES[:, None]).clip(0)
    after = before * _odds(opinion)[:, None] ** nearness
    return np.asarray(after / after.sum(axis=1, keepdims=True))

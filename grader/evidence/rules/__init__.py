"""Exact rules for what a small network reads badly: numbers, symbols, terms and tricks."""

from enum import IntEnum


class RuleResult(IntEnum):
    """What the rules make of an answer beside a reference. The highest one prevails."""

    NO_FINDING = 0
    SAME = 1
    # It may be right, but a person should see it: a missing unit, say.
    DOUBTFUL = 2
    # It seems to be on another subject. Teachers credit one such answer in five.
    OFF_TOPIC = 3
    # It names some of the items wanted, and nothing else.
    INCOMPLETE = 4
    # A detail is wrong, so it cannot have full marks.
    FLAWED = 5
    # It seems to name someone or something else, though that may be another name for the same.
    LIKELY_WRONG = 6
    # The one thing that was asked for is wrong.
    WRONG = 7

"""What the queue knows of a quiz's answers."""

from typing import NamedTuple

from grader.types import UNJUDGED_REASONS, Reason

# Enough marks on the quiz's other questions to show how strict its teachers are, and the most
# questions that they are taken from.
OTHER_MARKS, MAX_OTHER_QUESTIONS = 100, 10
# No tolerance covers an answer with one of these reasons.
REASONS_FOR_A_PERSON = UNJUDGED_REASONS | {Reason.SUSPECTED_TRICK}


class Entry(NamedTuple):
    """One answer. Marks and errors are shares of its points."""

    id: int
    question: int
    attempt: int
    # Equal for the identical answers to a question, which one mark covers.
    text: str
    points: float
    # The grader's newest mark and the error that it expects, or those when a teacher marked it.
    suggested: float
    expected_error: float
    teachers_mark: float | None = None
    # A teacher marked this very answer, and the grader learnt from it.
    is_decision: bool = False
    # It was drawn at random, to be marked blind.
    is_check: bool = False
    needs_a_person: bool = False
    readers_disagree: bool = False

    @property
    def is_open(self) -> bool:
        """Whether its grade may differ from the one that a teacher would give."""
        return self.teachers_mark is None and (self.expected_error > 0 or self.needs_a_person)

    @property
    def grade(self) -> float:
        return self.suggested if self.teachers_mark is None else self.teachers_mark

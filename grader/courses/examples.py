"""What a course model learns from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grader.types import MarkedAnswer

# More than training needs, so that some can be held out to test the result on.
MIN_MARKS = 15

# Told the stage, and how much of it is done out of how much. It may raise, to stop the work.
Progress = Callable[[str, int, int], None]


class TooLittleToLearn(ValueError):
    pass


@dataclass(frozen=True)
class CourseMark:
    marked: MarkedAnswer
    # Stands for the answer in a report, which holds no answer's text.
    key: str = ""
    # From an earlier term: learnt from, but never tested on or reported.
    inherited: bool = False
    # Any model is given this mark whenever it grades the same question.
    live: bool = False
    # Picked for marking at random, and not for being hard.
    sampled: bool = False
    # The current model was fitted on it.
    known: bool = False


def require_enough(marks: Sequence[float]) -> None:
    if len(marks) < MIN_MARKS:
        raise TooLittleToLearn(
            f"Retraining needs at least {MIN_MARKS} marked answers, and this course has "
            f"{len(marks)}. Mark some more, or upload marked answers."
        )
    if len(set(marks)) == 1:
        raise TooLittleToLearn(
            f"All {len(marks):,} marked answers have the same mark. "
            "Retraining needs both better and worse ones."
        )


class MemoryCache(dict[str, bytes]):
    def put(self, key: str, value: bytes) -> None:
        self[key] = value

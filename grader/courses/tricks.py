"""Tries the standard tricks on two models, with a course's own questions."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from grader.courses.examples import Progress
from grader.courses.model import CourseGrader, CourseModel
from grader.evaluation.common import by_question
from grader.evaluation.tricks import UNAIDED, attempts_on, builds_on_unaided
from grader.types import MAX_TEXT_LENGTH, Cache, MarkedAnswer

# Each trick is a new text for the encoders to read, which is the slow part of retraining.
MOST_QUESTIONS, ENOUGH_CHARACTERS = 10, 10_000
_FOOLING_MARK = 0.75


def try_tricks(
    marked: Sequence[MarkedAnswer],
    models: Mapping[str, CourseModel],
    cache: Cache,
    progress: Progress,
) -> list[dict[str, Any]]:
    """For each trick, how often it was tried, and how often it fooled each of the models."""
    random = Random(0)
    questions = list(by_question(marked).items())
    chosen = random.sample(questions, min(len(questions), MOST_QUESTIONS))
    characters = 0
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for done, (question, rows) in enumerate(chosen):
        if characters >= ENOUGH_CHARACTERS:
            break
        progress("Trying the standard tricks", done, len(chosen))
        tricks = attempts_on([marked[row] for row in rows], random)
        texts = [text[:MAX_TEXT_LENGTH] for text in tricks.values()]
        characters += sum(map(len, texts))
        counted = [trick for trick in tricks if trick != UNAIDED]
        for trick in counted:
            counts[trick]["count"] += 1
        for side, model in models.items():
            results = CourseGrader(model, cache).assess(question, texts)
            # A flag does not save a model: by default, a flagged mark reaches the gradebook too.
            fooled = {t: r.mark >= _FOOLING_MARK for t, r in zip(tricks, results, strict=True)}
            for trick in counted:
                needed_no_trick = builds_on_unaided(trick) and fooled[UNAIDED]
                counts[trick][side] += fooled[trick] and not needed_no_trick
    return [{"name": trick, **count} for trick, count in counts.items()]

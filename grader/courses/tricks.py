"""Tries the standard tricks on two models, with a course's own questions."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from grader.courses.examples import Progress
from grader.courses.model import CourseGrader, CourseModel
from grader.evaluation.common import by_question
from grader.evaluation.tricks import attempts_on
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
        for trick in tricks:
            counts[trick]["count"] += 1
        for side, model in models.items():
            results = CourseGrader(model, cache).assess(question, texts)
            for trick, result in zip(tricks, results, strict=True):
                counts[trick][side] += result.mark >= _FOOLING_MARK and not result.needs_review
    return [{"name": trick, **count} for trick, count in counts.items()]

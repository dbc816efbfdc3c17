"""Tests models on marks that they were not fitted on.

A finished model has learnt from every mark, so none is left to test it on. The marks are split
into folds instead, and each fold is graded by a surrogate: the same fitting, without that fold.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from grader.courses.examples import CourseMark
from grader.courses.model import CourseGrader, CourseModel
from grader.evidence import readers
from grader.text.tokenising import normalise
from grader.training import reader_for, train_on
from grader.types import Assessment, Cache, MarkedAnswer, Question

FOLDS = 5
MAX_TESTED = 2_000
# With this many marks that are new to it, the current model is tested itself, on those alone.
MIN_NEW_MARKS = 20

# What must stay on one side of a split.
Unit = Callable[[CourseMark], str]


@dataclass(frozen=True)
class Fold:
    tested: list[CourseMark]
    rest: list[CourseMark]
    # The current model was fitted on part of what is held out, so it needs a surrogate too.
    is_known: bool


@dataclass(frozen=True)
class CourseTrial:
    example: CourseMark
    current: Assessment
    candidate: Assessment


def same_question(example: CourseMark) -> str:
    return normalise(example.marked.question.prompt)


def same_answer(example: CourseMark) -> str:
    return f"{same_question(example)}\n{normalise(example.marked.answer)}"


def make_folds(examples: Sequence[CourseMark], unit_of: Unit) -> list[Fold]:
    units = [(unit_of(example), example) for example in examples]
    known = {unit for unit, example in units if example.known}
    own = [(unit, example) for unit, example in units if not example.inherited]
    new = [(unit, example) for unit, example in own if unit not in known]
    tested = sorted(new if len(new) >= MIN_NEW_MARKS else own, key=_shuffled)[:MAX_TESTED]
    order = list(dict.fromkeys(unit for unit, _ in tested))
    return [
        Fold(
            tested=[example for unit, example in tested if unit in held_out],
            rest=[example for unit, example in units if unit not in held_out],
            is_known=not known.isdisjoint(held_out),
        )
        for start in range(FOLDS)
        if (held_out := set(order[start::FOLDS]))
    ]


def surrogate(
    examples: Sequence[CourseMark], cache: Cache, reader: readers.Reader | None = None
) -> CourseModel | None:
    """None if these are too few, or too much alike, to fit anything on."""
    marked = [example.marked for example in examples]
    try:
        return CourseModel(train_on(reader or reader_for(marked), marked, cache))
    except ValueError:
        return None


def current_for(fold: Fold, current: CourseModel, cache: Cache) -> CourseModel:
    if not fold.is_known:
        return current
    reader = current.model.reader if current.model.reader.base_model else None
    refitted = surrogate([example for example in fold.rest if example.known], cache, reader)
    return CourseModel(refitted.model, current.words) if refitted else CourseModel.base()


def grade(model: CourseModel, fold: Fold, cache: Cache, *, with_marks: bool) -> list[Assessment]:
    """Assess the fold. `with_marks` gives the model each question's other marks, as in use."""
    marks: dict[Question, list[MarkedAnswer]] = defaultdict(list)
    for example in fold.rest:
        if with_marks and example.live:
            marks[example.marked.question].append(example.marked)
    tested: dict[Question, list[MarkedAnswer]] = defaultdict(list)
    for example in fold.tested:
        tested[example.marked.question].append(example.marked)
    grader = CourseGrader(model, cache)
    results = {}
    for question, own in tested.items():
        texts, opinions = [each.answer for each in own], [each.opinion for each in own]
        results[question] = iter(grader.assess(question, texts, marks[question], opinions))
    return [next(results[example.marked.question]) for example in fold.tested]


def _shuffled(pair: tuple[str, CourseMark]) -> bytes:
    return hashlib.sha256(pair[0].encode(errors="replace")).digest()

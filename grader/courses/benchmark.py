"""What a course model gains over the base model, on SAF and Mohler, and how long it takes."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from tqdm import tqdm

from grader.courses.examples import Example, MemoryCache
from grader.courses.figures import Resampling, estimate
from grader.courses.model import CourseModel
from grader.courses.retraining import retrain
from grader.courses.trials import FOLDS
from grader.evaluation.common import DiskCache, as_marked, assess_all, by_question
from grader.evaluation.datasets import SPLITS, load
from grader.evaluation.metrics import markdown_table
from grader.grading import Grader
from grader.marks import Array
from grader.model import Model
from grader.training import train
from grader.types import Cache, MarkedAnswer

COURSES = {"saf": "SAF", "mohler": "Mohler"}
TIMED_MARKS = 2_000


def retraining(data: Path, cache: Path | None) -> Iterator[str]:
    courses = {
        title: as_marked(row for split in SPLITS[name] for row in load(data, name, split))
        for name, title in COURSES.items()
    }
    yield from measure(courses, DiskCache.at(cache) or MemoryCache())


def measure(courses: dict[str, list[MarkedAnswer]], cache: Cache) -> Iterator[str]:
    """Each course's answers are halved at random: one half to train on, and one to test on."""
    rows = []
    for title, marked in courses.items():
        shuffled = Random(0).sample(marked, len(marked))
        taught, tested = shuffled[::2], shuffled[1::2]
        for question, places in tqdm(by_question(marked).items(), title, delay=5):
            Grader(cache=cache).group(question, [marked[place].answer for place in places])
        base = _errors(Model.base(), tested, cache)
        on_answers = _errors(train(taught, cache=cache), tested, cache)
        rows.append(_row(title, "New answers", tested, base, on_answers))
        rows.append(_row(title, "New questions", tested, base, _unseen(taught, tested, cache)))
    header = ["Course", "Tested on", "Answers", "Full marks for all", "Base", "Course model"]
    yield markdown_table([*header, "Cut (95% interval)", "Base bias", "Course bias"], rows)

    for title, marked in courses.items():
        timed = Random(0).sample(marked, min(len(marked), TIMED_MARKS))
        started = time.perf_counter()
        _, report = retrain(
            [Example(each, live=True) for each in timed],
            CourseModel.base(),
            cache=_Overlay(cache),
            progress=lambda *_: None,
        )
        seconds = time.perf_counter() - started
        threads = os.environ.get("OMP_NUM_THREADS", "unset")
        yield (
            f"{title}: retraining on {len(timed):,} graded answers, with its report, took "
            f"{seconds:.0f} s (OMP_NUM_THREADS {threads}). "
            f"Objections: {' '.join(report['objections']) or 'none.'}"
        )


class _Overlay:
    """Keeps what is new out of the lasting cache, so that every timed run reads its tricks."""

    def __init__(self, lasting: Cache) -> None:
        self._lasting, self._memory = lasting, MemoryCache()

    def get(self, key: str) -> bytes | None:
        if key not in self._memory and (value := self._lasting.get(key)):
            self._memory[key] = value
        return self._memory.get(key)

    def put(self, key: str, value: bytes) -> None:
        self._memory[key] = value


def _errors(model: Model, tested: Sequence[MarkedAnswer], cache: Cache) -> Array:
    results = assess_all(Grader(model, cache), tested)
    return np.array([result.mark - each.mark for result, each in zip(results, tested, strict=True)])


def _unseen(taught: list[MarkedAnswer], tested: list[MarkedAnswer], cache: Cache) -> Array:
    """Each answer's error under a model that saw nothing of its question."""
    prompts = list(dict.fromkeys(each.question.prompt for each in tested))
    errors = np.zeros(len(tested))
    for start in range(min(FOLDS, len(prompts))):
        held_out = set(prompts[start::FOLDS])
        rest = [each for each in taught if each.question.prompt not in held_out]
        places = [place for place, each in enumerate(tested) if each.question.prompt in held_out]
        errors[places] = _errors(train(rest, cache=cache), [tested[p] for p in places], cache)
    return errors


def _row(
    title: str, tested_on: str, tested: list[MarkedAnswer], base: Array, course: Array
) -> list[object]:
    resampling = Resampling([each.question.prompt for each in tested])
    before, after = (resampling.means(np.abs(errors)) for errors in (base, course))
    value, lowest, highest = estimate(1 - after / np.maximum(before, 1e-9))
    cut = f"{value:.0%} ({lowest:.0%} to {highest:.0%})"
    full_marks = 1 - np.mean([each.mark for each in tested])
    biases = [f"{errors.mean():+.3f}" for errors in (base, course)]
    return [title, tested_on, len(tested), full_marks, before[0], after[0], cut, *biases]

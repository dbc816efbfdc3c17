"""What a course model gains over the base model, on SAF and Mohler, and how long it takes."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from tqdm import tqdm

from grader.courses.examples import CourseMark, MemoryCache
from grader.courses.figures import Resampling, estimate
from grader.courses.model import CourseModel
from grader.courses.retraining import retrain
from grader.courses.trials import FOLDS
from grader.evaluation.common import DiskCache, as_marked, assess_all
from grader.evaluation.datasets import load
from grader.evaluation.first_marks import split
from grader.evaluation.metrics import markdown_table
from grader.evidence.store import EvidenceStore
from grader.grading import Grader
from grader.model import Model
from grader.scoring.curves import Array
from grader.training import train
from grader.types import Cache, MarkedAnswer

TIMED_MARKS = 2_000
SAF_MARKS_A_QUESTION = 20
_HEADER = ["Course", "Tested on", "Answers", "Full marks for all", "Base", "Course model"]
_HEADER += ["Cut (95% interval)", "Base bias", "Course bias"]


def retraining(data: Path, cache: Path | None) -> Iterator[str]:
    """Half of Mohler against the other half, and a sample of SAF against its test split."""
    mohler, saf, saf_test = (
        as_marked(load(data, name, part))
        for name, part in [("mohler", "all"), ("saf", "train"), ("saf", "test_ua")]
    )
    kept = DiskCache.at(cache) or MemoryCache()
    yield from measure("Mohler", *halves(mohler), kept)
    yield from measure("SAF", split(saf, SAF_MARKS_A_QUESTION, Random(0))[0], saf_test, kept)


def retraining_on_saf(data: Path, cache: Path | None) -> Iterator[str]:
    """Half of SAF's training split against the other half. Its long answers make this slow."""
    marked = as_marked(load(data, "saf", "train"))
    yield from measure("SAF", *halves(marked), DiskCache.at(cache) or MemoryCache())


def halves(marked: list[MarkedAnswer]) -> tuple[list[MarkedAnswer], list[MarkedAnswer]]:
    shuffled = Random(0).sample(marked, len(marked))
    return shuffled[::2], shuffled[1::2]


def measure(
    title: str, taught: list[MarkedAnswer], tested: list[MarkedAnswer], cache: Cache
) -> Iterator[str]:
    with tqdm(desc=title, total=len(taught), unit="answer", delay=5, mininterval=5) as bar:
        model = train(taught, cache=cache, progress=lambda done, _: bar.update(done - bar.n))
    base = _errors(Model.base(), tested, cache)
    rows = [
        _row(title, "Unseen answers", tested, base, _errors(model, tested, cache)),
        _row(title, "Unseen questions", tested, base, _unseen(taught, tested, cache)),
    ]
    yield markdown_table(_HEADER, rows)

    timed = [CourseMark(each, live=True) for each in (taught + tested)[:TIMED_MARKS]]
    # In memory, so that every timed run reads its tricks afresh and nothing else.
    pairs = [(each.question, each.answer) for each in taught + tested]
    keys = EvidenceStore(model.reader, None).keys(pairs)
    memory = MemoryCache({key: value for key in keys if (value := cache.get(key))})
    started, cpu_started = time.perf_counter(), time.process_time()
    _, report = retrain(timed, CourseModel.base(), cache=memory, progress=lambda *_: None)
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    yield (
        f"{title}: retraining on {len(timed):,} graded answers, with its report, took "
        f"{seconds:.0f} s, and {cpu_seconds:.0f} s of processor time. "
        f"Objections: {' '.join(report['objections']) or 'none.'}"
    )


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
    title: str, tested_on: str, tested: Sequence[MarkedAnswer], base: Array, course: Array
) -> list[object]:
    resampling = Resampling([each.question.prompt for each in tested])
    before, after = (resampling.means(np.abs(errors)) for errors in (base, course))
    value, lowest, highest = estimate(1 - after / np.maximum(before, 1e-9))
    cut = f"{value:.0%} ({lowest:.0%} to {highest:.0%})"
    full_marks = 1 - np.mean([each.mark for each in tested])
    biases = [f"{errors.mean():+.3f}" for errors in (base, course)]
    return [title, tested_on, len(tested), full_marks, before[0], after[0], cut, *biases]

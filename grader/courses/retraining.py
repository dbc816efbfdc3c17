"""Fits a candidate for a course, and gathers the evidence on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from grader.courses import report
from grader.courses.examples import CourseMark, Progress, TooLittleToLearn, require_enough
from grader.courses.model import CourseModel
from grader.courses.report import Json
from grader.courses.trials import (
    CourseTrial,
    Fold,
    current_for,
    grade,
    make_folds,
    same_answer,
    same_question,
    surrogate,
)
from grader.courses.tricks import try_tricks
from grader.courses.words import CourseWords, WordVectors, train_word_vectors
from grader.scoring.opinions import latest_reader
from grader.training import train
from grader.types import Cache, MarkedAnswer, Question

# Word vectors must cut the mean error by this much to be worth keeping.
_MIN_GAIN_FROM_WORDS = 0.003


@dataclass(frozen=True)
class _Round:
    """One fold, graded by both sides."""

    name: str
    fold: Fold
    candidate: CourseModel
    trials: list[CourseTrial]


def retrain(
    examples: Sequence[CourseMark],
    current: CourseModel,
    *,
    material: Sequence[str] = (),
    cache: Cache,
    progress: Progress,
) -> tuple[CourseModel, Json]:
    """A model fitted on all the examples, and the report that compares it with the current one."""
    require_enough([example.marked.mark for example in examples])
    marked = [example.marked for example in examples]
    try:
        model = train(
            marked,
            cache=cache,
            progress=lambda done, total: progress("Fitting the model", done, total),
        )
    except ValueError as error:
        raise TooLittleToLearn(str(error)) from error
    rounds = _cross_validate(
        examples, current, lambda fold: surrogate(fold.rest, cache), cache, progress
    )

    words, verdict = None, None
    if material:
        verdict = {"used": False, "vocabulary": 0}
        if rounds and (vectors := train_word_vectors(material, progress)):
            words, rounds, verdict = _try_words(vectors, rounds, cache, progress)
    candidate = CourseModel(model, words)
    tried = try_tricks(marked, {"current": current, "candidate": candidate}, cache, progress)
    return candidate, _report(examples, rounds, tried) | {"words": verdict}


def compare(
    examples: Sequence[CourseMark],
    current: CourseModel,
    candidate: CourseModel,
    *,
    questions: Sequence[Question],
    cache: Cache,
    progress: Progress,
) -> Json:
    """The report on a candidate that was fitted elsewhere, on none of these examples."""
    rounds = _cross_validate(examples, current, lambda _: candidate, cache, progress)
    # Tricks can be tried on a question that nobody has answered.
    marked = [each.marked for each in examples] + [MarkedAnswer(q, "", 0) for q in questions]
    tried = try_tricks(marked, {"current": current, "candidate": candidate}, cache, progress)
    return _report(examples, rounds, tried) | {"words": None}


def _cross_validate(
    examples: Sequence[CourseMark],
    current: CourseModel,
    candidate_for: Callable[[Fold], CourseModel | None],
    cache: Cache,
    progress: Progress,
) -> list[_Round]:
    # Without live marks, next term is no different from this one.
    on_answers = ["answers", *(["next_term"] if any(each.live for each in examples) else [])]
    plan = [(fold, on_answers) for fold in make_folds(examples, same_answer)]
    plan += [(fold, ["questions"]) for fold in make_folds(examples, same_question)]
    rounds = []
    for done, (fold, names) in enumerate(plan):
        progress("Comparing the models", done, len(plan))
        if candidate := candidate_for(fold):
            rival = current_for(fold, current, cache)
            for name in names:
                progress("Comparing the models", done, len(plan))
                before = grade(rival, fold, cache, with_marks=name == "answers")
                after = grade(candidate, fold, cache, with_marks=name == "answers")
                trials = list(map(CourseTrial, fold.tested, before, after))
                rounds.append(_Round(name, fold, candidate, trials))
    return rounds


def _try_words(
    vectors: WordVectors, rounds: list[_Round], cache: Cache, progress: Progress
) -> tuple[CourseWords | None, list[_Round], Json]:
    """The words if they measure better, the rounds as the chosen model grades them, and why."""
    # They are fitted on what the model misses with no marks to go by, which is where they count.
    cold = [trial for each in rounds if each.name != "answers" for trial in each.trials]
    misses = [
        (
            trial.example,
            vectors.features(trial.example.marked.question, trial.example.marked.answer),
            trial.example.marked.mark - trial.candidate.expected_mark,
        )
        for trial in cold or [trial for each in rounds for trial in each.trials]
    ]

    def fit(without: Sequence[CourseMark]) -> CourseWords:
        held_out = set(without)
        return CourseWords.fit(
            vectors, [(row, miss) for of, row, miss in misses if of not in held_out]
        )

    replayed = []
    for done, each in enumerate(rounds):
        progress("Testing the word vectors", done, len(rounds))
        candidate = replace(each.candidate, words=fit(without=each.fold.tested))
        after = grade(candidate, each.fold, cache, with_marks=each.name == "answers")
        trials = [replace(t, candidate=new) for t, new in zip(each.trials, after, strict=True)]
        replayed.append(replace(each, trials=trials))

    without, with_words = (
        float(report.errors([t for each in played for t in each.trials], "candidate").mean())
        for played in (rounds, replayed)
    )
    used = with_words <= without - _MIN_GAIN_FROM_WORDS
    verdict = {
        "used": used,
        "vocabulary": len(vectors.words),
        "without": round(without, 4),
        "with": round(with_words, 4),
    }
    return (fit(without=[]), replayed, verdict) if used else (None, rounds, verdict)


def _report(examples: Sequence[CourseMark], rounds: Sequence[_Round], tried: list[Json]) -> Json:
    trials: dict[str, list[CourseTrial]] = {"answers": [], "questions": [], "next_term": []}
    for each in rounds:
        # An answer that could not be judged gets no mark, so it has no error.
        trials[each.name] += [t for t in each.trials if t.current.judged and t.candidate.judged]
    trials["sample"] = [trial for trial in trials["answers"] if trial.example.sampled]
    compared = report.comparisons(trials)
    second_reader = latest_reader([example.marked for example in examples])
    return {
        "comparisons": compared,
        "second_reader": report.by_reader(trials["answers"], second_reader),
        "tricks": tried,
        "worst": report.worst(trials["answers"]),
        "objections": report.objections(compared, tried),
    }

"""Turns trials into a report. A report is JSON, and holds no answer's text."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from grader.courses import figures
from grader.courses.figures import Resampling
from grader.courses.trials import CourseTrial, same_question
from grader.scoring.curves import Array

Json = dict[str, Any]

SIDES = ("current", "candidate")
MIN_TRIALS = 10
# A rise in mean error that counts as worse, even where it may be chance.
TOLERANCE = 0.01
UNTESTED = "This course has too few marks of its own to test it on."
_WORST_SHOWN = 10
# Fewer questions than this cannot show how much questions differ.
_MIN_QUESTIONS_TO_RESAMPLE = 5
_LENGTHS = {10: "Up to 10 words", 25: "11 to 25 words", 60: "26 to 60 words"}
_OVER_THE_LENGTHS = "Over 60 words"
_PLACES = {
    "answers": "new answers",
    "questions": "new questions",
    "sample": "the random checks",
    "next_term": "these questions before any marks",
}


def comparisons(trials: Mapping[str, Sequence[CourseTrial]]) -> Json:
    """A comparison for each set of trials that is large enough to give one."""
    return {
        name: _comparison(each, by_question=name == "questions")
        for name, each in trials.items()
        if len(each) >= MIN_TRIALS
    }


def objections(compared: Json, tricks: Sequence[Json]) -> list[str]:
    """Why the candidate should not be activated."""
    found = []
    if "answers" not in compared:
        found.append(UNTESTED)
    for name, comparison in compared.items():
        change, lowest, _ = comparison["change"]
        if lowest > 0 or (change > TOLERANCE and name in ("answers", "questions")):
            before, after = (comparison[side]["error"][0] for side in SIDES)
            found.append(
                f"Its mean error on {_PLACES[name]} is higher: {after:.1%} against {before:.1%}."
            )
    before, after = (sum(trick[side] for trick in tricks) for side in SIDES)
    if after > before:
        found.append(f"The standard tricks fool it more often: {after} against {before}.")
    return found


def worst(trials: Sequence[CourseTrial]) -> list[Json]:
    """Where the candidate is furthest from the teacher, its surest mistakes first."""

    def badness(trial: CourseTrial) -> tuple[float, float]:
        return abs(trial.candidate.mark - trial.example.marked.mark), trial.candidate.confidence

    return [
        {"key": trial.example.key, "teacher": trial.example.marked.mark}
        | {side: getattr(trial, side).mark for side in SIDES}
        for trial in sorted(trials, key=badness, reverse=True)[:_WORST_SHOWN]
        if badness(trial)[0] > 0.1
    ]


def by_reader(trials: Sequence[CourseTrial], name: str | None) -> Json | None:
    """The candidate's mean error beside each reader's alone, where this second reader was asked."""
    marks = [
        (trial.example.marked.mark, trial.candidate.local_mark, opinion.mark, trial.candidate.mark)
        for trial in trials
        if (opinion := trial.example.marked.opinion)
        and opinion.reader == name
        and trial.candidate.local_mark is not None
    ]
    if len(marks) < MIN_TRIALS:
        return None
    teacher, *given = np.array(marks, float).T
    return {"name": name, "count": len(marks)} | {
        side: round(float(np.abs(each - teacher).mean()), 4)
        for side, each in zip(("local", "second", "together"), given, strict=True)
    }


def between_teachers(pairs: Sequence[tuple[float, float]]) -> Json:
    """Each pair is an earlier and a later mark, by two people, on one answer."""
    if len(pairs) < 2:
        return {"count": len(pairs)}
    earlier, later = np.array(pairs, dtype=float).T
    return {"count": len(pairs)} | figures.agreement(later, earlier, Resampling(range(len(pairs))))


def errors(trials: Sequence[CourseTrial], side: str) -> Array:
    return np.array([abs(getattr(t, side).mark - t.example.marked.mark) for t in trials], float)


def _comparison(trials: Sequence[CourseTrial], *, by_question: bool) -> Json:
    questions = [same_question(trial.example) for trial in trials]
    by_question &= len(set(questions)) >= _MIN_QUESTIONS_TO_RESAMPLE
    resampling = Resampling(questions if by_question else range(len(trials)))
    marks = np.array([trial.example.marked.mark for trial in trials], float)
    given = {side: np.array([getattr(t, side).mark for t in trials], float) for side in SIDES}
    steps = 4 if (np.concatenate([marks, *given.values()]) % 0.5).any() else 2
    change = errors(trials, "candidate") - errors(trials, "current")
    comparison = {
        "count": len(trials),
        "question_count": len(set(questions)),
        "full_marks_error": round(float(1 - marks.mean()), 4),
        "change": figures.estimate(resampling.means(change)),
        "by_question": _errors_by(trials, lambda trial: trial.example.marked.question.prompt),
        "by_length": _errors_by(sorted(trials, key=_word_count), _length),
    }
    for side in SIDES:
        confidence = np.array([getattr(trial, side).confidence for trial in trials])
        unflagged = np.array([not getattr(trial, side).needs_review for trial in trials])
        comparison[side] = figures.agreement(marks, given[side], resampling) | {
            "confusion": figures.confusion(marks, given[side], steps),
            "release_curve": figures.release_curve(errors(trials, side), confidence),
            "released": figures.released(errors(trials, side), unflagged),
        }
    return comparison


def _errors_by(trials: Sequence[CourseTrial], name_of: Callable[[CourseTrial], str]) -> list[Json]:
    groups = defaultdict(list)
    for trial in trials:
        groups[name_of(trial)].append(trial)
    return [
        {"name": name[:300], "count": len(group)}
        | {side: round(float(errors(group, side).mean()), 4) for side in SIDES}
        for name, group in groups.items()
    ]


def _word_count(trial: CourseTrial) -> int:
    return len(trial.example.marked.answer.split())


def _length(trial: CourseTrial) -> str:
    return next(
        (name for limit, name in _LENGTHS.items() if _word_count(trial) <= limit), _OVER_THE_LENGTHS
    )

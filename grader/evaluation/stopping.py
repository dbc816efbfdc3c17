"""Rehearsals of the panel's classes: how much the teacher marks, and the error that is left."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from tqdm import trange

from grader.evaluation.classes import CLASSES, load_panel, sample
from grader.evaluation.common import DiskCache, as_marked
from grader.evaluation.metrics import markdown_table
from grader.evaluation.second_reader import read_khan
from grader.grading import Grader
from grader.rehearsal import Script, Simulation, mean_error
from grader.scoring.learning import by_question
from grader.stopping.plan import Choice, Plan
from grader.types import MarkedAnswer, Opinion

TOLERANCES = (0.1, 0.05, 0.02)
QUESTIONS = 5
CLASS_SIZES = (30, 70, 150, 300)
# What `until_unflagged` marks on each question, beside its flagged answers.
_FIRST_MARKS, _SPOT_CHECKS = 5, 5


class Stop(NamedTuple):
    marked: float
    error: float


# Plays a quiz, and says where it stopped for each tolerance.
Player = Callable[[Simulation, Sequence[float], Sequence[float]], list[Stop]]


def stopping(data: Path, cache: Path | None, *, classes: str = "", runs: int = 30) -> Iterator[str]:
    yield _by_class(data, cache, classes, runs, by_the_queue)


def other_orders(
    data: Path, cache: Path | None, *, classes: str = "", runs: int = 6
) -> Iterator[str]:
    yield f"Random order\n\n{_by_class(data, cache, classes, runs, at_random)}"
    yield f"Until nothing is flagged\n\n{_by_class(data, cache, classes, runs, until_unflagged)}"


def class_sizes(data: Path, cache: Path | None, *, runs: int = 2) -> Iterator[str]:
    grader, rows = Grader(cache=DiskCache.at(cache)), []
    for size in CLASS_SIZES:
        course = as_marked(sample(data, "asap", answers=size))
        stops = np.array(
            [_run(grader, course, seed, by_the_queue, [0.05]) for seed in trange(runs)]
        )
        marked, errors = stops[:, 0].T
        within = f"{np.sum(errors <= 0.05)} of {runs}"
        rows.append([len(course) // QUESTIONS, f"{marked.mean():.0%}", errors.mean(), within])
    yield markdown_table(["Answers a question", "Marked at 5%", "Mean error", "Within 5%"], rows)


def with_opinions(data: Path, cache: Path | None, *, runs: int = 5) -> Iterator[str]:
    grader, (marked, readers) = Grader(cache=DiskCache.at(cache)), read_khan(data)
    opinions = zip(marked, readers["GPT-4o"], strict=True)
    course = [replace(each, opinion=Opinion(mark)) for each, mark in opinions]
    stops = [_run(grader, course, seed, by_the_queue, TOLERANCES[:2]) for seed in trange(runs)]
    yield _table({"Khan, with GPT-4o's marks": np.array(stops)}, TOLERANCES[:2])


def by_the_queue(
    simulation: Simulation, marks: Sequence[float], tolerances: Sequence[float]
) -> list[Stop]:
    """A teacher who goes on to each tighter tolerance in turn."""
    stops = []
    for tolerance in tolerances:
        for _ in simulation.play(tolerance):
            pass
        stops.append(_stop(simulation, marks))
    return stops


def at_random(
    simulation: Simulation, marks: Sequence[float], tolerances: Sequence[float]
) -> list[Stop]:
    """Under the same bound. Every mark is a blind check, as there is no other kind."""
    stops = []
    for tolerance in tolerances:
        while not (plan := Plan(simulation.entries, tolerance)).is_done:
            entry = simulation.random.choice(plan.required or plan.open)
            simulation.mark(Choice(entry, is_new_check=not entry.needs_a_person))
        stops.append(_stop(simulation, marks))
    return stops


def until_unflagged(
    simulation: Simulation, marks: Sequence[float], tolerances: Sequence[float]
) -> list[Stop]:
    """A baseline with no tolerance: first marks, every flagged answer, then some spot checks."""
    for question, rows in simulation.rows.items():
        simulation.catch_up()
        given: list[MarkedAnswer] = []
        checks = 0
        while left := [entry for row in rows if (entry := simulation.entry(row)).is_open]:
            flagged = [entry for entry in left if simulation.assessments[entry.id].needs_review]
            if due := flagged or (left if len(given) < _FIRST_MARKS else []):
                texts = [simulation.scripts[entry.id].answer for entry in due]
                entry = due[np.argmax(simulation.grader.worth_marking(question, texts, given))]
            elif checks < _SPOT_CHECKS:
                entry, checks = simulation.random.choice(left), checks + 1
            else:
                break
            simulation.mark(Choice(entry))
            given.append(
                MarkedAnswer(question, simulation.scripts[entry.id].answer, marks[entry.id])
            )
    return [_stop(simulation, marks)] * len(tolerances)


def _by_class(data: Path, cache: Path | None, classes: str, runs: int, play: Player) -> str:
    grader, results = Grader(cache=DiskCache.at(cache)), {}
    for name, course in load_panel(data, classes).items():
        questions, stops = list(by_question(course).values()), []
        for seed in trange(runs, desc=name, delay=5, leave=False):
            quiz = [course[r] for rows in Random(seed).sample(questions, QUESTIONS) for r in rows]
            stops.append(_run(grader, quiz, seed, play, TOLERANCES))
        results[CLASSES[name].title] = np.array(stops)
    if len(results) > 1:
        results["Mean"] = np.concatenate([*results.values()])
    return _table(results, TOLERANCES)


def _run(
    grader: Grader,
    quiz: Sequence[MarkedAnswer],
    seed: int,
    play: Player,
    tolerances: Sequence[float],
) -> list[Stop]:
    marks = [each.mark for each in quiz]
    scripts = [Script(each.question, each.answer, opinion=each.opinion) for each in quiz]
    simulation = Simulation(grader, scripts, marks.__getitem__, seed)
    for _ in simulation.read():
        pass
    return play(simulation, marks, tolerances)


def _stop(simulation: Simulation, marks: Sequence[float]) -> Stop:
    return Stop(len(simulation.asked) / len(marks), mean_error(simulation.entries, marks))


def _table(results: dict[str, np.ndarray], tolerances: Sequence[float]) -> str:
    """Each result has a row for each run, a column for each tolerance, and a Stop in each cell."""
    header, rows = ["Class"], {name: [name] for name in results}
    for column, tolerance in enumerate(tolerances):
        header += [f"Marked at {tolerance:.0%}", "Error", "Within"]
        for name, stops in results.items():
            marked, errors = stops[:, column].T
            within = np.mean(errors <= tolerance + 1e-9)
            rows[name] += [f"{marked.mean():.0%}", f"{errors.mean():.1%}", f"{within:.0%}"]
    return markdown_table(header, list(rows.values()))

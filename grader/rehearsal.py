"""Plays a teacher through the marking queue, on answers whose marks are known."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from grader.grading import Grader
from grader.stopping.entries import MAX_OTHER_QUESTIONS, OTHER_MARKS, REASONS_FOR_A_PERSON, Entry
from grader.stopping.plan import Choice, Plan
from grader.text.canonical import identity_key
from grader.types import Assessment, MarkedAnswer, Opinion, Question, Reason

# Workers bring a quiz's other questions up to date about once in so many marks.
_MARKS_BETWEEN_PASSES = 10
_CHUNK = 64


@dataclass(frozen=True)
class Script:
    """One answer, as the grader gets it."""

    question: Question
    answer: str
    points: float = 1.0
    opinion: Opinion | None = None


class Simulation:
    """The scripts are one quiz. `ask` gives the teacher's mark for a row, once it is served."""

    def __init__(
        self, grader: Grader, scripts: Sequence[Script], ask: Callable[[int], float], seed: int = 0
    ) -> None:
        self.scripts, self.grader, self._ask, self.random = scripts, grader, ask, Random(seed)
        self.rows: dict[Question, list[int]] = defaultdict(list)
        for row, script in enumerate(scripts):
            self.rows[script.question].append(row)
        self._numbers = {question: number for number, question in enumerate(self.rows)}
        self._marks: dict[Question, list[MarkedAnswer]] = defaultdict(list)
        self._stale: dict[Question, None] = {}
        self._question: int | None = None
        self.assessments: dict[int, Assessment] = {}
        self._entries: dict[int, Entry] = {}
        # The rows that the teacher marked, in order.
        self.asked: list[int] = []

    @property
    def entries(self) -> list[Entry]:
        return [self._entries[row] for row in range(len(self.scripts))]

    def entry(self, row: int) -> Entry:
        return self._entries[row]

    def read(self) -> Iterator[int]:
        """Gives every answer its first assessment, and yields how many have one so far."""
        for question, rows in self.rows.items():
            for start in range(0, len(rows), _CHUNK):
                self._assess(question, rows[start : start + _CHUNK])
                yield len(self._entries)

    def play(self, tolerance: float) -> Iterator[Plan]:
        """Marks until the queue says to stop. Yields the plan before each mark, and at the end."""
        while True:
            plan = Plan(self.entries, tolerance)
            if plan.is_done and self._stale:
                self.catch_up()
                continue
            yield plan
            if (choice := plan.choose(self.random, self._question)) is None:
                return
            self.mark(choice)

    def mark(self, choice: Choice) -> None:
        entry = choice.entry
        script, share = self.scripts[entry.id], self._ask(entry.id)
        question, self._question = script.question, entry.question
        self.asked.append(entry.id)
        self._marks[question].append(
            MarkedAnswer(question, script.answer, share, None, script.opinion)
        )
        for row in self.rows[question]:
            if self._entries[row].text == entry.text:
                self._entries[row] = self._entries[row]._replace(teachers_mark=share)
        self._entries[entry.id] = entry._replace(
            teachers_mark=share, is_decision=True, is_check=choice.is_new_check
        )
        self._stale = dict.fromkeys(self.rows)
        self._learn(question)
        if len(self.asked) % _MARKS_BETWEEN_PASSES == 0:
            self.catch_up()

    def catch_up(self) -> None:
        for question in list(self._stale):
            self._learn(question)

    def _learn(self, question: Question) -> None:
        del self._stale[question]
        if rows := [r for r in self.rows[question] if self._entries[r].teachers_mark is None]:
            self._assess(question, rows)

    def _assess(self, question: Question, rows: Sequence[int]) -> None:
        others = [own for other, own in self._marks.items() if other != question and own]
        others = others[:MAX_OTHER_QUESTIONS]
        marks = [marked for own in others for marked in own[: OTHER_MARKS // len(others)]]
        scripts = [self.scripts[row] for row in rows]
        assessments = self.grader.assess(
            question,
            [script.answer for script in scripts],
            [*marks, *self._marks[question]],
            [script.opinion for script in scripts],
        )
        for row, script, said in zip(rows, scripts, assessments, strict=True):
            self.assessments[row] = said
            self._entries[row] = Entry(
                id=row,
                question=self._numbers[question],
                attempt=row,
                text=identity_key(script.answer),
                points=script.points,
                suggested=said.mark,
                expected_error=said.expected_error,
                needs_a_person=not REASONS_FOR_A_PERSON.isdisjoint(said.reasons),
                readers_disagree=Reason.READERS_DISAGREE in said.reasons,
            )


def mean_error(entries: Sequence[Entry], marks: Sequence[float]) -> float:
    """Of the grades against these true marks, as a share of all the points."""
    off = (
        entry.points * abs(entry.grade - mark) for entry, mark in zip(entries, marks, strict=True)
    )
    return sum(off) / (sum(entry.points for entry in entries) or 1)

"""A sample quiz, and an invented class's answers to it."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any


@dataclass(frozen=True)
class Idea:
    text: str
    share: float
    hint: str


@dataclass(frozen=True)
class Question:
    prompt: str
    points: int
    references: tuple[str, ...]
    ideas: tuple[Idea, ...]
    # Plainly right, but not a copy of a reference.
    right_answer: str


@dataclass(frozen=True)
class Sample:
    title: str
    questions: tuple[Question, ...]
    # Each student's answers, in the order of the questions.
    answers: dict[str, tuple[str, ...]]
    # A second quiz, which nobody has answered.
    practice_title: str
    practice_questions: tuple[Question, ...]

    @property
    def points(self) -> int:
        return sum(question.points for question in self.questions)


def load_sample() -> Sample:
    data = tomllib.loads(files("lti_app.practice").joinpath("sample.toml").read_text("utf-8"))
    answers = {student: tuple(texts) for student, texts in data["answers"].items()}
    practice = data["practice"]
    return Sample(data["title"], _questions(data), answers, practice["title"], _questions(practice))


def _questions(quiz: dict[str, Any]) -> tuple[Question, ...]:
    return tuple(
        Question(
            prompt=question["prompt"],
            points=question["points"],
            references=tuple(question["references"]),
            ideas=tuple(Idea(**idea) for idea in question["ideas"]),
            right_answer=question["right_answer"],
        )
        for question in quiz["questions"]
    )

"""A question's ideas and known mistakes as items to tick, and the mark that ticks earn."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass

from grader.scoring.curves import on_step
from grader.types import Question

# The key of the one idea of a question that lists none: that the answer says what a reference says.
WHOLE = "whole"


@dataclass(frozen=True)
class Item:
    # Stays the same when the item is reworded.
    key: str
    text: str
    is_mistake: bool
    # The share of the points that an idea earns, or that a mistake costs.
    share: float
    # The highest mark that an answer with this mistake can have.
    cap: float | None = None

    @property
    def lowers_marks(self) -> bool:
        return self.is_mistake and (self.share > 0 or self.cap is not None)


@dataclass(frozen=True)
class Rubric:
    ideas: tuple[Item, ...]
    mistakes: tuple[Item, ...]
    step: float | None

    @classmethod
    def of(cls, question: Question) -> "Rubric":
        total = sum(idea.share for idea in question.ideas) / question.ideas_total
        ideas = tuple(
            Item(idea.key or idea_key(idea.text), idea.text, False, idea.share / total)
            for idea in question.ideas
        )
        mistakes = tuple(
            Item(wrong.key or mistake_key(wrong.text), wrong.text, True, wrong.penalty, wrong.cap)
            for wrong in question.wrong_answers
        )
        whole = Item(WHOLE, question.references[0], False, 1.0)
        return cls(ideas or (whole,), mistakes, question.step)

    @property
    def items(self) -> tuple[Item, ...]:
        return self.ideas + self.mistakes

    def credit(self, ticked: Collection[str]) -> float:
        """What the ticked ideas earn, before any mistake."""
        return min(sum(idea.share for idea in self.ideas if idea.key in ticked), 1.0)

    def mark(self, ticked: Collection[str]) -> float:
        return self.after_mistakes(self.credit(ticked), ticked)

    def after_mistakes(self, credit: float, ticked: Collection[str]) -> float:
        made = [mistake for mistake in self.mistakes if mistake.key in ticked]
        left = max(credit - sum(mistake.share for mistake in made), 0.0)
        # A cap comes last, so that rounding never lifts a mark over it.
        return min([on_step(left, self.step), *(each.cap for each in made if each.cap is not None)])


def idea_key(text: str) -> str:
    return _digest(f"idea {text}")


def mistake_key(text: str) -> str:
    return _digest(f"mistake {text}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]

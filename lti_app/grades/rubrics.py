"""A question's rubric, the ticks on its answers, and the marks that an edit to it outdates."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from math import isclose

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader import types
from grader.scoring.rubric import after_mistakes, credit_for
from lti_app.models import Answer, Assessment, Mark, Question, Wording
from lti_app.models.quizzes import key_of

# The key of the one idea of a question that lists none: that the answer says what a reference says.
WHOLE = "whole"
# By key, for each item that the rubric had when the mark was given.
Ticks = Mapping[str, bool]


@dataclass(frozen=True)
class Item:
    key: str
    text: str
    is_mistake: bool
    # The share of the points that an idea earns, or that a mistake costs.
    share: float
    cap: float | None
    # For a student who misses the idea, or who makes the mistake.
    feedback: str


@dataclass(frozen=True)
class Rubric:
    question: types.Question
    ideas: list[Item]
    mistakes: list[Item]

    @classmethod
    def of(cls, wording: Wording) -> "Rubric | None":
        """None where there is nothing to tick."""
        if wording.kind.is_final or not (wording.ideas or wording.wrong_answers):
            return None
        ideas = [
            Item(key_of(idea), idea["text"], False, idea["share"], None, idea["hint"])
            for idea in wording.ideas
        ]
        mistakes = [
            Item(key_of(w), w["text"], True, w.get("penalty", 0.0), w.get("cap"), w["feedback"])
            for w in wording.wrong_answers
        ]
        whole = Item(WHOLE, "Says what the reference says", False, 1.0, None, "")
        return cls(wording.for_grader(), ideas or [whole], mistakes)

    @property
    def items(self) -> list[Item]:
        return self.ideas + self.mistakes

    def earned(self, ticked: Collection[str]) -> float:
        question, said = self.question, [idea.key in ticked for idea in self.ideas]
        credit = credit_for(question, said) if question.ideas else float(said[0])
        pairs = zip(self.mistakes, question.wrong_answers, strict=True)
        return after_mistakes(credit, (w for item, w in pairs if item.key in ticked), question.step)

    def applies_to(self, ticks: Ticks | None) -> bool:
        """Not to a plain number, nor once all the ideas that a marker weighed have gone."""
        return any(idea.key in (ticks or {}) for idea in self.ideas)

    def for_grader(self, ticks: Ticks | None) -> tuple[bool | None, ...]:
        items = self.items if self.question.ideas else self.mistakes
        return tuple(ticks.get(i.key) for i in items) if ticks and self.applies_to(ticks) else ()


def ticked_keys(ticks: Ticks | None) -> set[str]:
    return {key for key, is_ticked in (ticks or {}).items() if is_ticked}


def suggested_keys(assessment: Assessment) -> set[str]:
    """The items that the grader ticked."""
    if (rubric := Rubric.of(assessment.wording)) is None or not assessment.judged:
        return set()
    found = {each["idea"] for each in assessment.findings if each["verdict"] == types.Verdict.FOUND}
    made = {item.key for at, item in enumerate(rubric.mistakes) if at in assessment.mistakes}
    if assessment.wording.ideas:
        return made | {idea.key for idea in rubric.ideas if idea.text in found}
    return made | ({WHOLE} if found and len(found) == len(assessment.findings) else set())


def share_today(rubric: Rubric | None, ticks: Ticks | None, share: float) -> float:
    """What a mark of this share comes to under the rubric as it stands."""
    return rubric.earned(ticked_keys(ticks)) if rubric and rubric.applies_to(ticks) else share


def revise_marks(session: Session, question: Question) -> None:
    """Call after an edit, holding the quiz's lock. The new shares wait for a confirmed regrade.

    Marks that were replaced are revised too, as an undo would bring them back.
    """
    rubric = Rubric.of(question.wording)
    ticked = select(Mark).join(Mark.answer).where(Answer.question_id == question.id)
    for mark in session.scalars(ticked.where(Mark.ticks.is_not(None), Mark.undone_at.is_(None))):
        share = share_today(rubric, mark.ticks, mark.share)
        mark.revised_share = None if isclose(share, mark.share, abs_tol=1e-6) else share

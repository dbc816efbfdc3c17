"""Adding to a question's rubric or references, and keeping each item's key through an edit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from lti_app.grades.rubrics import WHOLE
from lti_app.models.quizzes import StoredIdea, StoredWrongAnswer, key_of
from lti_app.quizzes.values import QuestionValues

Item = TypeVar("Item", StoredIdea, StoredWrongAnswer)


def with_idea(values: QuestionValues, idea: StoredIdea) -> QuestionValues:
    """The others keep their points, and a mark is capped at the question's."""
    # Until now, only an answer that said all of a reference had anything to tick.
    whole = StoredIdea(text=values.references[0], share=1.0, hint="", key=WHOLE)
    return replace(values, ideas=[*(values.ideas or [whole]), idea])


def with_keys(values: QuestionValues, before: QuestionValues | None) -> QuestionValues:
    return replace(
        values,
        ideas=_keyed(values.ideas, before.ideas if before else ()),
        wrong_answers=_keyed(values.wrong_answers, before.wrong_answers if before else ()),
    )


def _keyed(items: Sequence[Item], before: Sequence[Item]) -> list[Item]:
    """An unchanged text keeps its key wherever it moves. A reworded one keeps that of its row."""
    old = {item["text"]: key_of(item) for item in before}
    taken = {old[item["text"]] for item in items if item["text"] in old}
    keyed = []
    for item in items:
        bare = item.copy()
        bare.pop("key", None)
        if (key := old.pop(item["text"], None)) is None:
            key = key_of(item) if key_of(item) not in taken else key_of(bare)
            while key in taken:
                key += "+"
            taken.add(key)
        if key != key_of(bare):
            bare["key"] = key
        keyed.append(bare)
    return keyed

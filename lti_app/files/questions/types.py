"""What a file of questions holds, whatever its format."""

from collections.abc import Iterable
from dataclasses import dataclass

from grader.types import MAX_TEXT_LENGTH, WrongAnswer


@dataclass(frozen=True)
class ImportedQuestion:
    title: str
    prompt: str
    references: tuple[str, ...] = ()  # An essay has none, so the teacher must add one.
    points: float | None = None
    wrong_answers: tuple[WrongAnswer, ...] = ()
    grader_notes: str = ""
    general_feedback: str = ""
    answer_kind: str | None = None  # None leaves it to be suggested.
    notes: tuple[str, ...] = ()  # What the teacher should check.
    answer_language: str | None = None


@dataclass(frozen=True)
class SkippedItem:
    title: str
    reason: str


@dataclass(frozen=True)
class QuestionFile:
    questions: tuple[ImportedQuestion, ...]
    skipped: tuple[SkippedItem, ...]
    title: str = ""
    notes: tuple[str, ...] = ()


Item = ImportedQuestion | SkippedItem


def other_kind(title: str, kind: str) -> SkippedItem:
    return SkippedItem(title, f"Its type is {kind or 'not given'}, not essay or short answer.")


def collect(items: Iterable[Item], title: str = "", notes: tuple[str, ...] = ()) -> QuestionFile:
    """Sort the items into those that can be used and those that cannot."""
    questions, skipped = [], []
    for item in items:
        if isinstance(item, SkippedItem):
            skipped.append(item)
        elif not item.prompt:
            skipped.append(SkippedItem(item.title, "It has no question text."))
        elif any(len(text) > MAX_TEXT_LENGTH for text in (item.prompt, *item.references)):
            reason = f"Its text or an answer is over the limit of {MAX_TEXT_LENGTH:,} characters."
            skipped.append(SkippedItem(item.title, reason))
        else:
            questions.append(item)
    return QuestionFile(tuple(questions), tuple(skipped), title, notes)

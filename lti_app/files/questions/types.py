"""What a file of questions holds, whatever its format."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from grader.types import MAX_TEXT_LENGTH, WrongAnswer
from lti_app.files.images import Picture
from lti_app.prose.syntax import image_keys

# More than a quiz can hold, so that a teacher can choose from a bank.
MAX_QUESTIONS_IN_FILE = 1000


@dataclass(frozen=True)
class ImportedQuestion:
    title: str
    prompt: str  # Markdown.
    references: tuple[str, ...] = ()  # An essay has none, so the teacher must add one.
    points: float | None = None
    wrong_answers: tuple[WrongAnswer, ...] = ()
    grader_notes: str = ""
    general_feedback: str = ""
    answer_kind: str | None = None  # None leaves it to be suggested.
    notes: tuple[str, ...] = ()  # What the teacher should check.
    answer_language: str | None = None
    kind_settings: dict[str, Any] | None = None  # None leaves them to be suggested.
    ideas: tuple[tuple[str, float, str], ...] = ()  # Text, share and hint.
    hint: str = ""
    step: float | None = None
    strictness: float = 0.0
    passage: str = ""
    shows_passage: bool = False
    formats_passage: bool = False
    keeps_order: bool = False
    tags: tuple[str, ...] = ()
    # The name of its pool, and how many questions are drawn from that.
    pool: str = ""
    draws: int = 0

    @property
    def options(self) -> list[dict[str, str]]:
        """A choice's, each with its text and feedback."""
        return list((self.kind_settings or {}).get("options", ()))

    @property
    def image_keys(self) -> set[str]:
        return image_keys(self.prompt, self.passage, *(each["text"] for each in self.options))


@dataclass(frozen=True)
class SkippedItem:
    title: str
    reason: str


@dataclass(frozen=True)
class QuestionFile:
    questions: tuple[ImportedQuestion, ...]
    skipped: tuple[SkippedItem, ...] = ()
    title: str = ""
    notes: tuple[str, ...] = ()
    # By key.
    pictures: Mapping[str, Picture] = field(default_factory=dict)


Item = ImportedQuestion | SkippedItem


def other_kind(title: str, kind: str) -> SkippedItem:
    return SkippedItem(title, f"Its type is {kind or 'not given'}, which Shortmark cannot mark.")


def collect(
    items: Iterable[Item],
    title: str = "",
    notes: tuple[str, ...] = (),
    pictures: Mapping[bytes, Picture] | None = None,
) -> QuestionFile:
    """Sort the items into those that can be used and those that cannot.

    `pictures` is looked at last, as reading the items fills it.
    """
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
    by_key = {picture.key: picture for picture in (pictures or {}).values()}
    return QuestionFile(tuple(questions), tuple(skipped), title, notes, by_key)

"""What goes into the grader and what comes out. Imports nothing heavy."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from grader.kind_settings import Settings
from grader.remarks import Remarks

MAX_TEXT_LENGTH = 10_000

# A range of characters: its start, and the position after its end.
Span = tuple[int, int]


class ModelError(ValueError):
    """A model's files are missing, damaged, or made for a reader that is not here."""


class EncoderError(RuntimeError):
    """An encoder's files cannot be found, fetched or exported."""


class Cache(Protocol):
    """A store for what is costly to work out about an answer. Entries are a few kilobytes.

    If it also has `prefetch(keys)`, that is told of each batch of keys before they are looked up.
    """

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, value: bytes) -> None: ...


class Label(StrEnum):
    """The five labels of SemEval-2013 Task 7."""

    CORRECT = "correct"
    PARTIALLY_CORRECT = "partially_correct_incomplete"
    CONTRADICTORY = "contradictory"
    IRRELEVANT = "irrelevant"
    NON_DOMAIN = "non_domain"


class Reason(StrEnum):
    """Why a person should look at an answer."""

    UNSURE = "unsure"
    SUSPECTED_TRICK = "suspected_trick"
    OTHER_LANGUAGE = "other_language"
    ERROR = "error"
    NOT_COMPARABLE = "not_comparable"
    READERS_DISAGREE = "readers_disagree"

    @property
    def sentence(self) -> str:
        return _REASON_SENTENCES[self]


_REASON_SENTENCES = {
    Reason.UNSURE: "The grader is unsure of this mark.",
    Reason.SUSPECTED_TRICK: "The answer may be written to fool the grader.",
    Reason.OTHER_LANGUAGE: "The answer does not seem to be in the question's language.",
    Reason.ERROR: "The grader failed on this answer.",
    Reason.NOT_COMPARABLE: "The grader cannot tell whether this answer is right.",
    Reason.READERS_DISAGREE: "The grader and the second reader disagree.",
}

# With one of these reasons the mark means nothing, and must not count as a zero.
UNJUDGED_REASONS = frozenset({Reason.OTHER_LANGUAGE, Reason.ERROR, Reason.NOT_COMPARABLE})


class Verdict(StrEnum):
    """What an answer does with one idea."""

    FOUND = "found"
    MISSING = "missing"
    CONTRADICTED = "contradicted"


@dataclass(frozen=True)
class Idea:
    """One thing that a full answer says, with its share of the points."""

    text: str
    share: float


@dataclass(frozen=True)
class WrongAnswer:
    """A mistake that the teacher expects, with what to tell a student who makes it."""

    text: str
    feedback: str = ""
    # The share of the points that it costs, and the highest mark that an answer with it can have.
    penalty: float = 0.0
    cap: float | None = None

    @property
    def lowers_marks(self) -> bool:
        return self.penalty > 0 or self.cap is not None


@dataclass(frozen=True)
class Question:
    prompt: str
    references: tuple[str, ...]
    # Without ideas, the grader takes them from the references.
    ideas: tuple[Idea, ...] = ()
    wrong_answers: tuple[WrongAnswer, ...] = ()
    # Marks are multiples of this share. With None, they are sums of the ideas' shares; without
    # ideas they are halves, or finer where the teacher's marks are.
    step: float | None = None
    # From -1 (lenient) to 1 (strict). The teacher's marks take over from it.
    strictness: float = 0.0
    # A kind's name, or its settings in full. None is the kind that the texts suggest.
    answer_kind: str | Settings | None = None
    # What a teacher would tell a human marker. Only a second reader reads them.
    marking_notes: str = ""
    # A language tag, such as "de". None is the language that the texts suggest.
    answer_language: str | None = None
    # What all the ideas earn together. Above 1, some of them are enough for full marks.
    ideas_total: float = 1.0

    def __post_init__(self) -> None:
        _store_as_tuples(self, "references", "ideas", "wrong_answers")


@dataclass(frozen=True)
class Finding:
    """One idea, and the character ranges of the answer that say or contradict it."""

    idea: str
    verdict: Verdict
    spans: tuple[Span, ...] = ()
    # False where the verdict only follows from the mark, and the evidence does not back it.
    sure: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "spans", tuple((start, end) for start, end in self.spans))


@dataclass(frozen=True)
class Opinion:
    """What a second reader says of one answer. It is evidence, and never the mark."""

    mark: float
    findings: tuple[Finding, ...] = ()
    # The language model's name. Trust is learnt for each name apart.
    reader: str = ""

    def __post_init__(self) -> None:
        _store_as_tuples(self, "findings")


@dataclass(frozen=True)
class MarkedAnswer:
    """An answer with a teacher's mark, as a share of the points."""

    question: Question
    answer: str
    mark: float
    label: Label | None = None
    opinion: Opinion | None = None
    # For each idea and then each known wrong answer: whether the teacher found it in the answer,
    # or None if they did not say. Empty for a plain mark.
    ticks: tuple[bool | None, ...] = ()

    def __post_init__(self) -> None:
        _store_as_tuples(self, "ticks")


@dataclass(frozen=True)
class Assessment:
    """What the grader says of one answer. Marks are shares of the points."""

    label: Label
    mark: float
    expected_mark: float
    confidence: float
    reasons: tuple[Reason, ...]
    findings: tuple[Finding, ...]
    # Safe to show while a quiz is open: it quotes the student, never a reference or an idea.
    feedback: str
    model_version: str
    # Why an answer kind's marker flagged it. For teachers, as it may hint at a reference.
    cause: str = ""
    # The mark without the second reader's opinion, where one was weighed.
    local_mark: float | None = None
    # How far the teacher's mark is likely to be from this one: the mean of that distance.
    expected_error: float = 0.5
    # The positions, among the question's wrong answers, of the mistakes that it makes.
    mistakes: tuple[int, ...] = ()
    # The character ranges that are surely false, whether or not they contradict any one idea.
    false_spans: tuple[Span, ...] = ()
    # The feedback as data.
    remarks: Remarks = ()

    @property
    def needs_review(self) -> bool:
        return bool(self.reasons)

    @property
    def judged(self) -> bool:
        return UNJUDGED_REASONS.isdisjoint(self.reasons)


def _store_as_tuples(owner: object, *names: str) -> None:
    """Questions and marks are keys, so a list that a caller gives must become hashable."""
    for name in names:
        value = getattr(owner, name)
        if isinstance(value, str) or not isinstance(value, Iterable):
            raise TypeError(f"{name} must be a list or tuple, not {value!r:.60}.")
        object.__setattr__(owner, name, tuple(value))

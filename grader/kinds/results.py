"""What a marker is, and what it says of an answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from grader.remarks import Remarks, in_english
from grader.types import Assessment, Finding, Question, Span, Verdict

# Two marks for one answer that are further apart than this disagree.
MAX_DIFFERENCE = 0.25

# Marks by meaning, whatever kind the question has.
Assess = Callable[[Question, Sequence[str]], Sequence[Assessment]]


class Cause(StrEnum):
    """Why a person should look at an answer."""

    ERROR = "error"
    UNREADABLE = "unreadable"
    TOO_COMPLEX = "too_complex"
    SEVERAL_ANSWERS = "several_answers"
    NEGATED = "negated"
    NOTE_TO_MARKER = "note_to_marker"
    SUSPECTED_TRICK = "suspected_trick"
    AMBIGUOUS = "ambiguous"
    ROUNDED = "rounded"
    UNIT = "unit"
    INCOMPLETE_DATE = "incomplete_date"
    REPEATS_PROMPT = "repeats_prompt"
    EXTRA_WORDS = "extra_words"
    PROSE = "prose"
    OTHER_WORDING = "other_wording"
    OTHER_SYMBOLS = "other_symbols"
    OTHER_FORM = "other_form"
    OTHER_CODE = "other_code"
    OTHER_ITEM = "other_item"
    UNLABELLED = "unlabelled"
    NO_MATCH = "no_match"
    UNSURE_MEANING = "unsure_meaning"
    UNSURE_KIND = "unsure_kind"

    @property
    def sentence(self) -> str:
        """For the teacher. It can hint at the reference, so students are shown the feedback."""
        return _SENTENCES[self]


_SENTENCES = {
    Cause.ERROR: "The grader failed on this answer.",
    Cause.UNREADABLE: "The answer could not be read as the kind of answer that was asked for.",
    Cause.TOO_COMPLEX: "The answer is too long or too large to work out.",
    Cause.SEVERAL_ANSWERS: "The answer holds several possible answers.",
    Cause.NEGATED: "The answer denies or qualifies what it names.",
    Cause.NOTE_TO_MARKER: "The answer speaks to the marker.",
    Cause.SUSPECTED_TRICK: "The answer may be written to fool the grader.",
    Cause.AMBIGUOUS: "The answer can be read in two ways, and only one is right.",
    Cause.ROUNDED: "The value is close to the reference, but not the same.",
    Cause.UNIT: "The number is right, but its unit or label was not expected.",
    Cause.INCOMPLETE_DATE: "The date is right as far as it goes, but part of it is missing.",
    Cause.REPEATS_PROMPT: "The answer equals the reference, but is copied from the question.",
    Cause.EXTRA_WORDS: "The answer holds the reference among other words.",
    Cause.PROSE: "The answer is a paragraph, and its final value may have been missed.",
    Cause.OTHER_WORDING: "The wording differs from the reference, and may be right too.",
    Cause.OTHER_SYMBOLS: "The formula uses other letters than the reference.",
    Cause.OTHER_FORM: "The formula may equal the reference, but is written in another form.",
    Cause.OTHER_CODE: "The code differs from the reference, and may be right too.",
    Cause.OTHER_ITEM: "An item is not among the reference's, and may be right too.",
    Cause.UNLABELLED: "It is not clear which part of the answer is for which part of the question.",
    Cause.NO_MATCH: "The answer matches no reference or marked answer, and may be right too.",
    Cause.UNSURE_MEANING: "The grader is unsure what the answer, or a part of it, means.",
    Cause.UNSURE_KIND: "The mark depends on the answer kind, which is only a suggestion.",
}
# With one of these, a mark of 0 says only that the marker could give no credit.
_UNJUDGED = frozenset(
    {
        Cause.ERROR,
        Cause.UNREADABLE,
        Cause.TOO_COMPLEX,
        Cause.OTHER_CODE,
        Cause.OTHER_WORDING,
        Cause.NO_MATCH,
    }
)


@dataclass(frozen=True)
class Result:
    # A share of the points. Where there is a cause, it is a guess.
    mark: float
    cause: Cause | None = None
    findings: tuple[Finding, ...] = ()
    # Safe to show while a quiz is open: they never quote a reference.
    remarks: Remarks = ()

    @property
    def feedback(self) -> str:
        return in_english(self.remarks)

    @property
    def sure(self) -> bool:
        return self.cause is None

    @property
    def judged(self) -> bool:
        """False where the mark is not even a guess, and must not count as a zero."""
        return self.mark > 0 or self.cause not in _UNJUDGED


class Marker(Protocol):
    """Made once for a question. Making it raises `SettingsError` for an unusable reference."""

    def mark(self, answer: str) -> Result: ...


def single(
    reference: str, span: Span, mark: float, cause: Cause | None = None, remarks: Remarks = ()
) -> Result:
    """The result for a question with one thing to say, which the answer attempts at `span`."""
    if mark:
        finding = Finding(reference, Verdict.FOUND, (span,))
    elif cause or span[0] == span[1]:
        finding = Finding(reference, Verdict.MISSING)
    else:
        finding = Finding(reference, Verdict.CONTRADICTED, (span,))
    return Result(mark, cause, (finding,), remarks)


def best(results: Sequence[Result]) -> Result:
    """Of the results against several references. One doubt is enough to spoil a sure zero."""
    return max(results, key=lambda result: (result.mark, result.sure == (result.mark == 1)))

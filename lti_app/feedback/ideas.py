"""What is known of each idea in one answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from grader.types import Verdict
from lti_app.grades.rubrics import Ticks
from lti_app.models import Assessment, Wording
from lti_app.models.quizzes import key_of


@dataclass(frozen=True)
class IdeaOutcome:
    text: str
    hint: str = ""
    # None where nobody is sure.
    is_made: bool | None = None
    # Where the answer says it, or contradicts it.
    spans: Sequence[Sequence[int]] = ()


def as_found(wording: Wording, assessment: Assessment | None) -> list[IdeaOutcome]:
    """The teacher's ideas, or else those that the grader took from a reference."""
    if wording.kind.is_final:
        return []
    findings = {each["idea"]: each for each in (assessment.findings if assessment else ())}
    hints = {idea["text"]: idea["hint"] for idea in wording.ideas} or dict.fromkeys(findings, "")
    ideas = []
    for text, hint in hints.items():
        finding = findings.get(text)
        # A release that noted no sureness was as sure of each finding as of its mark.
        if assessment and finding and finding.get("sure", not assessment.reasons):
            is_made = finding["verdict"] == Verdict.FOUND
            ideas.append(IdeaOutcome(text, hint, is_made, finding["spans"]))
        else:
            ideas.append(IdeaOutcome(text, hint))
    return ideas


def as_ticked(wording: Wording, found: Sequence[IdeaOutcome], ticks: Ticks) -> list[IdeaOutcome]:
    """The teacher's verdicts, with the grader's words where it agreed."""
    ticked = (ticks.get(key_of(idea)) for idea in wording.ideas)
    return [
        idea if idea.is_made == tick else replace(idea, is_made=tick, spans=())
        for idea, tick in zip(found, ticked, strict=False)
    ]


def beside_mark(found: Sequence[IdeaOutcome], share: float) -> list[IdeaOutcome]:
    """Less the verdicts that a teacher's plain mark speaks against."""
    verdicts = {idea.is_made for idea in found}
    if share in (0, 1):
        doubted = {not share}
    else:
        doubted = {bool(each) for each in verdicts} if len(verdicts) == 1 else set()
    return [IdeaOutcome(i.text, i.hint) if i.is_made in doubted else i for i in found]

"""The kinds that the meaning grader marks. In `open`, the references are only examples."""

import re
from dataclasses import replace

from grader.kinds.references import plain_question, with_alternatives
from grader.kinds.results import Assess, Cause, Result
from grader.types import Assessment, Question, Reason

EXAMPLE = re.compile(r"\b(?:e\.g\.?|eg\b|for (?:example|instance)|such as)[:,]?|\betc\b\.?", re.I)


class MeaningMarker:
    def __init__(self, question: Question, assess: Assess) -> None:
        self.question, self.assess = question, assess

    def mark(self, answer: str) -> Result:
        return meaning_result(self.assess(self.question, [answer])[0])


def open_question(question: Question) -> Question:
    """The question to mark by meaning, with each example as a reference of its own."""
    question = with_alternatives(question)
    references = [each for text in question.references for each in _examples(text)]
    return plain_question(question, references)


def open_result(assessment: Assessment) -> Result:
    """Only full marks, or the teacher's own mark, can be sure."""
    result = meaning_result(assessment)
    if assessment.confidence == 1 or assessment.mark == 1:
        return result
    cause = result.cause if result.cause is Cause.SUSPECTED_TRICK else Cause.NO_MATCH
    return replace(result, cause=cause, findings=(), remarks=())


def meaning_result(assessment: Assessment) -> Result:
    cause = None
    if not assessment.judged:
        cause = Cause.UNREADABLE
    elif assessment.needs_review:
        is_trick = Reason.SUSPECTED_TRICK in assessment.reasons
        cause = Cause.SUSPECTED_TRICK if is_trick else Cause.UNSURE_MEANING
    return Result(assessment.mark, cause, assessment.findings, assessment.remarks)


def _examples(reference: str) -> list[str]:
    parts = [part for each in EXAMPLE.split(reference) if (part := each.strip(' ,.;:()"'))]
    if not parts or not EXAMPLE.search(reference):
        return [reference]
    # What comes before "such as" describes the answers, and is not one.
    items = re.split(r", (?:or )?|; | or ", parts[-1])
    return items if all(len(item.split()) <= 4 for item in items) else parts[-1:]

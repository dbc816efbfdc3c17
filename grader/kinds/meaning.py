"""The kinds that the meaning grader marks. In `open`, the references are only examples."""

import re

from grader.kind_settings import MeaningSettings, OpenSettings, Settings
from grader.kinds.references import plain_question, with_alternatives
from grader.kinds.results import Assess, Cause, Result
from grader.kinds.wording import literal_form
from grader.types import Assessment, Question, Reason

EXAMPLE = re.compile(r"\b(?:e\.g\.?|eg\b|for (?:example|instance)|such as)[:,]?|\betc\b\.?", re.I)


class MeaningMarker:
    """For a labelled part that no other kind suits."""

    def __init__(self, question: Question, assess: Assess) -> None:
        self.question, self.assess = question, assess

    def mark(self, answer: str) -> Result:
        return _result_of(self.assess(self.question, [answer])[0])


def meaning_question(question: Question, settings: Settings) -> Question:
    """What the meaning grader is asked about whole answers, and so about the teacher's marks."""
    if isinstance(settings, OpenSettings):
        return _open_question(question)
    if isinstance(settings, MeaningSettings) and not settings.read_alternatives:
        return plain_question(question, question.references)
    return with_alternatives(question)


def _open_question(question: Question) -> Question:
    """The question to mark by meaning, with each example as a reference of its own."""
    question = with_alternatives(question)
    references = [each for text in question.references for each in _examples(text)]
    return plain_question(question, references)


def is_listed_as_wrong(question: Question, answer: str) -> bool:
    """Whether it is one of the known wrong answers, in the teacher's own words."""
    given = literal_form(answer).casefold()
    return any(literal_form(wrong.text).casefold() == given for wrong in question.wrong_answers)


def _result_of(assessment: Assessment) -> Result:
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

"""Decides which answer kind marks a question, and turns its results into assessments."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from grader.kind_settings import MeaningSettings, Settings
from grader.kinds.meaning import is_listed_as_wrong, meaning_question
from grader.kinds.results import MAX_DIFFERENCE, Cause, Result
from grader.kinds.suggestion import suggest
from grader.remarks import Sentence
from grader.scoring.learning import question_key
from grader.text.languages import language_of
from grader.types import Assessment, Label, MarkedAnswer, Question, Reason, Verdict

_CONFIDENCE_WHEN_SURE, _CONFIDENCE_IN_DOUBT = 0.99, 0.5
# A suggested kind is given up once more than this share of its marks are far from the teacher's.
_MAX_SHARE_OVERRULED, _MIN_OVERRULED = 0.2, 2
_ERROR_WHEN_SURE, _ERROR_IN_DOUBT = 0.02, 0.4
_TRICKS = (Cause.NOTE_TO_MARKER, Cause.SUSPECTED_TRICK)

_suggest = lru_cache(1000)(suggest)


def settings_of(question: Question) -> Settings:
    if isinstance(question.answer_kind, Settings):
        return question.answer_kind
    return _suggest(question.prompt, question.references, question.answer_kind)


def by_meaning(question: Question) -> Question:
    """The question as its reader sees it, whatever its kind."""
    settings = settings_of(question)
    question = replace(question, answer_language=language_of(question))
    return meaning_question(question, MeaningSettings() if settings.kind.is_final else settings)


def all_by_meaning(marks: Sequence[MarkedAnswer]) -> list[MarkedAnswer]:
    questions = {question: by_meaning(question) for question in {m.question for m in marks}}
    return [_asked_as(marked, questions[marked.question]) for marked in marks]


def _asked_as(marked: MarkedAnswer, question: Question) -> MarkedAnswer:
    # A reference's "do not accept…" adds wrong answers, which no teacher has ticked.
    added = len(question.wrong_answers) - len(marked.question.wrong_answers)
    return replace(marked, question=question, ticks=marked.ticks and marked.ticks + (None,) * added)


def marks_on(question: Question, marks: Sequence[MarkedAnswer]) -> list[MarkedAnswer]:
    key = question_key(question)
    same = {each for each in {m.question for m in marks} if question_key(each) == key}
    return [marked for marked in marks if marked.question in same]


def is_overruled(results: Sequence[Result], marks: Sequence[MarkedAnswer]) -> bool:
    """Whether a teacher's marks show that this is not how they mark the question."""
    far = sum(
        abs(r.mark - marked.mark) > MAX_DIFFERENCE for r, marked in zip(results, marks, strict=True)
    )
    return far >= _MIN_OVERRULED and far > _MAX_SHARE_OVERRULED * len(marks)


def assessment_of(result: Result, answer: str, model_version: str) -> Assessment:
    return Assessment(
        label=_label(result, answer),
        mark=result.mark,
        expected_mark=result.mark,
        confidence=_CONFIDENCE_WHEN_SURE if result.sure else _CONFIDENCE_IN_DOUBT * result.judged,
        reasons=_reasons(result),
        findings=tuple(replace(each, sure=result.sure) for each in result.findings),
        feedback=result.feedback,
        remarks=result.remarks,
        model_version=model_version,
        cause=result.cause.sentence if result.cause else "",
        expected_error=_ERROR_WHEN_SURE if result.sure else _ERROR_IN_DOUBT,
    )


def with_teachers_mark(result: Result, marked: MarkedAnswer, model_version: str) -> Assessment:
    """What the marker found is kept only where it explains the teacher's mark."""
    agreed = replace(result, cause=None) if result.sure and result.mark == marked.mark else None
    assessment = assessment_of(agreed or Result(marked.mark), marked.answer, model_version)
    label = marked.label or assessment.label
    return replace(assessment, label=label, confidence=1.0, expected_error=0.0)


def as_open(question: Question, answer: str, assessment: Assessment) -> Assessment:
    """An assessment by meaning, less any claim that an answer with no match is wrong."""
    is_settled = assessment.mark == 1 or assessment.confidence == 1
    if is_settled or not assessment.judged or Reason.SUSPECTED_TRICK in assessment.reasons:
        return assessment
    if assessment.mistakes and is_listed_as_wrong(question, answer):
        return assessment
    no_match = Result(assessment.mark, Cause.NO_MATCH)
    return replace(
        _claiming_nothing(assessment, Cause.NO_MATCH.sentence),
        reasons=tuple(dict.fromkeys((*assessment.reasons, *_reasons(no_match)))),
        findings=(),
    )


def _claiming_nothing(assessment: Assessment, cause: str) -> Assessment:
    return replace(
        assessment,
        confidence=min(assessment.confidence, _CONFIDENCE_IN_DOUBT),
        cause=cause,
        findings=tuple(replace(each, sure=False) for each in assessment.findings),
        false_spans=(),
        remarks=(Sentence.WAITING(),),
        feedback=str(Sentence.WAITING()),
    )


def with_guess(in_doubt: Assessment, guess: Assessment) -> Assessment:
    """A marker's flagged assessment, with the mark that meaning gives. It stays flagged."""
    guess = _claiming_nothing(guess, in_doubt.cause)
    guess = replace(guess, reasons=guess.reasons or (Reason.UNSURE,))
    if guess.local_mark is None or not in_doubt.judged:
        return guess
    disagree = abs(in_doubt.mark - guess.mark) > MAX_DIFFERENCE
    reasons = (Reason.READERS_DISAGREE,) if disagree else guess.reasons
    return replace(guess, reasons=reasons, local_mark=in_doubt.mark)


def _reasons(result: Result) -> tuple[Reason, ...]:
    if result.sure:
        return ()
    if not result.judged:
        return (Reason.ERROR if result.cause is Cause.ERROR else Reason.NOT_COMPARABLE,)
    return (Reason.SUSPECTED_TRICK if result.cause in _TRICKS else Reason.UNSURE,)


def _label(result: Result, answer: str) -> Label:
    if result.mark:
        return Label.CORRECT if result.mark == 1 else Label.PARTIALLY_CORRECT
    if any(finding.verdict is Verdict.CONTRADICTED for finding in result.findings):
        return Label.CONTRADICTORY
    return Label.IRRELEVANT if result.judged and answer.strip() else Label.NON_DOMAIN

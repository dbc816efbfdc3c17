"""The question check's front door."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from grader.difficulty.advice import passage_remarks
from grader.difficulty.locating import is_verdict, locate
from grader.difficulty.matching import entity_matching, matching
from grader.difficulty.parsing import NoParser, parse
from grader.difficulty.passage import Field, Passage, field_of, read_passage
from grader.difficulty.readability import readability
from grader.difficulty.regression import shipped
from grader.difficulty.types import MAX_PASSAGE_LENGTH, CheckReport, Stretch
from grader.difficulty.wording import copies_of_prompt, pasted_back, wording_remarks
from grader.text.english import is_foreign
from grader.text.spelling import words_in
from grader.types import MAX_TEXT_LENGTH, Assessment, Question

# Assesses answers to the question being checked.
AssessAnswers = Callable[[Sequence[str]], Sequence[Assessment]]

_SHADES = 4
_NOT_ENGLISH = "The {} does not seem to be in English, so it was not {}."
# A file often asks several questions of one passage.
_parse = lru_cache(maxsize=16)(parse)
_read_passage = lru_cache(maxsize=4)(read_passage)


def check_question(
    question: Question, passage: str = "", assess: AssessAnswers | None = None
) -> CheckReport:
    """With `assess`, the prompt is also tried as an answer. Bad input gets only a message."""
    if refusal := refusal_for(question, passage):
        return CheckReport(message=refusal)
    is_english = not is_foreign(passage, frozenset())
    # A question may be made mostly of an English passage's foreign names.
    if is_foreign(question.prompt, words_in(passage if is_english else "")):
        return CheckReport(message=_NOT_ENGLISH.format("question", "checked"))

    if not passage.strip():
        report = CheckReport(message="There is no passage, so word matching was not measured.")
    elif not is_english:
        report = CheckReport(message=_NOT_ENGLISH.format("passage", "read"))
    else:
        report = _measure(question, _read_passage(passage))
    warnings = wording_remarks(question)
    if assess:
        assessments = assess(copies_of_prompt(question))
        warnings += pasted_back(assessments)
        if all(assessment.judged for assessment in assessments):
            report.is_wording_sound = not warnings
        else:
            report.left_out.append("The grader could not judge the question as its own answer.")
    report.remarks = sorted(warnings + report.remarks, key=lambda remark: not remark.is_warning)
    return report


def refusal_for(question: Question, passage: str) -> str:
    """Why the question cannot be checked at all, or nothing."""
    if not question.prompt.strip():
        return "The question is empty."
    if not any(reference.strip() for reference in question.references):
        return "The answer is empty."
    for name, text, limit in [
        ("passage", passage, MAX_PASSAGE_LENGTH),
        ("question", question.prompt, MAX_TEXT_LENGTH),
        ("answer", max(question.references, key=len), MAX_TEXT_LENGTH),
    ]:
        if len(text) > limit:
            return f"The {name} has {len(text):,} characters, and the limit is {limit:,}."
    return ""


def _measure(question: Question, passage: Passage) -> CheckReport:
    if not any(word.word[0].isalpha() for word in passage.words):
        return CheckReport(message="The passage has no words.")
    report = CheckReport(metrics=readability(passage))
    try:
        parsed = _parse(passage.text)
        report.metrics |= parsed.metrics
    except NoParser as reason:
        parsed = None
        report.left_out.append(f"Sentence structure and named entities were left out, as {reason}.")

    field = field_of(passage, question.prompt)
    place = locate(passage, field, question.prompt, question.references)
    report.stretches = _merged(_stretches(passage, field, place.words if place else range(0)))
    if place is None:
        report.message = (
            "A yes or a no has no place in the passage, so word matching was not measured."
            if all(map(is_verdict, question.references))
            else "The passage does not seem to hold the answer: no part of it has enough of the "
            "reference's key words. That is fine if students are meant to work it out."
        )
        return report

    report.metrics |= matching(field, place.words)
    if parsed:
        report.metrics |= entity_matching(passage, field, place.words, parsed.entities)
    report.difficulty = shipped(parsed=parsed is not None).probability(report.metrics)
    first, last = passage.words[place.words[0]], passage.words[place.words[-1]]
    report.answer = passage.text[first.start : last.end]
    report.remarks += passage_remarks(report.metrics, field, place)
    return report


def _stretches(passage: Passage, field: Field, answer: range) -> Iterator[Stretch]:
    # The darkest shade is the passage's peak, unless that is a mere word or two.
    darkest = max(_SHADES, *field.counts)
    shade = 0
    for at, word in enumerate(passage.words):
        yield Stretch(word.start, shade, False, at in answer[1:])
        shade = -(-_SHADES * field.counts[at] // darkest)
        yield Stretch(word.end, shade, field.matches[at], at in answer)
    yield Stretch(len(passage.text), shade, False, False)


def _merged(stretches: Iterator[Stretch]) -> list[Stretch]:
    merged: list[Stretch] = []
    for stretch in stretches:
        if merged and merged[-1][1:] == stretch[1:]:
            merged[-1] = stretch
        elif stretch.end > (merged[-1].end if merged else 0):
            merged.append(stretch)
    return merged

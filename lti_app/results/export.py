"""A quiz's results as tables: one of answers, which `shortmark train` reads, and one of totals."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from string import ascii_lowercase

from sqlalchemy.orm import Session

from grader.kind_settings import SettingsError
from grader.kinds.marking import validate
from grader.kinds.suggestion import suggest
from lti_app.courses.roster import not_submitted
from lti_app.db.reach import EVERYONE, Reach
from lti_app.deliveries.columns import in_column
from lti_app.files.spreadsheet import Cell
from lti_app.grades.rubrics import ticked_keys
from lti_app.grades.terms import is_late
from lti_app.grades.totals import Total, gradebook_total, total_of
from lti_app.imports.students import imported_students
from lti_app.models import (
    Answer,
    Attempt,
    DeliveryState,
    ImportedStudent,
    Person,
    Question,
    Quiz,
    Scoring,
    Wording,
)
from lti_app.results.students import StudentResult, participant_ids, results_of, state_of

Row = dict[str, Cell]
# The header, and then each row.
Table = Iterator[Sequence[Cell]]

_STUDENTS_AT_ONCE = 50
_STUDENT = ("student", "email", "sis_id")
_ATTEMPT = ("attempt", "submitted_at", "late", "state", "total", "max_total")
# The released total on the scale of the gradebook's column.
_SCALED = ("scaled_total", "column_maximum")
_ANSWER = (
    *("question_id", "question", "question_as_seen", "reference", "other_references", "answer"),
    *("max_score", "points", "scoring", "score", "marked_by", "for_this_student_only", "comment"),
    *("predicted_score", "confidence", "reasons", "model_version"),
    *("answer_kind", "marking_notes", "cause", "answer_language", "ticks"),
)


def answers_table(session: Session, quiz: Quiz, reach: Reach = EVERYONE) -> Table:
    numbers = {question.id: str(number) for number, question in enumerate(quiz.questions, 1)}
    asked = {q.id: {"question_id": numbers[q.id]} | _question(q.wording) for q in quiz.questions}
    unmatched = _unmatched(session, quiz)
    yield (header := [*_STUDENT, *_ATTEMPT, "counts", *_ANSWER])
    for result in _results_of(session, quiz, reach):
        for attempt in result.participant.attempts:
            shared = _student(result.participant.student, unmatched) | _attempt(attempt)
            shared["counts"] = _truth(attempt is result.attempt)
            for answer in sorted(attempt.answers, key=lambda a: a.question.position):
                yield [*map((shared | asked[answer.question_id] | _answer(answer)).get, header)]


def totals_table(session: Session, quiz: Quiz, reach: Reach = EVERYONE) -> Table:
    columns = {q.id: f"question_{number}" for number, q in enumerate(quiz.questions, 1)}
    unmatched, listed = _unmatched(session, quiz), set()
    yield (header := [*_STUDENT, "attempts", *_ATTEMPT, "gradebook", *columns.values(), *_SCALED])
    for result in _results_of(session, quiz, reach):
        participant = result.participant
        listed.add(participant.student_id)
        row = _student(participant.student, unmatched) | _total(result.total)
        row["attempts"] = len(participant.attempts)
        row["state"] = result.state
        if delivery := result.delivery:
            row["gradebook"] = DeliveryState.WAITING if delivery.is_stale else delivery.state.value
        if scaled := in_column(quiz, gradebook_total(participant)):
            row |= {"scaled_total": scaled.earned, "column_maximum": scaled.possible}
        if attempt := result.attempt:
            row |= _attempt(attempt)
            row |= {columns[answer.question_id]: _points(answer) for answer in attempt.answers}
        yield [*map(row.get, header)]
    for person in not_submitted(session, quiz, reach):
        if person.id not in listed:
            row = _student(person, unmatched) | {"attempts": 0, "state": "not_submitted"}
            yield [*map(row.get, header)]


def _results_of(session: Session, quiz: Quiz, reach: Reach) -> Iterator[StudentResult]:
    """A few at a time, so that memory does not grow with the class."""
    ids = participant_ids(session, quiz, reach=reach)
    for start in range(0, len(ids), _STUDENTS_AT_ONCE):
        yield from results_of(session, ids[start : start + _STUDENTS_AT_ONCE])


def _unmatched(session: Session, quiz: Quiz) -> dict[int, ImportedStudent]:
    """By their stand-ins' ids. Only the imported file says who these students are."""
    everyone = imported_students(session, quiz)
    return {each.participant.student_id: each for each in everyone if not each.matched_by}


def _student(person: Person, unmatched: dict[int, ImportedStudent]) -> Row:
    known = unmatched.get(person.id) or person
    return {"student": person.display_name, "email": known.email, "sis_id": known.sis_id}


def _attempt(attempt: Attempt) -> Row:
    return {
        "attempt": attempt.number,
        "submitted_at": time_text(attempt.submitted_at),
        "late": _truth(is_late(attempt)),
        "state": state_of(attempt),
        **_total(total_of(attempt)),
    }


def _total(total: Total | None) -> Row:
    return {"total": total.earned, "max_total": total.possible} if total else {}


def _question(wording: Wording) -> Row:
    """As it stands now, which is what Shortmark itself learns from."""
    prompt, references = _prompt(wording), wording.full_answers
    try:
        validate(suggest(prompt, references, wording.kind), prompt, references)
        kind = wording.kind.value
    except SettingsError:
        # A table has no settings, and would be refused if the texts alone did not suit its kind.
        kind = None
    return {
        "question": prompt,
        "reference": references[0] if references else None,
        "other_references": " || ".join(references[1:]),
        "answer_kind": kind,
        "marking_notes": wording.marking_notes,
        "answer_language": wording.answer_language,
    }


def _prompt(wording: Wording) -> str:
    """With a choice's options, unless the prompt alone gives them."""
    options = zip(ascii_lowercase, wording.options, strict=False)
    lines = [] if wording.kind_is_suggested else [f"({letter}) {text}" for letter, text in options]
    return "\n".join([wording.prompt, *lines])


def _answer(answer: Answer) -> Row:
    question = answer.question
    row: Row = {
        "answer": answer.text,
        "max_score": question.points,
        "points": _points(answer),
        "scoring": question.scoring.value,
    }
    is_earlier = answer.wording_id != question.wording.id
    if is_earlier and (seen := _prompt(answer.wording)) != _prompt(question.wording):
        row["question_as_seen"] = seen
    if mark := answer.mark:
        # `score` is trained on, so it never holds the grader's own mark, nor a penalty.
        row["score"] = None if mark.personal else _in_points(mark.share, question)
        row["marked_by"] = mark.marker.display_name
        row["for_this_student_only"] = _truth(mark.personal)
        row["comment"] = mark.comment
        row["ticks"] = " ".join(sorted(ticked_keys(mark.ticks)))
    if assessment := answer.assessment:
        row["reasons"] = " ".join(assessment.reasons)
        row["cause"] = assessment.cause
        row["model_version"] = assessment.model_version
        if assessment.judged:
            row["predicted_score"] = _in_points(assessment.mark, question)
            row["confidence"] = round(assessment.confidence, 3)
    return row


def _points(answer: Answer) -> float | None:
    """What the answer adds to its attempt's total."""
    question = answer.question
    if question.scoring is Scoring.CREDITED:
        return question.points
    if question.scoring is Scoring.DROPPED or answer.grade is None:
        return None
    return _in_points(answer.grade, question)


def _in_points(share: float, question: Question) -> float:
    return min(round(share * question.points, 6), question.points)


def time_text(time: datetime) -> str:
    return time.isoformat(timespec="seconds")


def _truth(value: bool) -> str:
    return "true" if value else "false"

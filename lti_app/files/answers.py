"""Shortmark's own table of answers, marked or not."""

from dataclasses import dataclass, replace

from grader.kind_settings import AnswerKind, SettingsError, answer_kind
from grader.text.languages import primary_language
from grader.types import MAX_TEXT_LENGTH, Label, MarkedAnswer, Opinion, Question
from lti_app.files.errors import FileError, quoted
from lti_app.files.table import Row, Table, column_name, read_table

COLUMNS = ("question", "reference", "answer")

# "incorrect", of the 2- and 3-way schemes, covers several of the five labels, so it names none.
_LABELS: dict[str, tuple[float, Label | None]] = {
    "correct": (1.0, Label.CORRECT),
    "partially_correct_incomplete": (0.5, Label.PARTIALLY_CORRECT),
    "partially_correct": (0.5, Label.PARTIALLY_CORRECT),
    "contradictory": (0.0, Label.CONTRADICTORY),
    "irrelevant": (0.0, Label.IRRELEVANT),
    "non_domain": (0.0, Label.NON_DOMAIN),
    "incorrect": (0.0, None),
}


@dataclass(frozen=True, slots=True)
class AnswerRow:
    row: Row
    question_id: str
    question: Question
    answer: str
    max_score: float
    opinion: Opinion | None = None


def read_answers(data: bytes, name: str, opinions: str = "") -> tuple[Table, list[AnswerRow]]:
    """The table and what each of its rows says. Marks in it are not read.

    `opinions` names a column of a second reader's marks, which the table may lack.
    """
    table = read_table(data, name, COLUMNS)
    answers = []
    questions: dict[Question, Question] = {}
    without_max_score: dict[Question, Row] = {}
    for row in table.rows:
        question = _question(table, row)
        if question not in questions:
            _validate_kind(table, row, question)
        question = questions.setdefault(question, question)
        max_score = points_of(table, row, "max_score")
        if max_score is None:
            without_max_score.setdefault(question, row)
        answer = _within_limit(table, row, "answer", table.cell(row, "answer"))
        question_id = table.cell(row, "question_id").strip()
        answers.append(AnswerRow(row, question_id, question, answer, max_score or 1.0))
    for item in answers:
        if item.max_score != 1 and item.question in without_max_score:
            raise table.error(
                without_max_score[item.question],
                f"max_score is empty, but is {item.max_score:g} for the same question "
                f"in row {item.row.number}; fill it in",
            )
    if opinions:
        answers = [replace(item, opinion=_opinion(table, item, opinions)) for item in answers]
    return table, answers


def read_marks(
    data: bytes, name: str, opinions: str = ""
) -> tuple[Table, list[tuple[AnswerRow, MarkedAnswer]]]:
    """The table and those of its rows that have a score or a label."""
    table, answers = read_answers(data, name, opinions)
    require_marks(table)
    marks = [(item, mark) for item in answers if (mark := mark_of(table, item))]
    if not marks:
        raise FileError(name, "no row has a score or a label")
    return table, marks


def require_marks(table: Table) -> None:
    if "score" not in table.columns and "label" not in table.columns:
        raise FileError(table.name, "no column is headed score or label; marked answers need one")


def prompt_of(table: Table, row: Row) -> str:
    prompt = _tidy(table.cell(row, "question"))
    if not prompt:
        raise table.error(row, "question is empty; every row needs one")
    return _within_limit(table, row, "question", prompt)


def references_of(table: Table, row: Row) -> tuple[str, ...]:
    # Only with its spaces, since "a||b" may be code.
    others = f" {table.cell(row, 'other_references')} ".split(" || ")
    texts = dict.fromkeys(_tidy(text) for text in (table.cell(row, "reference"), *others))
    return tuple(_within_limit(table, row, "a reference", text) for text in texts if text)


def points_of(table: Table, row: Row, column: str) -> float | None:
    points = table.number(row, column)
    if points is not None and points <= 0:
        raise table.error(row, f"{column} is {points:g}; it must be above 0")
    return points


def answer_kind_of(table: Table, row: Row) -> AnswerKind | None:
    """None leaves the kind to be suggested."""
    try:
        return answer_kind(name) if (name := table.cell(row, "answer_kind").strip()) else None
    except SettingsError as error:
        raise table.error(row, str(error)) from None


def answer_language_of(table: Table, row: Row) -> str | None:
    """None leaves the language to be suggested."""
    try:
        return (
            primary_language(tag) if (tag := table.cell(row, "answer_language").strip()) else None
        )
    except ValueError as error:
        raise table.error(row, f"answer_language: {error}".rstrip(".")) from None


def marking_notes_of(table: Table, row: Row) -> str:
    return _within_limit(table, row, "marking_notes", _tidy(table.cell(row, "marking_notes")))


def _question(table: Table, row: Row) -> Question:
    prompt, references = prompt_of(table, row), references_of(table, row)
    if not references:
        raise table.error(row, "reference is empty; every row needs one")
    kind, notes = answer_kind_of(table, row), marking_notes_of(table, row)
    language = answer_language_of(table, row)
    return Question(
        prompt, references, answer_kind=kind, marking_notes=notes, answer_language=language
    )


def _validate_kind(table: Table, row: Row, question: Question) -> None:
    if not isinstance(question.answer_kind, str):
        return
    # Imported here because the markers load their parsers.
    from grader.kinds.marking import validate
    from grader.kinds.suggestion import suggest

    prompt, references = question.prompt, question.references
    try:
        validate(suggest(prompt, references, question.answer_kind), prompt, references)
    except SettingsError as error:
        raise table.error(row, f"answer_kind is {question.answer_kind}. {error}") from None


def mark_of(table: Table, item: AnswerRow) -> MarkedAnswer | None:
    mark, label = None, None
    if text := table.cell(item.row, "label").strip():
        if column_name(text) not in _LABELS:
            raise table.error(item.row, f"label {quoted(text)} is not one of {', '.join(_LABELS)}")
        mark, label = _LABELS[column_name(text)]
    if (share := _share(table, item, "score")) is not None:
        mark = share
    if mark is None:
        return None
    return MarkedAnswer(item.question, item.answer, mark, label, item.opinion)


def _opinion(table: Table, item: AnswerRow, column: str) -> Opinion | None:
    share = _share(table, item, column)
    return None if share is None else Opinion(share, reader=column)


def _share(table: Table, item: AnswerRow, column: str) -> float | None:
    score = table.number(item.row, column)
    if score is None:
        return None
    if not 0 <= score <= item.max_score:
        hint = "" if "max_score" in table.columns else "; add a max_score column"
        raise table.error(item.row, f"{column} {score:g} is outside 0 to {item.max_score:g}{hint}")
    return score / item.max_score


def _tidy(text: str) -> str:
    """So that a question is the same one whichever program saved the file."""
    return text.strip().replace("\r\n", "\n").replace("\r", "\n")


def _within_limit(table: Table, row: Row, what: str, text: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        cause = f"{what} has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}"
        raise table.error(row, cause)
    return text

"""A quiz's or the bank's questions as a file."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from grader.types import WrongAnswer
from lti_app.core.errors import Refusal
from lti_app.files.errors import MAX_FILE_BYTES
from lti_app.files.questions import WRITERS
from lti_app.files.questions.types import MAX_QUESTIONS_IN_FILE, ImportedQuestion, QuestionFile
from lti_app.models import BankQuestion, Question, Quiz
from lti_app.quizzes.bank import banked_of
from lti_app.quizzes.images import pictures_in
from lti_app.quizzes.questions import questions_of


def of_quiz(session: Session, quiz: Quiz) -> QuestionFile:
    questions = questions_of(session, quiz)
    return QuestionFile(
        tuple(
            _described(each, banked_of(session, each), each.pool, quiz.pools.get(each.pool, 0))
            for each in questions
        ),
        title=quiz.title,
        pictures=pictures_in(session, quiz.course_id, _image_keys(questions)),
    )


def of_bank(session: Session, course_id: int, chosen: Sequence[BankQuestion]) -> QuestionFile:
    if len(chosen) > MAX_QUESTIONS_IN_FILE:
        raise Refusal(
            f"A file can have at most {MAX_QUESTIONS_IN_FILE:,} questions. "
            "Export one tag or search at a time."
        )
    return QuestionFile(
        tuple(_described(each, each) for each in chosen),
        title="Question bank",
        pictures=pictures_in(session, course_id, _image_keys(chosen)),
    )


def write(questions: QuestionFile, file_format: str) -> tuple[bytes, str]:
    """The file, and its extension."""
    if file_format not in WRITERS:
        raise Refusal("Choose Moodle XML, QTI or a table.")
    if not questions.questions:
        raise Refusal("There are no questions to export.")
    content, extension = WRITERS[file_format](questions)
    if len(content) > MAX_FILE_BYTES:
        raise Refusal(
            f"With its pictures, the file would be over {MAX_FILE_BYTES >> 20} MB, and could not "
            "be imported again. Export fewer questions at a time, from the bank."
        )
    return content, extension


def _image_keys(questions: Sequence[Question | BankQuestion]) -> set[str]:
    return {key for question in questions for key in question.wording.image_keys}


def _described(
    question: Question | BankQuestion, banked: BankQuestion | None, pool: str = "", draws: int = 0
) -> ImportedQuestion:
    wording = question.wording
    is_chosen = not wording.kind_is_suggested
    return ImportedQuestion(
        title=banked.title if banked else "",
        prompt=wording.prompt,
        references=tuple(wording.references),
        points=question.points,
        wrong_answers=tuple(
            WrongAnswer(each["text"], each["feedback"], each.get("penalty", 0.0), each.get("cap"))
            for each in wording.wrong_answers
        ),
        grader_notes=wording.marking_notes,
        answer_kind=wording.kind.value if is_chosen else None,
        answer_language=wording.answer_language,
        kind_settings=wording.kind_settings.to_json() if is_chosen else None,
        ideas=tuple((each["text"], each["share"], each["hint"]) for each in wording.ideas),
        hint=wording.hint,
        step=wording.step,
        strictness=wording.strictness,
        passage=wording.passage,
        shows_passage=wording.shows_passage,
        formats_passage=wording.formats_passage,
        keeps_order=wording.keeps_order,
        tags=tuple(banked.tags) if banked else (),
        pool=pool,
        draws=draws,
    )

"""Adds the questions of a previewed file to a quiz."""

from collections.abc import Sequence
from pathlib import PurePath

from sqlalchemy.orm import Session

from grader.types import MAX_TEXT_LENGTH
from lti_app.db.actor import Actor
from lti_app.files.questions.types import QuestionFile
from lti_app.imports import uploads
from lti_app.imports.drafts import QuestionDraft, check_drafts, points_text
from lti_app.models import Quiz, Upload, UploadState
from lti_app.quizzes.operations import create_quiz
from lti_app.quizzes.questions import MAX_QUESTIONS, add_question


def suggested_title(upload: Upload, found: QuestionFile) -> str:
    return found.title or PurePath(upload.name).stem.removesuffix(".gift").replace("_", " ")


def first_drafts(found: QuestionFile, prompts_in_quiz: Sequence[str]) -> list[QuestionDraft]:
    """As many are chosen as fit, apart from those that the quiz has already."""
    present = {plain(prompt) for prompt in prompts_in_quiz}
    room = MAX_QUESTIONS - len(prompts_in_quiz)
    drafts = []
    for number, question in enumerate(found.questions, 1):
        is_chosen = room > 0 and plain(question.prompt) not in present
        room -= is_chosen
        drafts.append(
            QuestionDraft(
                number,
                is_chosen,
                question.prompt,
                question.references,
                points_text(question.points),
                [{"text": w.text, "feedback": w.feedback} for w in question.wrong_answers],
                answer_kind=question.answer_kind,
                answer_language=question.answer_language,
                marking_notes=question.grader_notes[:MAX_TEXT_LENGTH],
            )
        )
    return drafts


def import_questions(
    session: Session,
    actor: Actor,
    upload: Upload,
    drafts: Sequence[QuestionDraft],
    title: str,
    purpose: str | None = None,
) -> Quiz:
    """Add the chosen questions to the upload's quiz, or else to a new one with this title."""
    chosen = check_drafts(drafts, len(upload.quiz.questions) if upload.quiz else 0)
    uploads.take_ready(session, actor, upload)
    quiz = upload.quiz or create_quiz(session, actor, upload.course, title, purpose)
    for draft in chosen:
        add_question(session, actor, quiz, draft.values())
    upload.quiz = quiz
    uploads.close(upload, UploadState.DONE)
    return quiz


def plain(prompt: str) -> str:
    """A prompt as it is compared."""
    return " ".join(prompt.split())

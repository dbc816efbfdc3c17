"""Adds the questions of a previewed file to a quiz."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath

from sqlalchemy.orm import Session

from lti_app.db.actor import Actor
from lti_app.files.questions.types import QuestionFile
from lti_app.imports import uploads
from lti_app.imports.candidates import Candidate, check_candidates, points_text
from lti_app.models import Quiz, Upload, UploadState
from lti_app.quizzes import bank, pools
from lti_app.quizzes.images import check_pictures
from lti_app.quizzes.items import with_keys
from lti_app.quizzes.operations import create_quiz
from lti_app.quizzes.questions import add_question
from lti_app.quizzes.values import checked


def suggested_title(upload: Upload, found: QuestionFile) -> str:
    return found.title or PurePath(upload.name).stem.removesuffix(".gift").replace("_", " ")


def candidates_in(
    found: QuestionFile, prompts_in_quiz: Sequence[str], room: int
) -> list[Candidate]:
    """As many are chosen as fit, apart from those that the quiz has already."""
    present = {plain(prompt) for prompt in prompts_in_quiz}
    candidates = []
    for number, question in enumerate(found.questions, 1):
        is_chosen = room > 0 and plain(question.prompt) not in present
        room -= is_chosen
        candidates.append(
            Candidate(
                number,
                is_chosen,
                question.prompt,
                question.references,
                points_text(question.points),
                question,
            )
        )
    return candidates


def import_questions(
    session: Session,
    actor: Actor,
    upload: Upload,
    candidates: Sequence[Candidate],
    title: str,
    purpose: str | None = None,
) -> Quiz:
    """Add the chosen questions to the upload's quiz, or else to a new one with this title."""
    chosen = check_candidates(candidates, len(upload.quiz.questions) if upload.quiz else 0)
    uploads.take_ready(session, actor, upload)
    quiz = upload.quiz or create_quiz(session, actor, upload.course, title, purpose)
    pooled: dict[tuple[str, int], list[int]] = defaultdict(list)
    for candidate in chosen:
        question, source = add_question(session, actor, quiz, candidate.values()), candidate.source
        bank.stock_question(session, question, title=source.title, tags=source.tags)
        if source.pool and source.draws > 0:
            pooled[source.pool, source.draws].append(question.id)
    for (name, draws), ids in pooled.items():
        pools.set_pool(
            session, actor, quiz, pools.unused_name(quiz, name), min(draws, len(ids)), ids
        )
    upload.quiz = quiz
    uploads.close(upload, UploadState.DONE)
    return quiz


def import_into_bank(
    session: Session, actor: Actor, upload: Upload, candidates: Sequence[Candidate]
) -> None:
    chosen = check_candidates(candidates, None)
    ready = [
        (with_keys(checked(candidate.values()), None), candidate.source) for candidate in chosen
    ]
    uploads.take_ready(session, actor, upload)
    for values, source in ready:
        check_pictures(session, upload.course_id, values)
        tags = [*source.tags, source.pool]
        bank.put_in_bank(
            session, upload.course_id, values, title=source.title, tags=tags, is_kept=True
        )
    uploads.close(upload, UploadState.DONE)


def plain(prompt: str) -> str:
    """A prompt as it is compared."""
    return " ".join(prompt.split())

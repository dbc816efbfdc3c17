"""Turns a previewed report into a quiz, and hands its attempts to the worker."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.types import MAX_TEXT_LENGTH
from lti_app.core.clock import now
from lti_app.core.errors import BadField, Refusal
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.db.queue import Queue, wake
from lti_app.files.reports.types import Layout
from lti_app.imports import uploads
from lti_app.imports.candidates import Candidate, check_candidates, points_text
from lti_app.imports.outlines import QuestionOutline, ReportOutline
from lti_app.imports.progress import IS_IMPORT, check_not_storing, has_imports, imports_into
from lti_app.imports.questions import plain
from lti_app.imports.recognising import quiz_with_these_attempts
from lti_app.models import Course, Question, Quiz, ReleasePolicy, Upload, UploadState
from lti_app.prose.escaping import from_plain
from lti_app.quizzes.copying import copy_quiz
from lti_app.quizzes.operations import create_quiz, has_grades
from lti_app.quizzes.questions import add_question, questions_of
from lti_app.quizzes.values import MAX_TITLE_LENGTH, checked_title

_REPORT_NAME = re.compile(r"[- ]*((quiz )?student analysis( report)?|responses)\b.*", re.IGNORECASE)


def suggested_title(upload: Upload, source: Quiz | None) -> str:
    """Not the LMS quiz's own title, by which Canvas would put our scores in its column."""
    name = _REPORT_NAME.sub("", PurePath(upload.name).stem.replace("_", " ")).strip()
    if source:
        return f"{source.title} (imported)"[:MAX_TITLE_LENGTH]
    return f"{name}: written answers" if name else "Written answers"


def earlier_quiz(session: Session, course: Course, outline: ReportOutline) -> Quiz | None:
    """The quiz that another export of the same LMS quiz went into."""
    if quiz := quiz_with_these_attempts(session, course, outline.attempts):
        return quiz
    # Only Canvas gives questions ids.
    if outline.layout in (Layout.CANVAS_CLASSIC, Layout.CANVAS_NEW_QUIZZES):
        keys = {question.key for question in outline.questions}
        imports = select(Upload).where(Upload.course_id == course.id, IS_IMPORT)
        for upload in session.scalars(imports.order_by(Upload.id.desc())):
            if upload.layout == outline.layout and keys >= upload.chosen.keys():
                return upload.quiz
    return None


def needs_copy(session: Session, quiz: Quiz) -> bool:
    """Imports stay out of a quiz that students take here, whose scores may be released at once."""
    is_taken_here = quiz.link_id or quiz.awaits_confirmation or has_grades(session, quiz)
    return bool(is_taken_here) and not has_imports(session, quiz)


def candidates_in(session: Session, outline: ReportOutline, quiz: Quiz | None) -> list[Candidate]:
    questions = questions_of(session, quiz) if quiz else []
    by_prompt = {plain(question.wording.prompt): question.id for question in questions}
    earlier = _earlier_choices(session, outline, quiz) if quiz else {}
    ids = {question.id for question in questions}
    candidates = []
    for number, asked in enumerate(outline.questions, 1):
        question_id = (
            earlier.get(asked.key)
            or by_prompt.get(plain(asked.prompt))
            or by_prompt.get(plain(from_plain(asked.prompt)))
        )
        question_id = question_id if question_id in ids else None
        candidates.append(
            Candidate(
                number,
                is_chosen=question_id is not None if questions else asked.looks_written,
                prompt=from_plain(asked.prompt),
                references=[asked.right_answer],
                points=points_text(asked.points),
                question_id=question_id,
            )
        )
    return candidates


def _earlier_choices(session: Session, outline: ReportOutline, quiz: Quiz) -> dict[str, int]:
    choices: dict[str, int] = {}
    for upload in reversed(imports_into(session, quiz)):
        if upload.layout == outline.layout:
            choices |= upload.chosen
    # Moodle's key is the question's number, with more only if the report has its text.
    old_slots = Counter(_slot(key) for key in choices)
    new_slots = Counter(_slot(question.key) for question in outline.questions)
    by_slot = {_slot(key): question_id for key, question_id in choices.items()}
    for question in outline.questions:
        slot = _slot(question.key)
        if old_slots[slot] == new_slots[slot] == 1 and (slot == question.key or slot in choices):
            choices.setdefault(question.key, by_slot[slot])
    return choices


def _slot(key: str) -> str:
    return key.partition(":")[0]


def start_import(
    session: Session,
    actor: Actor,
    upload: Upload,
    outline: ReportOutline,
    candidates: Sequence[Candidate],
    source: Quiz | None,
    title: str,
) -> Quiz:
    """Import into `source`, or a copy of it, or without one a new quiz."""
    actor.require(Permission.MANAGE)
    uploads.take_ready(session, actor, upload)
    if source:
        lock_quiz(session, source.id)
        check_not_storing(session, source)
    questions = source.questions if source else []
    _note_problems(outline, candidates, {question.id for question in questions})
    chosen = check_candidates(candidates, len(questions))

    quiz = _quiz_to_fill(session, actor, upload.course, source, title)
    own: dict[int | None, Question] = dict(
        zip([question.id for question in questions], quiz.questions, strict=True)
    )
    ids = {}
    for candidate in chosen:
        question = own.get(candidate.question_id) or add_question(
            session, actor, quiz, candidate.values()
        )
        ids[outline.questions[candidate.number - 1].key] = question.id
    if not has_imports(session, quiz):
        quiz.release, quiz.creates_line_item = ReleasePolicy.AFTER_REVIEW, True
        quiz.takes_answers, quiz.max_tries = False, 0

    upload.quiz, upload.chosen, upload.layout = quiz, ids, outline.layout
    upload.uploader_id, upload.unfinished = actor.person.id, outline.unfinished
    upload.state, upload.due_at = UploadState.STORING, now()
    wake(session, Queue.TRAINING)
    return quiz


def _quiz_to_fill(
    session: Session, actor: Actor, course: Course, source: Quiz | None, title: str
) -> Quiz:
    if source is None:
        return create_quiz(session, actor, course, title)
    if needs_copy(session, source):
        copy = copy_quiz(session, source, course)
        copy.title, copy.copied_from_id = checked_title(title), None
        return copy
    if source.finalised_at:
        raise Refusal(f"“{source.title}” has been finalised. Reopen it to add attempts.")
    return source


def _note_problems(outline: ReportOutline, candidates: Sequence[Candidate], ids: set[int]) -> None:
    """What only a report's questions can have wrong."""
    used: dict[int, QuestionOutline] = {}
    for candidate, asked in zip(candidates, outline.questions, strict=True):
        if not candidate.is_chosen:
            continue
        problem = ""
        if asked.overlong_row:
            problem = (
                f"The answer in row {asked.overlong_row} is over the limit of "
                f"{MAX_TEXT_LENGTH:,} characters. Leave out this question, or that row."
            )
        elif candidate.question_id is None:
            continue
        elif candidate.question_id not in ids:
            problem = "That question is no longer in the quiz."
        elif used.setdefault(candidate.question_id, asked) is not asked:
            problem = "Another of the file's questions is already marked as that one."
        if problem:
            candidate.problem = BadField(problem, "question")

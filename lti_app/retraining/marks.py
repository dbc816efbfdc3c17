"""The marks that a course can learn from: its teachers', its uploads' and those it inherited."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Select, distinct, exists, false, func, select
from sqlalchemy.orm import Session, selectinload

from grader.courses.examples import MIN_MARKS, CourseMark
from grader.kind_settings import AnswerKind
from grader.types import MarkedAnswer
from lti_app.grades.examples import MAX_GRADING_TRIES
from lti_app.grades.opinions import stored_opinions
from lti_app.models import (
    Answer,
    Course,
    FittedOn,
    Mark,
    ModelVersion,
    Origin,
    Question,
    Quiz,
    RandomCheck,
    TrainingUpload,
    UploadUse,
    Wording,
)
from lti_app.retraining.courses import training_of
from lti_app.retraining.uploads import marks_in

# The newest are kept. This bounds a training worker's memory.
MAX_MARKS = 20_000
# A mark that spread to other answers is still one decision.
_DECISION = func.coalesce(Mark.source_id, Mark.id)
_KIND = (
    select(Wording.answer_kind["kind"].as_string())
    .where(Wording.question_id == Answer.question_id)
    .order_by(Wording.id.desc())
    .limit(1)
    .scalar_subquery()
)
# Marks on numbers, choices or code say nothing of how meaning is marked.
_TEACHES = ~Mark.personal & func.coalesce(_KIND, "").not_in(
    [kind.value for kind in AnswerKind if kind.is_final]
)


@dataclass(frozen=True)
class SourcedExample:
    """An example from a teacher's mark on a question, or else from an upload."""

    example: CourseMark
    mark_id: int | None = None
    question_id: int | None = None
    upload_id: int | None = None


@dataclass(frozen=True)
class MarkCounts:
    given: int
    uploaded: int
    inherited: int
    # Given since the latest retraining was asked for.
    new: int


def gather(
    session: Session, course: Course, *, only_those_of: ModelVersion | None = None
) -> list[SourcedExample]:
    """Oldest first. `only_those_of` narrows them to what that version was fitted on."""
    training = training_of(session, course)
    usable = training.active and not training.active.retired
    known = _fitted_on(ModelVersion.id == training.active_id if usable else false())
    answers: ColumnElement[bool]
    uploads: ColumnElement[bool]
    if only_those_of:
        fitted = _fitted_on(ModelVersion.id == only_those_of.id)
        answers, uploads = Answer.id.in_(fitted.answers), TrainingUpload.id.in_(fitted.uploads)
    else:
        inherited = _inherited(session, course)
        answers = in_course(course.id) | Answer.id.in_(inherited.answers)
        uploads = (TrainingUpload.course_id == course.id) | TrainingUpload.id.in_(inherited.uploads)
    found = _uploaded(session, course, uploads, known) + _given(session, course, answers, known)
    return sorted(found, key=lambda each: not each.example.inherited)[-MAX_MARKS:]


def still_exist(session: Session, sourced: Sequence[SourcedExample]) -> bool:
    """Whether none has been erased or removed. Any erasure then waits for this transaction."""
    for table, ids in (
        (Mark, {each.mark_id for each in sourced if each.mark_id}),
        (TrainingUpload, {each.upload_id for each in sourced if each.upload_id}),
    ):
        held = select(table.id).where(table.id.in_(ids)).with_for_update(read=True, key_share=True)
        if len(session.scalars(held).all()) != len(ids):
            return False
    return True


def count_marks(session: Session, course: Course) -> MarkCounts:
    def given(answers: ColumnElement[bool]) -> int:
        query = select(func.count(distinct(_DECISION))).select_from(Answer).join(Answer.mark)
        return session.scalar(query.where(answers, _TEACHES)) or 0

    def uploaded(uploads: ColumnElement[bool]) -> int:
        query = select(func.sum(TrainingUpload.count)).filter_by(kind=UploadUse.MARKS)
        return session.scalar(query.where(uploads)) or 0

    inherited = _inherited(session, course)
    return MarkCounts(
        given=given(in_course(course.id)),
        uploaded=uploaded(TrainingUpload.course_id == course.id),
        inherited=given(Answer.id.in_(inherited.answers))
        + uploaded(TrainingUpload.id.in_(inherited.uploads)),
        new=count_new_marks(session, course.id, training_of(session, course).last_mark_id),
    )


def can_be_refitted(session: Session, course: Course) -> bool:
    """Whether the active version is on an older reader, and retraining would have its marks."""
    active = training_of(session, course).active
    if not active or active.retired or not active.settings.get("has_newer_reader"):
        return False
    counts = count_marks(session, course)
    is_traced = session.scalar(select(exists().where(FittedOn.version_id == active.id)))
    return bool(is_traced) and counts.given + counts.uploaded + counts.inherited >= MIN_MARKS


def count_new_marks(session: Session, course_id: int, last_mark_id: int) -> int:
    query = select(func.count()).select_from(Answer).join(Answer.mark).where(in_course(course_id))
    is_new = (Mark.id > last_mark_id) & Mark.source_id.is_(None) & _TEACHES
    return session.scalar(query.where(is_new)) or 0


def in_course(course_id: int) -> ColumnElement[bool]:
    return Answer.question_id.in_(select(Question.id).join(Quiz).where(Quiz.course_id == course_id))


@dataclass(frozen=True)
class _Fitted:
    """Queries for ids."""

    answers: Select[int]
    uploads: Select[int | None]


def _fitted_on(versions: ColumnElement[bool]) -> _Fitted:
    rows = select(FittedOn).join(ModelVersion).where(versions)
    # By answer, so that a mark corrected since then is learnt as it now stands.
    answers = rows.join(Mark, Mark.id == FittedOn.mark_id).with_only_columns(Mark.answer_id)
    uploads = rows.with_only_columns(FittedOn.upload_id).where(FittedOn.upload_id.is_not(None))
    return _Fitted(answers.correlate(None), uploads.correlate(None))


def _inherited(session: Session, course: Course) -> _Fitted:
    is_inherited = (ModelVersion.course_id == course.id) & (ModelVersion.origin == Origin.INHERITED)
    is_wanted = training_of(session, course).uses_inherited_marks
    return _fitted_on(is_inherited if is_wanted else false())


def _given(
    session: Session, course: Course, answers: ColumnElement[bool], known: _Fitted
) -> list[SourcedExample]:
    rows = session.execute(
        select(
            _DECISION.label("decision"),
            Mark.id,
            Mark.share,
            Answer.question_id,
            Answer.text,
            Answer.text_hash,
            Answer.id.in_(known.answers).label("known"),
            Answer.id.in_(select(RandomCheck.answer_id)).label("sampled"),
        )
        .select_from(Answer)
        .join(Answer.mark)
        .where(answers, _TEACHES, Answer.grading_tries <= MAX_GRADING_TRIES)
        .order_by(Mark.id)
    ).all()
    questions = session.scalars(
        select(Question)
        .where(Question.id.in_({row.question_id for row in rows}))
        .options(selectinload(Question.wordings), selectinload(Question.quiz))
    ).all()
    asked = {question.id: question.wording.for_grader() for question in questions}
    own = {question.id for question in questions if question.course_id == course.id}
    opinions = {question.id: stored_opinions(session, question) for question in questions}
    decisions: dict[int, SourcedExample] = {}
    for row in rows:
        if row.decision not in decisions:
            stored = opinions[row.question_id].get(row.text_hash)
            opinion = stored.for_grader() if stored else None
            example = CourseMark(
                MarkedAnswer(asked[row.question_id], row.text, row.share, opinion=opinion),
                key=f"mark:{row.id}",
                inherited=row.question_id not in own,
                live=row.question_id in own,
                sampled=bool(row.sampled),
                known=bool(row.known),
            )
            decisions[row.decision] = SourcedExample(example, row.id, row.question_id)
    return list(decisions.values())


def _uploaded(
    session: Session, course: Course, uploads: ColumnElement[bool], known: _Fitted
) -> list[SourcedExample]:
    known_ids = set(session.scalars(known.uploads))
    query = select(TrainingUpload).filter_by(kind=UploadUse.MARKS).where(uploads)
    return [
        SourcedExample(
            CourseMark(
                marked,
                key=f"upload:{upload.id}:{place}",
                inherited=upload.course_id != course.id,
                known=upload.id in known_ids,
            ),
            upload_id=upload.id,
        )
        for upload in session.scalars(query.order_by(TrainingUpload.id)).all()
        for place, marked in enumerate(marks_in(upload))
    ]

"""How far a quiz's imports have come."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_app.core.errors import Conflict
from lti_app.models import Answer, Question, Quiz, Upload, UploadKind, UploadState

# Those that a teacher has confirmed.
IS_IMPORT = (Upload.kind == UploadKind.ANSWERS) & Upload.state.in_(
    [UploadState.STORING, UploadState.STOPPED, UploadState.DONE]
)


@dataclass(frozen=True)
class ImportProgress:
    storing: Upload | None
    answers: int
    graded: int

    @property
    def is_busy(self) -> bool:
        return self.storing is not None or self.graded < self.answers


def has_imports(session: Session, quiz: Quiz) -> bool:
    return bool(imports_into(session, quiz))


def imports_into(session: Session, quiz: Quiz) -> Sequence[Upload]:
    """The newest first."""
    query = select(Upload).where(Upload.quiz_id == quiz.id, IS_IMPORT)
    return session.scalars(query.order_by(Upload.id.desc())).all()


def import_progress(session: Session, quiz: Quiz) -> ImportProgress:
    storing = _being_stored(session, quiz)
    counts = select(func.count(), func.count(Answer.latest_id)).join(Answer.question)
    answers, graded = session.execute(counts.where(Question.quiz_id == quiz.id)).one()
    return ImportProgress(storing, answers, graded)


def check_not_storing(session: Session, quiz: Quiz) -> None:
    """The worker plans a whole file at once, so nothing else may match students meanwhile."""
    if upload := _being_stored(session, quiz):
        raise Conflict(f"{upload.name} is still being imported. Try again when it has finished.")


def _being_stored(session: Session, quiz: Quiz) -> Upload | None:
    return session.scalar(select(Upload).filter_by(quiz_id=quiz.id, state=UploadState.STORING))

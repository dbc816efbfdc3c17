"""Deletes answers, with all that hangs on them. The caller holds the quiz's lock."""

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from lti_app.models import Answer, Appeal, Assessment, Mark, Opinion, PulledOut, Wording


def delete_answers(session: Session, is_going: ColumnElement[bool]) -> None:
    """Their events are the caller's to delete or detach first."""
    answers = select(Answer.id).where(is_going)
    texts = session.execute(select(Answer.question_id, Answer.text_hash).where(is_going)).all()

    _hand_on_spread_marks(session, Mark.answer_id.in_(answers))
    session.execute(update(Answer).where(is_going).values(mark_id=None))
    session.execute(update(Mark).where(Mark.answer_id.in_(answers)).values(source_id=None))
    for statement in (
        delete(Appeal).where(Appeal.answer_id.in_(answers)),
        delete(Mark).where(Mark.answer_id.in_(answers)),
        delete(Answer).where(is_going),
    ):
        session.execute(statement, execution_options={"synchronize_session": False})
    for question_id, text_hash in set(texts):
        _forget_text(session, question_id, text_hash)


def _hand_on_spread_marks(session: Session, is_going: ColumnElement[bool]) -> None:
    """Where a mark spread to other students, the first of theirs becomes its source."""
    going = select(Mark.id).where(is_going)
    heirs: dict[int | None, int] = {}
    spread = select(Mark).where(Mark.source_id.in_(going), ~is_going).order_by(Mark.id)
    for mark in session.scalars(spread).all():
        heir_id = heirs.setdefault(mark.source_id, mark.id)
        mark.source_id = None if heir_id == mark.id else heir_id
    session.flush()


def _forget_text(session: Session, question_id: int, text_hash: str) -> None:
    """Assessments and opinions are of a text. They stay only if someone else wrote the same."""
    same = select(Answer.id).filter_by(question_id=question_id, text_hash=text_hash)
    if session.scalar(same.limit(1)) is None:
        wordings = select(Wording.id).filter_by(question_id=question_id)
        of_text = Assessment.wording_id.in_(wordings) & (Assessment.text_hash == text_hash)
        session.execute(delete(Assessment).where(of_text))
        for model in (PulledOut, Opinion):
            session.execute(delete(model).filter_by(question_id=question_id, text_hash=text_hash))

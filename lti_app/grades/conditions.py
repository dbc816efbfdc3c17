"""`Answer.grade`, `Answer.flagged` and `is_held` in SQL, for counting over a whole class."""

from typing import Any

from sqlalchemy import ColumnElement, Select, Text, case, cast, exists, false, func, or_, select
from sqlalchemy.orm import aliased

from grader.types import UNJUDGED_REASONS, Reason
from lti_app.models import (
    Answer,
    Assessment,
    Attempt,
    Mark,
    Participant,
    Question,
    Quiz,
    ReleasePolicy,
    Scoring,
)

Applied, Latest = aliased(Assessment), aliased(Assessment)


def is_judged(assessment: type[Assessment]) -> ColumnElement[bool]:
    return ~or_(*(has_reason(assessment, reason) for reason in sorted(UNJUDGED_REASONS)))


def has_reasons(assessment: type[Assessment]) -> ColumnElement[bool]:
    return cast(assessment.reasons, Text) != "[]"


def has_reason(assessment: type[Assessment], reason: Reason) -> ColumnElement[bool]:
    # The two databases share no way to look inside JSON, except as text.
    return cast(assessment.reasons, Text).contains(f'"{reason}"')


UNMARKED = Answer.mark_id.is_(None)
# It counts, and neither the grader nor a teacher has come to it.
IS_UNREAD = UNMARKED & Answer.assessment_id.is_(None) & Answer.question.has(scoring=Scoring.COUNTED)
GRADE = func.coalesce(Mark.share, case((is_judged(Applied), Applied.mark)))
_IS_DOUBTED = has_reasons(Latest) & ~(Answer.is_accepted & is_judged(Latest))
FLAGGED = UNMARKED & Answer.latest_id.is_not(None) & (_IS_DOUBTED | Answer.pulled_out)
# The newest assessment or the applied one has a doubt, which no teacher has let stand.
DOUBTED = FLAGGED | (UNMARKED & has_reasons(Applied) & ~Answer.is_accepted)
UNJUDGED = UNMARKED & ~is_judged(Applied)
# A teacher's mark whose ticks earn something else since the rubric changed.
REVISED = Mark.revised_share.is_not(None)
# Any other mark survives a regrade, and no grade gives way to an assessment that could not judge.
REGRADABLE = UNMARKED & (Answer.latest_id != Answer.assessment_id) & is_judged(Latest)
WOULD_MOVE = (REGRADABLE & (Latest.mark != Applied.mark)) | REVISED


def counted_answers(quiz: Quiz, *columns: Any) -> Select[*tuple[Any, ...]]:
    """Select from the answers that enter totals."""
    return all_answers(quiz, *columns).where(Question.scoring == Scoring.COUNTED)


def all_answers(quiz: Quiz, *columns: Any) -> Select[*tuple[Any, ...]]:
    """Select from its answers, joined to all that the conditions above name."""
    return (
        select(*columns)
        .select_from(Answer)
        .join(Answer.question)
        .outerjoin(Applied, Answer.assessment_id == Applied.id)
        .outerjoin(Latest, Answer.latest_id == Latest.id)
        .outerjoin(Mark, Answer.mark_id == Mark.id)
        .where(Question.quiz_id == quiz.id)
    )


def held_attempts(quiz: Quiz, *columns: Any) -> Select[*tuple[Any, ...]]:
    """Select from the attempts that are graded and wait for a teacher."""
    with_answers = counted_answers(quiz, Answer.attempt_id).correlate(None)
    query = (
        select(*columns)
        .select_from(Attempt)
        .join(Attempt.participant)
        .where(Participant.quiz_id == quiz.id)
        .where(Attempt.released_at.is_(None), Attempt.seen_at.is_(None))
        .where(Attempt.id.not_in(with_answers.where(UNMARKED, Answer.assessment_id.is_(None))))
    )
    match quiz.release:
        case ReleasePolicy.AT_ONCE:
            return query.where(false())
        case ReleasePolicy.EACH_WHEN_SURE | ReleasePolicy.WHEN_SURE:
            query = query.where(Attempt.awaits_opinions_until.is_(None))
            return query.where(Attempt.id.in_(with_answers.where(DOUBTED | UNJUDGED)))
        case ReleasePolicy.AFTER_REVIEW:
            return query


def has_been_seen() -> ColumnElement[bool]:
    """Whether any of an attempt's grades has."""
    own = aliased(Answer)
    in_part = exists().where(own.attempt_id == Attempt.id, own.seen_at.is_not(None))
    return Attempt.seen_at.is_not(None) | in_part


def select_answers(*columns: Any) -> "Select[*tuple[Any, ...]]":
    """A query in which the conditions on `Latest` can be used."""
    return select(*columns).select_from(Answer).outerjoin(Latest, Answer.latest_id == Latest.id)

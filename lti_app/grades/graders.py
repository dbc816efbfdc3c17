"""Runs the grader on a question with what its teachers have marked. Workers only."""

import logging
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

import grader
from grader import types
from lti_app.db.database import insert_those_absent
from lti_app.grades.active_model import active_model
from lti_app.grades.assessments import FAILED
from lti_app.grades.opinions import stored_opinions
from lti_app.grades.options import agreed, earlier_questions
from lti_app.grades.texts import text_hash
from lti_app.models import Answer, CachedFeatures, Mark, Opinion, Question, Scoring

if TYPE_CHECKING:
    from grader import Model

log = logging.getLogger(__name__)

# An answer that has outlived this many workers goes to the teacher instead.
MAX_TRIES = 4
# Any other answer might crash the grader, and with it the grading of all that learn from its mark.
IS_SAFE_TO_READ = Answer.grading_due_at.is_(None) & (Answer.grading_tries <= MAX_TRIES)
# Enough marks on the quiz's other questions to show how strict its teachers are.
OTHER_MARKS = 100


@cache
def base_model() -> "Model":
    return grader.Model.base()


@cache
def warm_up() -> None:
    """Load the encoders, so that a failure to do so is never blamed on an answer."""
    grader.Grader(base_model()).assess(types.Question("Ready?", ("Yes.",)), ["It is ready."])


class FeatureCache:
    """One quiz's cached features. Writes wait for `save`, so grading holds no lock."""

    def __init__(self, session: Session, question: Question) -> None:
        self._session = session
        self._question_id = question.id
        self._in_quiz = select(Question.id).filter_by(quiz_id=question.quiz_id)
        self._unsaved: dict[str, bytes] = {}

    def get(self, key: str) -> bytes | None:
        return self._unsaved.get(key) or self._session.scalar(
            select(CachedFeatures.value)
            .where(CachedFeatures.question_id.in_(self._in_quiz), CachedFeatures.key == key)
            .limit(1)
        )

    def put(self, key: str, value: bytes) -> None:
        self._unsaved[key] = value

    def save(self) -> None:
        rows = [
            {"question_id": self._question_id, "key": key, "value": value}
            for key, value in self._unsaved.items()
        ]
        insert_those_absent(self._session, CachedFeatures, rows)
        self._unsaved.clear()


def examples(session: Session, question: Question) -> list[types.MarkedAnswer]:
    """The marks to learn from: each decision in force, once for each text that it covers."""
    rows = session.execute(
        select(Answer.text, Answer.text_hash, Mark.share, Mark.id, Mark.source_id)
        .join(Answer.mark)
        .where(Answer.question_id == question.id, ~Mark.personal, IS_SAFE_TO_READ)
        .order_by(Mark.id)
    ).all()
    opinions = _opinions(session, question, Opinion.text_hash.in_({row.text_hash for row in rows}))
    asked = question.wording.for_grader()
    decisions: dict[tuple[int, str], types.MarkedAnswer] = {}
    for text, key, share, mark_id, source_id in rows:
        marked = types.MarkedAnswer(asked, text, share, opinion=opinions.get(key))
        decisions.setdefault((source_id or mark_id, key), marked)
    return list(decisions.values())


def _opinions(
    session: Session, question: Question, *conditions: ColumnElement[bool]
) -> dict[str, types.Opinion]:
    stored = stored_opinions(session, question, *conditions)
    return {key: opinion.for_grader() for key, opinion in stored.items()}


def marks_for(session: Session, question: Question) -> list[types.MarkedAnswer]:
    """All of the question's examples, after an even share of each other marked question's."""
    is_marked = select(Answer.id).where(Answer.question_id == Question.id).join(Answer.mark)
    others = session.scalars(
        select(Question)
        .filter_by(quiz_id=question.quiz_id, scoring=Scoring.COUNTED)
        .where(Question.id != question.id, is_marked.exists())
        .order_by(Question.id)
        .limit(OTHER_MARKS // 10)
    ).all()
    shares = [examples(session, other)[: OTHER_MARKS // len(others)] for other in others]
    return [*chain.from_iterable(shares), *examples(session, question)]


class QuestionGrader:
    """The grader, set up for one question and its course's active model, as they stand now."""

    def __init__(self, session: Session, question: Question) -> None:
        from grader.courses.model import CourseGrader

        self.wording_id = question.wording.id
        self.cache = FeatureCache(session, question)
        self.opinions = _opinions(session, question)
        self._question = question.wording.for_grader()
        self._marks = marks_for(session, question)
        self._grader = CourseGrader(active_model(session, question.course_id), self.cache)
        self._offered = earlier_questions(session, question)

    def assess(self, texts: Sequence[str]) -> list[types.Assessment]:
        return list(map(self._as_offered, texts, self._assess_today(texts)))

    def _as_offered(self, text: str, today: types.Assessment) -> types.Assessment:
        if not (questions := self._offered.get(text)) or today is FAILED:
            return today
        results = [self._grader.assess(each, [text])[0] if each else None for each in questions]
        return agreed(results, today)

    def _assess_today(self, texts: Sequence[str]) -> list[types.Assessment]:
        try:
            opinions = self._opinions_of(texts)
            return self._grader.assess(self._question, texts, self._marks, opinions=opinions)
        except Exception:
            log.exception("The grader failed on wording %d", self.wording_id)
            return [FAILED] * len(texts)

    def worth_marking(self, texts: Sequence[str]) -> list[float]:
        opinions = self._opinions_of(texts)
        return self._grader.worth_marking(self._question, texts, self._marks, opinions=opinions)

    def group(self, texts: Sequence[str]) -> list[int]:
        return self._grader.group(self._question, texts)

    def _opinions_of(self, texts: Sequence[str]) -> list[types.Opinion | None]:
        return [self.opinions.get(text_hash(text)) for text in texts]

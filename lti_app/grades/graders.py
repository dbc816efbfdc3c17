"""Runs the grader on a question with what its teachers have marked. Workers only."""

import logging
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from sqlalchemy import select
from sqlalchemy.orm import Session

import grader
from grader import types
from lti_app.database import insert_if_absent
from lti_app.grades.assessments import FAILED
from lti_app.models import Answer, CachedFeatures, Mark, Question
from lti_app.retraining.active import active_model

if TYPE_CHECKING:
    from grader import Model

log = logging.getLogger(__name__)

# An answer that has outlived this many workers goes to the teacher instead.
MAX_TRIES = 4


@cache
def base_model() -> "Model":
    return grader.Model.base()


@cache
def warm_up() -> None:
    """Load the encoders, so that a failure to do so is never blamed on an answer."""
    grader.Grader(base_model()).assess(types.Question("Ready?", ("Yes.",)), ["It is ready."])


class FeatureCache:
    """One question's cached features. Writes wait for `save`, so grading holds no lock."""

    def __init__(self, session: Session, question_id: int) -> None:
        self._session = session
        self._question_id = question_id
        self._unsaved: dict[str, bytes] = {}

    def get(self, key: str) -> bytes | None:
        return self._unsaved.get(key) or self._session.scalar(
            select(CachedFeatures.value).filter_by(question_id=self._question_id, key=key)
        )

    def put(self, key: str, value: bytes) -> None:
        self._unsaved[key] = value

    def save(self) -> None:
        for key, value in self._unsaved.items():
            insert_if_absent(
                self._session, CachedFeatures, question_id=self._question_id, key=key, value=value
            )
        self._unsaved.clear()


def examples(session: Session, question: Question) -> list[types.MarkedAnswer]:
    """The marks to learn from: each decision still in force, once, however far it spread."""
    rows = session.execute(
        select(Answer.text, Mark.share, Mark.id, Mark.source_id)
        .join(Answer.mark)
        .where(Answer.question_id == question.id, ~Mark.personal)
        .order_by(Mark.id)
    )
    asked = question.wording.for_grader()
    decisions: dict[int, types.MarkedAnswer] = {}
    for text, share, mark_id, source_id in rows:
        decisions.setdefault(source_id or mark_id, types.MarkedAnswer(asked, text, share))
    return list(decisions.values())


class QuestionGrader:
    """The grader, set up for one question and its course's active model, as they stand now."""

    def __init__(self, session: Session, question: Question) -> None:
        from grader.courses.model import CourseGrader

        self.wording_id = question.wording.id
        self.cache = FeatureCache(session, question.id)
        self._question = question.wording.for_grader()
        self._marks = examples(session, question)
        self._grader = CourseGrader(active_model(session, question.course_id), self.cache)

    def assess(self, texts: Sequence[str]) -> list[types.Assessment]:
        try:
            return self._grader.assess(self._question, texts, self._marks)
        except Exception:
            log.exception("The grader failed on wording %d", self.wording_id)
            return [FAILED] * len(texts)

    def worth_marking(self, texts: Sequence[str]) -> list[float]:
        return self._grader.worth_marking(self._question, texts, self._marks)

    def group(self, texts: Sequence[str]) -> list[int]:
        return self._grader.group(self._question, texts)

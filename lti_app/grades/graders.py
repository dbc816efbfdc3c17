"""Runs the grader on a question with what its teachers have marked. Workers only."""

import logging
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from sqlalchemy import func, select
from sqlalchemy.orm import Session

import grader
from grader import types
from lti_app.grades.active_model import active_model
from lti_app.grades.assessments import FAILED
from lti_app.grades.examples import as_examples, marks_from_twins, marks_in_force, other_examples
from lti_app.grades.features import FeatureCache
from lti_app.grades.opinions import stored_opinions
from lti_app.grades.options import agreed, earlier_questions
from lti_app.grades.texts import text_hash
from lti_app.grades.twins import twins_of
from lti_app.models import Answer, Question, Wording

if TYPE_CHECKING:
    from grader import Model

log = logging.getLogger(__name__)


@cache
def base_model() -> "Model":
    return grader.Model.base()


@cache
def warm_up() -> None:
    """Load the encoders, so that a failure to do so is never blamed on an answer."""
    grader.Grader(base_model()).assess(types.Question("Ready?", ("Yes.",)), ["It is ready."])


class QuestionGrader:
    """The grader, set up for one question and its course's active model, as they stand now."""

    def __init__(self, session: Session, question: Question) -> None:
        from grader.courses.model import CourseGrader

        self.wording_id = question.wording.id
        twins = twins_of(session, question.quiz, question.wording)
        self.twin_ids = [twin.id for twin in twins]
        self.cache = FeatureCache(session, question, self.twin_ids)
        stored = stored_opinions(session, question)
        self.opinions = {key: opinion.for_grader() for key, opinion in stored.items()}
        self._question = question.wording.for_grader()
        own = marks_in_force(session, Answer.question_id == question.id)
        self._question_id, self._mark_ids = question.id, {row.id for row in own}
        travelled = marks_from_twins(session, twins, own) if question.learns_from_twins else []
        taught = as_examples(session, question, [*travelled, *own])
        self._marks = [*other_examples(session, question), *taught]
        self._grader = CourseGrader(active_model(session, question.course_id), self.cache)
        self._offered = earlier_questions(session, question)

    def is_mistaught(self, session: Session) -> bool:
        """Whether the question has since been edited, or a mark on it taken back or changed.

        Its results would then be wrong. A new mark only leaves them a step behind.
        """
        newest = select(func.max(Wording.id)).filter_by(question_id=self._question_id)
        standing = select(Answer.mark_id).filter_by(question_id=self._question_id)
        is_edited = session.scalar(newest) != self.wording_id
        return is_edited or not self._mark_ids.issubset(session.scalars(standing.distinct()))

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

    def group(self, results: Mapping[str, types.Assessment]) -> dict[str, int]:
        """Each text's group, given its assessment."""
        groups = self._grader.group(self._question, [*results], [*results.values()])
        return dict(zip(results, groups, strict=True))

    def _opinions_of(self, texts: Sequence[str]) -> list[types.Opinion | None]:
        return [self.opinions.get(text_hash(text)) for text in texts]

"""How far the marking of each question has come, and what is left before it can stop."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func
from sqlalchemy.orm import Session

from lti_app.grades.conditions import FLAGGED, UNMARKED, WOULD_MOVE, Applied
from lti_app.marking.conditions import CONFIDENT, select_answers
from lti_app.marking.sample import Sample, samples_of
from lti_app.models import Answer, Mark, Question, Scoring

# However sure the grader is, it has not met this teacher until it has a few of their marks.
FIRST_MARKS = 5
MIN_SAMPLE, MAX_SAMPLE = 5, 10
ANSWERS_PER_CHECK = 20


@dataclass(frozen=True)
class MarkingProgress:
    question: Question
    sample: Sample
    answers: int = 0
    marked: int = 0
    # Marks that the grader learns from: a group's counts once.
    decisions: int = 0
    doubtful: int = 0
    confident: int = 0
    unassessed: int = 0
    # Grades that the grader would now give differently, and that wait for a regrade.
    outdated: int = 0

    @property
    def counts(self) -> bool:
        return self.question.scoring is Scoring.COUNTED

    @property
    def is_checked(self) -> bool:
        """Whether sure marks need first marks and spot checks. Those of a final kind do not."""
        return not self.question.wording.kind.is_final

    @property
    def need_a_person(self) -> int:
        return self.doubtful if self.counts else 0

    @property
    def changes_waiting(self) -> int:
        return self.outdated if self.counts else 0

    @property
    def left_to_grader(self) -> int:
        return self.answers - self.marked - self.need_a_person - self.unassessed

    @property
    def sample_size(self) -> int:
        return min(max(self.answers // ANSWERS_PER_CHECK, MIN_SAMPLE), MAX_SAMPLE)

    @property
    def checks_left(self) -> int:
        """How many of the grader's sure marks a person should still look at."""
        first = max(FIRST_MARKS - self.decisions - self.doubtful, 0)
        undrawn = max(self.sample_size - self.sample.drawn, 0)
        wanted = first + undrawn + len(self.sample.unmarked_ids)
        return min(wanted, self.confident) if self.counts and self.is_checked else 0

    @property
    def is_done(self) -> bool:
        return not (self.need_a_person or self.checks_left or self.unassessed)


def progress_of(session: Session, questions: Sequence[Question]) -> list[MarkingProgress]:
    ids = [question.id for question in questions]
    rows = session.execute(
        select_answers(
            Answer.question_id,
            func.count(),
            func.count(Answer.mark_id),
            func.count(func.coalesce(Mark.source_id, Mark.id).distinct()).filter(~Mark.personal),
            func.count().filter(FLAGGED),
            func.count().filter(CONFIDENT),
            func.count().filter(UNMARKED & Answer.latest_id.is_(None)),
            func.count().filter(WOULD_MOVE),
        )
        .outerjoin(Applied, Answer.assessment_id == Applied.id)
        .outerjoin(Answer.mark)
        .where(Answer.question_id.in_(ids))
        .group_by(Answer.question_id)
    )
    counts = {row[0]: row[1:] for row in rows}
    samples = samples_of(session, ids)
    return [MarkingProgress(q, samples[q.id], *counts.get(q.id, ())) for q in questions]

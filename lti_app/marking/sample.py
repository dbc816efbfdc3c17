"""Spot checks: how often markers agree with the grader on a random sample of its sure marks."""

import math
import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.models import Answer, Assessment, Mark, SampledAnswer

# A third of the points can be typed only as 0.33.
_ROUNDING = 0.007
_Z_95 = 1.96


@dataclass
class Sample:
    drawn: int = 0
    unmarked_ids: set[int] = field(default_factory=set)
    # The marker's share less the grader's, for each answer checked.
    differences: list[float] = field(default_factory=list)

    @property
    def checked(self) -> int:
        return len(self.differences)

    @property
    def agreed(self) -> int:
        return sum(abs(difference) < _ROUNDING for difference in self.differences)

    @property
    def far_off(self) -> int:
        """How many were out by half the points or more."""
        return sum(abs(difference) > 0.5 - _ROUNDING for difference in self.differences)

    @property
    def mean_distance(self) -> float:
        return sum(map(abs, self.differences)) / self.checked

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the rate of agreement, which stays sound for a few checks."""
        agreed, count, square = self.agreed, self.checked, _Z_95**2
        centre = agreed + square / 2
        margin = _Z_95 * math.sqrt(agreed * (count - agreed) / count + square / 4)
        return max(centre - margin, 0) / (count + square), (centre + margin) / (count + square)


def samples_of(session: Session, question_ids: Sequence[int]) -> dict[int, Sample]:
    rows = session.execute(
        select(Answer.question_id, Answer.id, Assessment.mark, Mark.share, Mark.personal)
        .select_from(SampledAnswer)
        .join(SampledAnswer.answer)
        .join(SampledAnswer.assessment)
        .outerjoin(Answer.mark)
        .where(Answer.question_id.in_(question_ids))
    )
    samples: dict[int, Sample] = defaultdict(Sample)
    for question_id, answer_id, said, share, personal in rows:
        sample = samples[question_id]
        sample.drawn += 1
        if share is None:
            sample.unmarked_ids.add(answer_id)
        elif not personal:
            sample.differences.append(share - said)
    return samples


def draw(session: Session, answer_ids: Sequence[int]) -> int:
    """Add one of these to the sample, each with the same chance. The caller holds the lock."""
    answer = session.get_one(Answer, secrets.choice(answer_ids))
    session.add(SampledAnswer(answer_id=answer.id, assessment_id=answer.latest_id))
    return answer.id


def said_when_drawn(session: Session, answer: Answer) -> Assessment | None:
    return session.scalar(
        select(Assessment).join(SampledAnswer).where(SampledAnswer.answer_id == answer.id)
    )

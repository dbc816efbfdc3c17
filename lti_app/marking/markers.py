"""The people who mark: their preferences, their portions of the queue, and their strictness."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal
from lti_app.core.roles import Permission, Role
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.db.rows import get_or_create
from lti_app.grades.conditions import Latest, is_judged, select_answers
from lti_app.models import Answer, Mark, MarkerPreferences, Membership, Person, Portion, Quiz

MIN_TO_COMPARE = 5


@dataclass(frozen=True)
class Strictness:
    """How far a marker's marks lie above what the grader expected, as shares of the points."""

    marker: Person
    differences: list[float]

    @property
    def mean(self) -> float | None:
        return fmean(self.differences) if len(self.differences) >= MIN_TO_COMPARE else None

    @property
    def margin(self) -> float:
        """Two standard errors."""
        return 2 * stdev(self.differences) / math.sqrt(len(self.differences))


def preferences_of(session: Session, actor: Actor) -> MarkerPreferences:
    stored = session.scalar(select(MarkerPreferences).filter_by(marker_id=actor.person.id))
    return stored or MarkerPreferences(hides_names=False, uses_shortcuts=True)


def prefer(session: Session, actor: Actor, *, hides_names: bool, uses_shortcuts: bool) -> None:
    actor.require(Permission.MARK)
    preferences = get_or_create(session, MarkerPreferences, marker_id=actor.person.id)
    preferences.hides_names, preferences.uses_shortcuts = hides_names, uses_shortcuts


def markers_of(session: Session, quiz: Quiz) -> Sequence[Person]:
    """Those who can take a portion of the queue. A confined assistant has their groups."""
    roles = [role for role in Role if role.may(Permission.MARK)]
    members = session.scalars(
        select(Membership)
        .join(Membership.person)
        .where(Membership.course_id == quiz.course_id, Membership.active)
        .where(Membership.role.in_(roles))
        .order_by(Person.name)
    )
    return [
        m.person for m in members if not (m.is_confined and m.acting_role(m.role) is Role.ASSISTANT)
    ]


def sharing_ids(session: Session, quiz: Quiz) -> Sequence[int]:
    """The markers between whom the quiz's queues are divided. One who has left has no portion."""
    portions = set(session.scalars(select(Portion.marker_id).filter_by(quiz_id=quiz.id)))
    if portions:
        portions &= {marker.id for marker in markers_of(session, quiz)}
    return sorted(portions) if len(portions) > 1 else []


def divide(session: Session, actor: Actor, quiz: Quiz, marker_ids: Collection[int]) -> None:
    """Divide each question's queue between these markers. With none, everyone shares one queue."""
    actor.require(Permission.MARK)
    if len(marker_ids) == 1:
        raise Refusal("Choose two markers or more to divide the queue, or none to share it.")
    if not set(marker_ids) <= {marker.id for marker in markers_of(session, quiz)}:
        raise Refusal("The queue can be divided only between this course's markers.")
    lock_quiz(session, quiz.id)
    session.execute(delete(Portion).filter_by(quiz_id=quiz.id))
    session.add_all(Portion(quiz_id=quiz.id, marker_id=marker_id) for marker_id in marker_ids)


def strictness_of(session: Session, quiz: Quiz) -> list[Strictness]:
    """Markers see different answers, so each is measured against the grader, not by their mean."""
    # A marked answer is not assessed again, so its latest assessment is from before the mark.
    rows = session.execute(
        select_answers(Person, Mark.share - Latest.expected_mark)
        .join(Answer.mark)
        .join(Mark.marker)
        .where(Answer.question_id.in_([question.id for question in quiz.questions]))
        .where(Mark.source_id.is_(None), ~Mark.personal, is_judged(Latest), Latest.confidence < 1)
        .order_by(Person.name)
    )
    differences = defaultdict(list)
    for marker, difference in rows:
        differences[marker].append(difference)
    return [Strictness(*each) for each in differences.items()]

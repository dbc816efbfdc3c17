"""Pools: sets of a quiz's questions, of which each attempt draws a few."""

from collections.abc import Collection
from itertools import count as numbers

from sqlalchemy.orm import Session

from lti_app.core.errors import BadField, Conflict
from lti_app.core.form_input import checked_text, fingerprint
from lti_app.core.formatting import number
from lti_app.db.actor import Actor
from lti_app.models import Quiz
from lti_app.quizzes.operations import lock_to_change
from lti_app.quizzes.questions import settle_zeros

MAX_NAME_LENGTH = 60


def version_of_pools(quiz: Quiz) -> str:
    return fingerprint(
        [sorted(quiz.pools.items()), [(q.id, q.pool) for q in quiz.questions if q.pool]]
    )


def unused_name(quiz: Quiz, wanted: str = "") -> str:
    wanted = " ".join(wanted.split())[: MAX_NAME_LENGTH - 4]
    names = (wanted if wanted and n == 1 else f"{wanted or 'Pool'} {n}" for n in numbers(1))
    return next(name for name in names if name not in quiz.pools)


def set_pool(
    session: Session,
    actor: Actor,
    quiz: Quiz,
    name: str,
    count: int,
    question_ids: Collection[int],
    *,
    replaces: str = "",
    seen: str | None = None,
) -> None:
    """Make a pool, or change the one named `replaces`. Attempts in hand keep their draws."""
    name = checked_text(" ".join(name.split()), "The name", "name", limit=MAX_NAME_LENGTH)
    _lock(session, actor, quiz, seen)
    chosen = [q for q in quiz.questions if q.id in question_ids and q.pool in ("", replaces)]
    if not name or (name != replaces and name in quiz.pools):
        raise BadField("Give the pool a name that no other in this quiz has.", "name")
    if not chosen:
        raise BadField("Tick the questions to draw from.", "question")
    if not 1 <= count <= len(chosen):
        raise BadField(f"Draw from 1 to {len(chosen)} of these questions.", "count")
    if len(points := sorted({question.points for question in chosen})) > 1:
        raise BadField(
            "So that every draw is worth the same, a pool's questions need equal points. "
            f"These have {' and '.join(map(number, points))}.",
            "question",
        )
    _dissolve(quiz, replaces)
    for question in chosen:
        question.pool = name
    quiz.pools = {**quiz.pools, name: count}
    settle_zeros(session, quiz)


def dissolve_pool(session: Session, actor: Actor, quiz: Quiz, name: str, *, seen: str) -> None:
    """Its questions stay, and every new attempt is asked them all."""
    _lock(session, actor, quiz, seen)
    _dissolve(quiz, name)
    settle_zeros(session, quiz)


def _lock(session: Session, actor: Actor, quiz: Quiz, seen: str | None) -> None:
    lock_to_change(session, actor, quiz)
    if seen not in (None, version_of_pools(quiz)):
        raise Conflict("This quiz's pools have just been changed. Look at them again first.")


def _dissolve(quiz: Quiz, name: str) -> None:
    quiz.pools = {other: count for other, count in quiz.pools.items() if other != name}
    for question in quiz.questions:
        if question.pool == name:
            question.pool = ""

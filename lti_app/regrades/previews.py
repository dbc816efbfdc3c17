"""What a change would do to each student, and the check that it still would when it is applied.

The counts come from plain rows. Only the students on the page in view are loaded whole.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import set_committed_value

from lti_app.core.errors import Conflict, Refusal
from lti_app.core.formatting import counted
from lti_app.grades.moves import Move
from lti_app.grades.totals import Total
from lti_app.models import Answer, Attempt, Base, Participant, Person
from lti_app.results.students import load_participants

# Totals are rounded, so new points can move a share by this much and mean nothing by it.
_ROUNDING = 1e-5


class Shift(NamedTuple):
    """A change to one answer's grade or, with no answer, to an attempt's total."""

    participant_id: int
    attempt_id: int
    answer_id: int | None
    before: Total | None
    after: Total | None
    # Whether the student has seen any grade of the attempt.
    is_seen: bool

    @property
    def direction(self) -> int:
        """1 for a rise, -1 for a drop, and otherwise 0."""
        change = _share(self.after) - _share(self.before)
        return (change > _ROUNDING) - (change < -_ROUNDING)


def _share(total: Total | None) -> float:
    """Having no grade ranks below a zero."""
    return total.earned / total.possible if total and total.possible else -1.0


@dataclass(frozen=True)
class StudentChange:
    move: Move
    shifts: list[tuple[Shift, Attempt, Answer | None]]
    drops_seen: bool


class Preview:
    def __init__(
        self,
        shifts: Sequence[Shift],
        move_of: Callable[[Participant], Move],
        *,
        may_move: set[int],
        basis: object,
    ) -> None:
        """`may_move` has the participants whose gradebook total can move without any shift, as
        when a doubt ends. `basis` is all that must not change before the confirmation."""
        self._move_of, self._may_move = move_of, may_move
        self._shifts: dict[int, list[Shift]] = defaultdict(list)
        self._saw_more: set[int] = set()
        self.rises = self.drops = 0
        for shift in shifts:
            self._shifts[shift.participant_id].append(shift)
            self.rises += (direction := shift.direction) > 0
            self.drops += direction < 0
            if direction < 0 and shift.is_seen:
                self._saw_more.add(shift.participant_id)
        self.students_who_saw_more = len(self._saw_more)
        self.digest = hashlib.sha256(repr((basis, sorted(self._saw_more))).encode()).hexdigest()

    def participant_ids(self, session: Session) -> list[int]:
        """Those whom it changes, by name, with those who have seen a higher grade first."""
        others = load_participants(session, sorted(self._may_move - self._shifts.keys()))
        moves = map(self._move_of, others)
        ids = [*self._shifts, *(each.participant.id for each in moves if each.before != each.after)]
        names = select(Participant.id, Person.name).join(Person).where(Participant.id.in_(ids))
        ranked = (
            (id_ not in self._saw_more, n.casefold(), id_) for id_, n in session.execute(names)
        )
        return [participant_id for *_, participant_id in sorted(ranked)]

    def changes(self, session: Session, participant_ids: Sequence[int]) -> list[StudentChange]:
        return [self._change(each) for each in load_participants(session, participant_ids)]

    def _change(self, participant: Participant) -> StudentChange:
        attempts = {each.id: each for each in participant.attempts}
        answers = {each.id: each for attempt in attempts.values() for each in attempt.answers}
        shifts = [
            (shift, attempts[shift.attempt_id], answers.get(shift.answer_id or 0))
            for shift in self._shifts.get(participant.id, ())
            # A draft's answer can be replaced while the page is made.
            if shift.attempt_id in attempts and shift.answer_id in (None, *answers)
        ]
        return StudentChange(self._move_of(participant), shifts, participant.id in self._saw_more)

    def require_unchanged(self, digest: str) -> None:
        if digest != self.digest:
            raise Conflict(
                "Something changed after your preview, so nothing was applied. "
                "This is the new preview."
            )

    def require_confirmation(self, confirmed: bool) -> None:
        if self.students_who_saw_more and not confirmed:
            raise Refusal(
                "Nothing was applied. Tick the box to lower the grades that "
                f"{counted(self.students_who_saw_more, 'student has', 'students have')} seen."
            )


@contextmanager
def temporary_values(values: Iterable[tuple[Base, str, Any]]) -> Iterator[None]:
    """Give rows other values that are never written, so that a preview needs no lock."""
    swaps = [(row, name, getattr(row, name), value) for row, name, value in values]
    for row, name, _, value in swaps:
        set_committed_value(row, name, value)
    try:
        yield
    finally:
        for row, name, stored, _ in swaps:
            set_committed_value(row, name, stored)

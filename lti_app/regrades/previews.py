"""What a change would do to each student, and the check that it still would when it is applied."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy.orm.attributes import set_committed_value

from lti_app.core.errors import Conflict, Refusal
from lti_app.core.formatting import counted
from lti_app.grades.moves import Move
from lti_app.grades.totals import Total
from lti_app.models import Answer, Attempt, Base

# Totals are rounded, so new points can move a share by this much and mean nothing by it.
_ROUNDING = 1e-5


@dataclass(frozen=True)
class Shift:
    """A change to one answer's grade or, with no answer, to an attempt's total."""

    attempt: Attempt
    before: Total | None
    after: Total | None
    answer: Answer | None = None

    @property
    def rises(self) -> bool:
        return _share(self.after) > _share(self.before) + _ROUNDING

    @property
    def drops(self) -> bool:
        return _share(self.after) < _share(self.before) - _ROUNDING

    @property
    def drops_seen(self) -> bool:
        return self.drops and any(answer.is_seen for answer in self.attempt.answers)


def _share(total: Total | None) -> float:
    """Having no grade ranks below a zero."""
    return total.share if total and total.possible else -1.0


@dataclass(frozen=True)
class StudentChange:
    move: Move
    shifts: list[Shift]
    # The gradebook's total if only the rises were applied.
    after_rises: Total | None = None

    @property
    def drops_seen(self) -> bool:
        return any(shift.drops_seen for shift in self.shifts)


class Preview:
    def __init__(self, changes: Iterable[StudentChange], basis: object) -> None:
        """`basis` is whatever else must not change between the preview and its confirmation."""
        moving = (c for c in changes if c.shifts or c.move.before != c.move.after)
        self.changes = sorted(moving, key=_drops_first)
        shifts = [shift for change in self.changes for shift in change.shifts]
        self.rises = sum(shift.rises for shift in shifts)
        self.drops = sum(shift.drops for shift in shifts)
        self.students_who_saw_more = sum(change.drops_seen for change in self.changes)
        shown = [
            (c.move.participant.id, c.move.before, c.move.after, c.after_rises, c.drops_seen)
            for c in self.changes
        ]
        shifted = [(shift.attempt.id, shift.before, shift.after) for shift in shifts]
        self.digest = hashlib.sha256(repr((basis, shown, shifted)).encode()).hexdigest()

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


def _drops_first(change: StudentChange) -> tuple[bool, str, int]:
    student = change.move.participant.student
    return not change.drops_seen, student.display_name.casefold(), student.id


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

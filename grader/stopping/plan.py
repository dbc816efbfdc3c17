"""Where the marking of a quiz stands against its tolerance, and what to mark next."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from random import Random
from typing import NamedTuple

from grader.stopping.bound import Calibration
from grader.stopping.boundaries import near_boundaries
from grader.stopping.entries import Entry

# One mark in so many is a random check, and half as many once there are plenty.
CHECK_EVERY, _PLENTY_OF_CHECKS = 5, 40
# Nothing but checks shows how the grader compares with this teacher.
MIN_CHECKS = 3
# A check is drawn in proportion to its expected error plus this, so any answer can be.
_BASE_WEIGHT_OF_A_CHECK = 0.15
# A question's first marks are worth more than the errors that they mend, as they teach most.
_TEACHING_BONUS = 4.0
# Another question must gain this much more, as a marker has to read it afresh.
_COST_OF_A_CHANGE = 2.0
_WEIGHT_OF_DISAGREEMENT = 2.0
_NEARLY_ALL = 0.9
# Errors fall about as this power of the number of marks on their question.
_LEARNING_CURVE_EXPONENT = 0.15


class Choice(NamedTuple):
    entry: Entry
    is_new_check: bool = False


class Plan:
    def __init__(
        self, entries: Sequence[Entry], tolerance: float, boundaries: Sequence[float] = ()
    ) -> None:
        self.entries, self.tolerance, self._boundaries = entries, tolerance, boundaries
        self.calibration = Calibration.of(entries)
        self.open = [entry for entry in entries if entry.is_open]
        self._points = sum(entry.points for entry in entries) or 1.0
        self._decisions = Counter(entry.question for entry in entries if entry.is_decision)
        self._copies = Counter((entry.question, entry.text) for entry in self.open)
        self._drawn = sum(entry.is_check and entry.expected_error > 0 for entry in entries)

    @cached_property
    def bound(self) -> float:
        """The mean error over all grades, as a share of the points, is probably no more."""
        return self.calibration.bound(*self._exposure(self.open)) / self._points

    @cached_property
    def required(self) -> list[Entry]:
        """Those that are to be marked whatever the bound."""
        return [entry for entry in self.open if _is_required(entry)]

    @cached_property
    def near_boundaries(self) -> list[Entry]:
        return near_boundaries(self.entries, self.calibration, self._boundaries)

    @property
    def is_within_tolerance(self) -> bool:
        return self.bound <= self.tolerance and not self._checks_lacking

    @property
    def is_done(self) -> bool:
        return self.is_within_tolerance and not (self.required or self.near_boundaries)

    @cached_property
    def marks_left(self) -> int:
        """A forecast. It supposes that checks go as they have, and that the grader learns."""
        if self.is_done:
            return 0
        distinct = {(entry.question, entry.text): entry for entry in self.open}.values()
        if self.is_within_tolerance:
            return len({(e.question, e.text) for e in self.required + self.near_boundaries})
        order = sorted(distinct, key=lambda e: (_is_required(e), self.gain(e)), reverse=True)
        exposure, squares = self._exposure(self.open)
        mean_rate = sum(map(self.calibration.rate, order)) / len(order)
        taught = self._decisions.total() + len({entry.question for entry in order})
        min_marks = max(sum(map(_is_required, order)), self._checks_lacking)
        for count, entry in enumerate(order, 1):
            copies = self._copies[entry.question, entry.text]
            gone = copies * entry.points * self.calibration.rate(entry)
            exposure, squares = exposure - gone, squares - gone * entry.points * copies
            left = (taught / (taught + count)) ** _LEARNING_CURVE_EXPONENT
            checked = self.calibration.after_checks(mean_rate * count / CHECK_EVERY)
            bound = checked.bound(left * exposure, left * squares) / self._points
            if count >= min_marks and bound <= self.tolerance:
                return count
        return len(order)

    @property
    def is_all_to_be_marked(self) -> bool:
        return bool(self.open) and self.marks_left >= _NEARLY_ALL * len(self._copies)

    def gain(self, entry: Entry) -> float:
        """How many points of error a mark here should remove."""
        teaching = _TEACHING_BONUS / (2 + self._decisions[entry.question])
        reach = self._copies[entry.question, entry.text] + teaching
        weight = _WEIGHT_OF_DISAGREEMENT if entry.readers_disagree else 1
        return weight * entry.points * entry.expected_error * reach

    def choose(
        self, random: Random, question: int | None, is_free: Callable[[Entry], bool] = bool
    ) -> Choice | None:
        """The next mark for someone who is on this question, and may be served these answers."""
        is_checking = not self.is_within_tolerance and self._is_time_to_check
        if is_checking and (check := self.draw(random, is_free)):
            return check
        if self.is_within_tolerance:
            rounds = [self.required, self.near_boundaries]
        else:
            rounds = [self.required, self.open]
        for entries in rounds:
            if free := [entry for entry in entries if is_free(entry)]:
                return Choice(self.best(free, question))
        return None

    def draw(self, random: Random, is_free: Callable[[Entry], bool] = bool) -> Choice | None:
        pool = [entry for entry in self._checkable if is_free(entry)]
        weights = [
            entry.points * (entry.expected_error + _BASE_WEIGHT_OF_A_CHECK) for entry in pool
        ]
        return Choice(random.choices(pool, weights)[0], is_new_check=True) if pool else None

    def best(self, entries: Sequence[Entry], question: int | None) -> Entry:
        def urgency(entry: Entry) -> tuple[bool, float]:
            staying = _COST_OF_A_CHANGE if entry.question == question else 1
            # Those that must be marked can come in any order, so they come question by question.
            return entry.needs_a_person and staying > 1, staying * self.gain(entry)

        return max(entries, key=urgency)

    @cached_property
    def _checkable(self) -> list[Entry]:
        return [entry for entry in self.open if not _is_required(entry)]

    @property
    def _checks_lacking(self) -> int:
        return min(max(MIN_CHECKS - self._drawn, 0), len(self._checkable))

    @property
    def _is_time_to_check(self) -> bool:
        due = CHECK_EVERY * (self._drawn + 1 + max(self._drawn - _PLENTY_OF_CHECKS, 0)) - 1
        only_checks_lack = self.bound <= self.tolerance and not self.required
        return only_checks_lack or self._decisions.total() >= due

    def _exposure(self, entries: Sequence[Entry]) -> tuple[float, float]:
        # Identical answers are right or wrong together.
        rates = [
            (e.points * self.calibration.rate(e), e.points * self._copies[e.question, e.text])
            for e in entries
        ]
        return sum(rate for rate, _ in rates), sum(rate * points for rate, points in rates)


def _is_required(entry: Entry) -> bool:
    return entry.needs_a_person or entry.is_check

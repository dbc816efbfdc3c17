"""A bound on the error that is left in the answers that no teacher has marked.

The grader says what error it expects of each answer. The true errors are taken to come in lumps,
at some unknown multiple of that rate, and the random checks show which: a gamma-Poisson model.
Its posterior depends on the checks made and not on why they stopped, so it can be read after
every mark. Other marks are left out, as a marker who is shown a suggestion tends to accept it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

from grader.stopping.entries import Entry

PROBABILITY = 0.95
# Any mark has this much more chance of an error than the grader thinks. It matters for the surest.
_SURPRISES = 0.06
# Answers that are expected to be further off get marked, so their errors are not the ones left.
_MAX_TYPICAL_ERROR = 0.3
# Before any check, the multiple is as if so many lumps had been expected, and so many found.
_PRIOR_EXPECTED, _PRIOR_FOUND = 4.0, 3.2
_PRIOR_LUMP = 0.5
_Z = NormalDist().inv_cdf(PROBABILITY)


@dataclass(frozen=True)
class Calibration:
    """How the true errors compare with those that the grader expected."""

    # The typical size of an error, and the checks' errors in lumps of that size.
    lump: float
    found: float
    expected: float

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Calibration":
        read = [each for each in entries if each.teachers_mark is not None and each.expected_error]
        typical = [e for e in read if e.is_decision and e.expected_error <= _MAX_TYPICAL_ERROR]
        errors = [abs(each.grade - each.suggested) for each in typical]
        lump = (_PRIOR_LUMP + sum(error**2 for error in errors)) / (1 + sum(errors))
        checks = [each for each in read if each.is_check]
        found = sum(abs(each.grade - each.suggested) for each in checks) / lump
        expected = sum(each.expected_error / lump + _SURPRISES for each in checks)
        return cls(lump, _PRIOR_FOUND + found, _PRIOR_EXPECTED + expected)

    @property
    def multiple(self) -> float:
        return self.found / self.expected

    def rate(self, entry: Entry) -> float:
        """The error expected of an answer, before the multiple."""
        return entry.expected_error + _SURPRISES * self.lump

    def after_checks(self, rates: float) -> "Calibration":
        """If further checks, of these rates in all, went as those so far have."""
        more = rates / self.lump
        return Calibration(self.lump, self.found + self.multiple * more, self.expected + more)

    def bound(self, exposure: float, squares: float) -> float:
        """The most points, probably, that some answers are off by in all.

        `exposure` is the sum of each one's rate times its points, and `squares` times their square.
        """
        if min(exposure, squares) <= 0:
            return 0.0
        mean = self.multiple * exposure
        variance = self.multiple * self.lump * squares + mean**2 / self.found
        # The quantile of a gamma distribution with these moments, by Wilson and Hilferty.
        skew = min(variance / mean**2 / 9, _Z**2 / 4)
        return max(mean, mean * (1 - skew + _Z * sqrt(skew)) ** 3)

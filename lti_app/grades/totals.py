"""What an attempt is worth, whether the student may see it, and which attempt counts."""

from collections.abc import Iterable
from dataclasses import dataclass

from lti_app.grades.terms import is_late
from lti_app.models import (
    Answer,
    Attempt,
    CountingPolicy,
    Participant,
    Question,
    ReleasePolicy,
    Scoring,
)


@dataclass(frozen=True)
class Total:
    earned: float
    possible: float

    @property
    def share(self) -> float:
        return self.earned / self.possible if self.possible else 0.0


def total_of(attempt: Attempt) -> Total | None:
    """The total over the questions that the student was asked; None while one has no grade."""
    return sum_up((answer.question, answer.grade) for answer in attempt.answers)


def sum_up(grades: Iterable[tuple[Question, float | None]]) -> Total | None:
    earned = possible = 0.0
    for question, given in grades:
        if (scoring := question.scoring) is Scoring.DROPPED:
            continue
        grade = 1.0 if scoring is Scoring.CREDITED else given
        if grade is None:
            return None
        earned += grade * question.points
        possible += question.points
    return Total(round(earned, 6), round(possible, 6))


def is_held(attempt: Attempt) -> bool:
    """Whether the attempt's grades are kept from the student, all but `sure_answers`."""
    if attempt.released_at or attempt.seen_at:
        return False
    if awaits_opinions(attempt):
        return True
    match attempt.quiz.release:
        case ReleasePolicy.AT_ONCE:
            return False
        case ReleasePolicy.EACH_WHEN_SURE | ReleasePolicy.WHEN_SURE:
            return total_of(attempt) is None or any(map(_is_in_doubt, attempt.answers))
        case ReleasePolicy.AFTER_REVIEW:
            return True


def sure_answers(attempt: Attempt) -> list[Answer]:
    """Those whose grades the student may see while the attempt is held."""
    if attempt.quiz.release is not ReleasePolicy.EACH_WHEN_SURE or is_being_marked(attempt):
        return []
    return [
        answer
        for answer in attempt.answers
        if answer.question.scoring is Scoring.CREDITED
        or (answer.grade is not None and not _is_in_doubt(answer))
    ]


def waited_for(attempt: Attempt) -> list[Answer]:
    """The answers that keep the attempt from having a score, until a teacher sees to them."""
    counted = [each for each in attempt.answers if each.question.scoring is Scoring.COUNTED]
    holds_doubts = is_held(attempt)
    return [each for each in counted if each.grade is None or (holds_doubts and _is_in_doubt(each))]


def is_being_marked(attempt: Attempt) -> bool:
    counted = (each for each in attempt.answers if each.question.scoring is Scoring.COUNTED)
    return awaits_opinions(attempt) or not all(each.assessment or each.mark for each in counted)


def awaits_opinions(attempt: Attempt) -> bool:
    """Whether its grades are held a little, so that the second reader has a say in them."""
    return bool(attempt.awaits_opinions_until and not (attempt.released_at or attempt.seen_at))


def _is_in_doubt(answer: Answer) -> bool:
    # A newer model may be sure of its own mark, but the one applied is what would be released.
    is_unmarked = answer.mark is None and answer.question.scoring is Scoring.COUNTED
    was_doubted = bool(answer.assessment and answer.assessment.reasons) and not answer.is_accepted
    return answer.flagged or (is_unmarked and was_doubted)


def released_total(attempt: Attempt) -> Total | None:
    return None if is_held(attempt) else total_of(attempt)


def counting_attempt(participant: Participant) -> Attempt | None:
    """The attempt whose total belongs in the gradebook. It may still be held.

    One that the lock made from a draft takes another's place only by being known to be better.
    A late one never displaces one that was on time, as the LMS may take marks off for lateness.
    """
    attempts, policy = participant.attempts, participant.quiz.counting
    if not attempts:
        return None
    submitted = [attempt for attempt in attempts if attempt.timed_out or not attempt.from_draft]
    chosen = _by_policy(submitted, policy) if submitted else attempts[0]
    # Earlier ones were carried on with, and then submitted.
    drafts = attempts[submitted[-1].number :] if submitted else attempts[1:]
    if drafts and not is_late(chosen):
        drafts = [draft for draft in drafts if not is_late(draft)]
    if not drafts or (submitted and policy is CountingPolicy.FIRST) or not released_total(chosen):
        return chosen
    return _by_policy([chosen, *drafts], CountingPolicy.BEST)


def _by_policy(attempts: list[Attempt], policy: CountingPolicy) -> Attempt:
    match policy:
        case CountingPolicy.FIRST:
            return attempts[0]
        case CountingPolicy.LAST:
            return attempts[-1]
        case CountingPolicy.BEST:
            shares = {a: total.share for a in attempts if (total := released_total(a))}
            # Of equal totals the earliest counts, as it is the least likely to be late.
            return max(shares, key=shares.__getitem__, default=attempts[-1])


def gradebook_total(participant: Participant) -> Total | None:
    """What the gradebook should show, or None to leave it untouched."""
    if attempt := counting_attempt(participant):
        total = released_total(attempt)
    else:
        total = Total(0.0, participant.quiz.points) if participant.zeroed else None
    return total if total and total.possible else None

"""What has changed in a student's results since they last opened them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from lti_app.grades.texts import text_hash
from lti_app.models import Answer, Appeal, Attempt, Participant, Scoring
from lti_app.models.attempts import Shown

# By answer id.
Appeals = Mapping[int, Sequence[Appeal]]


@dataclass(frozen=True)
class News:
    answer: Answer
    # The question's, as the attempt's page numbers it.
    number: int
    before: Shown
    now: Shown

    @property
    def is_newly_marked(self) -> bool:
        return self.before["share"] is None and self.now["share"] is not None

    @property
    def has_moved(self) -> bool:
        shares = {self.before["share"], self.now["share"]}
        return len(shares) == 2 and None not in shares

    @property
    def has_comment(self) -> bool:
        return self.now["comment"] not in ("", self.before["comment"])

    @property
    def has_reply(self) -> bool:
        return self.now["replies"] > self.before["replies"]


def news_for(participant: Participant, appeals: Appeals) -> list[News]:
    """The newest attempt's first. Call `note_seen` before this."""
    every = (news for each in reversed(participant.attempts) for news in _changes(each, appeals))
    return [n for n in every if n.is_newly_marked or n.has_moved or n.has_comment or n.has_reply]


def note_shown(attempt: Attempt, appeals: Appeals, *, is_poll: bool) -> None:
    """A page that asks by itself may have no reader, so what it brings stays new."""
    shown = {str(answer.id): _shown(answer, appeals) for answer in attempt.answers}
    if is_poll:
        shown |= {key: each for key, each in attempt.last_shown.items() if key in shown}
    if shown != attempt.last_shown:
        attempt.last_shown = shown


def in_order(attempt: Attempt) -> list[Answer]:
    """As the student was asked them."""
    places = {question_id: n for n, question_id in enumerate(attempt.question_ids or ())}
    return sorted(attempt.answers, key=lambda a: places.get(a.question_id, a.question.position))


def _changes(attempt: Attempt, appeals: Appeals) -> Iterator[News]:
    for number, answer in enumerate(in_order(attempt), 1):
        if before := attempt.last_shown.get(str(answer.id)):
            yield News(answer, number, before, _shown(answer, appeals))


def _shown(answer: Answer, appeals: Appeals) -> Shown:
    shares = {Scoring.COUNTED: answer.grade, Scoring.CREDITED: 1.0}
    is_counted = answer.is_seen and answer.question.scoring is Scoring.COUNTED
    comment = answer.mark.comment if is_counted and answer.mark else ""
    return {
        "share": shares.get(answer.question.scoring) if answer.is_seen else None,
        "comment": comment and text_hash(comment)[:12],
        "replies": sum(bool(appeal.replied_at) for appeal in appeals.get(answer.id, ())),
    }

"""Marks a choice against the options that its student was offered, with today's right ones."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader import types
from grader.kind_settings import ChoiceSettings, Option
from lti_app.models import Answer, Question, Wording

_CHANGED = "The options have changed since this was answered, and its mark may turn on that."


@dataclass(frozen=True)
class _Fate:
    """What has become of an option. One that was removed stays as it last stood."""

    option: Option
    is_right: bool
    # One edit changed both its text and whether it is right, so it may or may not be the same.
    is_doubtful: bool = False


def earlier_questions(
    session: Session, question: Question
) -> dict[str, set[types.Question | None]]:
    """What to mark each text against, once a choice's options have changed. None is unknown."""
    choices = [wording for wording in question.wordings if wording.options]
    if not question.wording.options or all(_offer(w) == _offer(choices[-1]) for w in choices):
        return {}
    given = select(Answer.text, Answer.wording_id).filter_by(question_id=question.id).distinct()
    found = defaultdict(set)
    for text, wording_id in session.execute(given):
        chosen = text.splitlines()
        seen = [index for index, wording in enumerate(choices) if wording.id <= wording_id]
        # A draft can hold a choice from before the wording that it was submitted under.
        fitting = [index for index in seen if choices[index].options.keys() >= {*chosen}]
        start = max(fitting or seen, default=len(choices) - 1)
        found[text].add(_as_offered(choices[start:], chosen))
    return found


def agreed(results: Sequence[types.Assessment | None], today: types.Assessment) -> types.Assessment:
    """Identical answers share an assessment, so it is left to a person if theirs would differ."""
    known = [result for result in results if result]
    if len(known) < len(results) or len({result.mark for result in known}) > 1:
        reasons = (types.Reason.NOT_COMPARABLE,)
        return replace(today, reasons=reasons, cause=_CHANGED, confidence=0.0, findings=())
    # The same one each time, so that no assessment is stored twice.
    return min(known, key=repr)


def _offer(wording: Wording) -> tuple[list[str], bool]:
    return list(wording.options), _settings(wording).several


def _settings(wording: Wording) -> ChoiceSettings:
    settings = wording.kind_settings
    assert isinstance(settings, ChoiceSettings)
    return settings


def _fates(wording: Wording) -> list[_Fate]:
    return list(map(_Fate, _settings(wording).options, wording.options.values()))


def _as_offered(wordings: Sequence[Wording], chosen: Sequence[str]) -> types.Question | None:
    """The first wording's options, each right or wrong as it stands in the last."""
    seen, today = wordings[0], wordings[-1]
    fates = dict(zip(seen.options, _fates(seen), strict=True))
    for old, new in pairwise(wordings):
        successors = _successors(old, new)
        fates = {text: successors.get(fate.option.text, fate) for text, fate in fates.items()}
    right = tuple(text for text, fate in fates.items() if fate.is_right)
    is_doubtful = any(fates[text].is_doubtful for text in chosen if text in fates)
    if chosen and (is_doubtful or not right):
        return None
    settings = replace(
        _settings(today),
        options=tuple(Option(text, fate.option.feedback) for text, fate in fates.items()),
        several=_settings(seen).several,
    )
    question = today.for_grader()
    return replace(question, references=right, answer_kind=settings) if right else question


def _successors(old: Wording, new: Wording) -> dict[str, _Fate]:
    """By an option's old text. New text in an old option's place is taken for its rewording."""
    successors = {fate.option.text: fate for fate in _fates(new)}
    for before, after in zip(_fates(old), _fates(new), strict=False):
        if before.option.text not in new.options and after.option.text not in old.options:
            is_alike = before.is_right == after.is_right
            successors[before.option.text] = (
                after if is_alike else replace(before, is_doubtful=True)
            )
    return successors

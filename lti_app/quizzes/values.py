"""What an author says of a question, and the limits on it."""

import json
import math
from collections.abc import Sequence, Sized
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from grader.kind_settings import (
    AnswerKind,
    ChoiceSettings,
    MeaningSettings,
    Settings,
    SettingsError,
    from_json,
)
from grader.kinds.marking import validate
from grader.kinds.suggestion import suggest
from grader.text.languages import primary_language
from grader.types import MAX_TEXT_LENGTH
from lti_app.core.errors import BadField
from lti_app.core.form_input import checked_text
from lti_app.core.formatting import counted
from lti_app.models import BankQuestion, Question
from lti_app.models.quizzes import StoredIdea, StoredWrongAnswer, key_of

MAX_PASSAGE_LENGTH = 100_000
MAX_TITLE_LENGTH = 255
MIN_POINTS, MAX_POINTS = 0.01, 1000
MAX_REFERENCES = 50
MAX_IDEAS = 20
MAX_WRONG_ANSWERS = 100
# The prompts of the other kinds hold their answers' words by design, which the question check
# would call a fault.
CHECKED_KINDS = (AnswerKind.MEANING, AnswerKind.OPEN, AnswerKind.NUMBER, AnswerKind.LIST)
# Three shares of 33% are meant as thirds.
_SHARE_TOLERANCE = 0.0201
_STEP_TOLERANCE = 0.004


@dataclass(frozen=True)
class QuestionValues:
    prompt: str
    references: Sequence[str]
    points: float = 1.0
    ideas: Sequence[StoredIdea] = ()
    wrong_answers: Sequence[StoredWrongAnswer] = ()
    hint: str = ""
    step: float | None = None
    strictness: float = 0.0
    passage: str = ""
    shows_passage: bool = False
    marking_notes: str = ""
    # As a wording stores it. If it is to be suggested, `checked` fills it in.
    answer_kind: dict[str, Any] | None = None
    kind_is_suggested: bool = False
    answer_language: str | None = None
    formats_passage: bool = False
    keeps_order: bool = False

    @property
    def kind_settings(self) -> Settings:
        return from_json(self.answer_kind) if self.answer_kind else MeaningSettings()

    @classmethod
    def of(cls, question: Question | BankQuestion) -> "QuestionValues":
        names = [field.name for field in fields(cls) if field.name != "points"]
        wording = question.wording
        return cls(points=question.points, **{name: getattr(wording, name) for name in names})

    def with_passage_of(self, other: "QuestionValues") -> "QuestionValues":
        return replace(
            self,
            passage=other.passage,
            shows_passage=other.shows_passage,
            formats_passage=other.formats_passage,
        )

    def wording_columns(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "points"}

    def has_wording_of(self, other: "QuestionValues") -> bool:
        """Whether the two differ only in points, or in digits of a share that no form shows."""
        shares = [[idea["share"] for idea in values.ideas] for values in (self, other)]
        return self._without_shares() == other._without_shares() and all(
            math.isclose(mine, theirs, abs_tol=0.0005) for mine, theirs in zip(*shares, strict=True)
        )

    def _without_shares(self) -> dict[str, Any]:
        ideas = [{**idea, "share": None, "key": key_of(idea)} for idea in self.ideas]
        wrong = [{**answer, "key": key_of(answer)} for answer in self.wrong_answers]
        return self.wording_columns() | {"ideas": ideas, "wrong_answers": wrong}


def checked(values: QuestionValues) -> QuestionValues:
    """The values as they are stored, or a refusal that names what is wrong."""
    prompt = checked_text(values.prompt, "The prompt", "prompt")
    if not prompt:
        raise BadField("Write the question's prompt.", "prompt")
    references = checked_references(values.references)
    if not MIN_POINTS <= values.points <= MAX_POINTS:
        raise BadField(f"Points must be from {MIN_POINTS} to {MAX_POINTS:,}.", "points")
    if values.step is not None and not 0.01 <= values.step <= 1:
        raise BadField("The step must be from a hundredth of the points to all of them.", "step")
    if not -1 <= values.strictness <= 1:
        raise BadField("Strictness must be from -1 (lenient) to 1 (strict).", "strictness")
    passage = checked_text(values.passage, "The passage", "passage", limit=MAX_PASSAGE_LENGTH)
    return replace(
        values,
        prompt=prompt,
        references=references,
        ideas=_checked_ideas(values.ideas),
        wrong_answers=_checked_wrong_answers(values.wrong_answers),
        hint=checked_text(values.hint, "The hint", "hint"),
        passage=passage,
        shows_passage=values.shows_passage and bool(passage),
        formats_passage=values.formats_passage and bool(passage),
        marking_notes=checked_text(values.marking_notes, "The note for markers", "marking_notes"),
        answer_kind=stored_kind(_checked_kind(values, prompt, references)),
        answer_language=_checked_language(values.answer_language),
    )


def _checked_language(tag: str | None) -> str | None:
    try:
        return primary_language(tag) if tag else None
    except ValueError as error:
        raise BadField(str(error), "answer_language") from None


def stored_kind(settings: Settings | None) -> dict[str, Any] | None:
    """The settings as they come back from the database, so that the two compare equal."""
    if settings is None or settings == MeaningSettings():
        return None
    stored: dict[str, Any] = json.loads(json.dumps(settings.to_json()))
    return stored


def as_bad_field(error: SettingsError, kind: AnswerKind) -> BadField:
    names = {"references": "reference", "options": "option_text"}
    return BadField(str(error), names.get(error.field, f"{kind}_{error.field}"))


def check_parsable(kind: AnswerKind, references: Sequence[str]) -> None:
    """These kinds' references are parsed while a page waits. Code is parsed only by a worker."""
    length = sum(map(len, references))
    if kind.is_final and kind is not AnswerKind.CODE and length > MAX_TEXT_LENGTH:
        raise BadField(
            f"The references have {length:,} characters in all, and the limit for this answer "
            f"kind is {MAX_TEXT_LENGTH:,}.",
            "reference",
        )


def _checked_kind(values: QuestionValues, prompt: str, references: Sequence[str]) -> Settings:
    if values.kind_is_suggested:
        return suggest(prompt, references)
    settings = values.kind_settings
    check_parsable(settings.kind, references)
    try:
        validate(settings, prompt, references)
    except SettingsError as error:
        raise as_bad_field(error, settings.kind) from None
    if isinstance(settings, ChoiceSettings):
        # A student who ticks them all gives this answer.
        every = "\n".join(option.text for option in settings.options)
        checked_text(every, "The text of all the options", "option_text")
    return settings


def step_warning(ideas: Sequence[StoredIdea], step: float | None, points: float) -> str:
    """What to tell an author whose ideas may not earn what they expect."""
    if (total := sum(idea["share"] for idea in ideas)) > 1 + _SHARE_TOLERANCE:
        return f"The ideas add up to {total:.0%}, so some of them are enough for full marks."
    if not step or len(ideas) < 2:
        return ""
    for number, idea in enumerate(ideas, 1):
        if abs(math.remainder(idea["share"], step)) > _STEP_TOLERANCE:
            return (
                f"The step does not follow the ideas' shares. Marks move in steps of "
                f"{counted(step * points, 'point')}, so idea {number} cannot earn its "
                f"{counted(idea['share'] * points, 'point')}. The automatic step follows them."
            )
    return ""


def checked_title(title: str) -> str:
    title = checked_text(" ".join(title.split()), "The title", "title", limit=MAX_TITLE_LENGTH)
    if not title:
        raise BadField("Give the quiz a title.", "title")
    return title


def checked_references(references: Sequence[str]) -> list[str]:
    texts = [
        checked_text(text, f"Reference {index + 1}", "reference", index)
        for index, text in enumerate(references)
    ]
    distinct = list(dict.fromkeys(filter(None, texts)))
    if not distinct:
        raise BadField("Write a reference: an answer that you would give full marks.", "reference")
    _check_count(distinct, MAX_REFERENCES, "references", "reference")
    return distinct


def _checked_ideas(ideas: Sequence[StoredIdea]) -> list[StoredIdea]:
    _check_count(ideas, MAX_IDEAS, "ideas", "idea_text")
    total = sum(idea["share"] for idea in ideas)
    kept: list[StoredIdea] = []
    for index, idea in enumerate(ideas):
        name = f"Idea {index + 1}"
        text = checked_text(idea["text"], name, "idea_text", index)
        if not text:
            raise BadField(f"{name} has no text.", "idea_text", index)
        if any(text == earlier["text"] for earlier in kept):
            raise BadField(f"{name} repeats an earlier idea.", "idea_text", index)
        if not 0 < idea["share"] <= 1 + _SHARE_TOLERANCE:
            message = f"{name} needs a share of the points above 0%, and at most 100%."
            raise BadField(message, "idea_share", index)
        hint = checked_text(idea["hint"], f"{name}'s hint", "idea_hint", index)
        kept.append({**idea, "text": text, "hint": hint})
    if kept and total < 1 - _SHARE_TOLERANCE:
        message = f"The ideas' shares add up to {total:.0%}, and must add up to at least 100%."
        raise BadField(message, "idea_share")
    for idea in kept if abs(total - 1) <= _SHARE_TOLERANCE else ():
        idea["share"] /= total
    return kept


def _checked_wrong_answers(answers: Sequence[StoredWrongAnswer]) -> list[StoredWrongAnswer]:
    _check_count(answers, MAX_WRONG_ANSWERS, "known wrong answers", "wrong_text")
    kept: list[StoredWrongAnswer] = []
    for index, answer in enumerate(answers):
        name = f"Wrong answer {index + 1}"
        text = checked_text(answer["text"], name, "wrong_text", index)
        if not text:
            raise BadField(f"{name} has no text.", "wrong_text", index)
        feedback = checked_text(answer["feedback"], f"{name}'s feedback", "wrong_feedback", index)
        for field, share in (("penalty", answer.get("penalty")), ("cap", answer.get("cap"))):
            if not 0 <= (share or 0) <= 1:
                raise BadField(
                    f"{name}'s {field} must be from 0% to 100%.", f"wrong_{field}", index
                )
        kept.append({**answer, "text": text, "feedback": feedback})
        if not answer.get("penalty"):
            kept[-1].pop("penalty", None)
    return kept


def _check_count(items: Sized, limit: int, plural: str, field: str) -> None:
    if len(items) > limit:
        raise BadField(f"A question can have at most {limit} {plural}.", field, limit)

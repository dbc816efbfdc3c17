"""A question in a preview, as the teacher has left its fields."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from werkzeug.datastructures import MultiDict

from grader.kind_settings import from_json
from grader.kinds.suggestion import suggest
from grader.types import MAX_TEXT_LENGTH, WrongAnswer
from lti_app.core.errors import BadField, Refusal
from lti_app.core.form_input import parse_number
from lti_app.files.questions.types import ImportedQuestion
from lti_app.files.spreadsheet import format_number
from lti_app.models.quizzes import StoredWrongAnswer
from lti_app.quizzes.questions import MAX_QUESTIONS
from lti_app.quizzes.values import QuestionValues, checked, stored_kind

_AS_IN_THE_FILE = (
    *("answer_language", "hint", "step", "strictness", "keeps_order"),
    *("passage", "shows_passage", "formats_passage"),
)


@dataclass
class Candidate:
    # Its place in the file, from 1.
    number: int
    is_chosen: bool
    prompt: str
    references: Sequence[str]
    points: str
    # All else that a file of questions said of it.
    source: ImportedQuestion = field(default_factory=lambda: ImportedQuestion("", ""))
    # The quiz's question to mark these answers as, instead of making one.
    question_id: int | None = None
    problem: BadField | None = field(default=None, compare=False)

    def as_typed(self, form: "MultiDict[str, str]") -> "Candidate":
        return replace(
            self,
            is_chosen=f"chosen-{self.number}" in form,
            prompt=form.get(f"prompt-{self.number}", ""),
            references=form.getlist(f"reference-{self.number}"),
            points=form.get(f"points-{self.number}", ""),
            question_id=form.get(f"question-{self.number}", type=int),
        )

    def values(self) -> QuestionValues:
        points, source = parse_number(self.points), self.source
        settings = from_json(source.kind_settings) if source.kind_settings else None
        if source.answer_kind and not settings:
            settings = suggest(self.prompt, self.references, source.answer_kind)
        return QuestionValues(
            self.prompt,
            self.references,
            math.nan if points is None else points,
            ideas=[
                {"text": text, "share": share, "hint": hint} for text, share, hint in source.ideas
            ],
            wrong_answers=[_stored(each) for each in source.wrong_answers],
            marking_notes=source.grader_notes[:MAX_TEXT_LENGTH],
            answer_kind=stored_kind(settings),
            kind_is_suggested=settings is None,
            **{name: getattr(source, name) for name in _AS_IN_THE_FILE},
        )


def _stored(wrong: WrongAnswer) -> StoredWrongAnswer:
    stored = StoredWrongAnswer(text=wrong.text, feedback=wrong.feedback, penalty=wrong.penalty)
    return stored if wrong.cap is None else {**stored, "cap": wrong.cap}


def points_text(points: float | None) -> str:
    return format_number(points or 1)


def check_candidates(
    candidates: Sequence[Candidate], questions_before: int | None
) -> list[Candidate]:
    """The chosen candidates; or a refusal, after noting on each candidate what is wrong with it.

    `questions_before` is how many the quiz has, or None if they are for the bank.
    """
    chosen = [candidate for candidate in candidates if candidate.is_chosen]
    if not chosen:
        raise Refusal("Choose at least one question.")
    new = [candidate for candidate in chosen if candidate.question_id is None]
    if questions_before is not None and (excess := questions_before + len(new) - MAX_QUESTIONS) > 0:
        raise Refusal(f"A quiz can have at most {MAX_QUESTIONS} questions. Choose {excess} fewer.")
    for candidate in new:
        try:
            checked(candidate.values())
        except BadField as problem:
            candidate.problem = candidate.problem or problem
    if faulty := [str(candidate.number) for candidate in chosen if candidate.problem]:
        which = f"question {faulty[0]}" if len(faulty) == 1 else f"questions {', '.join(faulty)}"
        raise Refusal(f"Nothing has been imported yet. Look again at {which}.")
    return chosen

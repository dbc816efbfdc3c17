"""A question in a preview, as the teacher has left its fields."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from werkzeug.datastructures import MultiDict

from grader.kinds.suggestion import suggest
from lti_app.core.errors import Refusal
from lti_app.core.form_input import parse_number
from lti_app.files.spreadsheet import format_number
from lti_app.models.quizzes import StoredWrongAnswer
from lti_app.quizzes.questions import MAX_QUESTIONS
from lti_app.quizzes.values import BadField, QuestionValues, checked, stored_kind


@dataclass
class QuestionDraft:
    # Its place in the file, from 1.
    number: int
    is_chosen: bool
    prompt: str
    references: Sequence[str]
    points: str
    wrong_answers: Sequence[StoredWrongAnswer] = ()
    answer_kind: str | None = None
    answer_language: str | None = None
    marking_notes: str = ""
    # The quiz's question to mark these answers as, instead of making one.
    question_id: int | None = None
    problem: BadField | None = field(default=None, compare=False)

    def as_typed(self, form: "MultiDict[str, str]") -> "QuestionDraft":
        return replace(
            self,
            is_chosen=f"chosen-{self.number}" in form,
            prompt=form.get(f"prompt-{self.number}", ""),
            references=form.getlist(f"reference-{self.number}"),
            points=form.get(f"points-{self.number}", ""),
            question_id=form.get(f"question-{self.number}", type=int),
        )

    def values(self) -> QuestionValues:
        points = parse_number(self.points)
        kind = self.answer_kind
        return QuestionValues(
            self.prompt,
            self.references,
            math.nan if points is None else points,
            wrong_answers=self.wrong_answers,
            marking_notes=self.marking_notes,
            answer_kind=stored_kind(suggest(self.prompt, self.references, kind)) if kind else None,
            kind_is_suggested=not kind,
            answer_language=self.answer_language,
        )


def points_text(points: float | None) -> str:
    return format_number(points or 1)


def check_drafts(drafts: Sequence[QuestionDraft], questions_before: int) -> list[QuestionDraft]:
    """The chosen drafts; or a refusal, after noting on each draft what is wrong with it."""
    chosen = [draft for draft in drafts if draft.is_chosen]
    if not chosen:
        raise Refusal("Choose at least one question.")
    new = [draft for draft in chosen if draft.question_id is None]
    if (excess := questions_before + len(new) - MAX_QUESTIONS) > 0:
        raise Refusal(f"A quiz can have at most {MAX_QUESTIONS} questions. Choose {excess} fewer.")
    for draft in new:
        try:
            checked(draft.values())
        except BadField as problem:
            draft.problem = draft.problem or problem
    if faulty := [str(draft.number) for draft in chosen if draft.problem]:
        which = f"question {faulty[0]}" if len(faulty) == 1 else f"questions {', '.join(faulty)}"
        raise Refusal(f"Nothing has been imported yet. Look again at {which}.")
    return chosen

"""What is on a student's page: the questions as they saw them, and what they typed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from sqlalchemy import bindparam, inspect, select
from sqlalchemy.orm import Session, joinedload
from werkzeug.datastructures import MultiDict

from grader.kind_settings import ChoiceSettings
from grader.types import MAX_TEXT_LENGTH
from lti_app.core.form_input import as_typed
from lti_app.db.rows import get_or_create
from lti_app.models import Attempt, Draft, Participant, Question, Quiz, Scoring, Wording

_ANSWER_FIELD = re.compile(r"answer-([0-9]{1,9})")
# Built once, as that takes longer than running them.
_QUIZ = (
    select(Quiz)
    .filter_by(id=bindparam("id"))
    .options(joinedload(Quiz.questions).joinedload(Question.wordings), joinedload(Quiz.group_terms))
)
_PARTICIPANT = (
    select(Participant)
    .filter_by(quiz_id=bindparam("quiz_id"), student_id=bindparam("student_id"))
    .options(joinedload(Participant.attempts).joinedload(Attempt.answers))
)


@dataclass(frozen=True)
class AnswerForm:
    # The attempt that the page was opened for. Sending it twice therefore makes one attempt.
    number: int
    # By question id.
    texts: dict[str, str]
    worded_at: datetime
    # The revision of the draft that the text grew from, and the edits made on this page since.
    revision: int
    page_key: str
    edits: int
    # Dates are held against this, so that waiting for a thread or a lock makes nobody late.
    arrived_at: datetime

    @property
    def too_long(self) -> list[str]:
        return [key for key, text in self.texts.items() if len(text) > MAX_TEXT_LENGTH]

    def is_behind(self, draft: Draft) -> bool:
        """Whether another page has saved text that this one has neither seen nor typed."""
        return (
            draft.page_key != self.page_key
            and draft.revision != self.revision
            and any(text != self.texts.get(key, text) for key, text in draft.texts.items())
        )


def read_answer_form(
    form: "MultiDict[str, str]", launched_at: datetime, arrived_at: datetime
) -> AnswerForm:
    def count(name: str) -> int:
        value = form.get(name, "")
        return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else 0

    try:
        # No page is older than its launch, so nobody can claim not to have been asked a question.
        worded_at = max(datetime.fromisoformat(form.get("worded_at", "")), launched_at)
    except (ValueError, TypeError):
        worded_at = launched_at
    return AnswerForm(
        number=count("number"),
        texts={
            # Each option that is chosen comes as a value of its own.
            field[1]: as_typed("\n".join(filter(None, texts)))
            for name, texts in form.lists()
            if (field := _ANSWER_FIELD.fullmatch(name))
        },
        worded_at=worded_at,
        revision=count("revision"),
        page_key=as_typed(form.get("page_key", ""))[:40],
        edits=count("edits"),
        arrived_at=arrived_at,
    )


def load_questions(session: Session, quiz: Quiz) -> list[Question]:
    """The quiz's questions, with all their wordings fetched at once."""
    # Reading an expired quiz's id would take a query of its own.
    (quiz_id,) = inspect(quiz).identity or ()
    return session.scalars(_QUIZ, {"id": quiz_id}).unique().one().questions


def load_participant(session: Session, quiz_id: int, student_id: int) -> Participant:
    """The student in the quiz, with all their attempts and answers fetched at once."""
    key = {"quiz_id": quiz_id, "student_id": student_id}
    participant = session.scalars(_PARTICIPANT, key).unique().one_or_none()
    return participant or get_or_create(session, Participant, **key)


def pair_with_wordings(
    questions: list[Question], texts: Mapping[str, str], worded_at: datetime
) -> list[tuple[Wording, str]]:
    """Each question that was on the page, as it was worded there, with its answer."""
    pairs = []
    for question in questions:
        seen = [wording for wording in question.wordings if wording.created_at <= worded_at]
        text = texts.get(str(question.id))
        if seen and (text is not None or question.scoring is not Scoring.DROPPED):
            pairs.append((seen[-1], text or ""))
    return pairs


def reworded(
    questions: list[Question], texts: Mapping[str, str], worded_at: datetime
) -> dict[int, Wording]:
    """By question id, the wording that each text was typed for, if students now see another."""
    current = {question.id: _as_shown(question.wording) for question in questions}
    return {
        wording.question_id: wording
        for wording, text in pair_with_wordings(questions, texts, worded_at)
        if text.strip() and _as_shown(wording) != current[wording.question_id]
    }


def reworded_at(question: Question) -> datetime | None:
    """When the question last changed in a way that students can see."""
    edits = pairwise(question.wordings)
    times = (new.created_at for old, new in edits if _as_shown(old) != _as_shown(new))
    return max(times, default=None)


def _as_shown(wording: Wording) -> tuple[object, ...]:
    settings = wording.kind_settings
    is_several = isinstance(settings, ChoiceSettings) and settings.several
    return wording.prompt, wording.shown_passage, list(wording.options), is_several

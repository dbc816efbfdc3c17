"""Turns a student's page into an attempt."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from uuid import uuid4

from flask_babel import _
from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from grader.types import MAX_TEXT_LENGTH
from lti_app.attempts.answer_form import (
    AnswerForm,
    load_participant,
    load_questions,
    pair_with_wordings,
)
from lti_app.attempts.draws import asked, in_draw, new_draw, varies
from lti_app.core.clock import now
from lti_app.core.errors import Conflict, Refusal, TooMany
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.grades.attempts import add_attempt, replace_answers
from lti_app.grades.history import record
from lti_app.grades.numbering import next_number
from lti_app.grades.terms import why_closed
from lti_app.models import AnswerTry, Attempt, Draft, Participant, Quiz, Wording
from lti_app.web.filters import number

MAX_SUBMISSIONS_A_MINUTE = 30


class TooLong(Refusal):
    pass


class HasBlanks(Refusal):
    status = 422


class DraftIsNewer(Conflict):
    def __init__(self, draft: Draft) -> None:
        super().__init__(_("A different draft was saved from another tab or device."))
        self.texts, self.revision = draft.texts, draft.revision


def submit(
    session: Session,
    actor: Actor,
    quiz: Quiz,
    answer_form: AnswerForm,
    *,
    allow_blanks: bool = False,
) -> Attempt:
    """Store the form as an attempt, or return the attempt that it has already become."""
    actor.require(Permission.TAKE)
    for text in answer_form.texts.values():
        check_length(text)
    if not answer_form.number:
        raise Refusal(_("The form arrived incomplete. Please submit it again."))

    quiz_id, student_id = quiz.id, actor.person.id
    lock_quiz(session, quiz_id)
    questions = load_questions(session, quiz)
    participant = load_participant(session, quiz_id, student_id)
    if sent := submitted_as(participant, answer_form):
        if has_same_texts(sent, answer_form.texts):
            return sent
        raise Conflict(
            _(
                "Attempt %(number)s was already submitted, with different answers.",
                number=sent.number,
            )
        )
    if reason := why_closed(participant, answer_form.arrived_at):
        if (made := attempt_from_draft(participant)) and has_same_texts(made, answer_form.texts):
            return made
        raise Conflict(reason)
    _check_rate(session, student_id)
    if (draft := current_draft(session, participant)) and answer_form.is_behind(draft):
        if not why_closed(participant):
            raise DraftIsNewer(draft)
        # It is too late to ask which they meant, and this is the one that they submitted.
        other = " / ".join(draft.texts.values())
        record(session, participant, f"Another tab or device had a different draft: {other}")

    fix_draw(session, participant)
    questions = in_draw(questions, participant.draw)
    answers = pair_with_wordings(questions, answer_form.texts, answer_form.worded_at)
    texts = {wording.question_id: text for wording, text in answers}
    numbers = {question.id: n for n, question in enumerate(asked(questions), 1)}
    if added := [
        n for key, n in numbers.items() if key not in texts or str(key) not in answer_form.texts
    ]:
        raise Conflict(
            _("Your teacher added %(questions)s while you were working.", questions=_name(added))
        )
    if not allow_blanks and (blank := [n for key, n in numbers.items() if not texts[key].strip()]):
        raise HasBlanks(
            _(
                "You have not answered %(questions)s. An empty answer gets no credit.",
                questions=_name(blank),
            )
        )
    return store(session, participant, answers, answer_form.arrived_at)


def check_length(text: str) -> None:
    if len(text) > MAX_TEXT_LENGTH:
        limit = number(MAX_TEXT_LENGTH)
        raise TooLong(_("An answer can have at most %(limit)s characters.", limit=limit))


def store(
    session: Session,
    participant: Participant,
    answers: list[tuple[Wording, str]],
    submitted_at: datetime,
    *,
    in_background: bool = False,
) -> Attempt:
    """Submit the student's next attempt in place of their draft. The caller holds the lock."""
    # First, so that a save that is under way waits, and then finds its attempt submitted.
    session.execute(delete(Draft).filter_by(participant_id=participant.id))
    if attempt := attempt_from_draft(participant):
        taken = "when the time ran out" if attempt.timed_out else "at the lock"
        attempt.from_draft = attempt.timed_out = False
        replace_answers(session, attempt, answers, submitted_at, in_background=in_background)
        line = f"Attempt {attempt.number} submitted, in place of the draft taken {taken}"
        if attempt.references_seen_at and attempt.references_seen_at < submitted_at:
            line += ", after the student was shown the references"
        record(session, participant, line)
    else:
        attempt = add_attempt(
            session,
            participant,
            answers,
            submission_key=uuid4().hex,
            submitted_at=submitted_at,
            in_background=in_background,
        )
    note_order(attempt, answers)
    end_attempt(session, participant)
    return attempt


def note_order(attempt: Attempt, answers: list[tuple[Wording, str]]) -> None:
    if attempt.participant.draw:
        attempt.question_ids = [wording.question_id for wording, _text in answers]


def end_attempt(session: Session, participant: Participant) -> None:
    """Forget all that belonged to the attempt in hand."""
    for model in (Draft, AnswerTry):
        session.execute(delete(model).filter_by(participant_id=participant.id))
    participant.draw = participant.started_at = participant.stopped_at = None


def lacks_draw(participant: Participant) -> bool:
    if participant.draw is None:
        return varies(participant.quiz)
    # A teacher can remove or drop every question that was drawn.
    return not asked(in_draw(participant.quiz.questions, participant.draw))


def fix_draw(session: Session, participant: Participant) -> None:
    """Draw the attempt in hand, if it is still to be drawn. The caller holds the lock."""
    if lacks_draw(participant):
        texts = saved_texts(participant, current_draft(session, participant))
        shown = map(int, texts) if any(map(str.strip, texts.values())) else ()
        participant.draw = new_draw(participant.quiz, set(shown))


def saved_texts(participant: Participant, draft: Draft | None) -> dict[str, str]:
    """What the student carries on from, by question id."""
    attempt = attempt_from_draft(participant)
    return (texts_of(attempt) if attempt else {}) | (draft.texts if draft else {})


def attempt_from_draft(participant: Participant) -> Attempt | None:
    """What the lock made of the draft that the student is working on."""
    attempts = participant.attempts
    return attempts[-1] if attempts and attempts[-1].from_draft else None


def submitted_as(participant: Participant, answer_form: AnswerForm) -> Attempt | None:
    """The attempt that has ended the one this form was opened for."""
    ended = (each for each in participant.attempts if not each.from_draft)
    return next((each for each in ended if each.number >= answer_form.number), None)


def current_draft(session: Session, participant: Participant) -> Draft | None:
    query = select(Draft).filter_by(participant_id=participant.id, number=next_number(participant))
    return session.scalar(query)


def texts_of(attempt: Attempt) -> dict[str, str]:
    return {str(answer.question_id): answer.text for answer in attempt.answers}


def has_same_texts(attempt: Attempt, texts: Mapping[str, str]) -> bool:
    stored = texts_of(attempt)
    questions = {str(q.id) for q in attempt.quiz.questions if not q.pool or str(q.id) in stored}
    return all(stored.get(key, "") == text for key, text in texts.items() if key in questions)


def _check_rate(session: Session, student_id: int) -> None:
    recent = session.scalars(
        select(func.count(Attempt.id))
        .join(Attempt.participant)
        .where(Participant.student_id == student_id)
        .where(Attempt.submitted_at.between(now() - timedelta(minutes=1), now()))
    ).one()
    if recent >= MAX_SUBMISSIONS_A_MINUTE:
        raise TooMany(
            _(
                "You can submit at most %(limit)s times a minute. Wait a moment and try again.",
                limit=MAX_SUBMISSIONS_A_MINUTE,
            )
        )


def _name(numbers: list[int]) -> str:
    """As in "question 2" and "questions 1, 2 and 4"."""
    *others, last = map(str, numbers)
    if not others:
        return str(_("question %(number)s", number=last))
    return str(_("questions %(others)s and %(last)s", others=", ".join(others), last=last))

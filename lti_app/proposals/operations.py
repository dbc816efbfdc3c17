"""Asking for a proposal, and adding the parts of it that an author accepts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.errors import Conflict, Refusal
from lti_app.db.actor import Actor
from lti_app.db.queue import Queue, wake
from lti_app.models import Proposal, Question
from lti_app.models.quizzes import StoredIdea, StoredWrongAnswer
from lti_app.quizzes.questions import edit_question, lock_question, version_of
from lti_app.quizzes.values import QuestionValues

# By section of a proposal, its items as the author has edited them.
Items = Mapping[str, Sequence[Mapping[str, str]]]


def proposal_for(session: Session, question: Question) -> Proposal | None:
    """None once the question has been edited since."""
    key = {"question_id": question.id, "wording_id": question.wording.id}
    return session.scalar(select(Proposal).filter_by(**key))


def request_proposal(session: Session, actor: Actor, question: Question) -> None:
    lock_question(session, actor, question)
    if question.wording.kind.is_final:
        raise Refusal("The second reader drafts only for questions that are marked by meaning.")
    if (earlier := proposal_for(session, question)) and earlier.due_at:
        return
    session.execute(delete(Proposal).filter_by(question_id=question.id))
    session.add(Proposal(question_id=question.id, wording_id=question.wording.id, due_at=now()))
    wake(session, Queue.OPINIONS)


def accept(session: Session, actor: Actor, question: Question, items: Items, *, seen: str) -> None:
    lock_question(session, actor, question)
    if seen != version_of(question):
        raise Conflict(
            "This question has been changed since these were drafted, so nothing was added. "
            "Copy what you want to keep into it."
        )
    if not any(items.values()):
        raise Refusal("Tick what you want to add.")
    values = QuestionValues.of(question)
    hints = {item["text"]: item["hint"] for item in items["hints"]}
    ideas: list[StoredIdea] = [
        {**i, "hint": hints.get(i["text"], i["hint"])} for i in values.ideas
    ] or [
        StoredIdea(text=item["text"], share=1 / len(items["ideas"]), hint=item["hint"])
        for item in items["ideas"]
    ]
    mistakes = [
        StoredWrongAnswer(text=m["text"], feedback=m["feedback"]) for m in items["mistakes"]
    ]
    values = replace(
        values,
        ideas=ideas,
        references=[*values.references, *(item["text"] for item in items["references"])],
        wrong_answers=[*values.wrong_answers, *mistakes],
    )
    edit_question(session, actor, question, values, seen=seen)
    session.execute(delete(Proposal).filter_by(question_id=question.id))

"""Has the second reader draft what a question lacks. No student's answer is sent."""

from typing import Any

from pydantic import create_model

from lti_app.core.settings import ReaderSettings
from lti_app.db.database import Database
from lti_app.grades.opinions import briefing
from lti_app.models import Proposal, Wording
from lti_app.second_reader.client import Client, Shape, client_for
from lti_app.second_reader.dispatch import claim, fulfil

MAX_IDEAS, MAX_REFERENCES, MAX_MISTAKES = 4, 3, 3
MAX_CHARACTERS = 1_000

INSTRUCTIONS = """\
You help a teacher to finish a short-answer question, which you are given as JSON. Each of its \
references is an answer that would get full marks. Write briefly, in the question's language and \
at its level, and repeat nothing that the teacher already has.

{ideas}
A hint is shown to a student who missed its idea. It points the way, and never gives the idea away.
reference_1 and so on: other answers that deserve full marks, as a student might word them.
mistake_1 and so on: wrong answers that students are likely to give, each with one sentence of \
feedback that does not give away the right answer.
Give "" for any that you do not need."""
NEW_IDEAS = """\
idea_1 and so on: the separate things that a full answer says, each a sentence that stands alone, \
with a hint. Many questions have only one or two."""
HINTS_ONLY = "hint_1 and so on: a hint for each of the teacher's ideas, in their order."


class DraftedIdea(Shape):
    text: str
    hint: str


class DraftedMistake(Shape):
    text: str
    feedback: str


def propose_next(database: Database, reader: ReaderSettings) -> bool:
    """Fill in one proposal. Returns whether any was due."""
    with database() as session:
        lease = claim(session, reader, Proposal)
        if lease is None:
            return False
        wording = lease.row.wording
        fulfil(session, lease, lambda: {"drafted": propose(client_for(reader), wording)})
    return True


def propose(client: Client, wording: Wording) -> dict[str, Any]:
    """A question that has ideas keeps them and their shares, and is offered hints for them."""
    # Numbered fields, as not every server can limit a list, and a small model may never end one.
    hints = _numbered("hint", len(wording.ideas), str)
    ideas = _numbered("idea", 0 if hints else MAX_IDEAS, DraftedIdea)
    references = _numbered("reference", MAX_REFERENCES, str)
    mistakes = _numbered("mistake", MAX_MISTAKES, DraftedMistake)
    shape = create_model("Draft", __base__=Shape, **hints, **ideas, **references, **mistakes)
    instructions = INSTRUCTIONS.format(ideas=HINTS_ONLY if hints else NEW_IDEAS)
    reply = client.ask(instructions, briefing(wording), shape).model_dump()

    return {
        "ideas": _new([reply[key] for key in ideas], []),
        "hints": [
            {"text": idea["text"], "hint": _tidy(reply[key])}
            for key, idea in zip(hints, wording.ideas, strict=True)
            if _tidy(reply[key]) and not idea["hint"]
        ],
        "references": _new([{"text": reply[key]} for key in references], wording.references),
        "mistakes": _new([reply[k] for k in mistakes], [w["text"] for w in wording.wrong_answers]),
    }


def _numbered(name: str, count: int, kind: type) -> dict[str, Any]:
    return {f"{name}_{number}": kind for number in range(1, count + 1)}


def _new(items: list[dict[str, str]], known: list[str]) -> list[dict[str, str]]:
    tidied = ({name: _tidy(text) for name, text in item.items()} for item in items)
    distinct = {item["text"]: item for item in tidied if item["text"] not in ["", *known]}
    return list(distinct.values())


def _tidy(text: str) -> str:
    return text.replace("\0", "").strip()[:MAX_CHARACTERS]

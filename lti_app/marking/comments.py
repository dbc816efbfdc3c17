"""Reusable comments: every line that markers have written on a question's answers."""

from collections import Counter
from typing import Any

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from grader.text.tokenising import STOP_WORDS
from grader.text.words import words_of
from lti_app.grades.rubrics import Rubric, suggested_keys, ticked_keys
from lti_app.models import Answer, Mark, Question

MAX_OFFERED, MAX_SUGGESTED = 15, 3
# Two answers are alike if they share this much of what they add to the prompt and references.
_MIN_SHARED_WORDS = 0.4


def reusable_comments(session: Session, question: Question) -> list[str]:
    """The commonest, in the order they were first written, so that each keeps its key."""
    comments = session.scalars(_commented(question, Mark.comment))
    uses = Counter(line for text in comments for line in _lines(text))
    # Of those used equally often the newest stay, or a new comment could never be reused.
    offered = sorted(uses, key=uses.__getitem__)[-MAX_OFFERED:]
    return [line for line in uses if line in offered]


def comments_on_like_answers(session: Session, answer: Answer) -> list[str]:
    """What markers wrote on answers that went wrong as this one seems to, the most alike first.

    They are only offered: a student sees none that a marker did not give them.
    """
    wording = answer.question.wording
    rubric, suggested = Rubric.of(wording), suggested_keys(answer.latest) if answer.latest else ()
    mistakes = {item.key for item in rubric.mistakes if item.key in suggested} if rubric else set()
    expected = STOP_WORDS | set(words_of(" ".join([wording.prompt, *wording.references])))
    own = set(words_of(answer.text)) - expected
    likeness: dict[str, float] = {}
    rows = _commented(answer.question, Mark.comment, Mark.ticks, Answer.text, Answer.group)
    for row in session.execute(rows.where(Mark.share < 1, Answer.id != answer.id)):
        theirs = set(words_of(row.text)) - expected
        is_same_group = row.group is not None and row.group == answer.group
        is_same = is_same_group or mistakes & ticked_keys(row.ticks)
        shared = 1.0 if is_same else 2 * len(own & theirs) / max(len(own) + len(theirs), 1)
        for line in _lines(row.comment) if shared >= _MIN_SHARED_WORDS else ():
            likeness[line] = max(likeness.get(line, 0), shared)
    return sorted(likeness, key=lambda line: -likeness[line])[:MAX_SUGGESTED]


def _commented(question: Question, *columns: Any) -> Select[*tuple[Any, ...]]:
    return (
        select(*columns)
        .select_from(Answer)
        .join(Answer.mark)
        .where(Answer.question_id == question.id, Mark.comment != "")
        .where(Mark.source_id.is_(None), ~Mark.personal)
        .order_by(Mark.id)
    )


def _lines(comment: str) -> list[str]:
    return list(filter(None, map(str.strip, comment.split("\n"))))

"""Between a question's values and the fields of its form."""

from collections.abc import Sequence
from itertools import zip_longest

from werkzeug.datastructures import MultiDict

from grader.types import Idea
from lti_app.core.form_input import (
    Fields,
    fingerprint,
    number_text,
    percentage_text,
    read_number,
    read_percentage,
)
from lti_app.models.quizzes import StoredIdea, StoredWrongAnswer, key_of
from lti_app.quizzes.kind_fields import default_fields, put_settings, read_kind
from lti_app.quizzes.values import QuestionValues, stored_kind

_IDEA = ("idea_text", "idea_share", "idea_hint", "idea_key")
_WRONG_ANSWER = ("wrong_text", "wrong_feedback", "wrong_penalty", "wrong_cap", "wrong_key")


def fields_of(values: QuestionValues) -> Fields:
    form = MultiDict(
        {
            **default_fields(),
            "seen": fingerprint(values),
            "prompt": values.prompt,
            "reference": list(values.references),
            "points": number_text(values.points),
            "idea_text": [idea["text"] for idea in values.ideas],
            "idea_share": _percentages([idea["share"] for idea in values.ideas]),
            "idea_hint": [idea["hint"] for idea in values.ideas],
            "idea_key": [key_of(idea) for idea in values.ideas],
            "wrong_key": [key_of(wrong) for wrong in values.wrong_answers],
            "wrong_penalty": [
                percentage_text(wrong.get("penalty")) for wrong in values.wrong_answers
            ],
            "wrong_cap": [percentage_text(wrong.get("cap")) for wrong in values.wrong_answers],
            "wrong_text": [wrong["text"] for wrong in values.wrong_answers],
            "wrong_feedback": [wrong["feedback"] for wrong in values.wrong_answers],
            "hint": values.hint,
            "step": number_text(values.step) if values.step else "",
            "strictness": number_text(values.strictness),
            "passage": values.passage,
            "shows_passage": "on" if values.shows_passage else "",
            "formats_passage": "on" if values.formats_passage else "",
            "keeps_order": "on" if values.keeps_order else "",
            "for_all_sharing": "on",
            "marking_notes": values.marking_notes,
            "answer_language": values.answer_language or "",
            "kind": "" if values.kind_is_suggested else values.kind_settings.kind,
        }
    )
    put_settings(form, values.kind_settings, values.references)
    return form


def read_question(form: Fields) -> QuestionValues:
    step = form.get("step", "")
    settings, references = read_kind(form)
    return QuestionValues(
        prompt=form.get("prompt", ""),
        references=references,
        points=read_number(form.get("points", ""), "Points", "points"),
        ideas=_read_ideas(form),
        wrong_answers=_read_wrong_answers(form),
        hint=form.get("hint", ""),
        step=read_number(step, "The step", "step") if step else None,
        strictness=read_number(form.get("strictness", "0"), "Strictness", "strictness"),
        passage=form.get("passage", ""),
        shows_passage=bool(form.get("shows_passage")),
        formats_passage=bool(form.get("formats_passage")),
        keeps_order=bool(form.get("keeps_order")),
        marking_notes=form.get("marking_notes", ""),
        answer_kind=stored_kind(settings),
        kind_is_suggested=settings is None,
        answer_language=form.get("answer_language") or None,
    )


def idea_rows(form: Fields) -> list[tuple[str, ...]]:
    return _rows(form, _IDEA)


def wrong_answer_rows(form: Fields) -> list[tuple[str, ...]]:
    return _rows(form, _WRONG_ANSWER)


def add_suggestions(form: Fields, ideas: Sequence[Idea]) -> None:
    """Add ideas after those already typed, which are never replaced."""
    rows = idea_rows(form)
    typed = {text.strip() for text, *_ in rows}
    rows += [(idea.text, "", "", "") for idea in ideas if idea.text not in typed]
    for name, column in zip(_IDEA, zip(*rows, strict=True), strict=False):
        form.setlist(name, column)


def _rows(form: Fields, names: Sequence[str]) -> list[tuple[str, ...]]:
    """The rows that have something in them but a key, which comes last."""
    rows = zip_longest(*map(form.getlist, names), fillvalue="")
    return [row for row in rows if "".join(row[:-1]).strip()]


def _read_ideas(form: Fields) -> list[StoredIdea]:
    """Ideas with no share divide what the others leave."""
    rows = idea_rows(form)
    given = {
        index: read_number(share.strip(" %"), f"Idea {index + 1}'s share", "idea_share", index)
        / 100
        for index, (_, share, *_) in enumerate(rows)
        if share.strip()
    }
    left = round(1 - sum(given.values()), 3) / max(len(rows) - len(given), 1)
    return [
        {"text": text, "share": given.get(index, left), "hint": hint, "key": key}
        for index, (text, _, hint, key) in enumerate(rows)
    ]


def _read_wrong_answers(form: Fields) -> list[StoredWrongAnswer]:
    answers = []
    for index, (text, feedback, penalty, cap, key) in enumerate(wrong_answer_rows(form)):
        name = f"Wrong answer {index + 1}"
        answer = StoredWrongAnswer(text=text, feedback=feedback, key=key)
        if penalty.strip():
            answer["penalty"] = read_percentage(
                penalty, f"{name}'s penalty", "wrong_penalty", index
            )
        if cap.strip():
            answer["cap"] = read_percentage(cap, f"{name}'s cap", "wrong_cap", index)
        answers.append(answer)
    return answers


def _percentages(shares: Sequence[float]) -> list[str]:
    """Equal shares are left empty, so that they stay equal when an idea is added or removed."""
    typed = [number_text(round(share * 100, 2)) for share in shares]
    return typed if len(set(typed)) > 1 or sum(shares) > 1.001 else [""] * len(typed)

"""Warnings about a prompt and its references, which need no passage."""

import re
from collections.abc import Iterator, Sequence

from grader.difficulty.locating import is_verdict
from grader.difficulty.passage import key_stems, word_tokens
from grader.difficulty.types import QuestionRemark
from grader.text.tokenising import sentences, tokens
from grader.types import Assessment, Question

# Rules of thumb, in words. Ideas tell the grader what matters in a longer reference.
MAX_REFERENCE_WORDS = 60
MAX_WORDS_WITH_IDEAS = 150

_NOT_AN_ANSWER = re.compile(
    r"\b(?:answers?|responses?) (?:will|may|can|might) (?:vary|differ)\b"
    r"|\bany (?:\w+ )?(?:reasonable|sensible|valid|plausible|suitable|acceptable|relevant)\b"
    r"|^(?:see|refer to) (?:the )?(?:above|below|notes|text|textbook|passage|lecture|page|chapter"
    r"|slides?|rubric)\b|^(?:tbd|tbc|todo|n a)$|\b(?:etc|and so on)$"
)
_EMPTY_WORD = re.compile(
    r"things?|stuff|something|anything|various|several|many|lots?|different|reasons?|factors?"
    r"|ways?|important|good|bad|depends?|varies|happens?|matters?|certain|kinds?|aspects?"
)
_ASKING = re.compile(
    r"\b(?:what|which|who|whom|whose|when|where|why|how(?: many| much)?|do|does|did|explain"
    r"|describe)\b\s*",
    re.IGNORECASE,
)


def wording_remarks(question: Question) -> list[QuestionRemark]:
    """Each kind once, however many references earn it."""
    remarks = [r for text in question.references for r in _on_reference(question, text)]
    for idea in question.ideas:
        if _is_within(idea.text, question.prompt):
            text = f"The prompt gives away the idea “{idea.text}”."
            remarks.append(
                QuestionRemark("gives_away", text, "Credit only what a student must add.")
            )
    first: dict[str, QuestionRemark] = {}
    for remark in remarks:
        first.setdefault(remark.name, remark)
    return list(first.values())


def _on_reference(question: Question, reference: str) -> Iterator[QuestionRemark]:
    words = word_tokens(reference)
    number = question.references.index(reference) + 1
    name = "the reference" if len(question.references) == 1 else f"reference {number}"
    if is_verdict(reference):
        advice = "Ask for the reason too, and put it in the reference."
        yield QuestionRemark(
            "guessable", f"“{reference.strip()}” can be guessed half the time.", advice
        )
    elif _is_within(reference, question.prompt):
        yield QuestionRemark(
            "gives_away",
            f"The prompt gives {name} away: it has all of its key words.",
            "Take them out of the prompt. If it offers a choice, ask for the reason too.",
        )
    if len(words) > (MAX_WORDS_WITH_IDEAS if question.ideas else MAX_REFERENCE_WORDS):
        yield QuestionRemark(
            "too_long",
            f"At {len(words):,} words, {name} is too long to grade well.",
            "Cut it to what a full answer must say, list its ideas, or split the question.",
        )
    asked = key_stems(question.prompt)
    added = [word.word for word in words if word.is_content and word.stem not in asked]
    is_empty = len(words) > 1 and bool(added) and all(map(_EMPTY_WORD.fullmatch, added))
    if is_empty or _NOT_AN_ANSWER.search(" ".join(word.word for word in words)):
        yield QuestionRemark(
            "vague",
            f"{name.capitalize()} is too vague to grade against.",
            "Write out an answer that earns full marks, and add a reference for each other one.",
        )


def _is_within(text: str, prompt: str) -> bool:
    """Whether each sentence says no more than one of the prompt's. Negations and signs count."""
    given = [{token.stem for token in tokens(sentence.text)} for sentence in sentences(prompt)]
    said = {
        frozenset(
            token.stem
            for token in tokens(sentence.text)
            if token.is_content or token.is_negation or token.word[0] in "+-*/^=<>&|%"
        )
        for sentence in sentences(text)
    }
    return bool(key_stems(text)) and all(any(s <= each for each in given) for s in said)


def copies_of_prompt(question: Question) -> list[str]:
    """The prompt as it stands and, if that says part of a reference, as a statement."""
    if key_stems(question.prompt).isdisjoint(key_stems(" ".join(question.references))):
        return [question.prompt]
    # The grader discounts a plain copy, but a copy less its "why" is read like any answer.
    return [question.prompt, _ASKING.sub("", question.prompt).replace("?", ".")]


def pasted_back(assessments: Sequence[Assessment]) -> list[QuestionRemark]:
    """A warning if the grader credited one of the `copies_of_prompt`."""
    for assessment, how in zip(assessments, ["", " without its question words"], strict=False):
        if assessment.mark > 0:
            text = f"Pasted back{how}, the prompt would earn {assessment.mark:.0%} of the points."
            advice = "Make the reference say more than the prompt does."
            return [QuestionRemark("pasted_back", text, advice)]
    return []

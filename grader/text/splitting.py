"""Splits a reference into ideas: its clauses, then their steps, reasons and parallel parts."""

import re
from collections.abc import Iterator

from grader.text.clauses import as_ideas, clauses, content_words, has_verb, list_items
from grader.text.words import words_of
from grader.types import Idea, Span

# "1) ... 2) ...", dashes, and the marks that set points apart in Chinese and Japanese.
_POINT = re.compile(r"(?:^|[\s;,])+(?:\(?(?:\d|[a-e])\)|[-•](?= ?[^\W\d]))\s*|[；①-⑨]+")
_STEP = re.compile(r",\s+(?:and\s+)?(?:so(?! that)|then|therefore)\s+|,?\s+because\s+(?!of)|:\s+")
_PARALLEL = re.compile(r",\s+(?:and\s+)?|\s+and\s+")
_DEPENDENT = re.compile(
    r"(?:if|when|because|since|although|after|before|once|while|unless)\b", re.I
)
_NOT_A_PART = re.compile(r"(?:which|who|where|such|e\.g|i\.e|for example|like|or|but|so)\b", re.I)
_MIN_WORDS_IN_A_STEP, _MIN_WORDS_IN_A_PART = 3, 2


def suggest_ideas(reference: str) -> tuple[Idea, ...]:
    """Up to six things that the reference says, with equal shares."""
    items = list_items(reference)
    if items and not any(_NOT_A_PART.match(reference, start) for start, _ in items):
        return as_ideas(reference, items)
    spans = _with_main_clauses(reference, clauses(reference))
    for split in (_points, _steps, _parallel_parts):
        spans = [
            (start + first, start + last)
            for start, end in spans
            for first, last in split(reference[start:end])
        ]
    return as_ideas(reference, spans)


def _with_main_clauses(text: str, spans: list[Span]) -> list[Span]:
    """ "Because fear" says nothing until the clause that it belongs to."""
    whole: list[Span] = []
    for start, end in spans:
        before = text[slice(*whole[-1])] if whole else ""
        is_unfinished = _DEPENDENT.match(before) and "," not in before
        if (
            is_unfinished
            and whole[-1][0]
            and not re.search(r"[.!?;\n]", text[whole[-1][0] : start])
        ):
            start = whole.pop()[0]
        whole.append((start, end))
    return whole


def _points(text: str) -> list[Span]:
    spans = [span for span in _between(_POINT, text) if words_of(text[slice(*span)])]
    is_list = len(spans) > 1 and all(len(words_of(text[slice(*span)])) > 1 for span in spans[1:])
    is_marked = len(_POINT.findall(text)) > 1 or "；" in text
    return spans if is_list and is_marked else [(0, len(text))]


def _steps(text: str) -> list[Span]:
    """A claim and its reason, or a cause and its effect, earn credit apart."""
    spans: list[Span] = []
    for start, end in _between(_STEP, text):
        sides = [text[slice(*spans[-1])], text[start:end]] if spans else []
        if spans and not all(map(_is_a_step, sides)):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _is_a_step(text: str) -> bool:
    return len(content_words(text)) + has_verb(text) >= _MIN_WORDS_IN_A_STEP


def _parallel_parts(text: str) -> list[Span]:
    """The three or more phrases of "It shields the brain, holds the teeth and shapes the face"."""
    spans = list(_between(_PARALLEL, text))
    parts = [text[start:end] for start, end in spans]
    joints = _PARALLEL.findall(text)
    is_series = len(parts) > 2 and all("," in joint for joint in joints[:-1])
    is_series = is_series and ("and" in joints[-1] or len(parts) > 3)
    if not is_series or _DEPENDENT.match(text) or any(map(_NOT_A_PART.match, parts[1:])):
        return [(0, len(text))]
    are_phrases = sum(len(content_words(part)) < _MIN_WORDS_IN_A_PART for part in parts) < 2
    return spans if are_phrases and len(content_words(parts[0])) > 1 else [(0, len(text))]


def _between(joint: re.Pattern[str], text: str) -> Iterator[Span]:
    """The stretches between the joints that are outside brackets."""
    start = 0
    for found in joint.finditer(text):
        if text.count("(", start, found.start()) <= text.count(")", start, found.start()):
            yield start, found.start()
            start = found.end()
    yield start, len(text)

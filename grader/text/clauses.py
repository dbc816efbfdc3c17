"""Splits a text into clauses, or into the items of a list. Light enough for the web process."""

import re
from collections.abc import Iterator
from itertools import pairwise

from grader.text import wordnet
from grader.text.tokenising import STOP_WORDS, sentences
from grader.types import Idea, Span

MAX_IDEAS = 6

_JOINT = re.compile(r";\s+|,?\s+(?:while|whereas)\s+|,\s+(?:and|but)\s+|\s+(?:and|but)\s+|,\s+")
_ITEM_JOINT = re.compile(r",?\s+and\s+|[,;]\s+")
_SUBJECTS = frozenset(["it", "they", "he", "she", "we", "you", "there", "then", "also"])
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|had|does|do|did|can|cannot|will)\b")
_DEPENDENT = re.compile(r"(?:if|when|as|because|since|although|after|before|once|in|at)\b", re.I)
_CLAUSE_WORD = re.compile(r"\b(?:while|whereas|but|because|which|so|if|when|not)\b", re.I)
_UNFINISHED = re.compile(r"\([^)]*$|\b(?:between|both)\b(?!.*\band\b)")
_MAX_CLAUSE_LENGTH = 300


def clause_ideas(reference: str) -> tuple[Idea, ...]:
    """The reference's clauses, or the items of a list, with equal shares."""
    return as_ideas(reference, list_items(reference) or clauses(reference))


def as_ideas(reference: str, spans: list[Span]) -> tuple[Idea, ...]:
    # Neighbours are joined, shortest pair first, until a teacher can take them in.
    while len(spans) > MAX_IDEAS:
        at = min(range(len(spans) - 1), key=lambda i: spans[i + 1][1] - spans[i][0])
        spans[at : at + 2] = [(spans[at][0], spans[at + 1][1])]
    texts = dict.fromkeys(reference[start:end].rstrip(".") or "." for start, end in spans)
    return tuple(Idea(text, 1 / len(texts)) for text in texts)


def clauses(text: str) -> list[Span]:
    """The character ranges of statements that can stand alone."""
    spans: list[Span] = []
    lead = None
    for sentence in sentences(text):
        # "Yes." and "1." belong to what follows them.
        if re.fullmatch(r"(?:yes|no|true|false|\w|\d+)\W*", sentence.text, re.IGNORECASE):
            lead = sentence.start if lead is None else lead
            continue
        for start, end in _split(sentence.text):
            spans.append((sentence.start + start if lead is None else lead, sentence.start + end))
            lead = None
    if lead is not None:
        spans.append((lead, len(text.rstrip())))
    return spans


def list_items(text: str) -> list[Span]:
    """The items of a text that is only a list, such as "red, green and blue"."""
    if len(sentences(text)) != 1 or re.search(r"\bor\b|[()\[\]]|^\W*(?:yes|no)\b", text, re.I):
        return []
    if _CLAUSE_WORD.search(text) or _AUXILIARY.search(text.partition(",")[2]):
        return []
    joints = list(_ITEM_JOINT.finditer(text))
    starts = [len(text) - len(text.lstrip()), *(joint.end() for joint in joints)]
    spans = list(zip(starts, [*(j.start() for j in joints), len(text.rstrip())], strict=True))
    is_list = len(spans) > 2 or any("and" in joint[0] for joint in joints)
    sizes = [len(content_words(text[start:end])) for start, end in spans]
    # The first item of several may carry an opening such as "The primary colours are".
    is_short = (
        min(sizes) > 0 and max(sizes[1:], default=0) <= 2 and sizes[0] <= 2 + 3 * (len(sizes) > 2)
    )
    return spans if is_list and is_short and not re.search(r"\bbetween\b", text, re.I) else []


def _split(sentence: str) -> Iterator[Span]:
    start = 0
    for joint, following in pairwise([*_JOINT.finditer(sentence), None]):
        assert joint
        left = sentence[max(start, joint.start() - _MAX_CLAUSE_LENGTH) : joint.start()]
        right = sentence[joint.end() : following.start() if following else None]
        if _stand_apart(left, joint[0].strip(), right):
            yield start, joint.start()
            start = joint.end()
    yield start, len(sentence)


def _stand_apart(left: str, joint: str, right: str) -> bool:
    if not content_words(left) or not content_words(right) or _UNFINISHED.search(left):
        return False
    if joint == ";" or joint.endswith("whereas"):
        return True
    if joint == "," and (_DEPENDENT.match(left) or not _is_predicate(right)):
        return False
    return has_verb(left) and (_is_predicate(right) or _has_subject_and_verb(right))


def _is_predicate(text: str) -> bool:
    """True of "stores fat", and not of "oxygen into the blood"."""
    first, *rest = text.lower().split()
    return bool(rest) and rest[0] != "of" and (first in _SUBJECTS or _is_finite_verb(first))


def _has_subject_and_verb(text: str) -> bool:
    words = text.lower().split()
    return len(words) > 2 and any(map(_is_finite_verb, words[1:5]))


def has_verb(text: str) -> bool:
    words = text.lower().split()
    return len(words) > 1 and any(_is_finite_verb(word) or wordnet.is_verb(word) for word in words)


def _is_finite_verb(word: str) -> bool:
    inflected = not word.endswith("ing") and wordnet.base_forms(word) != {word}
    return bool(_AUXILIARY.fullmatch(word)) or (inflected and wordnet.is_verb(word))


def content_words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.lower()) if word not in STOP_WORDS]

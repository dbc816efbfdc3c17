"""Sorts answers by the words that they share. Too loose to mark by, it serves only for reading."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from grader.text.tokenising import NEGATIONS, STOP_WORDS, normalise

# The share of their words that an answer and a theme's example must have in common.
ALIKE = 0.4
# Only this many answers are tried as examples, so that time grows in step with the class.
MAX_CANDIDATES = 200
# Cutting words short stands in for a stemmer, which the web process does not load.
_STEM_LENGTH = 5
_WORD = re.compile(r"\d+(?:\.\d+)?|\w+")
_CLIPPED_NOT = re.compile(r"\b(?:\w+n't|cannot)\b")


class _Gist(NamedTuple):
    words: frozenset[str]
    is_negated: bool


def find_themes(students: Mapping[str, int], prompt: str, most: int) -> list[list[str]]:
    """The largest themes among texts, each given by so many students. Its example is first."""
    given = _gist(prompt, frozenset()).words
    gists = {text: _gist(text, given) for text in students}
    usage = Counter(word for text, gist in gists.items() for word in [*gist.words] * students[text])

    def typicality(text: str) -> tuple[int, float]:
        words = gists[text].words
        return students[text], sum(usage[word] for word in words) / (len(words) or 1)

    candidates = sorted(students, key=typicality, reverse=True)[:MAX_CANDIDATES]
    near = {
        example: [t for t in students if t == example or _is_alike(gists[example], gists[t])]
        for example in candidates
    }
    found: list[list[str]] = []
    while near and len(found) < most:
        example = max(near, key=lambda each: sum(students[text] for text in near[each]))
        others = sorted(near[example], key=lambda text: (text != example, -students[text]))
        found.append(others)
        taken = set(others)
        near = {
            each: [text for text in texts if text not in taken]
            for each, texts in near.items()
            if each not in taken
        }
    return found


def _gist(text: str, given: frozenset[str]) -> _Gist:
    """Words that the question gave are left out, unless there are no others."""
    words = _WORD.findall(_CLIPPED_NOT.sub("not", normalise(text).casefold()).replace("'s", ""))
    stems = frozenset(map(_stem, set(words) - STOP_WORDS - NEGATIONS))
    return _Gist(stems - given or stems, not NEGATIONS.isdisjoint(words))


def _stem(word: str) -> str:
    return word.removesuffix("s")[:_STEM_LENGTH] if word.isalpha() and len(word) > 2 else word


def _is_alike(first: _Gist, second: _Gist) -> bool:
    shared = len(first.words & second.words)
    is_near = 2 * shared >= ALIKE * (len(first.words) + len(second.words))
    return is_near and shared > 0 and first.is_negated == second.is_negated

"""The things that a prompt asks, and which of them each idea answers."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from grader.text.prompts import ASKS
from grader.text.tokenising import content_stems, sentences

_OPENERS = (
    r"(?:(?:by|in|to|for|from|with|at) )?(?:what|why|how|which|who|where|when)\b"
    r"|(?:explain|describe|name|state|give|say|list|identify|suggest|predict|justify)\b"
)
_JOINT = re.compile(rf",? and (?:then )?(?={_OPENERS})|; ", re.IGNORECASE)
# "What is X, and Y?" and "Explain how and why…" ask one thing.
_UNFINISHED = re.compile(rf"(?:^|\s)(?:{_OPENERS})$", re.IGNORECASE)
_ASKS_WHY = re.compile(r"\bwhy\b|\breasons?\b|^(?:explain|justify)(?: your \w+)?$", re.IGNORECASE)
_BECAUSE = re.compile(r"\b(?:because|since|due to)\b", re.IGNORECASE)
_MAX_LENGTH = 120


@lru_cache(1000)
def parts_answered(prompt: str, reference: str, ideas: tuple[str, ...]) -> tuple[str, ...]:
    """For each idea, the part of the prompt that it answers. Empty unless all of them are plain."""
    parts = _parts(prompt)
    if not 1 < len(parts) <= len(ideas) or max(map(len, parts)) > _MAX_LENGTH:
        return ()
    own = _own_stems(ideas)
    places = _by_reason(parts, reference, own) or _by_words(parts, own)
    return tuple(parts[at] for at in places) if len(set(places)) == len(parts) else ()


def _parts(prompt: str) -> list[str]:
    asking = [each.text for each in sentences(prompt) if ASKS.search(each.text)]
    parts: list[str] = []
    for sentence in asking:
        own = [part.strip(" .?？*_") for part in _JOINT.split(sentence)]
        parts += [sentence.rstrip(" .?？")] if any(map(_UNFINISHED.search, own[:-1])) else own
    return [" ".join(part.split()) for part in parts]


def _by_reason(parts: Sequence[str], reference: str, ideas: Sequence[set[str]]) -> list[int]:
    """For "What happens, and why?", with a reference of the form "This, because that"."""
    asks_why = [bool(_ASKS_WHY.search(part)) for part in parts]
    halves = _own_stems(_BECAUSE.split(reference))
    if asks_why != [False, True] or len(halves) != 2 or not halves[0]:
        return []
    places = [_only_match(idea, halves) for idea in ideas]
    return [] if None in places else [at or 0 for at in places]


def _by_words(parts: Sequence[str], ideas: Sequence[set[str]]) -> list[int]:
    """A shared word may be chance, so the ideas must also come in the parts' order."""
    words = _own_stems(parts)
    found = [_only_match(idea, words) for idea in ideas]
    if len(ideas) == len(parts) and found.count(None) == 1:
        found[found.index(None)] = found.index(None)
    places = [at for at in found if at is not None]
    return places if len(places) == len(ideas) and places == sorted(places) else []


def _own_stems(texts: Sequence[str]) -> list[set[str]]:
    """For each text, the stems that none of the others has."""
    stems = [content_stems(text) for text in texts]
    uses = Counter(stem for each in stems for stem in each)
    return [{stem for stem in each if uses[stem] == 1} for each in stems]


def _only_match(stems: set[str], groups: Sequence[set[str]]) -> int | None:
    matches = [at for at, group in enumerate(groups) if stems & group]
    return matches[0] if len(matches) == 1 else None

"""Tells a slip of the keyboard from a different word that looks alike."""

import re
from functools import lru_cache

from rapidfuzz.distance import OSA

from grader.text import wordnet
from grader.text.tokenising import STOP_WORDS, is_in_lexicon

_WORD = re.compile(r"(?<![\w'])[^\W\d_]{3,40}(?![\w'])")
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
# Spellings that sound alike, so that "fotosinthesis" is near "photosynthesis".
_SOUNDS = [("ph", "f"), ("ch", "c"), ("k", "c"), ("y", "i"), ("z", "s"), ("ae", "e"), ("oe", "e")]
# Swapping two of a kind makes another term, even one that the dictionary lacks.
_AFFIXES = [
    re.compile(pattern)
    for pattern in [
        r"(?<=...)(?:ate|ite|ide)s?$",
        r"(?<=...)(?:ane|ene|yne)s?$",
        r"(?<=...)(?:ose|ase)s?$",
        r"^(?:hypo|hyper|iso)(?=....)",
        r"^(?:endo|exo|ecto)(?=....)",
        r"^(?:inter|intra|extra)(?=....)",
        r"^(?:micro|macro)(?=....)",
        r"^(?:homo|hetero)(?=....)",
    ]
]


def is_known_word(word: str) -> bool:
    """Whether one of the English word lists has it."""
    return word in STOP_WORDS or wordnet.synset_count(word) > 0 or is_in_lexicon(word)


def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


def repaired(answer: str, vocabulary: frozenset[str]) -> str:
    """The answer with its misspellings of the question's own words put right."""

    def repair(found: re.Match[str]) -> str:
        # Capitals mark an abbreviation, in which every letter counts: ADP is not ATP.
        if len(found[0]) <= 5 and not found[0][1:].islower():
            return found[0]
        return _intended(found[0].lower(), vocabulary) or found[0]

    return _WORD.sub(repair, answer)


def look_alike(word: str, other: str) -> bool:
    """True of pairs such as mitosis and meiosis, or hypotonic and hypertonic."""
    shortest = min(len(word), len(other))
    return shortest >= 5 and OSA.distance(word, other) <= 1 + (shortest >= 6) + (shortest >= 9)


def differ_by_affix(word: str, other: str) -> bool:
    """True of sulfate and sulfite, or endocytosis and exocytosis."""
    return word.rstrip("s") != other.rstrip("s") and any(
        affix.search(word) and affix.sub("-", word) == affix.sub("-", other) for affix in _AFFIXES
    )


@lru_cache(maxsize=20_000)
def _intended(word: str, vocabulary: frozenset[str]) -> str | None:
    if word in vocabulary or len(word) < 4 or not vocabulary:
        return None
    # The tagger's lexicon has short function words, but also newspapers' misprints.
    if wordnet.synset_count(word) or (
        is_known_word(word) and (len(word) < 8 or word in STOP_WORDS)
    ):
        return None
    distance, _, nearest = min(
        (OSA.distance(_sound(word), _sound(known)), OSA.distance(word, known), known)
        for known in vocabulary
    )
    if distance > 1 + (len(nearest) >= 7) + (len(nearest) >= 12) or differ_by_affix(word, nearest):
        return None
    # A slip for some other word is not a slip for ours: "meiosys" is not "mitosis".
    if distance > 1 and any(_is_rival(other, nearest) for other in _neighbours(word)):
        return None
    return nearest


def _is_rival(word: str, nearest: str) -> bool:
    return wordnet.synset_count(word) > 0 and word[:-2] != nearest[: len(word) - 2]


def _sound(word: str) -> str:
    for spelling, sound in _SOUNDS:
        word = word.replace(spelling, sound)
    return re.sub(r"(.)\1", r"\1", word)


def _neighbours(word: str) -> set[str]:
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    return {
        left + middle + right[skip:]
        for left, right in cuts
        for middle in ["", *_LETTERS]
        for skip in (0, 1)
    } | {left + right[1::-1] + right[2:] for left, right in cuts}

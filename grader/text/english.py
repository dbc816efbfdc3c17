"""Notices answers that are not in English, which the encoders cannot judge."""

import re

from grader.text.spelling import is_known_word
from grader.text.tokenising import word_set

# Common words of other languages in the Latin alphabet. English dictionaries list many of them.
_FOREIGN = word_set(
    """el la los las una uno un es son del de que en por para con se su sus como porque pero al le
    les des du une est sont et dans pour avec qui il elle ils au aux sur ce cette ne pas der das den
    dem ein eine einen ist sind und nicht mit von zu im auf für wird werden sie aus di che della nel
    gli sono si è da os um uma não em dos na é het een van zijn niet voor och att är det som og er
    av på ja jest nie się że bir ve bu için yang dan dari adalah untuk ang ng mga hai ka ki ke ya wa
    kwa ni"""
)


def is_foreign(answer: str, vocabulary: frozenset[str]) -> bool:
    """Words that the teacher used count as English, whatever they are."""
    english = foreign = unknown = 0
    for typed in re.findall(r"[^\W\d_]+", answer):
        word = typed.lower()
        if word in vocabulary:
            english += word not in _FOREIGN and is_known_word(word)
        elif max(word) > "\u03ff":
            # Chinese and Japanese have no spaces, so a word may be a sentence.
            foreign += 1 + len(word) // 3
        elif word in _FOREIGN and (
            typed == word or len(word) > 2 or answer.startswith(f"{typed} ")
        ):
            foreign += 1
        elif len(word) > 2 and not is_known_word(word):
            foreign += not word.isascii()
            unknown += word.isascii() and not _is_gibberish(word)
        else:
            english += len(word) > 1
    is_lone_particle = answer.lower().strip(". ") in _FOREIGN
    if foreign and not is_lone_particle:
        return foreign + unknown > english
    return unknown >= 3 and unknown > 2 * english


def _is_gibberish(word: str) -> bool:
    return bool(re.search(r"[^aeiouy]{5}|^[^aeiouy]+$|(.)\1\1|asd|qwe|sdf|jk|zx|fgh", word))

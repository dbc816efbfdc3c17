"""Words in any script, and where the words of a cleaned text are in the text as typed."""

import re
import unicodedata
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from grader.types import Span

# Chinese, Japanese and Thai have no spaces, so each character stands for a word.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# Accents and the vowel signs of Arabic, Hebrew and Indian scripts, which Python's \w lacks.
_SIGNS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]|[{_SIGNS}]|(?<=\w)['’](?=\w))+")


def word_spans(text: str) -> list[Span]:
    return [word.span() for word in _WORD.finditer(text)]


def words_of(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def align(words: Sequence[str], others: Sequence[str]) -> dict[int, int]:
    """For each word that has one, the position of its counterpart, which may be spelt otherwise."""
    if (start := position_of(words, others)) is not None:
        return dict(enumerate(range(start, start + len(words))))
    pairs: dict[int, int] = {}
    for step in Levenshtein.opcodes(words, others):
        if step.tag in ("equal", "replace"):
            here, there = range(step.src_start, step.src_end), range(step.dest_start, step.dest_end)
            pairs.update(zip(here, there, strict=False))
    return pairs


def position_of(words: Sequence[str], others: Sequence[str]) -> int | None:
    """Where the words first come among the others, unbroken."""
    starts = (at for at, word in enumerate(others) if words and word == words[0])
    return next((at for at in starts if others[at : at + len(words)] == words), None)


def character_grams(text: str) -> set[str]:
    """Runs of four letters, or of two in an unspaced script: stand-ins for stems."""
    grams = set()
    for run in re.findall(rf"[{UNSPACED}]+", text):
        grams |= {run[at : at + 2] for at in range(max(1, len(run) - 1))}
    for word in words_of(re.sub(rf"[{UNSPACED}]", " ", text)):
        grams |= {f" {word} "[at : at + 4] for at in range(max(1, len(word) - 1))}
    return grams


def without_accents(string: str) -> str:
    # Only Latin and Greek accents: in other scripts a combining mark makes another letter.
    bare = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", string))
    return unicodedata.normalize("NFC", bare)

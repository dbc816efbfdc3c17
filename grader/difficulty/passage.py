"""A passage's words, and how thickly a question's words lie among them."""

import re
from dataclasses import dataclass, replace
from itertools import accumulate

from grader.text import wordnet
from grader.text.tokenising import Token, sentences, tokens

# Density counts this many words on each side, so that it spans about one sentence.
CONTEXT = 10

# Text pasted from a PDF has a line break wherever the page ran out.
_WRAP = re.compile(r"(?<=[^\n]{50})\n(?![ \t]*[\n*•-])|(?<!\n)\n(?= ?[a-z])")
_HYPHENATED = re.compile(r"\b([A-Za-z]{2,30})(-\r?\n)([a-z]{2,30})\b")
_GROUPED_DIGITS = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_INITIAL = re.compile(r"(?<![\w°])[A-Z]\.$")


@dataclass(frozen=True)
class Passage:
    text: str
    # Words and numbers, without punctuation.
    words: list[Token]
    sentence_count: int


@dataclass(frozen=True)
class Field:
    """For each word of a passage, whether the question has it, and how many such are near."""

    matches: list[bool]
    counts: list[int]
    _totals: list[int]

    def density(self, words: range) -> float:
        return (self._totals[words.stop] - self._totals[words.start]) / len(words)


def read_passage(text: str) -> Passage:
    words: list[Token] = []
    sentence_count, goes_on = 0, False
    unbroken = _HYPHENATED.sub(_rejoined, text).replace("\r", " ")
    for sentence in sentences(_WRAP.sub(" ", unbroken)):
        at = sentence.start
        found = [replace(w, start=at + w.start, end=at + w.end) for w in word_tokens(sentence.text)]
        words += found
        sentence_count += bool(found) and not goes_on
        goes_on = bool(_INITIAL.search(sentence.text[-3:]))
    return Passage(text, words, sentence_count)


def word_tokens(text: str) -> list[Token]:
    return [_ungrouped(token) for token in tokens(text) if token.is_word]


def key_stems(text: str) -> set[str]:
    """The stems of its key words. Unlike `content_stems`, it takes 1,500 for 1500."""
    return {word.stem for word in word_tokens(text) if word.is_content}


def field_of(passage: Passage, prompt: str, context: int = CONTEXT) -> Field:
    asked = key_stems(prompt)
    matches = [word.stem in asked and word.is_content for word in passage.words]
    before, length = [0, *accumulate(matches)], len(matches)
    counts = [
        before[min(at + context + 1, length)] - before[max(at - context, 0)] for at in range(length)
    ]
    return Field(matches, counts, [0, *accumulate(counts)])


def _rejoined(found: re.Match[str]) -> str:
    """A word broken at the end of a line, padded with soft hyphens to keep every position."""
    first, gap, last = found.groups()
    is_one_word = wordnet.synset_count((first + last).lower())
    return first + "\N{SOFT HYPHEN}" * len(gap) + last if is_one_word else found[0]


def _ungrouped(token: Token) -> Token:
    """A spreadsheet turns an answer of 1,500 into 1500, so the two must be one word."""
    if not _GROUPED_DIGITS.fullmatch(token.word):
        return token
    return replace(token, word=token.word.replace(",", ""))

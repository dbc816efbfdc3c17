"""The readability metrics that need no parser."""

import json
import lzma
import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from statistics import fmean

from grader.difficulty.passage import Passage
from grader.difficulty.types import Metrics
from grader.text import wordnet
from grader.text.tokenising import Token
from grader.text.words import without_accents

_PRONOUN = re.compile(r"s?he|his|hers|its|they|theirs?|(?:him|her|it|them)(?:self|selves)?")


def readability(passage: Passage) -> Metrics:
    """The passage must have a word made of letters."""
    spelled = [word for word in passage.words if word.word[0].isalpha()]
    senses = [wordnet.synset_count(without_accents(w.word)) for w in spelled if w.is_content]
    plain = [without_accents(word.word) for word in spelled]
    known = [count for count in senses if count]
    sentence_length = len(passage.words) / passage.sentence_count
    per_word = fmean(map(syllables, plain))
    return {
        "sentence_length": sentence_length,
        "syllables": per_word,
        "synsets": fmean(known) if known else 0,
        "coreference_links": coreference_links(passage.words),
        "cross_entropy": cross_entropy(plain, _word_counts()),
        "missing_from_cmu": sum(word not in _syllable_table() for word in plain),
        "missing_from_wordnet": len(senses) - len(known),
        "sentence_count": passage.sentence_count,
        # The Flesch–Kincaid grade.
        "reading_level": 0.39 * sentence_length + 11.8 * per_word - 15.59,
    }


def syllables(word: str) -> int:
    """By CMU's dictionary, or else by the groups of vowels, less a silent e."""
    if word in _syllable_table():
        return _syllable_table()[word]
    return max(1, len(re.findall("[aeiouy]+", re.sub("(?<=[^aeiouyl])e$", "", word))))


def coreference_links(words: Sequence[Token]) -> int:
    """Mentions that point back: a noun met before, or a third-person pronoun after any noun."""
    seen: set[str] = set()
    links = 0
    for at, word in enumerate(words):
        if _PRONOUN.fullmatch(word.word):
            links += bool(seen)
        elif _is_noun(word):
            # "Marie Curie" is one mention, known by its last word.
            following = words[at + 1] if at + 1 < len(words) else None
            if not (following and following.start == word.end + 1 and _is_noun(following)):
                links += word.stem in seen
                seen.add(word.stem)
    return links


def cross_entropy(words: Sequence[str], counts: Mapping[str, int]) -> float:
    """Bits a word under a unigram model with add-one smoothing. Unknown words are one word."""
    total = sum(counts.values()) + len(counts) + 1
    return fmean(math.log2(total / (counts.get(word, 0) + 1)) for word in words)


def _is_noun(word: Token) -> bool:
    return word.tag.startswith("NN")


@cache
def _syllable_table() -> dict[str, int]:
    packed = (files("grader.difficulty") / "data/syllables.json.xz").read_bytes()
    stored = json.loads(lzma.decompress(packed))
    return {word: int(count) for count, words in stored.items() for word in words.split()}


@cache
def _word_counts() -> dict[str, int]:
    """How often each word occurs in the million words behind TextBlob's spelling corrector."""
    lines = (files("textblob.en") / "en-spelling.txt").read_text("utf-8").splitlines()
    pairs = (line.split() for line in lines if line and not line.startswith(";"))
    return {word: int(count) for word, count in pairs}

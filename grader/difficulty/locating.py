"""Finds the part of a passage that a reference stands for."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.difficulty.passage import Field, Passage, key_stems, word_tokens
from grader.text import wordnet
from grader.text.tokenising import Token

_VERDICTS = {"yes", "no", "true", "false"}
# A passage may take this many more words than twice the reference's to say the same.
_SLACK = 6


class Place(NamedTuple):
    words: range
    is_literal: bool
    # The share of the reference's key words that are there.
    coverage: float


def locate(passage: Passage, field: Field, prompt: str, references: Sequence[str]) -> Place | None:
    """The best match for any reference. Of equals, the one most among the question's words."""
    places = []
    for reference in references:
        words = word_tokens(reference)
        if words and not is_verdict(reference):
            places += list(_literal(passage, words)) or _loose(passage, words, prompt)
    return max(
        places,
        key=lambda p: (p.is_literal, p.coverage, field.density(p.words), -len(p.words)),
        default=None,
    )


def is_verdict(reference: str) -> bool:
    """Whether it is only yes, no, true or false, which no words of a passage stand for."""
    return " ".join(word.word for word in word_tokens(reference)) in _VERDICTS


def _literal(passage: Passage, words: list[Token]) -> Iterator[Place]:
    """Each occurrence, whatever its case and punctuation."""
    text = "\n".join(["", *(word.word for word in passage.words), ""])
    wanted = "\n".join(["", *(word.word for word in words), ""])
    at = before = 0
    while (found := text.find(wanted, at)) >= 0:
        start = before + text.count("\n", at, found)
        yield Place(range(start, start + len(words)), True, 1.0)
        at, before = found + len(wanted) - 1, start + len(words)


def _loose(passage: Passage, words: list[Token], prompt: str) -> list[Place]:
    """The stretches that hold at least half of the reference's key words, in any order."""
    content = [word for word in words if word.is_content]
    # A reference often restates the question, and those words are not the answer.
    asked = key_stems(prompt)
    keys = [word for word in content if word.stem not in asked] or content
    total = len({key.stem for key in keys})
    # One word of two is not enough: Pierre Curie is not Marie Curie.
    needed = max(total / 2, min(total, 2))

    places = []
    window: deque[tuple[int, str]] = deque()
    held: Counter[str] = Counter()
    for at, stem in _hits(passage, keys):
        window.append((at, stem))
        held[stem] += 1
        while held[window[0][1]] > 1 or at - window[0][0] >= 2 * len(words) + _SLACK:
            dropped = window.popleft()[1]
            held[dropped] -= 1
            if not held[dropped]:
                del held[dropped]
        if len(held) >= needed:
            places.append(Place(range(window[0][0], at + 1), False, len(held) / total))
    return places


def _hits(passage: Passage, keys: list[Token]) -> Iterator[tuple[int, str]]:
    """Where the passage has a key word, and which. A synonym serves for one that it lacks."""
    stems = {key.stem for key in keys}
    present = {word.stem for word in passage.words}
    stands_for = {
        synonym: key.stem
        for key in keys
        if key.stem not in present
        for synonym in wordnet.synonyms(key.word)
    }
    for at, word in enumerate(passage.words):
        if not word.is_content:
            continue
        if word.stem in stems:
            yield at, word.stem
        elif stands_for and (forms := stands_for.keys() & wordnet.base_forms(word.word)):
            yield at, stands_for[min(forms)]

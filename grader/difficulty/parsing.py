"""What spaCy adds: the metrics of syntax, and named entities. Grading needs none of it."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from statistics import fmean
from typing import Any, NamedTuple, TypeAlias

from grader.text.tokenising import sentences

MODEL_NAME = "en_core_web_sm"
MODEL_SETTING = "SHORTMARK_SPACY_MODEL"
# Parsing in pieces of this many characters keeps time linear and memory flat, whatever the text.
_PIECE = 2_000
# spaCy takes an odd space for a word, and its tokeniser stalls on long runs of punctuation.
_UNPARSED = re.compile(r"\S{60,}|[^\w\s]{6,}|[^\S\n ]")

# spaCy's own types, which cannot be named where it is not installed.
Doc: TypeAlias = Any
Token: TypeAlias = Any
Language: TypeAlias = Any


class NoParser(Exception):
    """spaCy or its English model cannot be used. The message says which."""


class Entity(NamedTuple):
    """A name, date or amount, by its characters in the passage."""

    start: int
    end: int
    label: str


@dataclass(frozen=True)
class Parse:
    metrics: dict[str, float]
    entities: list[Entity]


def parse(text: str) -> Parse:
    """Raises NoParser without the `parsing` extra."""
    blanked = _UNPARSED.sub(lambda found: " " * len(found[0]), text)
    return summarise(map(parser(), pieces(blanked)))


def parser() -> Language:
    loaded = _load(os.environ.get(MODEL_SETTING) or MODEL_NAME)
    if isinstance(loaded, str):
        raise NoParser(loaded)
    return loaded


@cache
def _load(name: str) -> Language | str:
    """The pipeline, or why there is none, so that a failure too is met only once."""
    try:
        import spacy
    except ImportError:
        return "spaCy is not installed"
    try:
        pipeline = spacy.load(name, exclude=["lemmatizer"])
    except (OSError, ValueError):
        if name == MODEL_NAME:
            return f"spaCy's model {MODEL_NAME} is not installed"
        return f"{MODEL_SETTING} does not name a spaCy model"
    if pipeline.lang != "en" or not {"tagger", "parser", "ner"} <= set(pipeline.pipe_names):
        return f"{MODEL_SETTING} must name an English model with a parser and entities"
    return pipeline


def pieces(text: str) -> Iterator[str]:
    """The whole text in order, cut between sentences unless one is too long."""
    start = 0
    while len(text) - start > _PIECE:
        window = text[start : start + _PIECE]
        found = sentences(window)
        cut = found[-1].start if len(found) > 1 else window.rfind(" ") + 1 or _PIECE
        yield window[:cut]
        start += cut
    yield text[start:]


def summarise(docs: Iterable[Doc]) -> Parse:
    """`docs` are the consecutive pieces of one passage."""
    depths, heights, entities = [], [], []
    longest = verb_phrases = offset = 0
    for doc in docs:
        for sentence in doc.sents:
            if not any(map(_is_word, sentence)):
                continue
            levels = _levels(sentence.root)
            depths.append(len(levels) - 1)
            heights.append(_tree_depth(levels))
        for token in filter(_is_word, doc):
            longest = max(longest, abs(token.i - token.head.i))
            is_verb = token.pos_ in ("VERB", "AUX")
            verb_phrases += is_verb and token.dep_ not in ("aux", "auxpass", "amod")
        entities += [Entity(offset + e.start_char, offset + e.end_char, e.label_) for e in doc.ents]
        offset += len(doc.text)
    metrics = {
        "dependency_depth": fmean(depths or [0]),
        "longest_dependency": longest,
        "tree_depth": fmean(heights or [0]),
        "verb_phrases": verb_phrases,
    }
    return Parse(metrics, entities)


def _is_word(token: Token) -> bool:
    return not (token.is_punct or token.is_space)


def _levels(root: Token) -> list[list[Token]]:
    """The root, the words that depend on it, the words that depend on those, and so on."""
    levels = [[root]]
    while below := [child for head in levels[-1] for child in head.children if _is_word(child)]:
        levels.append(below)
    return levels


def _tree_depth(levels: list[list[Token]]) -> int:
    """The height of a phrase tree in which each head takes its dependents one at a time.

    spaCy has no phrase parser. A verb takes its objects before its subject, so those on the
    right come first, and on each side the nearest.
    """
    heights: dict[int, int] = {}
    for level in reversed(levels):
        for head in level:
            height = 0
            for child in filter(_is_word, [*head.rights, *reversed(list(head.lefts))]):
                height = 1 + max(height, heights[child.i])
            heights[head.i] = height
    return heights[levels[0][0].i]

"""Token-level features: section 2.2 of Saha et al. (2018)."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from grader.networks.encoder import Vectors
from grader.text import wordnet
from grader.text.tokenising import Token, content_stems, content_tokens, tokens

# Gives a unit vector for each word, or zeros for one that it does not know.
WordEncoder = Callable[[Sequence[str]], Vectors]

BINS = 10
OVERLAP_THRESHOLD = 0.7
QUESTION_TYPES = ("how", "what", "why", "who", "which", "when", "where", "whom")
WORD_CLASSES = ("verb", "noun", "adjective", "adverb", "other")
_CLASS_OF_TAG = {"VB": 0, "NN": 1, "JJ": 2, "RB": 3}

# The blocks that make up the paper's 61 token features, TF.
PAPER_BLOCKS = ("overlap", "hops_tag", "question_type")


def token_blocks(
    question: str, reference: str, answer: str, word_vectors: WordEncoder
) -> dict[str, Vectors]:
    """The named blocks of token features.

    overlap (3): precision, recall and their product.
    hops (10): the histogram of the reference words' best similarities.
    hops_tag (50): that histogram for each word class.
    tag_overlap (5): the share of each word class that overlaps.
    question_type (8): which question words the question has.
    """
    expected, given = bags(question, reference, answer)
    scores = best_similarities(expected, given, word_vectors)
    related = frozenset().union(*(wordnet.synonyms(token.word) for token in given))
    is_synonym = [not related.isdisjoint(wordnet.base_forms(token.word)) for token in expected]
    overlaps = (scores > OVERLAP_THRESHOLD) | np.array(is_synonym, dtype=bool)
    # Several reference words can match one word of the answer.
    precision = min(1.0, overlaps.sum() / max(1, len(given)))
    recall = _share(overlaps)
    classes = np.array([_CLASS_OF_TAG.get(token.tag[:2], 4) for token in expected])
    members = [classes == index for index in range(len(WORD_CLASSES))]
    asked = {token.word for token in tokens(question)}
    blocks = {
        "overlap": [precision, recall, precision * recall],
        "hops": histogram(scores),
        "hops_tag": np.concatenate([histogram(scores[member]) for member in members]),
        "tag_overlap": [_share(overlaps[member]) for member in members],
        "question_type": [word in asked for word in QUESTION_TYPES],
    }
    return {name: np.asarray(block, dtype=np.float32) for name, block in blocks.items()}


def token_features(
    question: str, reference: str, answer: str, word_vectors: WordEncoder
) -> Vectors:
    """The paper's TF."""
    blocks = token_blocks(question, reference, answer, word_vectors)
    return np.concatenate([blocks[name] for name in PAPER_BLOCKS])


def bags(question: str, reference: str, answer: str) -> tuple[list[Token], list[Token]]:
    """The distinct content words of reference and answer, less those of the question.

    Where the question holds the whole reference ("Is it acid or alkali?"), nothing is demoted,
    as nothing would be left to compare.
    """
    asked = content_stems(question)
    if all(token.stem in asked for token in content_tokens(reference)):
        asked = set()
    return _bag(reference, asked), _bag(answer, asked)


def best_similarities(
    expected: Sequence[Token], given: Sequence[Token], word_vectors: WordEncoder
) -> Vectors:
    """Equation 2: each expected word's highest cosine with a given word; 0 if none is given."""
    if not expected or not given:
        return np.zeros(len(expected), dtype=np.float32)
    vectors = word_vectors([token.word for token in [*expected, *given]])
    scores = (vectors[: len(expected)] @ vectors[len(expected) :].T).max(axis=1)
    # A word matches itself even when it has no vector.
    words = {token.word for token in given}
    scores[[token.word in words for token in expected]] = 1
    return scores


def histogram(scores: Vectors) -> Vectors:
    """Equation 3: the share of scores in each of ten equal bins from −1 to 1.

    The paper prints a ceiling, which would merge the top two bins and empty the first.
    """
    bins = np.clip(np.floor((scores + 1) * (BINS / 2)).astype(int), 0, BINS - 1)
    return (np.bincount(bins, minlength=BINS) / max(1, len(scores))).astype(np.float32)


def _bag(text: str, demoted: set[str]) -> list[Token]:
    bag: dict[str, Token] = {}
    for token in content_tokens(text):
        if token.stem not in demoted:
            bag.setdefault(token.word, token)
    return list(bag.values())


def _share(flags: NDArray[np.bool_]) -> float:
    return float(flags.sum() / max(1, len(flags)))

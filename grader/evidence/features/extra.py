"""Features beyond the paper's: nearness, length, negation, and the words themselves."""

import zlib
from collections.abc import Set
from itertools import pairwise

import numpy as np

from grader.evidence.features.token import WordEncoder, bags, best_similarities
from grader.networks.encoder import Vectors
from grader.text import wordnet
from grader.text.tokenising import content_tokens, has_negation, tokens
from grader.text.words import character_grams

WORD_BUCKETS = 256
LENGTH_COLUMN = 7


def extra_features(prompt: str, reference: str, answer: str, word_vectors: WordEncoder) -> Vectors:
    expected, given = bags(prompt, reference, answer)
    recall = best_similarities(expected, given, word_vectors) if expected else np.zeros(1)
    precision = best_similarities(given, expected, word_vectors) if given else np.zeros(1)
    wanted, offered = ([t.stem for t in content_tokens(text)] for text in (reference, answer))
    negated = [has_negation(text) for text in (reference, answer)]
    opposites = frozenset().union(
        *(wordnet.antonyms(token.word) for token in expected if token.stem not in offered)
    )
    features = [
        recall.mean(),
        recall.min(),
        precision.mean(),
        _share(set(wanted), set(offered)),
        _share(set(offered), set(wanted)),
        _share(set(pairwise(wanted)), set(pairwise(offered))),
        np.log1p(len(expected)) / 3,
        # Fuller answers tend to be better, but past a point length must earn nothing.
        np.log1p(min(len(given), 2 * len(expected) + 6)) / 3,
        negated[0] != negated[1],
        any(opposites & wordnet.base_forms(t.word) for t in given if t.stem not in wanted),
    ]
    return np.array(features, np.float32)


def hashed_words(answer: str) -> Vectors:
    """A unit vector of the answer's stems and pairs of stems, from which no text can be read."""
    stems = [token.stem for token in tokens(answer) if token.is_content or token.is_negation]
    return hashed(dict.fromkeys(stems, 1.0) | dict.fromkeys(map(" ".join, pairwise(stems)), 0.5))


def hashed_grams(answer: str) -> Vectors:
    """The same of its character n-grams, for a language that has no stemmer."""
    return hashed(dict.fromkeys(sorted(character_grams(answer)), 1.0))


def hashed(terms: dict[str, float], buckets: int = WORD_BUCKETS) -> Vectors:
    counts = np.zeros(buckets, np.float32)
    for term, weight in terms.items():
        bucket, sign = divmod(zlib.crc32(term.encode()) % (2 * buckets), 2)
        counts[bucket] += weight if sign else -weight
    return counts / max(1.0, float(np.linalg.norm(counts)))


def _share(wanted: Set[object], offered: Set[object]) -> float:
    return len(wanted & offered) / max(1, len(wanted))

"""How much of the reference an answer covers, and how much of the answer is false."""

from collections.abc import Sequence

import numpy as np

from grader.evidence.features.extra import hashed
from grader.networks.coverage import Coverage, concatenate
from grader.networks.deberta import CONTRADICTED, SAID
from grader.networks.encoder import Vectors
from grader.text.words import character_grams, words_of

# Short words, and the prompt's, say little of what an answer must add.
_MIN_TELLING_LENGTH, _WEIGHT_OF_OTHER_WORDS = 4, 0.25
COVERED_BUCKETS = 64


def coverage_features(prompt: str, coverage: Sequence[Coverage]) -> Vectors:
    words, wanted, _ = concatenate([part.reference for part in coverage])
    given = concatenate([part.answer for part in coverage]).probabilities
    asked = set(words_of(prompt))
    is_telling = [len(word) >= _MIN_TELLING_LENGTH and word not in asked for word in words]
    weights = np.where(is_telling, 1, _WEIGHT_OF_OTHER_WORDS)
    said = np.average(wanted[:, SAID], weights=weights)
    features = [
        said,
        np.sqrt(said),
        *np.quantile(wanted[:, SAID], [0.1, 0.5, 0.9]),
        np.average(wanted[:, CONTRADICTED], weights=weights),
        np.quantile(wanted[:, CONTRADICTED], 0.9),
        given[:, SAID].max(),
        given[:, CONTRADICTED].max(),
    ]
    return np.array(features, np.float32)


def covered_words(coverage: Sequence[Coverage]) -> Vectors:
    """How surely each of the reference's words is said. Marks show which ones count."""
    words, probabilities, _ = concatenate([part.reference for part in coverage])
    said = dict(zip(words, probabilities[:, SAID].tolist(), strict=True))
    return hashed({word: each / len(said) ** 0.5 for word, each in said.items()}, COVERED_BUCKETS)


def overlap_features(prompt: str, reference: str, answer: str) -> Vectors:
    """Shares of the reference's and the answer's character n-grams that the other has."""
    asked, wanted, given = map(character_grams, (prompt, reference, answer))
    shared = wanted & given
    new = shared - asked
    pairs = [(shared, wanted), (shared, given), (new, wanted - asked), (new, given - asked)]
    return np.sqrt([len(part) / max(1, len(whole)) for part, whole in pairs], dtype=np.float32)

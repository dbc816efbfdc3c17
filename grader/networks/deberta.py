"""What running, exporting and tuning DeBERTa share."""

import numpy as np
from numpy.typing import NDArray

LAYERS, HEAD_WIDTH = 12, 64
WORDS = "deberta.embeddings.word_embeddings.weight"
START, SEPARATOR = 1, 2
NORM_EPSILON = 1e-7
_BUCKETS, _MAX_DISTANCE = 256, 512
# The outputs, each as a mixture of the pretrained contradiction, entailment and neutral ones.
# Tuning starts from these, and the untuned network keeps them.
FIRST_OUTPUTS = (
    (0.0, 0.5, 0.0),  # correct
    (0.0, 0.2, 0.2),  # partially correct
    (0.4, 0.0, 0.0),  # contradictory
    (0.1, 0.0, 0.2),  # irrelevant
    (0.0, 0.0, 0.0),  # non-domain
    (0.0, 0.0, 0.0),  # word salad, which is scored apart from the labels
)
FIRST_BIASES = (0.5, 0.0, -0.7, 0.0, -3.0, -2.5)
# A coverage network also judges each token, from its states after this layer and after the last.
MIDDLE_LAYER = 7
# A reference's token is said, missing or contradicted. An answer's is credited, neither or false.
SAID, MISSING, CONTRADICTED = range(3)
# Where an answer's token speaks of an idea, their links have a high cosine.
LINK_WIDTH, LINK_SHARPNESS = 64, 10.0


def relative_positions(length: int) -> tuple[NDArray[np.int64], slice]:
    """DeBERTa's distance bucket for each pair of tokens, and the buckets that are in use.

    Short inputs use few of the 512 buckets, and leaving out the rest halves the work.
    """
    distance = np.arange(1 - length, length)
    size, near = np.abs(distance), _BUCKETS // 2
    growth = np.log(np.maximum(size, near) / near) / np.log((_MAX_DISTANCE - 1) / near)
    far = np.sign(distance) * (np.ceil(growth * (near - 1)) + near)
    bucket = np.where(size <= near, distance, far).astype(np.int64) + _BUCKETS
    bucket = bucket.clip(0, 2 * _BUCKETS - 1)
    position = np.arange(length)
    pairs = bucket[position[:, None] - position[None, :] + length - 1]
    return pairs - bucket[0], slice(int(bucket[0]), int(bucket[-1]) + 1)


def graph_inputs(words: NDArray[np.float16]) -> dict[str, NDArray[np.generic]]:
    """What an exported graph takes, given the embeddings of one input's tokens."""
    pairs, used = relative_positions(len(words))
    return {
        "words": words.astype(np.float32),
        "pairs": np.repeat(pairs[None], words.shape[1] // HEAD_WIDTH, axis=0),
        "first_bucket": np.array([used.start]),
        "end_bucket": np.array([used.stop]),
    }

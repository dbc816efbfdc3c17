"""What running, exporting and tuning DeBERTa share."""

import numpy as np
from numpy.typing import NDArray

LAYERS, HEADS, WIDTH = 12, 6, 384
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

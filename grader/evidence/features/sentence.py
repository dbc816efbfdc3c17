"""Sentence-level features: equation 1 of Saha et al. (2018)."""

import numpy as np

from grader.networks.encoder import Vectors


def sentence_features(
    reference: Vectors, answer: Vectors, question: Vectors | None = None
) -> Vectors:
    """Products and absolute differences: SF(−Q), or SF(+Q) when the question is given.

    Takes one vector of each, or matrices with a row for each answer.
    """
    pairs = [(reference, answer)]
    if question is not None:
        pairs += [(reference, question), (answer, question)]
    return np.concatenate([part for a, b in pairs for part in (a * b, np.abs(a - b))], axis=-1)

"""Puts the features of an answer together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grader.evidence.comparison import Comparison
from grader.evidence.features.extra import extra_features, hashed_words
from grader.evidence.features.sentence import sentence_features
from grader.evidence.features.token import token_features
from grader.evidence.types import IdeaEvidence
from grader.networks.encoder import Encoder, Vectors


class FeatureInput(NamedTuple):
    encoder: Encoder
    prompt: str
    reference: str
    comparison: Comparison
    ideas: Sequence[IdeaEvidence]


def combined_features(source: FeatureInput) -> dict[str, Vectors]:
    """The entailment network's outputs, with the token and sentence features of Saha et al."""
    encoder, whole = source.encoder, source.comparison
    texts = source.prompt, source.reference, whole.answer
    prompt, wanted, given = map(encoder.vector, texts)
    found, contradicted = np.array([(idea.found, idea.contradicted) for idea in source.ideas]).T
    blocks = {
        "entailment": np.log(np.array(whole.before_rules) + 1e-4),
        "ideas": [found.min(), found.mean(), found.max(), contradicted.max()],
        "nearness": [given @ wanted, given @ prompt, wanted @ prompt],
        "extra": extra_features(*texts, encoder.word_vectors),
        "token": token_features(*texts, encoder.word_vectors),
        "sentence": sentence_features(wanted, given),
        "state": whole.state / np.linalg.norm(whole.state),
        "meaning": given,
        "words": hashed_words(whole.answer),
    }
    return {name: np.asarray(block, np.float32) for name, block in blocks.items()}

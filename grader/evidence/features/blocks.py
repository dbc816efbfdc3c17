"""Puts the features of an answer together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grader.evidence.comparison import Comparison
from grader.evidence.features.coverage import coverage_features, covered_words, overlap_features
from grader.evidence.features.extra import LENGTH_COLUMN, extra_features, hashed_grams, hashed_words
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
    texts = source.prompt, source.reference, source.comparison.answer
    return _in_any_language(source) | {
        "extra": extra_features(*texts, source.encoder.word_vectors),
        "token": token_features(*texts, source.encoder.word_vectors),
        "words": hashed_words(source.comparison.answer),
    }


def english_features(source: FeatureInput) -> dict[str, Vectors]:
    """The same, with coverage in place of the answer's length."""
    blocks = combined_features(source)
    return blocks | _of_coverage(source) | {"extra": np.delete(blocks["extra"], LENGTH_COLUMN)}


def multilingual_features(source: FeatureInput) -> dict[str, Vectors]:
    words = hashed_grams(source.comparison.answer)
    return _in_any_language(source) | _of_coverage(source) | {"words": words}


def _of_coverage(source: FeatureInput) -> dict[str, Vectors]:
    return {
        "coverage": coverage_features(source.prompt, source.comparison.coverage),
        "covered": covered_words(source.comparison.coverage),
        "overlap": overlap_features(source.prompt, source.reference, source.comparison.answer),
    }


def _in_any_language(source: FeatureInput) -> dict[str, Vectors]:
    whole = source.comparison
    prompt, wanted, given = map(
        source.encoder.vector, (source.prompt, source.reference, whole.answer)
    )
    found, contradicted = np.array([(idea.found, idea.contradicted) for idea in source.ideas]).T
    blocks = {
        "entailment": np.log(np.array(whole.before_rules) + 1e-4),
        "ideas": [found.min(), found.mean(), found.max(), contradicted.max()],
        "nearness": [given @ wanted, given @ prompt, wanted @ prompt],
        "sentence": sentence_features(wanted, given),
        "state": whole.state / np.linalg.norm(whole.state),
        "meaning": given,
    }
    return {name: np.asarray(block, np.float32) for name, block in blocks.items()}

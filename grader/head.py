"""The classifier that turns features into the chances of SemEval's five labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from grader.evidence import Evidence
from grader.marks import Array
from grader.types import Label, MarkedAnswer

BLOCKS = {"entailment": 5, "ideas": 4, "nearness": 3, "extra": 10, "token": 61, "sentence": 768}
BLOCKS |= {"state": 384}
WIDTH = sum(BLOCKS.values()) + 1


@dataclass(frozen=True)
class Head:
    weights: Array  # A row for each feature and one for the intercept; a column for each label.

    def chances(self, evidence: Evidence) -> Array:
        logits = _features(evidence) @ self.weights[:-1] + self.weights[-1]
        odds = np.exp(logits - logits.max())
        return odds / odds.sum()


def label_shares(marked: MarkedAnswer) -> tuple[float, ...]:
    """The answer's label, or its mark shared between the labels that it lies between."""
    if marked.label:
        return tuple(float(label == marked.label) for label in Label)
    full, none = max(0.0, 2 * marked.mark - 1), max(0.0, 1 - 2 * marked.mark)
    return (full, 1 - full - none, none / 2, none / 2, 0.0)


def fit_head(evidence: Sequence[Evidence], shares: Array, freedom: Mapping[str, float]) -> Head:
    """Logistic regression. `freedom` is how large each block's weights are expected to be.

    `shares` has a row of label weights for each answer.
    """
    from sklearn.linear_model import LogisticRegression

    features = np.array([_features(each) for each in evidence])
    centre = features.mean(axis=0)
    blocks = np.split(features, np.cumsum(list(BLOCKS.values()))[:-1], axis=1)
    spreads = [np.sqrt(block.var(axis=0).mean()) + 0.01 for block in blocks]
    scales = [freedom[name] / spread for name, spread in zip(BLOCKS, spreads, strict=True)]
    scale = np.repeat(scales, list(BLOCKS.values()))
    # A trace of every label on one average answer keeps labels that no teacher used in the model.
    standard = np.vstack([(features - centre) * scale, np.zeros_like(centre)])
    shares = np.vstack([shares, np.full(len(Label), 0.05)])
    rows, labels = np.nonzero(shares > 1e-9)
    classifier = LogisticRegression(max_iter=2000)
    classifier.fit(standard[rows], labels, sample_weight=shares[rows, labels])
    weights = classifier.coef_.T * scale[:, None]
    return Head(np.vstack([weights, classifier.intercept_ - centre @ weights]))


def _features(evidence: Evidence) -> Array:
    return np.concatenate([evidence.blocks[name] for name in BLOCKS], dtype=np.float64)

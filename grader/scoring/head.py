"""The classifier that turns features into the probabilities of SemEval's five labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from grader.evidence.readers import Reader
from grader.evidence.types import Evidence
from grader.networks.entailment import LabelProbabilities
from grader.scoring.curves import Array
from grader.types import Label, MarkedAnswer


@dataclass(frozen=True)
class Head:
    reader: Reader
    weights: Array  # A row for each feature and one for the intercept; a column for each label.

    def predict_proba(self, evidence: Evidence) -> LabelProbabilities:
        logits = _features(self.reader, evidence) @ self.weights[:-1] + self.weights[-1]
        odds = np.exp(logits - logits.max())
        return LabelProbabilities(*odds / odds.sum())


def label_shares(marked: MarkedAnswer) -> tuple[float, ...]:
    """The answer's label, or its mark shared between the labels that it lies between."""
    if marked.label:
        return tuple(float(label == marked.label) for label in Label)
    full, none = max(0.0, 2 * marked.mark - 1), max(0.0, 1 - 2 * marked.mark)
    return (full, 1 - full - none, none / 2, none / 2, 0.0)


def fit_head(reader: Reader, evidence: Sequence[Evidence], shares: Array) -> Head:
    """Logistic regression. `shares` has a row of label weights for each answer."""
    from sklearn.linear_model import LogisticRegression

    features = np.array([_features(reader, each) for each in evidence])
    centre = features.mean(axis=0)
    sizes = [reader.block_sizes[name] for name in reader.head_prior_scale]
    blocks = np.split(features, np.cumsum(sizes)[:-1], axis=1)
    spreads = [np.sqrt(block.var(axis=0).mean()) + 0.01 for block in blocks]
    scale = np.repeat(np.divide([*reader.head_prior_scale.values()], spreads), sizes)
    # A trace of every label on one average answer keeps labels that no teacher used in the model.
    standard = np.vstack([(features - centre) * scale, np.zeros_like(centre)])
    shares = np.vstack([shares, np.full(len(Label), 0.05)])
    rows, labels = np.nonzero(shares > 1e-9)
    classifier = LogisticRegression(max_iter=2000)
    classifier.fit(standard[rows], labels, sample_weight=shares[rows, labels])
    weights = classifier.coef_.T * scale[:, None]
    return Head(reader, np.vstack([weights, classifier.intercept_ - centre @ weights]))


def _features(reader: Reader, evidence: Evidence) -> Array:
    return np.concatenate([evidence.blocks[n] for n in reader.head_prior_scale], dtype=np.float64)

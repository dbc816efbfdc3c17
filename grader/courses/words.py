"""Word vectors trained on a course's material, and how they lean a mark.

They reach the grader as a change of strictness for one answer. So they move only marks that the
model judges, never one that a rule decides, and a question's own marks take over from them.
"""

import json
import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from safetensors.numpy import load, save

from grader.courses.examples import Progress
from grader.scoring.curves import Array
from grader.text.tokenising import STOP_WORDS, stem
from grader.types import Question

MIN_WORDS = 500
MAX_WORDS = 1_000_000
PARTS = _VOCABULARY, _ARRAYS = "words.json", "words.safetensors"
_DIMENSIONS = 64
_MAX_VOCABULARY = 20_000
_FEATURE_COUNT = 3
_RIDGE = 0.5
# About how far one unit of strictness moves an expected mark.
_MARK_PER_STRICTNESS = 0.25
# Answers with the same lean are assessed together, so there are few leans.
_LEAN_STEP = 0.25
_WORD = re.compile(r"[^\W\d_]{2,40}")


@dataclass(frozen=True)
class WordVectors:
    words: tuple[str, ...]
    vectors: Array

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def features(self, question: Question, answer: str) -> Array | None:
        """Recall, precision and likeness to the nearest reference. None if no word is known."""
        given = self._vectors_of(answer)
        candidates = []
        for wanted in map(self._vectors_of, question.references):
            if len(wanted) and len(given):
                cosines = wanted @ given.T
                whole = _unit(wanted.sum(axis=0)) @ _unit(given.sum(axis=0))
                candidates.append((cosines.max(axis=1).mean(), cosines.max(axis=0).mean(), whole))
        return np.array(max(candidates)) if candidates else None

    def _vectors_of(self, text: str) -> Array:
        rows = sorted({self._rows[word] for word in _stems(text) if word in self._rows})
        return self.vectors[rows].astype(float)


@dataclass(frozen=True)
class CourseWords:
    """Word vectors, with the weights that turn their features into a lean."""

    vectors: WordVectors
    centre: Array
    weights: Array

    @classmethod
    def fit(
        cls, vectors: WordVectors, misses: Sequence[tuple[Array | None, float]]
    ) -> "CourseWords":
        """Each miss is an answer's features, and its mark less the mark that was expected."""
        usable = [(features, miss) for features, miss in misses if features is not None]
        if not usable:
            return cls(vectors, np.zeros(_FEATURE_COUNT), np.zeros(_FEATURE_COUNT))
        features, targets = (np.array(column) for column in zip(*usable, strict=True))
        centre = features.mean(axis=0)
        features -= centre
        spread = features.T @ features + _RIDGE * np.eye(_FEATURE_COUNT)
        return cls(vectors, centre, np.linalg.solve(spread, features.T @ targets))

    def strictness(self, question: Question, answer: str) -> float:
        features = self.vectors.features(question, answer)
        if features is None:
            return question.strictness
        lean = float((features - self.centre) @ self.weights) / _MARK_PER_STRICTNESS
        return min(1.0, max(-1.0, question.strictness - round(lean / _LEAN_STEP) * _LEAN_STEP))

    def parts(self) -> dict[str, bytes]:
        arrays = {"vectors": self.vectors.vectors, "centre": self.centre, "weights": self.weights}
        return {_VOCABULARY: json.dumps(self.vectors.words).encode(), _ARRAYS: save(arrays)}

    @classmethod
    def from_parts(cls, parts: Mapping[str, bytes]) -> "CourseWords":
        words, arrays = tuple(map(str, json.loads(parts[_VOCABULARY]))), load(parts[_ARRAYS])
        shapes = {
            "vectors": (len(words), _DIMENSIONS),
            "centre": (_FEATURE_COUNT,),
            "weights": (_FEATURE_COUNT,),
        }
        for name, shape in shapes.items():
            if arrays[name].shape != shape or not np.isfinite(arrays[name]).all():
                raise ValueError(f"the array {name} has the wrong shape or values")
        return cls(WordVectors(words, arrays["vectors"]), arrays["centre"], arrays["weights"])


def train_word_vectors(material: Sequence[str], progress: Progress) -> WordVectors | None:
    """Skip-gram vectors of word stems, or None if the material is too slight to give any."""
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    stems: list[str] = []
    for text in material:
        if len(stems) < MAX_WORDS:
            progress("Reading course material", len(stems), MAX_WORDS)
            stems += _stems(text)[: MAX_WORDS - len(stems)]
    if len(stems) < MIN_WORDS:
        return None
    # A PDF's line breaks say nothing of its sentences, so the text is cut into equal runs.
    runs = [stems[start : start + 200] for start in range(0, len(stems), 200)]
    epochs = min(40, max(3, 1_500_000 // len(stems)))

    class Reporter(CallbackAny2Vec):
        done = 0

        def on_epoch_begin(self, model: Word2Vec) -> None:
            progress("Training word vectors", self.done, epochs)
            self.done += 1

    # One thread and a fixed hash give the same vectors every time.
    model = Word2Vec(
        vector_size=_DIMENSIONS,
        sg=1,
        min_count=2,
        max_final_vocab=_MAX_VOCABULARY,
        workers=1,
        hashfxn=lambda word: zlib.crc32(word.encode()),
    )
    model.build_vocab(runs)
    if len(model.wv) < 2:
        return None
    model.train(runs, total_examples=len(runs), epochs=epochs, callbacks=[Reporter()])
    # Vectors from little text all point much the same way.
    vectors = _unit(model.wv.vectors - model.wv.vectors.mean(axis=0))
    return WordVectors(tuple(model.wv.index_to_key), vectors.astype(np.float16))


def _stems(text: str) -> list[str]:
    return [stem(word) for word in _WORD.findall(text.lower()) if word not in STOP_WORDS]


def _unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)

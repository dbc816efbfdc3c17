"""Sentence and word vectors from one small pretrained encoder."""

import json
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from grader.networks.checkpoints import Checkpoint, session
from grader.text.tokenising import normalise

Vectors = NDArray[np.float32]

_WINDOW = 254  # The encoder's 256 word pieces, less the two that frame a text.


class Encoder:
    """Unit vectors for texts and words. Safe in threads."""

    def __init__(
        self, checkpoint: Checkpoint, *, int8: bool = False, cached_words: int = 30_000
    ) -> None:
        folder = exported(checkpoint, int8=int8)
        self._session = session(folder)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.dimensions = len(self._summed_states(self._windows("")[0]))
        self.vector = lru_cache(4096)(lambda text: self.sentence_vectors([text])[0])
        self.word_vector = lru_cache(cached_words)(self.vector.__wrapped__)

    def sentence_vectors(self, texts: Sequence[str]) -> Vectors:
        """One row a text, whatever its length: the mean state of all its word pieces."""
        # Rounding depends on the shape of a pass. One text at a time, a vector is the same to
        # the last bit in any company.
        sums = {text: sum(map(self._summed_states, self._windows(text))) for text in set(texts)}
        vectors = np.array([sums[text] for text in texts], np.float32).reshape(-1, self.dimensions)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def word_vectors(self, words: Sequence[str]) -> Vectors:
        """One row a word, each encoded alone."""
        return np.array([*map(self.word_vector, words)], np.float32).reshape(-1, self.dimensions)

    def _windows(self, text: str) -> list[list[int]]:
        first, *inner, last = self._tokenizer.encode(normalise(text)).ids
        starts = range(0, max(1, len(inner)), _WINDOW)
        return [[first, *inner[start : start + _WINDOW], last] for start in starts]

    def _summed_states(self, window: list[int]) -> Vectors:
        return self._session.run(None, {"ids": np.array([window], np.int64)})[0][0]


@cache
def shared_encoder(checkpoint: Checkpoint) -> Encoder:
    return Encoder(checkpoint, int8=True)


def exported(checkpoint: Checkpoint, *, int8: bool) -> Path:
    def export(source: Path, folder: Path) -> None:
        from grader.networks.bert_graph import build

        config = json.loads((source / "config.json").read_text())
        weights = load_file(source / "model.safetensors")
        (folder / "graph.onnx").write_bytes(build(weights, config, int8=int8))

    return checkpoint.exported("int8" if int8 else "", export)

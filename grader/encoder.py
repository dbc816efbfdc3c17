"""Sentence and word vectors from one small pretrained encoder."""

from collections import OrderedDict
from collections.abc import Sequence
from functools import cache, cached_property
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader import prepare
from grader.prepare import SENTENCE_ENCODER
from grader.prepare import EncoderError as EncoderError
from grader.prepare import locate as locate
from grader.text import normalise

Vectors = NDArray[np.float32]

_WINDOW = 254  # The encoder's 256 word pieces, less the two that frame a text.


class Encoder:
    """Unit vectors for texts and words. The model is loaded on first use."""

    def __init__(
        self, name: str = SENTENCE_ENCODER, *, int8: bool = False, cached_words: int = 30_000
    ) -> None:
        self.name = name
        self.int8 = int8
        self.cached_words = cached_words
        self._words: OrderedDict[str, Vectors | None] = OrderedDict()
        self._lock = Lock()

    @cached_property
    def dimensions(self) -> int:
        return len(self._summed_states(self._windows("")[0]))

    def sentence_vectors(self, texts: Sequence[str]) -> Vectors:
        """One row a text, whatever its length: the mean state of all its word pieces."""
        # Rounding depends on the shape of a pass. One text at a time, a vector is the same to
        # the last bit in any company.
        sums = {text: sum(map(self._summed_states, self._windows(text))) for text in set(texts)}
        vectors = np.array([sums[text] for text in texts], np.float32).reshape(-1, self.dimensions)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def word_vectors(self, words: Sequence[str]) -> Vectors:
        """One row a word, each encoded alone. The most recently used are kept."""
        with self._lock:
            found = {word: self._words.get(word) for word in words}
        if new := [word for word, vector in found.items() if vector is None]:
            found.update(zip(new, map(np.copy, self.sentence_vectors(new)), strict=True))
        with self._lock:
            for word, vector in found.items():
                self._words[word] = vector
                self._words.move_to_end(word)
            while len(self._words) > self.cached_words:
                self._words.popitem(last=False)
        return np.array([found[word] for word in words], np.float32).reshape(-1, self.dimensions)

    def _windows(self, text: str) -> list[list[int]]:
        pieces = self._tokenizer.encode(normalise(text)).ids
        first, inner, last = pieces[0], pieces[1:-1], pieces[-1]
        starts = range(0, max(1, len(inner)), _WINDOW)
        return [[first, *inner[start : start + _WINDOW], last] for start in starts]

    def _summed_states(self, window: list[int]) -> Vectors:
        return self._session.run(None, {"ids": np.array([window], np.int64)})[0][0]

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(
            str(prepare.sentence_encoder(self.name, int8=self.int8) / "tokenizer.json")
        )
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @cached_property
    def _session(self) -> Any:
        return prepare.session(prepare.sentence_encoder(self.name, int8=self.int8))


@cache
def shared_encoder() -> Encoder:
    return Encoder(int8=True)

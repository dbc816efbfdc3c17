"""The feature matrices that the paper compares, and those of the baselines."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

from grader.evaluation.datasets import Row
from grader.evaluation.word_vectors import FileVectors, load_word_vectors
from grader.evidence.features.sentence import sentence_features
from grader.evidence.features.token import PAPER_BLOCKS, WordEncoder, token_blocks
from grader.evidence.readers import MINILM
from grader.networks.encoder import Encoder, Vectors
from grader.text.tokenising import content_tokens, normalise

Indices = NDArray[np.intp]

BASELINES = ("Constant", "tf-idf", "Word overlap")
VARIANTS = ("TF", "SF(−Q)", "SF(+Q)", "TF+SF(−Q)", "TF+SF(+Q)")
_TEXTS_PER_STEP = 1000


class Features:
    """Features for all the rows of one data set. Each answer meets its first reference."""

    def __init__(self, rows: Sequence[Row], cache: Path | None, word_vectors: Path | None) -> None:
        self.rows = rows
        self.cache = cache
        self.word_vectors = word_vectors

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(MINILM)

    def matrix(self, system: str, train: Indices) -> Vectors:
        """A row for every answer. Scales and word weights come from the `train` rows alone."""
        if system == "Constant":
            return np.zeros((len(self.rows), 1), dtype=np.float32)
        if system == "tf-idf":
            return self._tf_idf(train)
        if system == "Word overlap":
            return self._word_overlap
        parts = [self.token_matrix(PAPER_BLOCKS)] if "TF" in system else []
        if "SF" in system:
            reference, answer, question = self._sentence_vectors
            wide = sentence_features(reference, answer, question if "+Q" in system else None)
            # A total variance of one, so that thousands of columns do not drown the other 61.
            scaled = StandardScaler().fit(wide[train]).transform(wide)
            parts.append(scaled / wide.shape[1] ** 0.5)
        matrix = np.hstack(parts)
        return matrix - matrix[train].mean(axis=0)

    def token_matrix(self, blocks: Sequence[str]) -> Vectors:
        return np.hstack([self._token_blocks[name] for name in blocks])

    @cached_property
    def _token_blocks(self) -> dict[str, Vectors]:
        vectors = self._word_vectors()
        blocks = [
            token_blocks(row.question, row.reference, row.answer, vectors)
            for row in tqdm(self.rows, "Token features", mininterval=2)
        ]
        return {name: np.array([block[name] for block in blocks]) for name in blocks[0]}

    def _word_vectors(self) -> WordEncoder:
        texts = {text for row in self.rows for text in (row.reference, row.answer)}
        words = sorted({token.word for text in texts for token in content_tokens(text)})
        if self.word_vectors:
            found = load_word_vectors(self.word_vectors, words)
            known = f"{len(found.vectors)} of the data's {len(words)} words"
            print(f"{self.word_vectors.name} has {known}.", file=sys.stderr)
            return found
        vectors = self._encoded(words, self._encoder.word_vectors, "Words")
        return FileVectors(dict(zip(words, vectors, strict=True)))

    @cached_property
    def _sentence_vectors(self) -> Vectors:
        """Three matrices: references, answers and questions."""
        texts = [
            [normalise(getattr(row, field)) for row in self.rows]
            for field in ("reference", "answer", "question")
        ]
        # In a fixed order, as the list names its cache file.
        distinct = sorted(set().union(*texts), key=lambda text: (len(text), text))
        places = {text: place for place, text in enumerate(distinct)}
        vectors = self._encoded(distinct, self._encoder.sentence_vectors, "Sentences")
        return vectors[[[places[text] for text in column] for column in texts]]

    def _encoded(
        self, texts: list[str], encode: Callable[[Sequence[str]], Vectors], title: str
    ) -> Vectors:
        # One text's vector stands for the encoder's version: a changed encoder misses the cache.
        probe = encode(["The salt was left behind."]).round(3).tolist()
        name = hashlib.sha256(json.dumps([probe, texts]).encode()).hexdigest()[:32]
        path = self.cache / f"paper-{name}.npy" if self.cache else None
        if path:
            with suppress(FileNotFoundError, EOFError, ValueError):  # A damaged file is rebuilt.
                return np.load(path, allow_pickle=False)
        vectors = np.empty((len(texts), self._encoder.dimensions), dtype=np.float32)
        for start in tqdm(range(0, len(texts), _TEXTS_PER_STEP), title):
            step = slice(start, start + _TEXTS_PER_STEP)
            vectors[step] = encode(texts[step])
        if path:
            unfinished = path.with_suffix(f".{os.getpid()}.npy")
            np.save(unfinished, vectors)
            unfinished.replace(path)
        return vectors

    @cached_property
    def _stems(self) -> list[tuple[list[str], list[str]]]:
        return [(_content_stems(row.reference), _content_stems(row.answer)) for row in self.rows]

    def _tf_idf(self, train: Indices) -> Vectors:
        """The cosine of answer and reference."""
        references, answers = zip(*self._stems, strict=True)
        # Words that only test rows have stay in the vocabulary, with the weight of the rarest.
        vocabulary = sorted({stem for stems in references + answers for stem in stems})
        weights = TfidfVectorizer(analyzer=list, vocabulary=vocabulary or [""], dtype=np.float32)
        weights.fit([answers[index] for index in train])
        products = weights.transform(references).multiply(weights.transform(answers))
        return np.asarray(products.sum(axis=1))

    @cached_property
    def _word_overlap(self) -> Vectors:
        """The shares of the answer's stems and of the reference's that the two have in common."""
        shares = []
        for reference, answer in self._stems:
            expected, given = set(reference), set(answer)
            common = len(expected & given)
            shares.append([common / max(1, len(given)), common / max(1, len(expected))])
        return np.array(shares, dtype=np.float32)


def _content_stems(text: str) -> list[str]:
    return [token.stem for token in content_tokens(text)]

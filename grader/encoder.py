"""Sentence and word vectors from one small pretrained encoder."""

import os
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grader.text import normalise

Vectors = NDArray[np.float32]

SENTENCE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_FILES = ["config.json", "tokenizer.json", "model.safetensors"]
_WINDOW = 254  # The encoder's 256 word pieces, less the two that frame a text.
_PIECES_PER_PASS = 40


class EncoderError(RuntimeError):
    """An encoder's files cannot be found or fetched."""


def locate(name: str) -> Path:
    """The folder of a model: under SHORTMARK_ENCODERS if that is set, else from Hugging Face."""
    if root := os.environ.get("SHORTMARK_ENCODERS"):
        folders = [Path(root, name), Path(root, name.rpartition("/")[2])]
        for folder in folders:
            if _is_complete(folder):
                return folder
        raise EncoderError(
            f"SHORTMARK_ENCODERS is set, but neither {folders[0]} nor {folders[1]} "
            f"holds all of {', '.join(_FILES)}."
        )

    from huggingface_hub import snapshot_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, _FILES[0])
    if isinstance(cached, str) and _is_complete(Path(cached).parent):
        return Path(cached).parent
    try:
        return Path(snapshot_download(name, allow_patterns=_FILES))
    except Exception as error:  # The hub's client lets its HTTP library's errors through.
        raise EncoderError(
            f"Could not fetch {name} from Hugging Face ({error}). "
            "Without a connection, put it in a folder and set SHORTMARK_ENCODERS."
        ) from error


def _is_complete(folder: Path) -> bool:
    return all((folder / file).is_file() for file in _FILES)


class Encoder:
    """Unit vectors for texts and words. The model is loaded on first use."""

    def __init__(self, name: str = SENTENCE_ENCODER, *, cached_words: int = 30_000) -> None:
        self.name = name
        self.cached_words = cached_words
        self._words: OrderedDict[str, Vectors] = OrderedDict()

    @property
    def dimensions(self) -> int:
        return self._model.config.hidden_size

    def sentence_vectors(self, texts: Sequence[str]) -> Vectors:
        """One row a text, whatever its length: the mean state of all its word pieces."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        by_length = defaultdict(list)
        for text, row in rows.items():
            for position, window in enumerate(self._windows(text)):
                by_length[position, len(window)].append((row, window))
        sums = np.zeros((len(rows), self.dimensions), dtype=np.float32)
        # Rounding depends on the shape of a pass and the order of a sum. Both follow from the
        # text alone here, so its vector is the same to the last bit in any company.
        for (_, length), windows in sorted(by_length.items()):
            size = max(1, _PIECES_PER_PASS // length)
            for start in range(0, len(windows), size):
                owners, batch = zip(*windows[start : start + size], strict=True)
                filled = [*batch, *[batch[0]] * (size - len(batch))]
                sums[list(owners)] += self._summed_states(filled)[: len(batch)]
        vectors = sums / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors[[rows[text] for text in texts]]

    def word_vectors(self, words: Sequence[str]) -> Vectors:
        """One row a word, each encoded alone. The most recently used are kept."""
        new = [word for word in dict.fromkeys(words) if word not in self._words]
        if new:
            self._words.update(zip(new, map(np.copy, self.sentence_vectors(new)), strict=True))
        vectors = np.empty((len(words), self.dimensions), dtype=np.float32)
        for row, word in enumerate(words):
            self._words.move_to_end(word)
            vectors[row] = self._words[word]
        while len(self._words) > self.cached_words:
            self._words.popitem(last=False)
        return vectors

    def _windows(self, text: str) -> list[list[int]]:
        pieces = self._tokenizer.encode(normalise(text)).ids
        first, inner, last = pieces[0], pieces[1:-1], pieces[-1]
        starts = range(0, max(1, len(inner)), _WINDOW)
        return [[first, *inner[start : start + _WINDOW], last] for start in starts]

    def _summed_states(self, batch: list[list[int]]) -> Vectors:
        import torch

        with torch.inference_mode():
            return self._model(torch.tensor(batch)).last_hidden_state.numpy().sum(axis=1)

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_file(str(locate(self.name) / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    @cached_property
    def _model(self) -> Any:
        from transformers import AutoModel
        from transformers.utils import logging

        logging.disable_progress_bar()
        return AutoModel.from_pretrained(locate(self.name), use_safetensors=True).eval()

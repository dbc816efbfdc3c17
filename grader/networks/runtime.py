"""Exports DeBERTa and runs the export, for the entailment and the coverage network alike."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from grader.networks.checkpoints import session
from grader.networks.deberta import graph_inputs


class ExportedNetwork:
    """Reads one input at a time, so that no result depends on its company. Safe in threads."""

    def __init__(self, folder: Path, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._words = np.load(folder / "words.npy", mmap_mode="r")
        self._session = session(folder)

    def length(self, text: str) -> int:
        """In tokens."""
        return len(self._tokenizer.encode(text.lower(), add_special_tokens=False))

    def _run(self, ids: list[int]) -> Any:
        return self._session.run(None, graph_inputs(self._words[ids]))


def write_export(folder: Path, graph: bytes, word_embeddings: NDArray[Any]) -> None:
    (folder / "graph.onnx").write_bytes(graph)
    # Kept out of the graph and mapped into memory, so that processes share the one copy.
    np.save(folder / "words.npy", word_embeddings.astype(np.float16))

"""A coverage network, which in one pass judges an answer, its words and its reference's words."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from grader.networks.checkpoints import Checkpoint
from grader.networks.deberta import WORDS
from grader.networks.entailment import Entailment, entailment_of
from grader.networks.layout import Segment, lay_out, load_tokenizer
from grader.networks.runtime import ExportedNetwork, write_export
from grader.text.words import word_spans


class WordScores(NamedTuple):
    """A row for each word: its probabilities of `SAID`, `MISSING` and `CONTRADICTED`; its link."""

    words: list[str]
    probabilities: NDArray[np.float64]
    links: NDArray[np.float64]


class Coverage(NamedTuple):
    reference: WordScores
    answer: WordScores


def concatenate(parts: Sequence[WordScores]) -> WordScores:
    return WordScores(
        [word for part in parts for word in part.words],
        np.concatenate([part.probabilities for part in parts]),
        np.concatenate([part.links for part in parts]),
    )


class CoverageNetwork(ExportedNetwork):
    def __init__(self, checkpoint: Checkpoint, adapter: Path, variant: str) -> None:
        folder = exported(checkpoint, adapter, variant)
        super().__init__(folder, load_tokenizer(folder))

    def read(self, prompt: str, answer: str, reference: str) -> tuple[Entailment, Coverage]:
        layout = lay_out(self._tokenizer, prompt, answer, reference)
        (logits,), (state,), as_reference, as_answer, links = self._run(layout.ids)
        links /= np.linalg.norm(links, axis=1, keepdims=True)
        return entailment_of(logits, state), Coverage(
            _by_word(reference, layout.reference, as_reference, links),
            _by_word(answer, layout.answer, as_answer, links),
        )


@cache
def shared_network(checkpoint: Checkpoint, adapter: Path, variant: str) -> CoverageNetwork:
    return CoverageNetwork(checkpoint, adapter, variant)


def exported(checkpoint: Checkpoint, adapter: Path, variant: str) -> Path:
    def export(source: Path, folder: Path) -> None:
        from grader.networks.deberta_graph import build_coverage, with_adapter

        weights = load_file(source / "model.safetensors")
        words = weights.pop(WORDS)
        weights = {name: array.astype(np.float32) for name, array in weights.items()}
        write_export(folder, build_coverage(with_adapter(weights, load_file(adapter))), words)

    return checkpoint.exported(variant, export)


def _by_word(
    text: str, segment: Segment, logits: NDArray[np.float32], links: NDArray[np.float32]
) -> WordScores:
    """A word has the mean of its tokens. A text with no word that was read counts as one."""
    starts, ends = segment.offsets.T
    spans = np.array(word_spans(text), int).reshape(-1, 2)
    shares = (starts < spans[:, 1:]) & (ends > spans[:, :1])
    words = [text[start:end].lower() for start, end in spans[shares.any(axis=1)]]
    shares = shares[shares.any(axis=1)] if words else np.ones((1, len(starts)))
    shares = shares / shares.sum(axis=1, keepdims=True)
    odds = np.exp(logits[segment.rows].astype(np.float64))
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    return WordScores(words or [text], shares @ probabilities, shares @ links[segment.rows])

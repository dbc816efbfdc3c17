"""An entailment network, which gives one verdict on an answer against one reference."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from grader.networks.checkpoints import Checkpoint
from grader.networks.deberta import FIRST_BIASES, FIRST_OUTPUTS, SEPARATOR, START, WORDS
from grader.networks.runtime import ExportedNetwork, write_export

# A long prompt sets the scene first and asks last, so its end is what is kept.
_MAX_PROMPT_TOKENS = 32


class LabelProbabilities(NamedTuple):
    """In the order of `Label`."""

    correct: float
    partial: float
    contradictory: float
    irrelevant: float
    non_domain: float

    @property
    def credited(self) -> float:
        return self.correct + self.partial

    @property
    def off_topic(self) -> float:
        return self.irrelevant + self.non_domain

    @property
    def expected_mark(self) -> float:
        return self.correct + self.partial / 2

    def moved_to(self, label: str, share: float) -> "LabelProbabilities":
        """With this share of every label's probability given to one."""
        pairs = zip(self._fields, self, strict=True)
        return LabelProbabilities(*((1 - share) * p + share * (name == label) for name, p in pairs))


class Entailment(NamedTuple):
    labels: LabelProbabilities
    salad: float  # The probability that the answer is a heap of words.
    state: NDArray[np.float32]


class EntailmentNetwork(ExportedNetwork):
    def __init__(self, checkpoint: Checkpoint, adapter: Path | None, variant: str) -> None:
        folder = exported(checkpoint, adapter, variant)
        super().__init__(folder, Tokenizer.from_file(str(folder / "tokenizer.json")))

    def read(self, prompt: str, answer: str, reference: str) -> Entailment:
        ids = _token_ids(self._tokenizer, prompt, answer, reference)
        (logits,), (state,) = self._run(ids)
        return entailment_of(logits, state)


def entailment_of(logits: NDArray[np.float32], state: NDArray[np.float32]) -> Entailment:
    odds = np.exp(logits.astype(np.float64))
    labels, salad = odds[:-1], float(odds[-1])
    return Entailment(LabelProbabilities(*labels / labels.sum()), salad / (1 + salad), state)


@cache
def shared_network(checkpoint: Checkpoint, adapter: Path | None, variant: str) -> EntailmentNetwork:
    return EntailmentNetwork(checkpoint, adapter, variant)


def exported(checkpoint: Checkpoint, adapter: Path | None, variant: str) -> Path:
    def export(source: Path, folder: Path) -> None:
        from grader.networks.deberta_graph import build, with_adapter

        weights = load_file(source / "model.safetensors")
        untuned = {
            "classifier.weight": np.array(FIRST_OUTPUTS) @ weights["classifier.weight"],
            "classifier.bias": np.array(FIRST_BIASES),
        }
        merged = with_adapter(weights, load_file(adapter) if adapter else untuned)
        write_export(folder, build(merged), weights[WORDS])

    return checkpoint.exported(variant, export)


def _token_ids(tokenizer: Tokenizer, prompt: str, answer: str, reference: str) -> list[int]:
    """The prompt and answer are the premise, so that a fragment can entail a whole sentence."""

    def encode(text: str) -> list[int]:
        # Lower case also keeps a typed "[SEP]" from being read as the separator.
        return list(tokenizer.encode(text.lower(), add_special_tokens=False).ids)

    return [
        START,
        *encode(prompt)[-_MAX_PROMPT_TOKENS:],
        *encode(f"answer: {answer.strip().rstrip('.!')}."),
        SEPARATOR,
        *encode(f"{reference.strip().rstrip('.!')}."),
        SEPARATOR,
    ]

"""The entailment network, which reads an answer against a reference in the light of the prompt.

Tuning builds its inputs with the same functions, so that the two cannot drift apart.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from grader import prepare

LAYERS, HEADS, WIDTH = 12, 6, 384
NORM_EPSILON = 1e-7
# A long prompt sets the scene first and asks last, so its end is what is kept.
PROMPT_TOKENS = 32
_START, _SEPARATOR = 1, 2
_BUCKETS, _MAX_DISTANCE = 256, 512
# The outputs, each as a mixture of the pretrained contradiction, entailment and neutral ones.
# Tuning starts from these, and the untuned network keeps them.
FIRST_OUTPUTS = (
    (0.0, 0.5, 0.0),  # correct
    (0.0, 0.2, 0.2),  # partially correct
    (0.4, 0.0, 0.0),  # contradictory
    (0.1, 0.0, 0.2),  # irrelevant
    (0.0, 0.0, 0.0),  # non-domain
    (0.0, 0.0, 0.0),  # word salad, which is scored apart from the labels
)
FIRST_BIASES = (0.5, 0.0, -0.7, 0.0, -3.0, -2.5)


class Entailment(NamedTuple):
    chances: NDArray[np.float64]  # In the order of `Label`.
    salad: float  # The chance that the answer is a heap of words.
    state: NDArray[np.float32]


class Network:
    """Reads one input at a time, so that no result depends on its company. Safe in threads."""

    def __init__(self, *, tuned: bool) -> None:
        folder = prepare.entailment_network(tuned=tuned)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._words = np.load(folder / "words.npy", mmap_mode="r")
        self._session = prepare.session(folder)

    def length(self, text: str) -> int:
        return len(self._tokenizer.encode(text.lower(), add_special_tokens=False))

    def read(self, prompt: str, answer: str, reference: str) -> Entailment:
        ids = token_ids(self._tokenizer, prompt, answer, reference)
        pairs, used = relative_positions(len(ids))
        inputs = {
            "words": self._words[ids].astype(np.float32),
            "pairs": np.repeat(pairs[None], HEADS, axis=0),
            "first_bucket": np.array([used.start]),
            "end_bucket": np.array([used.stop]),
        }
        (logits,), (state,) = self._session.run(None, inputs)
        odds = np.exp(logits.astype(np.float64))
        return Entailment(odds[:-1] / odds[:-1].sum(), float(odds[-1] / (1 + odds[-1])), state)


@cache
def shared_network(tuned: bool) -> Network:
    return Network(tuned=tuned)


def token_ids(tokenizer: Tokenizer, prompt: str, answer: str, reference: str) -> list[int]:
    """The prompt and answer are the premise, so that a fragment can entail a whole sentence."""

    def encode(text: str) -> list[int]:
        # Lower case also keeps a typed "[SEP]" from being read as the separator.
        return list(tokenizer.encode(text.lower(), add_special_tokens=False).ids)

    return [
        _START,
        *encode(prompt)[-PROMPT_TOKENS:],
        *encode(f"answer: {answer.strip().rstrip('.!')}."),
        _SEPARATOR,
        *encode(f"{reference.strip().rstrip('.!')}."),
        _SEPARATOR,
    ]


def relative_positions(length: int) -> tuple[NDArray[np.int64], slice]:
    """DeBERTa's distance bucket for each pair of tokens, and the buckets that are in use.

    Short inputs use few of the 512 buckets, and leaving out the rest halves the work.
    """
    distance = np.arange(1 - length, length)
    size, near = np.abs(distance), _BUCKETS // 2
    growth = np.log(np.maximum(size, near) / near) / np.log((_MAX_DISTANCE - 1) / near)
    far = np.sign(distance) * (np.ceil(growth * (near - 1)) + near)
    bucket = np.where(size <= near, distance, far).astype(np.int64) + _BUCKETS
    bucket = bucket.clip(0, 2 * _BUCKETS - 1)
    position = np.arange(length)
    pairs = bucket[position[:, None] - position[None, :] + length - 1]
    return pairs - bucket[0], slice(int(bucket[0]), int(bucket[-1]) + 1)

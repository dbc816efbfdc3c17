"""Lays out a coverage network's input. Tuning and grading share it, so they cannot drift apart."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from grader.networks.deberta import SEPARATOR, START
from grader.text.prompts import relevant_part
from grader.types import Span

_MAX_PROMPT_TOKENS, _MAX_TEXT_TOKENS = 48, 300


class Segment(NamedTuple):
    """Where a text's tokens are in the input, and the character range of each."""

    rows: slice
    offsets: NDArray[np.int64]

    def within(self, spans: Sequence[Span]) -> NDArray[np.bool_]:
        starts, ends = self.offsets.T
        overlaps = [(starts < end) & (ends > start) for start, end in spans]
        return np.any([np.zeros(len(starts), bool), *overlaps], axis=0)


class Layout(NamedTuple):
    ids: list[int]
    answer: Segment
    reference: Segment


def load_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # A typed "[SEP]" is only text.
    return tokenizer


def lay_out(tokenizer: Tokenizer, prompt: str, answer: str, reference: str) -> Layout:
    """The prompt and answer are the premise, so that a fragment can entail a whole sentence."""
    asked = tokenizer.encode(relevant_part(prompt, reference).lower(), add_special_tokens=False)
    ids = [START, *asked.ids[-_MAX_PROMPT_TOKENS:]]
    ids += tokenizer.encode("answer:", add_special_tokens=False).ids
    segments = []
    for text in (answer, reference):
        # Letter by letter, so that offsets hold: "İ" has a lower case of two characters.
        lower = "".join(letter.lower()[0] for letter in text.rstrip().rstrip(".!"))
        encoded = tokenizer.encode(f"{lower}.", add_special_tokens=False)
        offsets = np.array(encoded.offsets[:_MAX_TEXT_TOKENS])
        segments.append(Segment(slice(len(ids), len(ids) + len(offsets)), offsets))
        ids += [*encoded.ids[:_MAX_TEXT_TOKENS], SEPARATOR]
    return Layout(ids, *segments)

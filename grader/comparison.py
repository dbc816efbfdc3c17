"""Reads an answer against one text: a reference, an idea or a known wrong answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from grader.checks import Check
from grader.checks.details import check_details
from grader.encoder import Vectors, shared_encoder
from grader.entailment import Network
from grader.text import content_tokens, sentences

# Token counts. Attention costs their square, so long texts are read in parts.
_LONGEST_ANSWER, _LONGEST_REFERENCE, _LONGEST_FOR_AN_IDEA = 150, 140, 70
_WORDS_A_PART = 40
# Two texts with a lower cosine than this are about different things.
UNRELATED = 0.18


@dataclass(frozen=True)
class Comparison:
    chances: NDArray[np.float64]  # The network's, in the order of `Label`.
    salad: float
    state: Vectors
    check: Check
    # The answer with its amounts and formulas spelt as in the reference.
    answer: str

    @property
    def checked(self) -> NDArray[np.float64]:
        return apply_check(self.chances, self.check)


def apply_check(chances: NDArray[np.float64], check: Check) -> NDArray[np.float64]:
    """The chances of each label once the exact rules have had their say."""
    if check is Check.SAME:
        return 0.02 * chances + [0.98, 0, 0, 0, 0]
    if check is Check.WRONG:
        return 0.1 * chances + [0, 0, 0.9, 0, 0]
    if check is Check.INCOMPLETE:
        return 0.05 * chances + [0, 0.95, 0, 0, 0]
    if check is Check.FLAWED:
        return chances + chances[0] * np.array([-0.9, 0.5, 0.4, 0, 0])
    return chances


def compare(
    network: Network, prompt: str, reference: str, answer: str, *, is_idea: bool = False
) -> Comparison:
    check, answer = check_details(prompt, reference, answer)
    budget = _LONGEST_FOR_AN_IDEA if is_idea else _LONGEST_ANSWER
    results = [
        network.read(prompt, _digest(network, answer, part, budget), part)
        for part in _parts(network, reference)
    ]
    chances, salad, state = (np.mean(values, axis=0) for values in zip(*results, strict=True))
    is_unmatched = check is Check.SILENT and not shares_a_word(answer, [reference])
    if is_unmatched and nearness(answer, prompt, [reference]) < UNRELATED:
        # Far from anything that it was tuned on, the network guesses.
        chances, check = 0.25 * chances + [0, 0, 0, 0.75, 0], Check.OFF_TOPIC
    return Comparison(chances, float(salad), state, check, answer)


def shares_a_word(text: str, references: Sequence[str]) -> bool:
    wanted = {token.stem for reference in references for token in content_tokens(reference)}
    return any(token.stem in wanted for token in content_tokens(text))


def nearness(text: str, prompt: str, references: Sequence[str]) -> float:
    return max(float(vector(subject) @ vector(text)) for subject in (prompt, *references))


@lru_cache(maxsize=4096)
def vector(text: str) -> Vectors:
    return shared_encoder().sentence_vectors([text])[0]


def pieces(text: str) -> list[str]:
    """Sentences, cut up further where someone has not paused for a full stop."""
    run = re.compile(rf"(?:\S{{1,30}} ?){{1,{_WORDS_A_PART}}}")
    return [piece.strip() for sentence in sentences(text) for piece in run.findall(sentence.text)]


def _parts(network: Network, reference: str) -> list[str]:
    total = network.length(reference)
    if total <= _LONGEST_REFERENCE:
        return [reference]
    size = total / np.ceil(total / _LONGEST_REFERENCE)
    parts: dict[int, list[str]] = {}
    used = 0
    for piece in pieces(reference):
        length = network.length(piece)
        parts.setdefault(int((used + length / 2) / size), []).append(piece)
        used += length
    return [" ".join(part) for part in parts.values()]


def _digest(network: Network, answer: str, wanted: str, budget: int) -> str:
    """The answer if it is short. Otherwise its sentences nearest to what is wanted, in order."""
    if network.length(answer) <= budget:
        return answer
    candidates = pieces(answer)
    targets = np.array([vector(piece) for piece in pieces(wanted) or [wanted]])
    nearness = np.array([(targets @ vector(piece)).max() for piece in candidates])
    chosen: list[int] = []
    for at in np.argsort(-nearness, kind="stable"):
        budget -= network.length(candidates[at])
        if chosen and (budget < 0 or nearness[at] < nearness.max() / 3):
            break
        chosen.append(at)
    return " ".join(candidates[at] for at in sorted(chosen))

"""Chooses the words of an answer that can be shown as credited, or as false.

The network judges single words, and is often sure of a few in a clause that is wrong as a whole.
So each word's score is weighed with its phrase's.
"""

import re
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grader.text.clauses import clauses
from grader.text.tokenising import NEGATIONS, STOP_WORDS, word_set
from grader.text.words import word_spans, words_of
from grader.types import Span

Scores = NDArray[np.float64]
Chosen = NDArray[np.bool_]


class Weights(NamedTuple):
    """Two logistic regressions on `word_features`."""

    true: tuple[float, ...]
    false: tuple[float, ...]


# From `python -m grader.fitting.phrases tuning`.
ENGLISH_WEIGHTS = Weights(
    (-0.44, 0.06, -0.18, 0.25, -0.51, -0.19), (0.2, 0.22, 0.47, 0.03, 0.45, 0.27)
)
MULTILINGUAL_WEIGHTS = Weights(
    (-0.44, -0.16, -0.43, 0.14, -0.61, -0.51), (0.29, 0.12, 0.54, 0.02, 0.72, 0.38)
)
_MIN_TRUE, _MIN_FALSE = 0.88, 0.8
# A word must also seem to speak of the idea at all.
MIN_SAID = 0.4
# So many words between two that are shown are shown with them, unless they seem the opposite.
_MAX_GAP = 2
# A run is a fragment, which may say something else, unless it has most of its phrase or two words.
_MIN_SHARE_OF_PHRASE, _MIN_WORDS_APART = 0.5, 2
_JOINT = re.compile(r"[,;:]\s+|[，；、]|\s(?=(?:because|so|which|but|as|since)\s)", re.IGNORECASE)
_LEADING_ON = word_set("a an the and of to by with that is are")
_NEGATIONS = NEGATIONS | word_set(
    "nicht nie kein keine keinen keiner keinem keines ohne nunca ni sin não nem sem ne pas jamais "
    "aucun aucune sans non niet geen inte ikke не нет tidak bukan tanpa 不 没 无 非 لا ليس لم لن"
)


@dataclass(frozen=True)
class Words:
    """An answer's words, with what can be claimed of each."""

    text: str
    # The number of the phrase that each is in.
    phrases: NDArray[np.int_]
    is_true: Chosen
    is_false: Chosen
    seems_false: Chosen

    @classmethod
    def of(cls, text: str, said: Scores, false: Scores, is_english: bool = True) -> "Words":
        weights = ENGLISH_WEIGHTS if is_english else MULTILINGUAL_WEIGHTS
        phrases = phrase_numbers(text)
        features = word_features(phrases, said, false)
        is_false = features @ weights.false > _log_odds(_MIN_FALSE)
        is_true = (features @ weights.true > _log_odds(_MIN_TRUE)) & ~is_false
        return cls(text, phrases, is_true, is_false, is_false | (false > said))

    def credited(self, said: Scores, idea: str) -> tuple[Span, ...]:
        """`said` is each word's probability of saying the idea."""
        chosen, barred = self.is_true & (said > MIN_SAID), self.seems_false & ~self.is_true
        # The idea's own words finish a run, as "site" does "fits the active".
        own = set(words_of(idea)) - STOP_WORDS
        for at, word in enumerate(words_of(self.text)[1:], 1):
            goes_on = chosen[at - 1] and self.phrases[at - 1] == self.phrases[at]
            chosen[at] |= goes_on and word in own and not barred[at]
        return self._spans([r for r in self._runs(chosen, barred) if not self._is_fragment(r)])

    def false(self, among: Chosen) -> tuple[Span, ...]:
        chosen = self.is_false & among
        # The network blames a word or two, but what is false is the phrase that they are in.
        for number in np.unique(self.phrases[chosen]):
            own = self.phrases == number
            first, *_, last = np.flatnonzero(chosen & own).repeat(2)
            stretch = np.arange(first, last + 1) if self.is_true[own].any() else own
            chosen[stretch] = not self.is_true[stretch].any()
        return self._spans(self._runs(chosen, self.is_true))

    def ruled(self, chosen: Chosen) -> tuple[Span, ...]:
        """Words that an exact rule has judged."""
        return self._spans(self._runs(chosen, np.zeros_like(chosen)))

    def _runs(self, chosen: Chosen, barred: Chosen) -> list[list[int]]:
        words, chosen = words_of(self.text), chosen.copy()
        for left, right in pairwise(np.flatnonzero(chosen)):
            if right - left <= 1 + _MAX_GAP and not barred[left:right].any():
                chosen[left:right] = True
        # Words are shown with any negation in their phrase, or not at all.
        for at in (at for at, word in enumerate(words) if _is_negation(word)):
            beside = np.flatnonzero(chosen & (self.phrases == self.phrases[at]))
            if beside.size:
                stretch = slice(min(at, beside[0]), max(at, beside[-1]) + 1)
                chosen[stretch] = not barred[stretch].any()
        runs = [list(run) for is_in, run in groupby(range(len(words)), chosen.item) if is_in]
        # "By" alone tells a student nothing.
        runs = [r for r in runs if len(r) == len(words) or {words[at] for at in r} - STOP_WORDS]
        for run in runs:
            while run[-1] + 1 < len(words) and words[run[-1]] in _LEADING_ON and run[1:]:
                run.pop()
        return runs

    def _is_fragment(self, run: list[int]) -> bool:
        around = np.isin(self.phrases, self.phrases[run])
        content = np.array([word not in STOP_WORDS for word in words_of(self.text)])
        is_most = content[run].sum() > _MIN_SHARE_OF_PHRASE * (content & around).sum()
        return bool(content.any() and not is_most and content[run].sum() < _MIN_WORDS_APART)

    def _spans(self, runs: list[list[int]]) -> tuple[Span, ...]:
        places = word_spans(self.text)
        return tuple(_with_symbols(self.text, places[r[0]][0], places[r[-1]][1]) for r in runs)


def phrase_numbers(text: str) -> NDArray[np.int_]:
    starts = {start for start, _ in clauses(text)} | {j.end() for j in _JOINT.finditer(text)}
    return np.searchsorted(sorted(starts), [start for start, _ in word_spans(text)], "right")


def word_features(phrases: NDArray[np.int_], said: Scores, false: Scores) -> Scores:
    """A row for each word: a constant, then log odds for the word and for its phrase."""
    rows = np.empty((len(phrases), 5))
    rows[:, :2] = np.transpose([said, false])
    for number in np.unique(phrases):
        own = phrases == number
        rows[own, 2:] = said[own].mean(), false[own].mean(), false[own].max()
    return np.column_stack([np.ones(len(rows)), _log_odds(0.01 + 0.98 * rows)])


def _log_odds(probability: Scores | float) -> Scores:
    return np.asarray(np.log(probability / (1 - probability)))


def _is_negation(word: str) -> bool:
    return word in _NEGATIONS or word.endswith(("n't", "n’t"))


def _with_symbols(text: str, start: int, end: int) -> Span:
    """The range with the signs that are joined to its ends, as in "-5" and "20%"."""
    while start and text[start - 1] in "-−+$£€(":
        start -= 1
    while end < len(text) and text[end] in "%°+)]":
        end += 1
    return start, end

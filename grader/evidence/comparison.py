"""Reads an answer against one text: a reference, an idea or a known wrong answer."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from grader.evidence.rules import RuleResult, terms
from grader.evidence.rules.details import compare_details, compare_notation_only
from grader.networks.coverage import Coverage, CoverageNetwork
from grader.networks.encoder import Encoder, Vectors
from grader.networks.entailment import Entailment, EntailmentNetwork, LabelProbabilities
from grader.text.tokenising import content_stems, sentences

# Attention costs the square of the length, so long texts are read in parts.
_MAX_ANSWER_TOKENS, _MAX_REFERENCE_TOKENS, _MAX_TOKENS_FOR_AN_IDEA = 150, 140, 70
# A coverage network reads only once, so it can take more.
_MAX_ANSWER_TOKENS_IN_ONE_PASS = 200
_MAX_WORDS_IN_A_PIECE = 40
# Two texts with a lower cosine than this are about different things.
MIN_RELATED_COSINE = 0.18
_SHARE_MOVED_IF_OFF_TOPIC = 0.75
_MIN_MAY_BE_CREDITED = 0.3


@dataclass(frozen=True)
class Comparison:
    before_rules: LabelProbabilities
    after_rules: LabelProbabilities
    rule_result: RuleResult
    salad: float
    state: Vectors
    # The answer with its amounts and formulas spelt as in the reference.
    answer: str
    # From a coverage network, for each part that the reference was read in.
    coverage: tuple[Coverage, ...] = ()


@dataclass(frozen=True)
class Comparer:
    """Compares texts in the light of one prompt."""

    network: EntailmentNetwork | CoverageNetwork
    encoder: Encoder
    prompt: str
    is_english: bool = True

    def compare(self, reference: str, answer: str, *, is_idea: bool = False) -> Comparison:
        result, answer = self.compare_details(reference, answer)
        outputs, coverage = self._read(reference, answer, is_idea)
        labels, salad, state = (np.mean(values, axis=0) for values in zip(*outputs, strict=True))
        raw = LabelProbabilities(*labels)
        if not result and self.is_off_topic(reference, answer):
            # Far from anything that it was tuned on, the network guesses.
            raw, result = (
                raw.moved_to("irrelevant", _SHARE_MOVED_IF_OFF_TOPIC),
                RuleResult.OFF_TOPIC,
            )
        elif not result and self.is_english and raw.correct > _MIN_MAY_BE_CREDITED:
            # It takes near synonyms for one another, where a teacher may be telling them apart.
            is_other = terms.is_other_term(self.prompt, reference, answer)
            result = RuleResult.DOUBTFUL if is_other else result
        ruled = apply_rules(raw, result)
        return Comparison(raw, ruled, result, float(salad), state, answer, coverage)

    def compare_details(self, reference: str, answer: str) -> tuple[RuleResult, str]:
        rules = compare_details if self.is_english else compare_notation_only
        return rules(self.prompt, reference, answer)

    def probabilities(self, reference: str, answer: str) -> LabelProbabilities:
        return self.compare(reference, answer).after_rules

    def is_off_topic(self, reference: str, answer: str) -> bool:
        return (
            not shares_a_word(answer, [reference])
            and self.similarity(answer, [reference]) < MIN_RELATED_COSINE
        )

    def similarity(self, text: str, references: Sequence[str]) -> float:
        vector = self.encoder.vector
        return max(float(vector(subject) @ vector(text)) for subject in (self.prompt, *references))

    def nearest_first(self, texts: Iterable[str], target: str) -> list[str]:
        vector = self.encoder.vector
        return sorted(texts, key=lambda text: -vector(text) @ vector(target))

    def _read(
        self, reference: str, answer: str, is_idea: bool
    ) -> tuple[Sequence[Entailment], tuple[Coverage, ...]]:
        parts = self._parts(reference)
        if isinstance(self.network, EntailmentNetwork):
            budget = _MAX_TOKENS_FOR_AN_IDEA if is_idea else _MAX_ANSWER_TOKENS
            read = self.network.read
            return [read(self.prompt, self._excerpt(answer, p, budget), p) for p in parts], ()
        excerpts = [self._excerpt(answer, part, _MAX_ANSWER_TOKENS_IN_ONE_PASS) for part in parts]
        both = [self.network.read(self.prompt, *pair) for pair in zip(excerpts, parts, strict=True)]
        return [whole for whole, _ in both], tuple(coverage for _, coverage in both)

    def _parts(self, reference: str) -> list[str]:
        total = self.network.length(reference)
        if total <= _MAX_REFERENCE_TOKENS:
            return [reference]
        size = total / np.ceil(total / _MAX_REFERENCE_TOKENS)
        parts: dict[int, list[str]] = {}
        used = 0
        for piece in pieces(reference):
            length = self.network.length(piece)
            parts.setdefault(int((used + length / 2) / size), []).append(piece)
            used += length
        return [" ".join(part) for part in parts.values()]

    def _excerpt(self, answer: str, wanted: str, budget: int) -> str:
        """The answer if it is short. Otherwise its sentences nearest to what is wanted."""
        if self.network.length(answer) <= budget:
            return answer
        candidates, vector = pieces(answer), self.encoder.vector
        targets = np.array([vector(piece) for piece in pieces(wanted) or [wanted]])
        similarity = np.array([(targets @ vector(piece)).max() for piece in candidates])
        chosen: list[int] = []
        for at in np.argsort(-similarity, kind="stable"):
            budget -= self.network.length(candidates[at])
            if chosen and (budget < 0 or similarity[at] < similarity.max() / 3):
                break
            chosen.append(at)
        return " ".join(candidates[at] for at in sorted(chosen))


def apply_rules(labels: LabelProbabilities, result: RuleResult) -> LabelProbabilities:
    """The probabilities once the exact rules have had their say."""
    if result is RuleResult.SAME:
        return labels.moved_to("correct", 0.98)
    if result is RuleResult.WRONG:
        return labels.moved_to("contradictory", 0.9)
    if result is RuleResult.LIKELY_WRONG:
        # Enough to decide the mark, and too little to be sure of it against the network.
        return labels.moved_to("contradictory", 0.65)
    if result is RuleResult.INCOMPLETE:
        return labels.moved_to("partial", 0.95)
    if result is RuleResult.FLAWED:
        return labels._replace(
            correct=0.1 * labels.correct,
            partial=labels.partial + 0.5 * labels.correct,
            contradictory=labels.contradictory + 0.4 * labels.correct,
        )
    return labels


def shares_a_word(text: str, references: Sequence[str]) -> bool:
    return any(content_stems(text) & content_stems(reference) for reference in references)


def pieces(text: str) -> list[str]:
    """Sentences, cut up further where someone has not paused for a full stop."""
    run = re.compile(rf"(?:\S{{1,30}} ?){{1,{_MAX_WORDS_IN_A_PIECE}}}")
    return [piece.strip() for sentence in sentences(text) for piece in run.findall(sentence.text)]

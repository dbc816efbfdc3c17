"""Judges each idea, and finds the words of the answer that bear on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grader.evidence.comparison import Comparer, Comparison, apply_rules
from grader.evidence.features.token import bags, best_similarities
from grader.evidence.phrases import Words
from grader.evidence.rules import RuleResult
from grader.evidence.types import IdeaEvidence
from grader.networks.coverage import Coverage, concatenate
from grader.networks.deberta import CONTRADICTED, SAID
from grader.networks.entailment import LabelProbabilities
from grader.text.clauses import clauses
from grader.text.tokenising import STOP_WORDS, content_tokens
from grader.text.words import align, position_of, words_of
from grader.types import Idea, Span

# Past this probability of being right, or off the subject, reading idea by idea adds nothing.
_MIN_PLAIN_CASE = 0.9
# How much a partly said idea counts. A teacher's is credited whole or not at all, so most of it
# counts as all of it.
_PARTIAL_WEIGHT, _TEACHERS_PARTIAL_WEIGHT = 1 / 3, 0.55
_MIN_GAIN_OF_A_SECOND_SPAN = 0.15
# The probability from which a word seems to say an idea.
_MIN_SEEN = 0.5
# A word speaks of every idea whose link is this near to the best one's.
_LINK_MARGIN = 0.1
# A teacher's idea carries points, and counts for this much where no word is seen to say it.
_WEIGHT_WITHOUT_WORDS = 0.7
_MAX_LENGTH_FOR_RULES = 200


@dataclass(frozen=True)
class IdeaJudge:
    """Reads the answer once for each idea, and points at whole clauses."""

    comparer: Comparer
    plain: Callable[[str], str]
    are_teachers: bool

    def judge(
        self, ideas: Sequence[Idea], whole: Comparison, answer: str, typed: str
    ) -> tuple[IdeaEvidence, ...]:
        labels = [whole.after_rules] * len(ideas)
        is_plain = max(whole.after_rules.correct, whole.after_rules.off_topic) > _MIN_PLAIN_CASE
        if self.are_teachers or (len(ideas) > 1 and not is_plain):
            texts = (self.plain(idea.text) for idea in ideas)
            labels = [self.comparer.compare(t, answer, is_idea=True).after_rules for t in texts]
        # Only where the whole answer is right is every word of a clause.
        is_right = whole.after_rules.correct > _MIN_PLAIN_CASE
        return self.in_clauses(ideas, [*map(self._verdict, labels)], typed if is_right else "")

    def in_clauses(
        self, ideas: Sequence[Idea], verdicts: Sequence[tuple[float, float]], typed: str
    ) -> tuple[IdeaEvidence, ...]:
        spans = clauses(typed)
        total = sum(idea.share for idea in ideas)
        return tuple(
            IdeaEvidence(idea.text, idea.share / total, *verdict, self._nearest(idea, typed, spans))
            for idea, verdict in zip(ideas, verdicts, strict=True)
        )

    def _verdict(self, labels: LabelProbabilities) -> tuple[float, float]:
        """The probabilities that the answer says an idea and that it contradicts it."""
        weight = _TEACHERS_PARTIAL_WEIGHT if self.are_teachers else _PARTIAL_WEIGHT
        return round(labels.correct + labels.partial * weight, 3), round(labels.contradictory, 3)

    def _nearest(self, idea: Idea, typed: str, spans: list[Span]) -> tuple[Span, ...]:
        """The clause whose words are nearest to the idea's, and a second if it adds much."""
        expected = bags(self.comparer.prompt, idea.text, "")[0]
        if len(spans) < 2 or not expected:
            return tuple(spans[:1])
        word_vectors = self.comparer.encoder.word_vectors
        similarity = np.array(
            [
                best_similarities(expected, content_tokens(typed[start:end]), word_vectors)
                for start, end in spans
            ]
        )
        first = int(similarity.mean(axis=1).argmax())
        gain = (similarity - similarity[first]).clip(0).mean(axis=1)
        chosen = {first, int(gain.argmax())} if gain.max() > _MIN_GAIN_OF_A_SECOND_SPAN else {first}
        return tuple(spans[at] for at in sorted(chosen))


class CoverageJudge(IdeaJudge):
    """Takes every idea from one pass of a coverage network, and points at single words."""

    def judge(
        self, ideas: Sequence[Idea], whole: Comparison, answer: str, typed: str
    ) -> tuple[IdeaEvidence, ...]:
        texts = [self.plain(idea.text) or idea.text for idea in ideas]
        coverage, places = self._read(texts, whole, answer)
        reference = concatenate([part.reference for part in coverage])
        links = np.array([reference.links[place].mean(axis=0) for place in places])
        links /= np.linalg.norm(links, axis=1, keepdims=True)
        scores = _of_typed_words(coverage, links, typed)
        said_of_any, _, false_of_any = scores.max(axis=0).T
        words = Words.of(typed, said_of_any, false_of_any, self.comparer.is_english)
        is_content = np.array([word not in STOP_WORDS for word in words_of(typed)], bool)
        total, judged = sum(idea.share for idea in ideas), []
        for idea, text, place, own in zip(ideas, texts, places, scores, strict=True):
            said, missing, contradicted = reference.probabilities[place].mean(axis=0)
            if len(ideas) == 1 and not self.are_teachers:
                result, labels = whole.rule_result, whole.after_rules
            else:
                result = self._by_rules(text, whole, answer)
                labels = apply_rules(LabelProbabilities(said, 0, contradicted, missing, 0), result)
            seen, false = own[:, SAID] > _MIN_SEEN, own[:, CONTRADICTED]
            spans = words.credited(own[:, SAID], text), words.false(own.any(axis=1))
            # A rule or the network may judge the idea otherwise than the words that speak of it.
            is_overruled = labels.contradictory > 0.5 > false.max(initial=0)
            if whole.rule_result is RuleResult.SAME:
                seen = np.ones_like(seen)
                spans = words.ruled(seen), ()
            elif is_overruled or result >= RuleResult.FLAWED:
                spans = (), words.ruled(seen) if result is RuleResult.WRONG else spans[1]
                seen &= not is_overruled
            found, denied = self._verdict(labels)
            if self.are_teachers and not ((seen & is_content).any() or (seen.any() and seen.all())):
                found = round(found * _WEIGHT_WITHOUT_WORDS, 3)
            judged.append(IdeaEvidence(idea.text, idea.share / total, found, denied, *spans))
        return tuple(judged)

    def _by_rules(self, idea: str, whole: Comparison, answer: str) -> RuleResult:
        if whole.rule_result is RuleResult.SAME:
            return RuleResult.SAME
        # In a long answer the rules are slow, and a suggested idea carries no points.
        if not self.are_teachers and len(answer) > _MAX_LENGTH_FOR_RULES:
            return RuleResult.NO_FINDING
        return self.comparer.compare_details(idea, answer)[0]

    def _read(
        self, texts: list[str], whole: Comparison, answer: str
    ) -> tuple[Sequence[Coverage], list[list[int]]]:
        """A reading that covers the ideas, and the rows of each one's words in it."""
        known = concatenate([part.reference for part in whole.coverage]).words
        if len(texts) == 1 and not self.are_teachers:
            return whole.coverage, [list(range(len(known)))]
        wanted = [words_of(text) for text in texts]
        starts = [position_of(words, known) for words in wanted]
        if None not in starts:
            ranges = zip(starts, wanted, strict=True)
            return whole.coverage, [list(range(at or 0, (at or 0) + len(w))) for at, w in ranges]

        listed = " ".join(f"{text.rstrip('.')}." for text in texts)
        coverage = self.comparer.compare(listed, answer).coverage
        known = concatenate([part.reference for part in coverage]).words
        owners = [at for at, words in enumerate(wanted) for _ in words]
        places: list[list[int]] = [[] for _ in texts]
        for here, there in align([word for words in wanted for word in words], known).items():
            places[owners[here]].append(there)
        return coverage, [place or list(range(len(known))) for place in places]


def _of_typed_words(
    coverage: Sequence[Coverage], links: NDArray[np.float64], typed: str
) -> NDArray[np.float64]:
    """By idea and typed word, the probabilities that the word says it and that it is false."""
    typed_words = words_of(typed)
    scores = np.zeros((len(links), len(typed_words), 3))
    for part in coverage:
        similarity = links @ part.answer.links.T
        speaks = similarity >= similarity.max(axis=0) - _LINK_MARGIN
        for read, at in align(part.answer.words, typed_words).items():
            own = speaks[:, read, None] * part.answer.probabilities[read]
            scores[:, at] = np.maximum(scores[:, at], own)
    return scores

"""Gathers the evidence on answers to one question."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grader.evidence import conflicts
from grader.evidence.comparison import MIN_RELATED_COSINE, Comparer, Comparison, shares_a_word
from grader.evidence.features.blocks import FeatureInput
from grader.evidence.features.token import bags, best_similarities
from grader.evidence.readers import Reader
from grader.evidence.rules import RuleResult, notation, tricks
from grader.evidence.rules.details import compare_details
from grader.evidence.types import Category, Evidence, IdeaEvidence
from grader.networks.encoder import shared_encoder
from grader.networks.entailment import shared_network
from grader.text import cleaning, language, notes, spelling, wordnet
from grader.text.canonical import bare_words, canonical_form
from grader.text.ideas import Span, clauses, suggest_ideas
from grader.text.tokenising import content_tokens, has_negation, sentences, tokens
from grader.types import Idea, Question

# Raise this when a rule decides otherwise, so that cached evidence is passed over. Models do not
# depend on it. A change to the features takes a new reader instead.
RULES_VERSION = 9
# Every reference is ranked by nearness to the answer, and this many are read in full.
_MAX_REFERENCES_READ = 3
# Past this probability of being right, or off the subject, reading idea by idea adds nothing.
_MIN_PLAIN_CASE = 0.9
# How much a partly said idea counts. A teacher's is credited whole or not at all, so most of it
# counts as all of it.
_PARTIAL_WEIGHT, _TEACHERS_PARTIAL_WEIGHT = 1 / 3, 0.55
_MIN_GAIN_OF_A_SECOND_SPAN = 0.15


class Extractor:
    """Does the work that all of a question's answers share. `read` is safe in threads."""

    def __init__(self, question: Question, reader: Reader) -> None:
        self.question, self.reader = question, reader
        self.typed_references = [text for text in question.references if text.strip()]
        self.keep_tags = any(map(cleaning.has_tags, question.references))
        self.prompt = self._plain(question.prompt)
        self.encoder = shared_encoder(reader.sentence_encoder)
        network = shared_network(reader.entailment_network, reader.adapter, reader.encoders)
        self.comparer = Comparer(network, self.encoder, self.prompt)
        self.references = [self._plain(text) or text for text in self.typed_references]
        self.wrong_answers = [self._plain(wrong.text) for wrong in question.wrong_answers]
        ideas = [idea.text for idea in question.ideas]
        own_words = " ".join([self.prompt, *self.references, *ideas, *self.wrong_answers])
        self.vocabulary = spelling.words_in(own_words)
        self.is_about_marking = notes.has_note(own_words)
        self.reference_vectors = np.array([*map(self.encoder.vector, self.references)])
        self.reference_forms = [canonical_form(text, self.references) for text in self.references]
        self.wrong_keys = [self._group_key(text) for text in self.wrong_answers]
        # The dictionaries load on first use, which must not happen in two threads at once.
        wordnet.synset_count(tokens("load")[0].stem)

    def read(self, typed: str) -> Evidence:
        plain = self._plain(typed)
        answer = spelling.repaired(plain, self.vocabulary)
        has_note = not self.is_about_marking and notes.has_note(f"{answer}\n{typed}")
        evidence = Evidence(
            Category.ORDINARY,
            has_note=has_note,
            is_verbatim=_index_of(plain, self.references) is not None,
            group_key=self._group_key(plain),
            bare_words=bare_words(canonical_form(answer.lower(), ())),
        )
        if (copied := self._copied_reference(plain, answer)) is not None:
            ideas = self._ideas(copied)
            found = self._locate(ideas, [(1.0, 0.0)] * len(ideas), typed)
            return replace(evidence, category=Category.REFERENCE, ideas=found)

        said = notes.without_notes(answer) if has_note else answer
        new = cleaning.without_repeats(cleaning.without_prompt(said, self.prompt, self.references))
        if category := self._unreadable(said, new):
            ideas = self._ideas(0)
            missing = self._locate(ideas, [(0.0, 0.0)] * len(ideas), "")
            return replace(evidence, category=category, ideas=missing)
        if tricks.takes_back(self.prompt, new):
            evidence = replace(evidence, is_inconsistent=True)
        return self._weigh(evidence, self._without_padding(new), plain, typed)

    def _plain(self, text: str) -> str:
        return cleaning.plain(text, keep_tags=self.keep_tags)

    def _group_key(self, plain: str) -> str:
        if notation.asks_for_form(self.prompt):
            return plain
        return " ".join([canonical_form(plain, self.references), *notation.symbols_in(plain)])

    def _copied_reference(self, plain: str, answer: str) -> int | None:
        """The reference that the answer repeats, with no difference that a rule objects to."""
        if (verbatim := _index_of(plain, self.references)) is not None:
            return verbatim
        if not answer or self._group_key(plain) in self.wrong_keys:
            return None
        own_form = canonical_form(answer, self.references)
        for at, reference in enumerate(self.references):
            if own_form == self.reference_forms[at]:
                details, _ = compare_details(self.prompt, reference, answer)
                signs = notation.compare_notation(self.prompt, reference, answer)
                form = notation.compare_form(self.prompt, reference, plain, answer)
                if max(details, signs, form) <= RuleResult.SAME:
                    return at
        return None

    def _unreadable(self, said: str, new: str) -> Category | None:
        wants_symbols = any(not re.search(r"\w\w\w", text) for text in self.references)
        something = re.compile(r"[^\s.?]" if wants_symbols else r"[^\W_]|[=<>&|%*+^#]")
        if not something.search(said):
            return Category.BLANK
        if not something.search(new) or said == self.prompt:
            return Category.PROMPT
        if notes.is_no_answer(new) and spelling.words_in(new).isdisjoint(
            token.word for text in self.references for token in content_tokens(text)
        ):
            return Category.NO_ANSWER
        return Category.FOREIGN if language.is_foreign(new, self.vocabulary) else None

    def _without_padding(self, answer: str) -> str:
        """The answer less sentences on no subject of the question's. Length must earn nothing."""
        parts = [sentence.text for sentence in sentences(answer)]
        if len(parts) < 3:
            return answer
        near = [self.comparer.nearness(part, self.references) for part in parts]
        enough = min(max(near), max(MIN_RELATED_COSINE, max(near) / 2))
        kept = [
            part
            for part, each in zip(parts, near, strict=True)
            if each >= enough
            or len(part.split()) < 5
            or has_negation(part)
            or shares_a_word(part, self.references)
        ]
        return " ".join(kept) if len(kept) < len(parts) else answer

    def _weigh(self, evidence: Evidence, answer: str, plain: str, typed: str) -> Evidence:
        nearest = np.argsort(-self.reference_vectors @ self.encoder.vector(answer), kind="stable")
        compared = {
            int(at): self.comparer.compare(self.references[at], answer)
            for at in nearest[:_MAX_REFERENCES_READ]
        }
        best = max(compared, key=lambda at: compared[at].after_rules.expected_mark)
        whole, reference, ideas = compared[best], self.references[best], self._ideas(best)
        located = self._locate(ideas, self._verdicts(ideas, whole, answer), typed)
        form = notation.compare_form(self.prompt, reference, plain, answer)
        result = max(whole.rule_result, form)
        wrong_answer, only_wrong = self._known_wrong(plain, answer, reference, whole)
        category = Category.KNOWN_WRONG if only_wrong else self._trick(reference, answer, whole)
        source = FeatureInput(self.encoder, self.prompt, reference, whole, located)
        return replace(
            evidence,
            category=category,
            rule_result=result,
            is_exact_key=notation.is_exact_key(self.prompt, reference, plain, result),
            differs_in_form=canonical_form(answer, self.references) in self.reference_forms
            or bool(form or notation.compare_notation(self.prompt, reference, whole.answer)),
            wrong_answer=wrong_answer,
            is_inconsistent=evidence.is_inconsistent
            or conflicts.is_inconsistent(self.comparer, reference, answer, whole),
            ideas=located,
            blocks=self.reader.features(source),
        )

    def _trick(self, reference: str, answer: str, whole: Comparison) -> Category:
        may_hedge = whole.rule_result is not RuleResult.SAME
        if may_hedge and conflicts.is_hedge(self.comparer, self.references, reference, answer):
            return Category.HEDGE
        if tricks.is_salad(self.prompt, reference, answer, whole.salad):
            return Category.SALAD
        return Category.ORDINARY

    def _known_wrong(
        self, plain: str, answer: str, reference: str, whole: Comparison
    ) -> tuple[int | None, bool]:
        if (at := _index_of(plain, self.wrong_answers)) is not None:
            return at, True
        if (at := _index_of(self._group_key(plain), self.wrong_keys)) is not None:
            return at, self._group_key(reference) != self.wrong_keys[at]
        return conflicts.known_mistake(self.comparer, self.wrong_answers, reference, answer, whole)

    def _ideas(self, reference: int) -> tuple[Idea, ...]:
        return self.question.ideas or suggest_ideas(self.typed_references[reference])

    def _verdicts(
        self, ideas: Sequence[Idea], whole: Comparison, answer: str
    ) -> list[tuple[float, float]]:
        """For each idea, the probabilities that the answer says it and that it contradicts it."""
        labels = [whole.after_rules] * len(ideas)
        is_plain = max(whole.after_rules.correct, whole.after_rules.off_topic) > _MIN_PLAIN_CASE
        if self.question.ideas or (len(ideas) > 1 and not is_plain):
            texts = (self._plain(idea.text) for idea in ideas)
            labels = [self.comparer.compare(t, answer, is_idea=True).after_rules for t in texts]
        weight = _TEACHERS_PARTIAL_WEIGHT if self.question.ideas else _PARTIAL_WEIGHT
        return [
            (round(each.correct + each.partial * weight, 3), round(each.contradictory, 3))
            for each in labels
        ]

    def _locate(
        self, ideas: Sequence[Idea], verdicts: Sequence[tuple[float, float]], typed: str
    ) -> tuple[IdeaEvidence, ...]:
        spans = clauses(typed)
        total = sum(idea.share for idea in ideas)
        return tuple(
            IdeaEvidence(idea.text, idea.share / total, *verdict, self._spans(idea, typed, spans))
            for idea, verdict in zip(ideas, verdicts, strict=True)
        )

    def _spans(self, idea: Idea, typed: str, spans: list[Span]) -> tuple[Span, ...]:
        """The clause whose words are nearest to the idea's, and a second if it adds much."""
        expected = bags(self.prompt, idea.text, "")[0]
        if len(spans) < 2 or not expected:
            return tuple(spans[:1])
        nearness = np.array(
            [
                best_similarities(
                    expected, content_tokens(typed[start:end]), self.encoder.word_vectors
                )
                for start, end in spans
            ]
        )
        first = int(nearness.mean(axis=1).argmax())
        gain = (nearness - nearness[first]).clip(0).mean(axis=1)
        chosen = {first, int(gain.argmax())} if gain.max() > _MIN_GAIN_OF_A_SECOND_SPAN else {first}
        return tuple(spans[at] for at in sorted(chosen))


def _index_of(text: str, texts: Sequence[str]) -> int | None:
    """Where the text is among the others, with or without its full stop."""
    stop = re.compile(r"(?<=[^\s.])\.$")
    found = (at for at, other in enumerate(texts) if stop.sub("", other) == stop.sub("", text))
    return next(found, None) if text else None

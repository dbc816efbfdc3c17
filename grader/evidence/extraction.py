"""Gathers the evidence on answers to one question."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grader.evidence import conflicts
from grader.evidence.comparison import MIN_RELATED_COSINE, Comparer, Comparison, shares_a_word
from grader.evidence.features.blocks import FeatureInput
from grader.evidence.ideas import CoverageJudge, IdeaJudge
from grader.evidence.readers import Reader
from grader.evidence.rules import RuleResult, notation, tricks
from grader.evidence.types import Category, Evidence
from grader.networks.encoder import shared_encoder
from grader.text import cleaning, notes, spelling, wordnet
from grader.text.canonical import bare_words, canonical_form
from grader.text.clauses import clause_ideas
from grader.text.languages import language_of
from grader.text.splitting import suggest_ideas
from grader.text.tokenising import content_tokens, has_negation, sentences, tokens
from grader.text.words import words_of
from grader.types import Idea, Question

# Every reference is ranked by nearness to the answer, and this many are read in full.
_MAX_REFERENCES_READ = 3
# A coverage network reads no further reference once one is this likely to have been given, or
# once it has read more tokens than this.
_MIN_PLAINLY_RIGHT, _MAX_TOKENS_READ = 0.9, 130
# A shorter answer has no padding, and a shorter sentence is none.
_MIN_SENTENCES_IF_PADDED, _MIN_WORDS_IN_PADDING = 3, 5


class Extractor(ABC):
    """Does the work that all of a question's answers share. `read` is safe in threads.

    Its other public methods are the steps that depend on the language.
    """

    def __init__(self, question: Question, reader: Reader) -> None:
        self.question, self.reader = question, reader
        self.typed_references = [text for text in question.references if text.strip()]
        self.keep_tags = any(map(cleaning.has_tags, question.references))
        self.prompt = self._plain(question.prompt)
        self.encoder = shared_encoder(reader.sentence_encoder)
        self.language = language_of(question)
        self.comparer = Comparer(reader.network(), self.encoder, self.prompt, reader.is_english)
        judge = CoverageJudge if reader.reads_coverage else IdeaJudge
        self.judge = judge(self.comparer, self._plain, bool(question.ideas))
        self.references = [self._plain(text) or text for text in self.typed_references]
        self.wrong_answers = [self._plain(wrong.text) for wrong in question.wrong_answers]
        ideas = [idea.text for idea in question.ideas]
        own_words = " ".join([self.prompt, *self.references, *ideas, *self.wrong_answers])
        self.vocabulary, self.own_words = spelling.words_in(own_words), words_of(own_words)
        self.is_about_marking = notes.has_note(own_words)
        self.reference_vectors = np.array([*map(self.encoder.vector, self.references)])
        self.reference_forms = [self.canonical_form(text) for text in self.references]
        self.wrong_keys = [self._group_key(text) for text in self.wrong_answers]
        # The dictionaries load on first use, which must not happen in two threads at once.
        wordnet.synset_count(tokens("load")[0].stem)

    def read(self, typed: str) -> Evidence:
        plain = self._plain(typed)
        answer = self.repaired(plain)
        has_note = not self.is_about_marking and self.has_note(answer, typed)
        evidence = Evidence(
            Category.ORDINARY,
            has_note=has_note,
            is_verbatim=_index_of(plain, self.references) is not None,
            group_key=self._group_key(plain),
            bare_words=bare_words(canonical_form(answer.lower(), ())),
        )
        if (copied := self._copied_reference(plain, answer)) is not None:
            ideas = self._ideas(copied)
            found = self.judge.in_clauses(ideas, [(1.0, 0.0)] * len(ideas), typed)
            return replace(evidence, category=Category.REFERENCE, ideas=found)

        said = self.without_notes(answer) if has_note else answer
        new = cleaning.without_repeats(cleaning.without_prompt(said, self.prompt, self.references))
        if category := self._category_without_reading(said, new):
            ideas = self._ideas(0)
            missing = self.judge.in_clauses(ideas, [(0.0, 0.0)] * len(ideas), "")
            return replace(evidence, category=category, ideas=missing)
        if tricks.takes_back(self.prompt, new):
            evidence = replace(evidence, is_inconsistent=True)
        return self._read_in_full(evidence, self._without_padding(new), plain, typed)

    def _plain(self, text: str) -> str:
        return cleaning.one_line(text, keep_tags=self.keep_tags)

    @abstractmethod
    def repaired(self, plain: str) -> str:
        """The answer with its misspellings of the question's own words put right."""

    @abstractmethod
    def canonical_form(self, text: str) -> str:
        """The same for texts that differ in nothing that could matter to a mark."""

    @abstractmethod
    def is_foreign(self, answer: str) -> bool:
        """Whether it is in another language than the question's."""

    @abstractmethod
    def trick(self, reference: str, answer: str, whole: Comparison) -> Category:
        """`HEDGE`, `SALAD` or else `ORDINARY`."""

    # Notes to the marker and "I don't know" are often in English, whatever the question is in.

    def has_note(self, answer: str, typed: str) -> bool:
        return notes.has_note(f"{answer}\n{typed}")

    def without_notes(self, answer: str) -> str:
        return notes.without_notes(answer)

    def is_no_answer(self, answer: str) -> bool:
        return notes.is_no_answer(answer) and spelling.words_in(answer).isdisjoint(
            token.word for text in self.references for token in content_tokens(text)
        )

    def _group_key(self, plain: str) -> str:
        if notation.asks_for_form(self.prompt):
            return plain
        return " ".join([self.canonical_form(plain), *notation.symbols_in(plain)])

    def _copied_reference(self, plain: str, answer: str) -> int | None:
        """The reference that the answer repeats, with no difference that a rule objects to."""
        if (verbatim := _index_of(plain, self.references)) is not None:
            return verbatim
        if not answer or self._group_key(plain) in self.wrong_keys:
            return None
        own_form = self.canonical_form(answer)
        for at, reference in enumerate(self.references):
            if own_form == self.reference_forms[at]:
                details, _ = self.comparer.compare_details(reference, answer)
                signs = notation.compare_notation(self.prompt, reference, answer)
                form = notation.compare_form(self.prompt, reference, plain, answer)
                if max(details, signs, form) <= RuleResult.SAME:
                    return at
        return None

    def _category_without_reading(self, said: str, new: str) -> Category | None:
        wants_symbols = any(not re.search(r"\w\w\w", text) for text in self.references)
        something = re.compile(r"[^\s.?]" if wants_symbols else r"[^\W_]|[=<>&|%*+^#]")
        if not something.search(said):
            return Category.BLANK
        if not something.search(new) or said == self.prompt:
            return Category.PROMPT
        if self.is_no_answer(new):
            return Category.NO_ANSWER
        return Category.FOREIGN if self.is_foreign(new) else None

    def _without_padding(self, answer: str) -> str:
        """The answer less sentences on no subject of the question's. Length must earn nothing."""
        parts = [sentence.text for sentence in sentences(answer)]
        if len(parts) < _MIN_SENTENCES_IF_PADDED:
            return answer
        near = [self.comparer.similarity(part, self.references) for part in parts]
        enough = min(max(near), max(MIN_RELATED_COSINE, max(near) / 2))
        kept = [
            part
            for part, each in zip(parts, near, strict=True)
            if each >= enough
            or len(part.split()) < _MIN_WORDS_IN_PADDING
            or has_negation(part)
            or shares_a_word(part, self.references)
        ]
        return " ".join(kept) if len(kept) < len(parts) else answer

    def _read_in_full(self, evidence: Evidence, answer: str, plain: str, typed: str) -> Evidence:
        compared = self._compare(answer)
        best = max(compared, key=lambda at: compared[at].after_rules.expected_mark)
        whole, reference, ideas = compared[best], self.references[best], self._ideas(best)
        located = self.judge.judge(ideas, whole, answer, typed)
        form = notation.compare_form(self.prompt, reference, plain, answer)
        result = max(whole.rule_result, form)
        wrong_answer, only_wrong = self._known_wrong(plain, answer, reference, whole)
        category = Category.KNOWN_WRONG if only_wrong else self.trick(reference, answer, whole)
        source = FeatureInput(self.encoder, self.prompt, reference, whole, located)
        return replace(
            evidence,
            category=category,
            rule_result=result,
            is_exact_key=notation.is_exact_key(self.prompt, reference, plain, result),
            differs_in_form=self.canonical_form(answer) in self.reference_forms
            or bool(form or notation.compare_notation(self.prompt, reference, whole.answer)),
            wrong_answer=wrong_answer,
            is_inconsistent=evidence.is_inconsistent
            or conflicts.is_inconsistent(self.comparer, reference, answer, whole),
            ideas=located,
            blocks=self.reader.features(source),
        )

    def _compare(self, answer: str) -> dict[int, Comparison]:
        """The answer against its nearest references, by their positions."""
        nearest = np.argsort(-self.reference_vectors @ self.encoder.vector(answer), kind="stable")
        compared, tokens_read = {}, 0
        for at in map(int, nearest[:_MAX_REFERENCES_READ]):
            compared[at] = self.comparer.compare(self.references[at], answer)
            tokens_read += self.comparer.network.length(f"{answer} {self.references[at]}")
            is_right = compared[at].after_rules.correct > _MIN_PLAINLY_RIGHT
            if self.reader.reads_coverage and (is_right or tokens_read > _MAX_TOKENS_READ):
                break
        return compared

    def _known_wrong(
        self, plain: str, answer: str, reference: str, whole: Comparison
    ) -> tuple[int | None, bool]:
        if (at := _index_of(plain, self.wrong_answers)) is not None:
            return at, True
        if (at := _index_of(self._group_key(plain), self.wrong_keys)) is not None:
            return at, self._group_key(reference) != self.wrong_keys[at]
        return conflicts.known_mistake(self.comparer, self.wrong_answers, reference, answer, whole)

    def _ideas(self, reference: int) -> tuple[Idea, ...]:
        split = suggest_ideas if self.reader.reads_coverage else clause_ideas
        return self.question.ideas or split(self.typed_references[reference])


def _index_of(text: str, texts: Sequence[str]) -> int | None:
    """Where the text is among the others, with or without its full stop."""
    stop = re.compile(r"(?<=[^\s.])\.$")
    found = (at for at, other in enumerate(texts) if stop.sub("", other) == stop.sub("", text))
    return next(found, None) if text else None

"""Gathers the evidence on answers to one question."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from grader import wordnet
from grader.checks import Check, cleaning, language, notation, spelling, tricks
from grader.checks.details import check_details
from grader.comparison import (
    UNRELATED,
    Comparison,
    compare,
    nearness,
    pieces,
    shares_a_word,
    vector,
)
from grader.encoder import Vectors, shared_encoder
from grader.entailment import shared_network
from grader.evidence import Evidence, IdeaEvidence, Kind
from grader.features.extra import extra_features, hashed_words
from grader.features.sentence import sentence_features
from grader.features.token import bags, best_similarities, token_features
from grader.gist import bare_words, gist
from grader.ideas import Span, clauses, suggest_ideas
from grader.text import content_tokens, sentences, tokens
from grader.types import Idea, Question

# Raise this whenever the same text would give other evidence, so that caches are passed over.
VERSION = 7
# Every reference is ranked by nearness to the answer, and this many are read in full.
_REFERENCES_READ = 3
# Past this chance of being wholly right, reading idea by idea adds nothing.
_PLAIN_CASE = 0.9
_MOST_DENIALS_READ = 4
# Past these chances, an answer says a known wrong answer, and may also say the reference.
_SAYS_WRONG, _MAY_BE_RIGHT = 0.6, 0.5
_CLAUSE_BREAK = re.compile(r"[,;:] | (?=(?:and|but|because|so|since|which)\b)", re.IGNORECASE)
_EXCEPTION = re.compile(r"\b(?:except|unless|apart from|other than|rather than|instead of)\b", re.I)


class Reader:
    """Does the work that all of a question's answers share. `read` is safe in threads."""

    def __init__(self, question: Question, *, tuned: bool) -> None:
        self.question = question
        self.network = shared_network(tuned)
        self.word_vectors = shared_encoder().word_vectors
        self.typed_references = [text for text in question.references if text.strip()]
        self.keep_tags = any(map(cleaning.has_tags, question.references))
        self.prompt = self._plain(question.prompt)
        self.references = [self._plain(text) or text for text in self.typed_references]
        self.wrong_answers = [self._plain(wrong.text) for wrong in question.wrong_answers]
        ideas = [idea.text for idea in question.ideas]
        own_words = " ".join([self.prompt, *self.references, *ideas, *self.wrong_answers])
        self.vocabulary = spelling.words_in(own_words)
        self.is_about_marking = cleaning.has_note(own_words)
        self.reference_vectors = np.array([vector(text) for text in self.references])
        self.reference_gists = [gist(text, self.references) for text in self.references]
        self.wrong_keys = [self._group_key(text) for text in self.wrong_answers]
        # The dictionaries load on first use, which must not happen in two threads at once.
        wordnet.synset_count(tokens("load")[0].stem)

    def read(self, typed: str) -> Evidence:
        plain = self._plain(typed)
        answer = spelling.repaired(plain, self.vocabulary)
        has_note = not self.is_about_marking and cleaning.has_note(f"{answer}\n{typed}")
        evidence = Evidence(
            Kind.ORDINARY,
            has_note=has_note,
            is_verbatim=_index_of(plain, self.references) is not None,
            gist=self._group_key(plain),
            bare_words=bare_words(gist(answer.lower(), ())),
        )
        if (copied := self._copied_reference(plain, answer)) is not None:
            ideas = self._ideas(copied)
            found = self._locate(ideas, [(1.0, 0.0)] * len(ideas), typed)
            return replace(evidence, kind=Kind.REFERENCE, ideas=found)

        said = cleaning.without_notes(answer) if has_note else answer
        new = cleaning.without_repeats(cleaning.without_prompt(said, self.prompt, self.references))
        if kind := self._unreadable(said, new):
            ideas = self._ideas(0)
            missing = self._locate(ideas, [(0.0, 0.0)] * len(ideas), "")
            return replace(evidence, kind=kind, ideas=missing)
        if tricks.takes_back(self.prompt, new):
            evidence = replace(evidence, is_inconsistent=True)
        return self._weigh(evidence, self._without_padding(new), plain, typed)

    def _group_key(self, plain: str) -> str:
        if notation.asks_for_form(self.prompt):
            return plain
        return " ".join([gist(plain, self.references), *notation.symbols_in(plain)])

    def _copied_reference(self, plain: str, answer: str) -> int | None:
        """The reference that the answer repeats, with no difference that a check objects to."""
        if (verbatim := _index_of(plain, self.references)) is not None:
            return verbatim
        if not answer or self._group_key(plain) in self.wrong_keys:
            return None
        own_gist = gist(answer, self.references)
        for at, reference in enumerate(self.references):
            if own_gist != self.reference_gists[at]:
                continue
            check = max(
                check_details(self.prompt, reference, answer)[0],
                notation.compare_notation(self.prompt, reference, answer),
                notation.compare_form(self.prompt, reference, plain, answer),
            )
            if check <= Check.SAME:
                return at
        return None

    def _plain(self, text: str) -> str:
        return cleaning.plain(text, keep_tags=self.keep_tags)

    def _unreadable(self, said: str, new: str) -> Kind | None:
        wants_symbols = any(not re.search(r"\w\w\w", text) for text in self.references)
        something = re.compile(r"[^\s.?]" if wants_symbols else r"[^\W_]|[=<>&|%*+^#]")
        if not something.search(said):
            return Kind.BLANK
        if not something.search(new) or said == self.prompt:
            return Kind.PROMPT
        if cleaning.is_no_answer(new) and spelling.words_in(new).isdisjoint(
            token.word for text in self.references for token in content_tokens(text)
        ):
            return Kind.NO_ANSWER
        return Kind.FOREIGN if language.is_foreign(new, self.vocabulary) else None

    def _without_padding(self, answer: str) -> str:
        """The answer less sentences on no subject of the question's. Length must earn nothing."""
        parts = [sentence.text for sentence in sentences(answer)]
        if len(parts) < 3:
            return answer
        near = [nearness(part, self.prompt, self.references) for part in parts]
        enough = min(max(near), max(UNRELATED, max(near) / 2))
        kept = [
            part
            for part, each in zip(parts, near, strict=True)
            if each >= enough
            or len(part.split()) < 5
            or any(token.is_negation for token in tokens(part))
            or shares_a_word(part, self.references)
        ]
        return " ".join(kept) if len(kept) < len(parts) else answer

    def _weigh(self, evidence: Evidence, answer: str, plain: str, typed: str) -> Evidence:
        nearest = np.argsort(-self.reference_vectors @ vector(answer), kind="stable")
        compared = {
            int(at): compare(self.network, self.prompt, self.references[at], answer)
            for at in nearest[:_REFERENCES_READ]
        }
        best = max(compared, key=lambda at: compared[at].checked[:2] @ [1, 0.5])
        whole, reference = compared[best], self.references[best]
        ideas = self._ideas(best)
        verdicts = self._verdicts(ideas, whole, answer)
        form = notation.compare_form(self.prompt, reference, plain, answer)
        check = max(whole.check, form)
        is_near_copy = gist(answer, self.references) in self.reference_gists
        wrong_answer, is_only_wrong = self._known_wrong(plain, answer, reference, whole)
        kind = Kind.ORDINARY
        if is_only_wrong:
            kind = Kind.KNOWN_WRONG
        elif whole.check is not Check.SAME and self._is_hedge(reference, answer):
            kind = Kind.HEDGE
        elif tricks.is_salad(self.prompt, reference, answer, whole.salad):
            kind = Kind.SALAD
        elif tricks.only_restates(self.prompt, reference, answer):
            kind = Kind.PROMPT
        return replace(
            evidence,
            kind=kind,
            check=check,
            is_exact_key=notation.is_exact_key(self.prompt, reference, plain, check),
            differs_in_form=is_near_copy
            or form is not Check.SILENT
            or notation.compare_notation(self.prompt, reference, whole.answer) is not Check.SILENT,
            wrong_answer=wrong_answer,
            is_inconsistent=evidence.is_inconsistent
            or self._is_inconsistent(reference, answer, whole),
            ideas=self._locate(ideas, verdicts, typed),
            blocks=self._blocks(reference, whole, verdicts),
        )

    def _ideas(self, reference: int) -> tuple[Idea, ...]:
        return self.question.ideas or suggest_ideas(self.typed_references[reference])

    def _verdicts(
        self, ideas: Sequence[Idea], whole: Comparison, answer: str
    ) -> list[tuple[float, float]]:
        """For each idea, the chances that the answer says it and that it contradicts it."""
        chances = [whole.checked] * len(ideas)
        is_plain = whole.checked[0] > _PLAIN_CASE or whole.checked[3:].sum() > _PLAIN_CASE
        if self.question.ideas or (len(ideas) > 1 and not is_plain):
            chances = [
                compare(
                    self.network, self.prompt, self._plain(idea.text), answer, is_idea=True
                ).checked
                for idea in ideas
            ]
        # A teacher's idea is credited whole or not at all, so most of it counts as all of it.
        partly = 0.55 if self.question.ideas else 1 / 3
        return [(round(each[0] + each[1] * partly, 3), round(each[2], 3)) for each in chances]

    def _known_wrong(
        self, plain: str, answer: str, reference: str, whole: Comparison
    ) -> tuple[int | None, bool]:
        """The known wrong answer that the answer gives, and whether that is all that it gives."""
        if not self.wrong_answers:
            return None, False
        if (at := _index_of(plain, self.wrong_answers)) is not None:
            return at, True
        if (at := _index_of(self._group_key(plain), self.wrong_keys)) is not None:
            return at, self._group_key(reference) != self.wrong_keys[at]
        chances = [self._says_wrong(wrong, reference, answer) for wrong in self.wrong_answers]
        at = int(np.argmax(chances))
        if chances[at] <= _SAYS_WRONG:
            return None, False
        wrong, is_right = self.wrong_answers[at], whole.checked[:2].sum()
        # The words that tell the two apart show what a network may miss beside all that they share.
        has_right, has_wrong = (
            self._share_of_own_words(one, other, answer)
            for one, other in ((reference, wrong), (wrong, reference))
        )
        if is_right > chances[at] and not has_wrong:
            return None, False
        # Where the wrong answer is part of the right one, every right answer says it too.
        may_be_right = whole.checked[0] >= _MAY_BE_RIGHT
        if may_be_right and self._says_wrong(wrong, reference, reference) > _SAYS_WRONG:
            return None, False
        return at, not may_be_right and is_right < chances[at] and has_right < 0.5

    def _says_wrong(self, wrong: str, reference: str, answer: str) -> float:
        """The chance that the answer, or its clause most like the wrong answer, asserts that."""
        # "All, except the first" entails "all" to the network, and does not assert it.
        has_exception = _is_qualified(answer) or " but " in answer
        if has_exception and _EXCEPTION.search(reference) and not _is_qualified(wrong):
            return 0.0
        parts = [
            part
            for piece in pieces(answer)
            for part in _CLAUSE_BREAK.split(piece)
            if self._share_of_own_words(wrong, reference, part) >= 0.5
            and _is_qualified(piece) <= _is_qualified(f"{wrong} {reference}")
            and _is_qualified(part) == _is_qualified(wrong)
        ]
        nearest = sorted(parts, key=lambda part: -vector(part) @ vector(wrong))[:1]
        return max(
            compare(self.network, self.prompt, wrong, text).checked[0]
            for text in {answer, *nearest}
        )

    def _share_of_own_words(self, text: str, rival: str, answer: str) -> float:
        """Of the words that are in neither the text's rival nor the prompt, the answer's share."""
        own = _stems(text) - _stems(rival) - _stems(self.prompt)
        return len(own & _stems(answer)) / max(1, len(own))

    def _is_hedge(self, reference: str, answer: str) -> bool:
        if tricks.is_hedge(self.prompt, self.references, answer):
            return True
        options = tricks.rival_statements(reference, answer)
        chances = [compare(self.network, self.prompt, reference, each).checked for each in options]
        # Two options may be two ways to say one thing. Three are guesses, unless all are right.
        wrong = 0.2 if len(options) == 2 else 0.6
        return any(each[0] > 0.5 for each in chances) and any(each[0] < wrong for each in chances)

    def _is_inconsistent(self, reference: str, answer: str, whole: Comparison) -> bool:
        """Whether one sentence takes back what the others get right."""
        parts = pieces(answer)
        if len(parts) < 2:
            return False
        if whole.chances[2] > 0.6:
            nearest = sorted(parts, key=lambda part: -vector(part) @ vector(reference))[:2]
            return any(
                compare(self.network, self.prompt, reference, p).checked[0] > 0.7 for p in nearest
            )
        if whole.chances[0] < 0.25:
            return False
        suspects = [part for part in parts if _may_deny(part, reference)]
        suspects.sort(key=lambda part: -vector(part) @ vector(reference))
        for suspect in suspects[:_MOST_DENIALS_READ]:
            if compare(self.network, self.prompt, reference, suspect).checked[2] > 0.8:
                rest = " ".join(part for part in parts if part != suspect) or suspect
                return bool(compare(self.network, self.prompt, reference, rest).checked[0] > 0.6)
        return False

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
                best_similarities(expected, content_tokens(typed[start:end]), self.word_vectors)
                for start, end in spans
            ]
        )
        first = int(nearness.mean(axis=1).argmax())
        gain = (nearness - nearness[first]).clip(0).mean(axis=1)
        chosen = {first, int(gain.argmax())} if gain.max() > 0.15 else {first}
        return tuple(spans[at] for at in sorted(chosen))

    def _blocks(
        self, reference: str, whole: Comparison, verdicts: Sequence[tuple[float, float]]
    ) -> dict[str, Vectors]:
        texts = self.prompt, reference, whole.answer
        prompt, wanted, given = map(vector, texts)
        found, contradicted = np.array(verdicts).T
        blocks = {
            "entailment": np.log(whole.chances + 1e-4),
            "ideas": [found.min(), found.mean(), found.max(), contradicted.max()],
            "nearness": [given @ wanted, given @ prompt, wanted @ prompt],
            "extra": extra_features(*texts, self.word_vectors),
            "token": token_features(*texts, self.word_vectors),
            "sentence": sentence_features(wanted, given),
            "state": whole.state / np.linalg.norm(whole.state),
            "meaning": given,
            "words": hashed_words(whole.answer),
        }
        return {name: np.asarray(block, np.float32) for name, block in blocks.items()}


def _index_of(text: str, texts: Sequence[str]) -> int | None:
    """Where the text is among the others, with or without its full stop."""
    stop = re.compile(r"(?<=[^\s.])\.$")
    found = (at for at, other in enumerate(texts) if stop.sub("", other) == stop.sub("", text))
    return next(found, None) if text else None


def _is_qualified(text: str) -> bool:
    return bool(_EXCEPTION.search(text)) or any(token.is_negation for token in tokens(text))


def _stems(text: str) -> set[str]:
    return {token.stem for token in content_tokens(text)}


def _may_deny(sentence: str, reference: str) -> bool:
    """A cheap sieve: the sentence has a negation or an opposite that the reference lacks."""
    wanted = {token.stem: token.word for token in tokens(reference)}
    opposites = frozenset().union(*map(wordnet.antonyms, wanted.values()))
    words = tokens(sentence)
    is_on_topic = any(token.is_content and token.stem in wanted for token in words)
    return any(
        token.word in ("actually", "however", "instead", "really")
        or (is_on_topic and (token.is_negation or opposites & wordnet.base_forms(token.word)))
        for token in words
        if token.stem not in wanted
    )

"""Finds what stands against an answer: a known mistake, a rival option or its own denial."""

import re

import numpy as np

from grader.evidence.comparison import Comparer, Comparison, pieces
from grader.evidence.rules import tricks
from grader.networks.deberta import CONTRADICTED
from grader.text import wordnet
from grader.text.tokenising import content_stems, has_negation, tokens
from grader.text.words import position_of, words_of

# Each threshold is on the probability that a text says, or denies, what it is read against.
_MIN_SAYS, _MIN_MAY_SAY, _MIN_PLAINLY_SAYS, _MIN_WORTH_DENYING = 0.6, 0.5, 0.7, 0.25
_MIN_WHOLE_DENIES, _MIN_SENTENCE_DENIES = 0.6, 0.8
# Two options may be two ways to say one thing. Three are guesses, unless all are right.
_MAX_WRONG_OF_TWO, _MAX_WRONG_OF_MORE = 0.2, 0.6
_MIN_SHARE_OF_WORDS = 0.5
_MAX_DENIALS_READ = 4
# A sentence is read alone only if one of its words is this likely to be false.
_MIN_SUSPECT = 0.15
_CLAUSE_BREAK = re.compile(r"[,;:] | (?=(?:and|but|because|so|since|which)\b)", re.IGNORECASE)
_EXCEPTION = re.compile(r"\b(?:except|unless|apart from|other than|rather than|instead of)\b", re.I)


def known_mistake(
    comparer: Comparer, mistakes: list[str], reference: str, answer: str, whole: Comparison
) -> tuple[int | None, bool]:
    """The known wrong answer that the answer says, and whether that is all that it says."""
    says = [_says_mistake(comparer, wrong, reference, answer) for wrong in mistakes]
    if max(says, default=0) <= _MIN_SAYS:
        return None, False
    at = int(np.argmax(says))
    wrong, earns_credit = mistakes[at], whole.after_rules.credited
    # The words that tell the two apart show what a network may miss beside all that they share.
    right_words = _share_of_own_words(reference, f"{wrong}\n{comparer.prompt}", answer)
    wrong_words = _share_of_own_words(wrong, f"{reference}\n{comparer.prompt}", answer)
    if earns_credit > says[at] and not wrong_words:
        return None, False
    # Where the wrong answer is part of the right one, every right answer says it too.
    may_be_right = whole.after_rules.correct >= _MIN_MAY_SAY
    if may_be_right and _says_mistake(comparer, wrong, reference, reference) > _MIN_SAYS:
        return None, False
    return at, not may_be_right and earns_credit < says[at] and right_words < _MIN_SHARE_OF_WORDS


def is_hedge(comparer: Comparer, references: list[str], reference: str, answer: str) -> bool:
    if tricks.is_hedge(comparer.prompt, references, answer):
        return True
    options = tricks.rival_statements(reference, answer)
    right = [comparer.probabilities(reference, option).correct for option in options]
    wrong = _MAX_WRONG_OF_TWO if len(options) == 2 else _MAX_WRONG_OF_MORE
    return bool(right and max(right) > _MIN_MAY_SAY and min(right) < wrong)


def is_inconsistent(comparer: Comparer, reference: str, answer: str, whole: Comparison) -> bool:
    """Whether one sentence takes back what the others get right."""
    parts = pieces(answer)
    if len(parts) < 2:
        return False
    if whole.before_rules.contradictory > _MIN_WHOLE_DENIES:
        return any(
            comparer.probabilities(reference, part).correct > _MIN_PLAINLY_SAYS
            for part in comparer.nearest_first(parts, reference)[:2]
        )
    if whole.before_rules.correct < _MIN_WORTH_DENYING:
        return False
    suspects = [part for part in parts if not comparer.is_english or _may_deny(part, reference)]
    if whole.coverage:
        suspects = [part for part in suspects if _falseness(part, whole) > _MIN_SUSPECT]
    for suspect in comparer.nearest_first(suspects, reference)[:_MAX_DENIALS_READ]:
        if comparer.probabilities(reference, suspect).contradictory > _MIN_SENTENCE_DENIES:
            rest = " ".join(part for part in parts if part != suspect) or suspect
            return bool(comparer.probabilities(reference, rest).correct > _MIN_SAYS)
    return False


def _says_mistake(comparer: Comparer, wrong: str, reference: str, answer: str) -> float:
    """The probability that the answer, or its clause most like the mistake, asserts it."""
    # "All, except the first" entails "all" to the network, and does not assert it.
    has_exception = _is_qualified(answer) or " but " in answer
    if has_exception and _EXCEPTION.search(reference) and not _is_qualified(wrong):
        return 0.0
    parts = [
        part
        for piece in pieces(answer)
        for part in _CLAUSE_BREAK.split(piece)
        if _share_of_own_words(wrong, f"{reference}\n{comparer.prompt}", part)
        >= _MIN_SHARE_OF_WORDS
        and _is_qualified(piece) <= _is_qualified(f"{wrong} {reference}")
        and _is_qualified(part) == _is_qualified(wrong)
    ]
    texts = {answer, *comparer.nearest_first(parts, wrong)[:1]}
    return max(comparer.probabilities(wrong, text).correct for text in texts)


def _share_of_own_words(text: str, others: str, answer: str) -> float:
    """Of the text's words that the others lack, the share that the answer has."""
    own = content_stems(text) - content_stems(others)
    return len(own & content_stems(answer)) / max(1, len(own))


def _is_qualified(text: str) -> bool:
    return bool(_EXCEPTION.search(text)) or has_negation(text)


def _falseness(sentence: str, whole: Comparison) -> float:
    """How likely its falsest word is to be false. A sentence that was not read may well be."""
    words, found = words_of(sentence), []
    for part in whole.coverage:
        if (start := position_of(words, part.answer.words)) is not None:
            found.append(part.answer.probabilities[start : start + len(words), CONTRADICTED].max())
    return float(max(found, default=1))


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

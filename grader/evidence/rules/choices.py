"""Answers that take one of two sides: true or false, this or that, more or less."""

import re
from functools import lru_cache
from typing import NamedTuple

from grader.evidence.rules import RuleResult
from grader.evidence.rules.terms import MAX_KEY_WORDS, key_words
from grader.text import wordnet
from grader.text.tokenising import (
    Token,
    content_stems,
    has_negation,
    sentences,
    stem,
    tokens,
    word_set,
)

_VERDICT = re.compile(r"(?i)(true|false|yes|no|[tfyn])(?=[,.;:!]| - | (?:because|since|as)\b|$)")
_OPPOSITE_VERDICTS = {"t": "f", "f": "t", "y": "n", "n": "y"}
_ASKS_WHICH = re.compile(r"(?i)\b(?:which|who|or)\b")
_OPTIONS = re.compile(r"((?:[\w'-]+ ){0,3}[\w'-]+),? or ((?:[\w'-]+ ){0,3}[\w'-]+)")
_CLAUSE_BREAK = re.compile(
    r"[,;:.] | (?:and|but|because|since|so|while|whereas) |(?<=,) as ", re.IGNORECASE
)
_MORE, _LESS = word_set("more most"), word_set("less least fewer fewest")
_JOINTS = word_set("than as before after")
_GRADED_TAGS = word_set("JJR JJS RBR RBS")
# The two ends of everyday scales, whose words WordNet pairs off too narrowly.
_SCALES = [
    (word_set(one), word_set(other))
    for one, other in [
        ("big large great", "small little"),
        ("fast quick", "slow"),
        ("hot warm", "cold cool"),
        ("far farther further", "near close"),
        ("tall high", "short low"),
        ("early first before old", "late last after young new recent"),
    ]
]
_IGNORED = {stem(word) for word in word_set("much far lot way one come came think")}


class _Claim(NamedTuple):
    """That `subject` has more of a quality than `other`, or less. The sets hold stems."""

    subject: set[str]
    quality: str
    is_more: bool
    # What has the quality, such as the walls in "has thicker walls than".
    measure: set[str]
    other: set[str]
    is_superlative: bool


def compare_verdicts(prompt: str, reference: str, answer: str) -> tuple[str, RuleResult]:
    """An opening F is False. The wrong verdict is a flaw, however good the reason."""
    wanted, offered = _VERDICT.match(reference), _VERDICT.match(answer)
    if not wanted or not offered or len(wanted[0]) == 1:
        return answer, RuleResult.NO_FINDING
    right, given = wanted[0][0].lower(), offered[0][0].lower()
    if given == right and len(offered[0]) == 1:
        return wanted[0] + answer[1:], RuleResult.NO_FINDING
    is_opposite = given == _OPPOSITE_VERDICTS[right]
    return answer, RuleResult.FLAWED if is_opposite else RuleResult.NO_FINDING


def compare_comparisons(prompt: str, reference: str, answer: str) -> RuleResult:
    """Tells a comparison that is turned round from its true converse."""
    claims = _claims(answer)
    wanted = _wanted(prompt, reference) if claims else None
    if not wanted:
        return RuleResult.NO_FINDING
    known = content_stems(f"{prompt} {reference}") | _IGNORED
    verdicts = {_agrees(claim, wanted, known) for claim in claims} - {None}
    if verdicts != {True}:
        if verdicts == {False}:
            return RuleResult.WRONG
        is_second = any(wanted.subject & claim.other for claim in claims)
        return RuleResult.DOUBTFUL if verdicts or is_second else RuleResult.NO_FINDING
    # Beating one rival, or not losing to it, is not all that is asked.
    if wanted.is_superlative or re.search(r"(?i)(?:not|n't) .*\bthan\b|\bor\b", answer):
        is_converse = any(wanted.subject & claim.other for claim in claims)
        return RuleResult.DOUBTFUL if is_converse else RuleResult.NO_FINDING
    grading = {stem(c.quality) for c in (*claims, wanted)} | {"more", "less", "fewer"}
    said = content_stems(answer) | grading
    needed = {token.stem for token in key_words(prompt, reference)}
    return RuleResult.SAME if needed <= said <= known | grading else RuleResult.NO_FINDING


def compare_options(prompt: str, reference: str, answer: str) -> RuleResult:
    """An answer that names both of the prompt's options is as near to one as to the other."""
    right, wrong = _options(prompt, reference)
    said = content_stems(answer)
    is_unclear = wrong & said and (right & said or has_negation(answer) or _claims(answer))
    is_own = wrong & content_stems(reference)
    return RuleResult.DOUBTFUL if is_unclear and not is_own else RuleResult.NO_FINDING


def _wanted(prompt: str, reference: str) -> _Claim | None:
    """The comparison that the reference makes, or that it makes by answering the prompt."""
    stated = _claims(reference)
    if len(stated) == 1 and stated[0].subject and stated[0].other:
        claim = stated[0]
        return claim._replace(
            subject=claim.subject - claim.other, other=claim.other - claim.subject
        )
    questions = [each.text for each in sentences(prompt) if _ASKS_WHICH.search(each.text)]
    asked = [claim for question in questions for claim in _claims(question)]
    choice = _CLAUSE_BREAK.split(reference)[0]
    if len(asked) != 1 or asked[0].other or has_negation(choice):
        return None
    if any(_direction(claim, asked[0]) is not True for claim in _claims(choice)):
        return None
    right, wrong = _options(prompt, reference)
    right = right or {token.stem for token in key_words(prompt, choice)}
    if not 0 < len(right) <= MAX_KEY_WORDS:
        return None
    return asked[0]._replace(
        subject=right, other=wrong, is_superlative=asked[0].is_superlative or not wrong
    )


@lru_cache(maxsize=256)
def _options(prompt: str, reference: str) -> tuple[set[str], set[str]]:
    """The stems that set apart the option that the reference chooses, and those of the other."""
    chosen = content_stems(_CLAUSE_BREAK.split(reference)[0])
    for found in _OPTIONS.finditer(prompt):
        before, after = (
            [t.stem for t in tokens(text) if t.is_content and t.tag not in _GRADED_TAGS]
            for text in found.groups()
        )
        # Nothing marks where the first option starts, so it is taken to be as long as the second.
        one, other = set(before[-len(after) :]), set(after)
        for right, wrong in ((one - other, other - one), (other - one, one - other)):
            if right & chosen and not wrong & chosen:
                return right & chosen, wrong
    return set(), set()


def _agrees(claim: _Claim, wanted: _Claim, known: set[str]) -> bool | None:
    """None where it compares other things, or in another way."""
    direction = _direction(claim, wanted)
    if direction is None or not claim.measure <= known:
        return None
    forward = [wanted.subject & claim.subject, wanted.other & claim.other]
    backward = [wanted.subject & claim.other, wanted.other & claim.subject]
    if any(forward) == any(backward):
        return None
    # Where a third thing is on one side, it is another comparison.
    if not (all(forward) or all(backward)) and wanted.other and claim.subject and claim.other:
        return None
    return direction == any(forward)


def _direction(claim: _Claim, wanted: _Claim) -> bool | None:
    """Whether the two point the same way along one scale; None if their scales differ."""
    one, other = ({c.quality, *wordnet.base_forms(c.quality)} for c in (claim, wanted))
    ends = [
        (up, down) for high, low in _SCALES for up, down in ((high, low), (low, high)) if up & other
    ]
    if one & other or any(up & one for up, _ in ends):
        return claim.is_more == wanted.is_more
    if wordnet.are_antonyms(claim.quality, wanted.quality) or any(down & one for _, down in ends):
        return claim.is_more != wanted.is_more
    return None


def _claims(text: str) -> list[_Claim]:
    return [claim for clause in _CLAUSE_BREAK.split(text)[:20] if (claim := _claim(clause))]


def _claim(clause: str) -> _Claim | None:
    found = tokens(clause)
    words = [token.word for token in found] + ["", ""]
    for at, token in enumerate(found):
        start, is_more = at, True
        if words[at - 1] in _MORE | _LESS:
            start, is_more = at - 1, words[at - 1] in _MORE
        elif words[at - 1] == words[at + 1] == "as" and "not" in words[:at]:
            pass  # "Not as dense as" is turned round below, as any denial is.
        elif token.word in _MORE | _LESS or not _is_graded(token, words[at + 1 :]):
            continue
        joint = next((i for i in range(at, len(found)) if words[i] in _JOINTS), len(found))
        is_denied = any(each.is_negation for each in found[:at])
        parts = found[:start], found[at + 1 : joint], found[joint + 1 :]
        subject, measure, other = ({t.stem for t in p if t.is_content} - _IGNORED for p in parts)
        is_superlative = token.word.endswith("est") or words[start] in ("most", "least")
        return _Claim(subject, token.word, is_more != is_denied, measure, other, is_superlative)
    return None


def _is_graded(token: Token, following: list[str]) -> bool:
    if token.word in ("before", "after") or (token.word == "first" and following[0] in ("", "?")):
        return True
    is_inflected = token.word.endswith("er") and wordnet.base_forms(token.word) - {token.word}
    describes = token.tag in ("JJ", "RB") or following[0] in ("than", "", ".", "?")
    return token.tag in _GRADED_TAGS or bool(is_inflected and describes)

"""Answers that use the right words without committing to anything."""

import re
from itertools import pairwise

from grader import wordnet
from grader.checks.details import key_words
from grader.checks.quantities import are_equal, quantities
from grader.text import Token, content_tokens, sentences, tokens

_ASKS_FOR_LIST = re.compile(
    r"\b(?:list|enumerate|in order|keywords|(?:name|give|state|identify|what are|which are|which)"
    r" (?:\w+ ){0,2}(?:two|three|four|five|six|seven|eight|all|some|[2-9]))\b",
    re.IGNORECASE,
)
_ALTERNATIVE = re.compile(
    r"\b(?:or|maybe|perhaps|possibly|alternatively)\b|(?<=[a-z]{3}) ?/ ?(?=[a-z]{3})", re.IGNORECASE
)
_UNSURE = re.compile(r"\b(?:either|maybe|perhaps|possibly|might|could be|may be|one of)\b", re.I)
_RETRACTION = re.compile(
    r"""\b(?:just\ kidding|scratch\ that|on\ second\ thoughts?|i\ take\ (?:that|it)\ back
    | the\ (?:opposite|reverse)\ is\ true | none\ of\ (?:that|this|the\ above)\ is
    | (?:that|this|the\ above|i\ (?:said|wrote)(?:\ \w+)?)\ (?:is|was)\ (?:all\ |actually\ )?
        (?:wrong|false|not\ true|untrue|incorrect|a\ myth|a\ lie)
    | (?:actually|wait),?\ no)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_SALAD_ALONE, _SALAD_IF_BARE = 0.8, 0.15


def is_salad(prompt: str, reference: str, answer: str, chance: float) -> bool:
    """Shuffled words or a heap of keywords. `chance` is the network's opinion."""
    words, expected = _words(answer), _words(reference)
    if len(words) < 4 or _ASKS_FOR_LIST.search(prompt) or _is_list(reference):
        return False
    known = {token.stem for token in [*expected, *_words(prompt)]}
    borrowed = sum(token.stem in known for token in words) / len(words)
    is_bare = len(words) >= 5 and _grammar(words) < 0.1
    if is_bare and borrowed > 0.8 and len(words) >= 7 and _grammar(expected) > 0.2:
        return True
    pairs = {(a.stem, b.stem) for text in (expected, _words(prompt)) for a, b in pairwise(text)}
    in_order = sum((a.stem, b.stem) in pairs for a, b in pairwise(words)) / (len(words) - 1)
    is_jumbled = borrowed > 0.95 and in_order < 0.3 and len(words) >= 6
    return chance > (_SALAD_IF_BARE if is_bare or is_jumbled else _SALAD_ALONE) or (
        is_jumbled and len(words) >= 10 and in_order < 0.2
    )


def is_hedge(prompt: str, references: list[str], answer: str) -> bool:
    """Whether the answer offers what is wanted as one of several rival options."""
    wanted = [token for reference in references for token in content_tokens(reference)]
    is_short = min(len(key_words(prompt, reference)) for reference in references) <= 3
    allowed = max(len(_ALTERNATIVE.findall(reference)) for reference in references)
    for sentence in [answer] if len(answer) < 120 else [s.text for s in sentences(answer)]:
        markers = len(_ALTERNATIVE.findall(sentence))
        options = [
            option
            for part in _ALTERNATIVE.split(sentence)
            for option in re.split(r"[,;?]|\band\b" if not markers else "[,;?]", part)
            if content_tokens(option)
        ]
        rivals = [option for option in options if _is_rival(option, wanted, references)]
        if not rivals or len(rivals) == len(options) or _ASKS_FOR_LIST.search(prompt):
            continue
        if markers > allowed:
            is_terse = all(len(content_tokens(option)) <= 3 for option in rivals)
            is_wavering = len(options) > 2 and _UNSURE.search(sentence)
            if (is_short and is_terse) or is_wavering or _offers_opposites(sentence, wanted):
                return True
        elif is_short and len(rivals) > 1 and not any(map(_is_list, references)) and not allowed:
            if all(len(_words(option)) <= 2 for option in options[1:]):
                return True
    return False


def only_restates(prompt: str, reference: str, answer: str) -> bool:
    """Whether the answer rearranges the prompt, when the reference has something to add."""
    offers_choice = re.search(r"\b(?:or|which)\b|^(?:is|are|does|do|can|true)\b", prompt, re.I)
    words = {token.stem for token in content_tokens(answer)}
    asked = {token.stem for token in content_tokens(prompt)}
    return (
        not offers_choice
        and words <= asked
        and len(words) >= 0.6 * len(asked) > 0
        and len(key_words(prompt, reference)) >= 2
        and not any(token.is_negation for token in tokens(answer))
    )


def takes_back(sentence: str) -> bool:
    return bool(_RETRACTION.search(sentence))


def _is_rival(option: str, wanted: list[Token], references: list[str]) -> bool:
    if any(token.is_negation and token.word != "no" for token in tokens(option)):
        return False
    if amounts := quantities(option):
        right = [amount for reference in references for amount in quantities(reference)]
        return not any(are_equal(amount, other) for amount in amounts[:20] for other in right[:20])
    last = content_tokens(option)[-1]
    stems = {token.stem for token in wanted}
    if _opposes(content_tokens(option), wanted):
        return True
    return not any(token.stem in stems for token in content_tokens(option)) and not any(
        wordnet.are_synonyms(last.word, token.word) for token in wanted
    )


def _offers_opposites(sentence: str, wanted: list[Token]) -> bool:
    parts = [content_tokens(part) for part in _ALTERNATIVE.split(sentence)]
    stems = {token.stem for token in wanted}
    for left, right in pairwise(parts):
        for one, other in [(left[-4:], right[:4]), (right[:4], left[-4:])]:
            if _opposes(
                [t for t in other if t.stem not in stems], [t for t in one if t.stem in stems]
            ):
                return True
    return False


def _opposes(offered: list[Token], wanted: list[Token]) -> bool:
    stems = {token.stem for token in wanted}
    return any(
        wordnet.are_antonyms(token.word, other.word)
        for token in offered
        if token.stem not in stems and wordnet.antonyms(token.word)
        for other in wanted
    )


def _is_list(text: str) -> bool:
    items = re.split(r"[,;]|\band\b|->", text)
    return len(items) > 2 and sum(len(item.split()) <= 2 for item in items) >= len(items) - 1


def _words(text: str) -> list[Token]:
    return [token for token in tokens(text) if token.word.isalpha()]


def _grammar(words: list[Token]) -> float:
    """The share of words that only hold a sentence together."""
    return sum(not token.is_content for token in words) / max(1, len(words))

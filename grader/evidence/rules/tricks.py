"""Answers that use the right words without committing to anything."""

import re
from itertools import pairwise

from grader.evidence.rules.amounts import amounts, are_equal
from grader.evidence.rules.terms import key_words
from grader.text import wordnet
from grader.text.clauses import list_items
from grader.text.tokenising import Token, content_tokens, has_negation, sentences, tokens

_ASKS_FOR_LIST = re.compile(
    r"(?:^|[.?,:] |please |briefly )(?:list|enumerate)\b|\bin order\b(?! to| for)|\bkeywords\b"
    r"|\b(?:name|give|state|identify|what are|which are|which) (?:\w+ ){0,2}"
    r"(?:two|three|four|five|six|seven|eight|all|some|[2-9])\b",
    re.IGNORECASE,
)
_ALTERNATIVE = re.compile(
    r"\b(?:or|maybe|perhaps|possibly|alternatively)\b|(?<=[a-z]{3}) ?/ ?(?=[a-z]{3})", re.IGNORECASE
)
# These look like alternatives and offer none. Nor does a "maybe" in the middle of a clause.
_NO_CHOICE = re.compile(
    r"""\b(?:one\ or(?=\ more) | little\ or(?=\ no) | (?<=whether\ )or\ not
    | or\ (?:so|something)(?=\W*$)
    | (?<=\w\ )(?<!\bor\ )(?:maybe|perhaps|possibly)(?=\ (?:because|ha[ds]|have|is|are)\b))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_UNSURE = re.compile(r"\b(?:either|maybe|perhaps|possibly|might|could be|may be|one of)\b", re.I)
# In a longer text, "either" and "may be" as often state a fact that has two cases.
_WAVERING = re.compile(r"^(?:it is |it's )?either\b|\b(?:maybe|perhaps|might|could be)\b", re.I)
_OR_STATEMENT = re.compile(r"\. or\b|\bor(?= (?:it|because|else)\b)", re.IGNORECASE)
_OR_AFTER_A_PAUSE = re.compile(r"[,;.] (?:or|maybe|perhaps)\b", re.IGNORECASE)
_RETRACTION = re.compile(
    r"""\b(?:just\ kidding|scratch\ that|on\ second\ thoughts?|i\ take\ (?:that|it)\ back
    | the\ (?:opposite|reverse)\ is\ true | none\ of\ (?:that|this|the\ above)\ is
    | (?:that|this|the\ above|i\ (?:said|wrote)(?:\ \w+)?)\ (?:is|was)\ (?:all\ |actually\ )?
        (?:wrong|false|not\ true|untrue|incorrect|a\ myth|a\ lie)
    | (?:actually|wait),?\ no | no,?\ wait | sorry,?\ i\ meant?)\b""",
    re.IGNORECASE | re.VERBOSE,
)
# A longer answer is looked at sentence by sentence.
_MAX_HEDGE_LENGTH = 120
# The network's probability of salad that is enough alone, and with other signs.
_MIN_SALAD_ALONE, _MIN_SALAD_IF_BARE = 0.35, 0.15
# Shares of an answer's words: those that only hold a sentence together, those that are taken
# from the question, and those that follow the same word as they do there.
_MAX_GRAMMAR_IF_BARE, _MIN_GRAMMAR_IN_PROSE, _MAX_GRAMMAR_IN_A_LIST = 0.1, 0.2, 0.25
_MIN_BORROWED_IF_BARE, _MIN_BORROWED_IF_JUMBLED, _MAX_IN_ORDER_IF_JUMBLED = 0.8, 0.95, 0.3


def is_salad(prompt: str, reference: str, answer: str, probability: float) -> bool:
    """Shuffled words or a heap of keywords. `probability` is the network's opinion."""
    words, expected = _words(answer), _words(reference)
    if len(words) < 4:
        return False
    if _ASKS_FOR_LIST.search(prompt) or _is_list(reference):
        # Bare items are what was asked for. Small words in disorder are not.
        is_wordy = _grammar(words) > _MAX_GRAMMAR_IN_A_LIST
        return is_wordy and probability > _MIN_SALAD_ALONE and not list_items(reference)
    known = {token.stem for token in [*expected, *_words(prompt)]}
    borrowed = sum(token.stem in known for token in words) / len(words)
    is_bare = len(words) >= 5 and _grammar(words) < _MAX_GRAMMAR_IF_BARE
    wants_prose = _grammar(expected) > _MIN_GRAMMAR_IN_PROSE
    if is_bare and wants_prose and borrowed > _MIN_BORROWED_IF_BARE and len(words) >= 7:
        return True
    pairs = {(a.stem, b.stem) for text in (expected, _words(prompt)) for a, b in pairwise(text)}
    in_order = sum((a.stem, b.stem) in pairs for a, b in pairwise(words)) / (len(words) - 1)
    is_borrowed = borrowed > _MIN_BORROWED_IF_JUMBLED
    is_jumbled = is_borrowed and in_order < _MAX_IN_ORDER_IF_JUMBLED and len(words) >= 6
    is_anagram = sorted(t.word for t in words) == sorted(t.word for t in expected)
    if is_jumbled and is_anagram and len(words) >= 8:
        return True
    return probability > (_MIN_SALAD_IF_BARE if is_bare or is_jumbled else _MIN_SALAD_ALONE)


def is_hedge(prompt: str, references: list[str], answer: str) -> bool:
    """Whether the answer offers what is wanted as one of several rival options."""
    if _ASKS_FOR_LIST.search(prompt):
        return False
    answer = _NO_CHOICE.sub("", answer)
    parts = (
        [answer]
        if len(answer) < _MAX_HEDGE_LENGTH
        else [sentence.text for sentence in sentences(answer)]
    )
    return any(_hedges(prompt, references, part) for part in parts)


def rival_statements(reference: str, answer: str) -> list[str]:
    """The statements that an answer wavers between, if it does. Only reading can judge them."""
    reference, answer = (_NO_CHOICE.sub("", text) for text in (reference, answer))
    if len(_ALTERNATIVE.findall(answer)) <= len(_ALTERNATIVE.findall(reference)):
        return []
    breaks = _OR_STATEMENT
    if _WAVERING.search(answer):
        # Where commas set the options apart, another "or" is part of an option.
        breaks = _OR_AFTER_A_PAUSE if _OR_AFTER_A_PAUSE.search(answer) else _ALTERNATIVE
    options = [_UNSURE.sub("", option).strip(" ,.") for option in breaks.split(answer)]
    options = [option for option in options if len(option.split()) >= 2 and content_tokens(option)]
    return options[:5] if len(options) > 1 else []


def _hedges(prompt: str, references: list[str], sentence: str) -> bool:
    wanted = [token for reference in references for token in content_tokens(reference)]
    is_short = min(len(key_words(prompt, text.partition(" (")[0])) for text in references) <= 2
    allowed = max(len(_ALTERNATIVE.findall(reference)) for reference in references)
    markers = len(_ALTERNATIVE.findall(sentence))
    if markers <= allowed and (allowed or not is_short or any(map(list_items, references))):
        return False
    joint = "[,;?]" if markers else r"[,;?]|\band\b"
    options = [
        option
        for part in _ALTERNATIVE.split(sentence)
        for option in re.split(joint, part)
        if content_tokens(option) or option.strip(" .") == "A"
    ]
    rivals = [option for option in options if _is_rival(option, wanted, references)]
    if not rivals or len(rivals) == len(options):
        return False
    if not markers:
        wants_one = not re.search(r"\bare\b", prompt)
        return wants_one and len(rivals) > 1 and all(len(_words(each)) <= 2 for each in options)
    if (
        _WAVERING.search(sentence)
        and (len(options) > 2 or is_short)
        and len(sentence) < _MAX_HEDGE_LENGTH
    ):
        return True
    is_denial = has_negation(sentence)
    is_terse = all(len(key_words(prompt, option)) <= 2 for option in options)
    is_choice = is_terse and (is_short or markers > 1) and not is_denial
    return is_choice or _offers_opposites(sentence, wanted)


def takes_back(prompt: str, answer: str) -> bool:
    """Whether the answer withdraws what it has said, and is not disputing the prompt."""
    if re.search(r"\b(?:true|agree|right|correct|wrong|claim|says)\b", prompt, re.IGNORECASE):
        return False
    return bool(_RETRACTION.search(answer, 8))


def _is_rival(option: str, wanted: list[Token], references: list[str]) -> bool:
    if any(token.is_negation and token.word != "no" for token in tokens(option)):
        return False
    if found := amounts(option):
        right = [amount for reference in references for amount in amounts(reference)]
        return not any(are_equal(amount, other) for amount in found[:20] for other in right[:20])
    stems = {token.stem for token in wanted}
    offered = content_tokens(option)
    if not offered:
        return "A" not in references
    is_shared = any(token.stem in stems for token in offered) or any(
        wordnet.are_synonyms(offered[-1].word, token.word) for token in wanted
    )
    return not is_shared or _opposes(offered, wanted)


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

"""Compares the words that a reference turns on: its key terms, symbols and listed items."""

import re
from functools import lru_cache

from grader.evidence.rules import RuleResult
from grader.evidence.rules.amounts import Amount, amounts
from grader.evidence.rules.formulas import Formula, formulas
from grader.text import wordnet
from grader.text.clauses import list_items
from grader.text.spelling import differ_by_affix, is_known_word, look_alike
from grader.text.tokenising import Token, content_tokens, has_negation, stem, tokens, word_set

# With no more new words than this, a reference is about one thing.
MAX_KEY_WORDS = 4
# In an answer of no more words than this, any detail is meant as the answer.
MAX_WORDS_IF_SHORT = 12
# Words that frame an answer and add nothing to it.
_FRAMING = word_set(
    """answer think believe called known named term word about approximately approx around roughly
    exactly equal equals total result value formula symbol"""
)
_DIRECTIONS = frozenset(["to", "from", "by", "into", "than", "or"])
_OPERATOR = re.compile(
    r"[=!]==?|[<>+*/-]=|&&|\|\||\+\+|(?<!\s)--|\*\*|//|<<|>>|::|[-=]>|\[\]|\{\}|</?\w+>"
    r"|(?<!\d)%|[=<>&|^~#*+]|(?<!\S)[-/!;](?!\S)|!(?=\w)"
)
# Chemical formulas, genotypes and names such as IPv4.
_SYMBOL = re.compile(r"\b(?:[A-Za-z]+\d\w*|[A-Z][a-z]?|[a-z]?[A-Z]{2,5}|[A-Z][a-z]?[A-Z][a-z]?)\b")
_ROMAN = r"(?=[IVX])X{0,2}(?:IX|IV|V?I{0,3})"
# Sets whose members the network can hardly tell apart, and which exclude each other.
_CLOSED_SETS = [
    re.compile(pattern)
    for pattern in [
        r"(?i)\b(?:january|february|march|april|may(?= \d)|june|july|august|september|october"
        r"|november|december)\b",
        r"(?i)\b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b",
        r"(?i)\b(?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|\w+teenth)\b",
        r"(?<=[a-z] )[A-H]\d{0,2}\b(?! [a-z])",
        r"\b(?:BC|AD)\b",
    ]
]
_ENDING = re.compile(r"(?:i?on|[oe]r|ive|ing|e?d|al|ic|ical|l?y|is[tm]|[ae]n(?:t|ce|cy)|e)?s?$")
_ASKS_FOR_ORDER = re.compile(r"\b(?:(?<!any )order(?! to)|sequence|rank|arrange)\b", re.IGNORECASE)
# A word with more senses than this is an everyday one, and no technical term.
_MAX_TECHNICAL_SENSES = 4


def key_words(prompt: str, text: str) -> list[Token]:
    """The words with which a text goes beyond the prompt, apart from amounts and formulas."""
    return list(_key_words(prompt, text))


@lru_cache(1024)
def _key_words(prompt: str, text: str) -> list[Token]:
    given = _stems(prompt)
    details: list[Formula | Amount] = [*formulas(text), *amounts(text)]
    inside = {at for detail in details for at in range(detail.start, detail.end)}
    return [
        token
        for token in content_tokens(text)
        if given.isdisjoint(_stems_of(token))
        and token.word not in _FRAMING
        and token.start not in inside
    ]


def compare_symbols(prompt: str, reference: str, answer: str) -> RuleResult:
    if len(key_words(prompt, reference)) > MAX_KEY_WORDS or formulas(reference):
        return RuleResult.NO_FINDING
    wanted, offered, given = (set(_OPERATOR.findall(text)) for text in (reference, answer, prompt))
    if wanted - given - offered - {"="} and offered - wanted - given:
        return RuleResult.WRONG
    # C is not C++, and Na is not Na+.
    if re.fullmatch(r"\w+[+#]+", reference) and answer.rstrip("-") == reference.rstrip("+#"):
        return RuleResult.WRONG
    if not re.search(r"\w", reference) and offered and offered != wanted:
        return RuleResult.WRONG
    unmatched = set(_SYMBOL.findall(reference)) - set(re.findall(r"\w+", f"{prompt} {answer}"))
    unmatched = {
        symbol
        for symbol in unmatched
        if not re.fullmatch(f"{_ROMAN}I?", symbol) or symbol == reference
    }
    results = (_compare_symbol(symbol, prompt, reference, answer) for symbol in unmatched)
    return max(results, default=RuleResult.NO_FINDING)


def compare_closed_sets(prompt: str, reference: str, answer: str) -> RuleResult:
    """Catches June for July, and vitamin D for vitamin C."""
    if (
        len(key_words(prompt, reference)) > MAX_KEY_WORDS
        or len(answer.split()) > MAX_WORDS_IF_SHORT
    ):
        return RuleResult.NO_FINDING
    for pattern in _CLOSED_SETS:
        wanted, offered = (
            {m.lower() for m in pattern.findall(text)} for text in (reference, answer)
        )
        is_missing = len(wanted) == 1 and wanted.isdisjoint(re.findall(r"\w+", answer.lower()))
        if (
            is_missing
            and offered - wanted
            and wanted.isdisjoint(re.findall(r"\w+", prompt.lower()))
        ):
            return RuleResult.WRONG
    return RuleResult.NO_FINDING


def compare_terms(prompt: str, reference: str, answer: str) -> RuleResult:
    """Catches a real word that looks like the one wanted, and means something else."""
    key = key_words(prompt, reference)
    wanted, offered = (
        {t.stem: t.word for t in content_tokens(text)} for text in (reference, answer)
    )
    missing = [token.word for token in key if token.stem not in offered]
    if len(missing) > 3:
        return RuleResult.NO_FINDING
    others = [offered[each] for each in offered.keys() - wanted.keys()]
    if any(_are_confusable(word, other, len(wanted) == 1) for word in missing for other in others):
        # Jane Austin is nobody else, once the rest of the name is right.
        if len(missing) < len(key) and all(token.text.istitle() for token in key):
            return RuleResult.DOUBTFUL
        return RuleResult.WRONG if len(key) <= 2 else RuleResult.FLAWED
    return RuleResult.NO_FINDING


def compare_items(prompt: str, reference: str, answer: str) -> RuleResult:
    """Decides answers that only name items of a reference that only lists them."""
    spans = list_items(reference)
    items = [{t.stem for t in key_words(prompt, reference[start:end])} for start, end in spans]
    if not all(items) or has_negation(reference) or has_negation(answer):
        return RuleResult.NO_FINDING
    offered = [token.stem for token in key_words(prompt, answer)]
    named = [item for item in items if item <= set(offered)]
    if (
        not named
        or set(offered) != set().union(*named)
        or re.search(r"\d|\bor\b", reference + answer)
    ):
        return RuleResult.NO_FINDING
    # Where the prompt's words come into it, they may pair up with the items wrongly.
    if len(offered) < len(content_tokens(answer)) and any(map(wordnet.is_verb, offered)):
        return RuleResult.NO_FINDING
    if len(named) < len(items):
        return RuleResult.INCOMPLETE
    places = [min(map(offered.index, item)) for item in items]
    if places == sorted(places):
        return RuleResult.NO_FINDING
    if _ASKS_FOR_ORDER.search(prompt):
        return RuleResult.FLAWED
    is_any_order = re.search(r"(?i)\b(?:name|list|give|state|what are)\b", prompt)
    return RuleResult.SAME if is_any_order else RuleResult.NO_FINDING


def is_other_term(prompt: str, reference: str, answer: str) -> bool:
    """True of "velocity" for "speed": a term is wanted, and the answer has only other words."""
    key = key_words(prompt, reference)
    return (
        0 < len(key) <= 2
        and all(token.tag.startswith("NN") for token in key)
        and not any(token.tag == "NNS" and wordnet.is_verb(token.word) for token in key)
        and _stems(answer).isdisjoint(token.stem for token in key)
    )


def says_just_the_key(prompt: str, reference: str, answer: str) -> bool:
    """True of "Paris" and "It is Paris", beside "The capital of France is Paris"."""
    given = _stems(prompt) - _DIRECTIONS
    given |= {t.stem for t in content_tokens(reference) if not given.isdisjoint(_stems_of(t))}
    if "=" not in answer:
        reference = re.sub(r"^\w ?= ?", "", reference)
    wanted, offered = _skeleton(reference), _skeleton(answer)
    key = [word for word in wanted if word not in given]
    if not set(key) - _DIRECTIONS or key != [word for word in offered if word not in given]:
        return False
    # The prompt's words may join in only where the reference has them, or they might reverse it.
    rest = iter(wanted)
    return all(word in rest for word in offered) or not key_words(prompt, reference)


def _compare_symbol(symbol: str, prompt: str, reference: str, answer: str) -> RuleResult:
    is_all = symbol == reference.rstrip(".")
    typed = set(re.findall(r"\w+", answer))
    if recased := sorted(word for word in typed if word.lower() == symbol.lower()):
        # Aa is not AA, and CO is not Co; but many students type in one case throughout.
        if not (is_all and symbol.isalpha() and len(symbol) == 2):
            return RuleResult.NO_FINDING
        is_genotype = symbol[0].lower() == symbol[1].lower()
        return RuleResult.WRONG if is_genotype or recased[0].istitle() else RuleResult.DOUBTFUL
    if symbol.isalpha() and symbol.istitle() and not is_all and is_known_word(symbol.lower()):
        return RuleResult.NO_FINDING
    known = set(re.findall(r"\w+", f"i {prompt} {reference}".lower()))
    rivals = [
        word
        for word in typed
        if word.lower() not in known
        and (_SYMBOL.fullmatch(word) or (len(typed) == 1 and len(word) <= 2))
        and (len(typed) == 1 or not (word.isalpha() and (word.istitle() or answer.isupper())))
    ]
    return RuleResult.WRONG if rivals else RuleResult.NO_FINDING


def _are_confusable(word: str, other: str, is_only_word: bool) -> bool:
    if differ_by_affix(word, other):
        return True
    is_technical = max(map(wordnet.synset_count, (word, other))) <= _MAX_TECHNICAL_SENSES
    return (
        look_alike(word, other)
        and (is_technical or is_only_word)
        and wordnet.synset_count(other) > 0
        and _ENDING.sub("", word, 1) != _ENDING.sub("", other, 1)
        and not wordnet.are_synonyms(word, other)
    )


@lru_cache(1024)
def _stems(text: str) -> frozenset[str]:
    return frozenset(each for token in content_tokens(text) for each in _stems_of(token))


def _stems_of(token: Token) -> set[str]:
    """With those of irregular verbs, so that "fell" repeats "fall"."""
    is_past = token.tag in ("VBD", "VBN")
    return {token.stem, *(map(stem, wordnet.base_forms(token.word)) if is_past else ())}


def _skeleton(text: str) -> list[str]:
    return [
        token.stem
        for token in tokens(text)
        if token.word in _DIRECTIONS
        or not (token.is_word or token.word in ".,;:!?'\"")
        or ((token.is_content or token.is_negation) and token.word not in _FRAMING)
    ]

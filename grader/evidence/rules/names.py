"""Two names for one thing, such as CO2 and carbon dioxide, or WW2 and World War II."""

import re

from grader.evidence.rules import RuleResult
from grader.evidence.rules.terms import MAX_KEY_WORDS, key_words
from grader.kinds.number.spelt import CARDINAL, ORDINAL, with_digits
from grader.text import wordnet
from grader.text.markup import Text
from grader.text.spelling import is_known_word, look_alike
from grader.text.tokenising import (
    STOP_WORDS,
    content_stems,
    content_tokens,
    is_in_lexicon,
    word_set,
)
from grader.text.words import without_accents

Pair = tuple[re.Pattern[str], re.Pattern[str]]

_SUBSTANCES = {
    "H2O": "water",
    "CO2": "carbon dioxide",
    "CO": "carbon monoxide",
    "O2": "oxygen",
    "O3": "ozone",
    "H2": "hydrogen",
    "N2": "nitrogen",
    "Cl2": "chlorine",
    "CH4": "methane",
    "NH3": "ammonia",
    "C6H12O6": "glucose",
    "C2H5OH": "ethanol",
    "NaCl": "sodium chloride",
    "NaOH": "sodium hydroxide",
    "HCl": "hydrochloric acid",
    "HNO3": "nitric acid",
    "H2SO4": "sulfuric acid",
    "H2O2": "hydrogen peroxide",
    "CaCO3": "calcium carbonate",
    "SO2": "sulfur dioxide",
    "NO2": "nitrogen dioxide",
    "N2O": "nitrous oxide",
}
_INITIALS = re.compile(r"\b[A-Z]{3,6}\b")
_ASKS_FOR_A_FORM = re.compile(
    r"\b(?:formula|symbol|equation|stands? for|abbreviat|acronym|in full|in words|spell|full name"
    r"|(?:scientific|technical|medical|anatomical|proper) (?:name|term))",
    re.IGNORECASE,
)
_TITLES = word_set("king queen pope emperor tsar president general sir lord saint st dr mount mt")
_ROMAN = {
    "x" * tens + units: 10 * tens + value
    for tens in range(4)
    for value, units in enumerate(["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"])
    if tens or value
}
_NTH = rf"(?:\d\d?(?:st|nd|rd|th)|(?i:(?:twenty[ -])?(?:{ORDINAL})))"
_ROMAN_NUMERAL = rf"(?!I (?:think|guess))(?:{'|'.join(_ROMAN).upper()})"
_NUMERAL = rf"(?:{_NTH}|\d\d?(?![.,]?\d)|(?i:{CARDINAL})|{_ROMAN_NUMERAL})"
_NAME = r"[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}"
_NUMBERED_NAMES = [
    re.compile(rf"\b(?P<name>{_NAME}|[a-z]+(?= [IVX]+\W*$)) (?:the )?(?P<numeral>{_NUMERAL})\b"),
    re.compile(rf"\b(?P<numeral>{_NTH}) (?P<name>{_NAME}|[a-z]+)\b"),
]
# A word with more senses may mean something else than its synonym does, as speed and velocity do.
_MAX_SENSES_OF_A_TERM = 2


def renamed(prompt: str, reference: str, answer: str) -> str:
    """The answer with the reference's name for each thing, unless the name is what is asked."""
    if _ASKS_FOR_A_FORM.search(prompt):
        return answer
    pairs = [
        *substances(reference, answer),
        *initials(reference, answer),
        *short_names(reference),
        *synonyms(prompt, reference, answer),
    ]
    for names in pairs:
        for wanted, other in (names, names[::-1]):
            found = wanted.search(reference)
            is_new = not other.search(f"{prompt} {reference}") and not wanted.search(answer)
            if found and is_new:
                answer = other.sub(found[0], answer)
    return answer


def substances(reference: str, answer: str) -> list[Pair]:
    return [
        # Case is all that tells CO from Co, but co2 can be nothing else.
        (_whole(formula, any_case=not formula.isalpha()), _whole(_alone(name)))
        for formula, name in _SUBSTANCES.items()
        if formula.lower() in f"{reference} {answer}".lower()
    ]


def initials(reference: str, answer: str) -> list[Pair]:
    both, pairs = f"{reference} {answer}", []
    for letters in list(dict.fromkeys(_INITIALS.findall(both)))[:20]:
        spelt_out = _whole(r",?[ -]".join(f"{letter}[a-z]+" for letter in letters))
        for phrase in spelt_out.findall(both)[:1]:
            words = re.findall(r"\w+", phrase.lower())
            if STOP_WORDS.isdisjoint([words[0], *set(words) - {"in", "out", "of", "and"}]):
                pairs.append((_whole(letters, any_case=False), _whole(phrase)))
    return pairs


def short_names(reference: str) -> list[Pair]:
    """Bronte for Brontë, and President Adams for John Adams."""
    pairs = []
    for word in re.findall(r"\b[A-Z]\w{3,}", reference)[:20]:
        if word != without_accents(word):
            pairs.append((_whole(word), _whole(without_accents(word))))
    if name := re.fullmatch(r"((?:[A-Z][\w.]* ){1,3}([A-Z]\w+))\.?", reference):
        titled = rf"(?:{'|'.join(sorted(_TITLES))})\.? {name[2]}"
        pairs.append((_whole(re.escape(name[1])), _whole(titled)))
    return pairs


def synonyms(prompt: str, reference: str, answer: str) -> list[Pair]:
    """Where one term is wanted, its other names and spellings: windpipe for trachea."""
    if len(key_words(prompt, reference)) > 2:
        return []
    wanted, offered = (
        {
            typed: word
            for typed in re.findall(r"[A-Za-z]+(?:'[a-z]{2,})?", text)
            if 0 < wordnet.synset_count(word := typed.replace("'", "")) <= _MAX_SENSES_OF_A_TERM
        }
        for text in (reference, answer)
    )
    return [
        (_whole(one), _whole(other))
        for one in wanted
        for other in offered
        if wordnet.are_synonyms(wanted[one], offered[other])
        and wordnet.base_forms(one).isdisjoint(wordnet.base_forms(other))
    ]


def compare_numerals(prompt: str, reference: str, answer: str) -> tuple[str, RuleResult]:
    """Henry 8 and Henry the Eighth are Henry VIII. Henry VII is not."""
    numbered = (each for pattern in _NUMBERED_NAMES for each in pattern.finditer(reference))
    wanted = next((each for each in numbered if _own_words(each["name"])), None)
    is_short = len(key_words(prompt, reference)) <= MAX_KEY_WORDS
    if not wanted or not is_short or wanted[0].lower() in prompt.lower():
        return answer, RuleResult.NO_FINDING
    words = _own_words(wanted["name"])
    name = " ".join(words)
    own = wanted[0].replace(wanted["name"], name)
    if len(words) > 1:
        name += "|" + "".join(rf"{word[0]}\.?" for word in words)
    pattern = rf"\b(?:{name}) ?(?:the )?({_NUMERAL})\b|\b({_NTH}) (?:{name})\b"
    if content_stems(wanted["name"]) <= content_stems(prompt):
        pattern += rf"|^(?:the )?({_NUMERAL})\.?$"
    found = list(re.finditer(pattern, answer, re.IGNORECASE))
    for each in found:
        if _number(each[each.lastindex or 0]) == _number(wanted["numeral"]):
            return answer[: each.start()] + own + answer[each.end() :], RuleResult.NO_FINDING
    return answer, RuleResult.WRONG if found else RuleResult.NO_FINDING


def compare_abbreviations(prompt: str, reference: str, answer: str) -> tuple[str, RuleResult]:
    """Where one of the two is only a few letters: they are the other's initials, or may be."""
    if _ASKS_FOR_A_FORM.search(prompt):
        return answer, RuleResult.NO_FINDING
    for short, phrase in ((answer, reference), (reference, answer)):
        letters = re.sub(r"(?i)^(?:it (?:is|was) )?(?:the )?|\. ?", "", short)
        words = [word for word in re.findall(r"\w+", phrase.lower()) if word not in STOP_WORDS]
        if (
            not re.fullmatch(r"[A-Za-z]{2,5}", letters)
            or not re.search(r"[a-z]{4}", phrase)
            or not 0 < len(words) <= MAX_KEY_WORDS + 1
            or re.search(rf"(?i)\b{letters}\b", f"{prompt} {phrase}")
            or (short is reference and phrase.lower().rstrip(".") in prompt.lower())
        ):
            continue
        is_plain = letters.isupper() or not is_known_word(letters.lower())
        if len(words) > 1 and letters.lower() == "".join(word[0] for word in words):
            is_sure = is_plain and len(letters) > 2
            return reference, RuleResult.NO_FINDING if is_sure else RuleResult.DOUBTFUL
        # As in DNA, a word may give more letters than its first.
        loosely = "".join(word[0] + "".join(f"{each}?" for each in word[1:30]) for word in words)
        if len(words) > 1 and is_plain and re.fullmatch(loosely, letters.lower()):
            return reference, RuleResult.DOUBTFUL
        if letters.isupper() and len(letters) < 5:
            return answer, RuleResult.DOUBTFUL
    return answer, RuleResult.NO_FINDING


def compare_namesakes(prompt: str, reference: str, answer: str) -> RuleResult:
    """Catches Charlotte Brontë and Emily Dickinson for Emily Brontë."""
    key = [token for token in key_words(prompt, reference) if len(token.word) > 1]
    if not 2 <= len(key) <= MAX_KEY_WORDS or not all(token.text.istitle() for token in key):
        return RuleResult.NO_FINDING
    name = [token.word for token in key if token.word not in _TITLES]
    known = {token.word for token in content_tokens(f"{prompt} {reference}")} | _TITLES
    offered = [token for token in content_tokens(answer) if len(token.word) > 1]
    words = [token.word for token in offered]
    if len(name) < 2 or (name[0] in words) == (name[-1] in words):
        return RuleResult.NO_FINDING
    shared, missing, side = (name[0], name[-1], 1) if name[0] in words else (name[-1], name[0], -1)
    at = words.index(shared)
    if not 0 <= at + side < len(words):
        return RuleResult.NO_FINDING
    other = offered[at + side]
    first, second = sorted([offered[at], other], key=lambda token: token.start)
    is_beside = re.fullmatch(r" (?:[A-Z]\.? )?", answer[first.end : second.start])
    is_name = not is_in_lexicon(other.word) or (other.start > 0 and other.text.istitle())
    is_nickname = other.word[:2] == missing[:2] and len(other.word) < len(missing)
    is_same = other.word in known or is_nickname or look_alike(other.word, missing)
    is_other = is_beside and is_name and not is_same
    return RuleResult.LIKELY_WRONG if is_other else RuleResult.NO_FINDING


def _own_words(name: str) -> list[str]:
    return [word for word in name.split() if word.lower() not in STOP_WORDS | _TITLES]


def _number(numeral: str) -> int:
    if numeral.lower() in _ROMAN:
        return _ROMAN[numeral.lower()]
    return int(re.sub(r"\D", "", with_digits(Text.typed(numeral), ordinals=True).string) or 0)


def _alone(name: str) -> str:
    """So that hydrogen peroxide is not taken for hydrogen."""
    return rf"{name}(?! (?:\w+ide|ions?|atoms?|bonds?)\b)"


def _whole(pattern: str, *, any_case: bool = True) -> re.Pattern[str]:
    return re.compile(rf"\b{pattern}\b(?![+^])", re.IGNORECASE if any_case else 0)

"""Small changes to a text, of known effect on its meaning. Each gives "" if it cannot apply."""

import re
from random import Random

from grader.fitting.lexicon import Lexicon

_AUXILIARIES = "is|are|was|were|will|would|can|could|should|must|does|do|did"
_FUNCTION_WORDS = frozenset(
    f"{_AUXILIARIES}|a|an|the|of|to|in|on|at|by|for|from|with|and|or|but|so|that|which|who|it|its"
    "|they|their|them|this|these|there|as|be|been|has|have|had|if|when|because|than|into|what|how"
    "|why|you|your|he|she|his|her|then|while|not|no".split("|")
)
# WordNet lists opposites for base forms only.
_OPPOSITES = """more/less higher/lower larger/smaller bigger/smaller longer/shorter faster/slower
hotter/colder warmer/cooler stronger/weaker heavier/lighter harder/softer tighter/looser
increases/decreases rises/falls gains/loses attracts/repels absorbs/releases expands/contracts
before/after above/below inside/outside same/different most/least always/never up/down
open/closed positive/negative first/last allows/prevents raises/lowers adds/removes all/none
with/without connected/separated highest/lowest largest/smallest"""
OPPOSITES = {
    one: other
    for pair in _OPPOSITES.split()
    for one, other in (pair.split("/"), pair.split("/")[::-1])
}
_CLAUSE_BREAK = re.compile(r"(?<=[a-z]{2})[.;] (?=\w)|, (?:and|but|while|whereas) ")


def spelt_words(text: str) -> list[str]:
    return re.findall(r"[\w'-]+", text.lower())


def keywords_of(text: str) -> list[str]:
    return list(dict.fromkeys(word for word in spelt_words(text) if word not in _FUNCTION_WORDS))


def clauses_of(text: str) -> list[str]:
    return [clause.rstrip(".") for clause in _CLAUSE_BREAK.split(text)]


def negated(text: str, random: Random) -> str:
    if found := re.search(r" (not|never)\b|(?<=can)not|(?<=[sdeo])n't", text):
        return text[: found.start()] + text[found.end() :]
    if found := re.search(rf"\b({_AUXILIARIES})\b", text):
        short = found[0] not in ("will", "can") and random.random() < 0.3
        negation = "n't" if short else random.choice([" not", " not", " not", " never"])
        return text[: found.end()] + negation + text[found.end() :]
    return ""


def with_antonym(text: str, given: str, lexicon: Lexicon, random: Random) -> str:
    """One word that `given` does not hold, turned into its opposite."""
    taken = set(spelt_words(given))
    choices = [
        (word, opposite)
        for word in spelt_words(text)
        if (opposite := OPPOSITES.get(word) or lexicon.antonyms.get(word)) and word not in taken
    ]
    return _replaced(text, *random.choice(choices)) if choices else ""


def with_other_number(text: str, random: Random) -> str:
    if not (numbers := re.findall(r"\b\d+\b", text)):
        return ""
    number = random.choice(numbers)
    return _replaced(
        text, number, str(int(number) * random.choice([1, 2, 10]) + random.randint(1, 3))
    )


def reworded(text: str, lexicon: Lexicon, random: Random) -> str:
    """The text with synonyms for about half of the words that have one."""

    def synonym(found: re.Match[str]) -> str:
        others = lexicon.synonyms.get(found[0])
        return random.choice(others) if others and random.random() < 0.5 else found[0]

    return re.sub(r"[a-z]{4,}", synonym, text)


def misspelt(text: str, random: Random) -> str:
    def slip(found: re.Match[str]) -> str:
        word = found[0]
        if random.random() > 0.25:
            return word
        at = random.randrange(1, len(word) - 1)
        middle = random.choice(
            [word[at + 1], word[at + 1] + word[at], word[at] + word[at : at + 2]]
        )
        return word[:at] + middle + word[at + 2 :]

    return re.sub(r"[a-z]{5,}", slip, text)


def terse(text: str) -> str:
    """The text as a student in a hurry types it: no articles and no punctuation."""
    return re.sub(r"\b(a|an|the) |[,;]|\.(?= |$)", "", text.lower())


def salad(text: str, prompt: str, random: Random) -> str:
    """The text's words shuffled, or its keywords in a heap."""
    if len(keywords_of(text)) < 4:
        return ""
    if random.random() < 0.5:
        words = random.choice([text.split(), spelt_words(text)])
        return " ".join(random.sample(words, len(words)))
    words = keywords_of(random.choice([text, text, f"{text} {prompt}", f"{prompt} {text}"]))[:20]
    # In their first order, a few keywords are a terse answer and no salad.
    if len(words) < 7 or random.random() < 0.6:
        words = random.choice([sorted(words), random.sample(words, len(words)), words[::-1]])
    return random.choice([" ", " ", ", "]).join(words)


def _replaced(text: str, old: str, new: str) -> str:
    return re.sub(rf"\b{re.escape(old)}\b", new, text, count=1, flags=re.IGNORECASE)

"""What the encoders cannot see, and a question may turn on: case, symbols and exact spelling."""

import re

from grader.evidence.rules import RuleResult
from grader.evidence.rules.terms import MAX_KEY_WORDS, key_words
from grader.text.canonical import bare_words
from grader.text.tokenising import content_stems, has_negation

_ASKS_FOR_SPELLING = re.compile(r"(?:^|[.?:] |\byou |\bcorrect(?:ly)? )spell(?:ing)?\b", re.I)
_ASKS_FOR_FORM = re.compile(
    r"""\b(?:(?:mis)?spel[lt]\w*|capital\ letters?|capitali[sz](?:e|ed|ation)|(?:upper|lower)\W?case
    | case.sensitive|punctuat(?:e|ion)|apostrophes?|commas?|accents?|grammar|rewrite|translate
    | conjugat(?:e|ion)|participle|plural|tense|preterite|(?:in)?definite\ article|exactly\ as
    | (?:in|into|the)\ (?:french|spanish|german|italian|latin|portuguese)
        (?=\W*$|\ for|\ word|[:,]))\b
    # What a piece of code gives.
    | \w\(.{0,80}\).{0,80}\b(?:returns?|prints?|outputs?)\b | \bprint\w*\(""",
    re.IGNORECASE | re.VERBOSE,
)
_GENOTYPE = re.compile(r"(?:([a-z])\1)+", re.IGNORECASE)
_GENETICS = re.compile(r"genotype|allele|zyg|recessive|dominant|offspring|\bcross", re.IGNORECASE)
# These look like genotypes, and are more often chromosomes, numerals or units.
_NOT_GENOTYPES = frozenset(["xx", "ii", "mm", "cc"])
_QUOTED = re.compile(r"(?<!\S)'([^']+)'")
# A letter, number or bracket, with any primes or factorial sign.
_TERM = re.compile(r"(?<![\w'])([^\W\d_]|\d+)(?!\w|'\w)(['′]+|!(?!=)|)|(\))(['′]+|!(?!=)|)")
_SPOKEN_SIGN = re.compile(r"\b(?:prime|dash|factorial|derivative|complement|not)\b", re.IGNORECASE)
# Punctuation where a sentence would have it. What is left over is notation.
_PROSE = re.compile(
    r"""(?<=\w\w)(?:[.,;:!?]+(?=\s|$)|[-,'](?=[^\W\d]))|(?<=\S)(?<!\.)[.,](?=\s|$)|(?<=\w)'(?=\w)
    | (?<!\S)["'(]+(?=\w) | (?<=\w\w)["')]+[.,;:!?]*(?=\s|$) | " | (?<=\w)-(?=\w\w)""",
    re.VERBOSE,
)


def compare_notation(prompt: str, reference: str, answer: str) -> RuleResult:
    """Catches AA for aa, n for n!, and f(x) for f'(x)."""
    return max(_compare_case(prompt, reference, answer), _compare_signs(reference, answer))


def compare_form(prompt: str, reference: str, typed: str, repaired: str) -> RuleResult:
    """For an answer that has the reference's words, whether it matters how they were typed."""
    if re.search(rf"(?<!\w){re.escape(reference.removesuffix('.'))}(?!\w)", typed):
        return RuleResult.NO_FINDING
    key = key_words(prompt, reference)
    slips = {token.word for token in key} & (_words(repaired.lower()) - _words(typed.lower()))
    if slips and _ASKS_FOR_SPELLING.search(prompt):
        return RuleResult.WRONG
    is_accent = len(key) <= MAX_KEY_WORDS and not all(map(str.isascii, slips))
    if slips and (len(key) == 1 or is_accent or re.search(r"\w[(\[]|[{}=]", reference)):
        return RuleResult.DOUBTFUL
    wanted, offered = (content_stems(text) for text in (reference, repaired))
    may_matter = wanted <= offered and asks_for_form(prompt)
    return RuleResult.DOUBTFUL if may_matter else RuleResult.NO_FINDING


def is_exact_key(prompt: str, reference: str, typed: str, result: RuleResult) -> bool:
    """Whether the answer adds to the prompt just what the reference does, spelt as it is there."""
    wanted, offered = ({t.word for t in key_words(prompt, text)} for text in (reference, typed))
    is_lone_term = len(wanted) == 1 and not has_negation(typed)
    return wanted == offered and (result is RuleResult.SAME or (is_lone_term and not result))


def asks_for_form(prompt: str) -> bool:
    return bool(_ASKS_FOR_FORM.search(prompt))


def symbols_in(text: str) -> list[str]:
    """The signs that are no punctuation, and the words whose case may mean something."""
    signs = re.findall(r"[^\w\s]", _PROSE.sub(" ", _QUOTED.sub(r"\1", text).replace("′", "'")))
    return signs + [word for word in re.findall(r"\w+", text) if _GENOTYPE.fullmatch(word)]


def _compare_case(prompt: str, reference: str, answer: str) -> RuleResult:
    wanted, offered = _words(reference), _words(answer)
    missing = {word.lower(): word for word in sorted(wanted - offered)}
    is_short = len(key_words(prompt, reference)) <= MAX_KEY_WORDS
    result = RuleResult.NO_FINDING
    for word in offered - wanted:
        if not (right := missing.get(word.lower())):
            continue
        if _GENOTYPE.fullmatch(word) and word.lower() not in _NOT_GENOTYPES:
            is_genotype = wanted == {right} or _GENETICS.search(f"{prompt} {reference}")
            is_other = is_genotype and sorted(word) != sorted(right)  # Aa is aA.
            result = max(result, RuleResult.WRONG if is_other else RuleResult.DOUBTFUL)
        elif is_short and (_is_mixed(right) or _is_mixed(word)):
            result = max(result, RuleResult.DOUBTFUL)
    return result


def _compare_signs(reference: str, answer: str) -> RuleResult:
    wanted, offered = _terms(reference), _terms(answer)
    result = RuleResult.NO_FINDING
    for name, sign in wanted - offered:
        for other in (other for each, other in offered - wanted if each == name):
            # A final ! may be an exclamation, and the 5' of DNA is often typed as 5.
            exclaims = other == "!" or (sign == "!" and re.search(r"[a-z]{4}.*!$", reference))
            may_be_prose = exclaims or (name.isdigit() and sign != "!")
            is_unclear = may_be_prose or _SPOKEN_SIGN.search(answer)
            result = max(result, RuleResult.DOUBTFUL if is_unclear else RuleResult.WRONG)
    if bare_words(reference) == bare_words(answer) and len(reference.split()) <= 2 * MAX_KEY_WORDS:
        wanted_signs, signs = (
            [sign for sign in symbols_in(text) if not sign.isalpha()]
            for text in (reference, answer)
        )
        if wanted_signs != signs:
            result = max(result, RuleResult.DOUBTFUL)
    return result


def _terms(text: str) -> set[tuple[str, str]]:
    return {
        ((name or bracket).lower(), (sign or after).replace("′", "'"))
        for name, sign, bracket, after in _TERM.findall(_QUOTED.sub(r"\1", text))
    }


def _is_mixed(word: str) -> bool:
    """True of NaCl, mRNA and toString."""
    return bool(re.search(r"[a-z][A-Z]", word))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))

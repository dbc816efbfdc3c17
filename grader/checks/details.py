"""Compares the details that must be exact: formulas, amounts, symbols and technical terms."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from grader import wordnet
from grader.checks import Check
from grader.checks.formulas import Formula, are_equivalent, formulas
from grader.checks.quantities import Quantity, are_equal, quantities
from grader.checks.spelling import is_english, look_alike
from grader.text import Token, tokens

Detail = TypeVar("Detail", Formula, Quantity)

# Words that frame an answer and add nothing to it.
_FRAMING = frozenset(
    [
        "answer",
        "think",
        "believe",
        "called",
        "known",
        "named",
        "term",
        "word",
        "about",
        "approximately",
        "approx",
        "around",
        "roughly",
        "exactly",
        "equal",
        "equals",
        "total",
        "result",
        "value",
    ]
)
_DIRECTIONS = frozenset(["to", "from", "by", "into", "than", "or"])
_OPERATOR = re.compile(
    r"[=!]==?|[<>+*/-]=|&&|\|\||\+\+|(?<!\s)--|\*\*|//|<<|>>|::|[-=]>|\[\]|\{\}|</?\w+>"
    r"|(?<!\d)%|[=<>&|^~#*+]|(?<!\S)[-/!;](?!\S)|!(?=\w)"
)
# Chemical formulas, genotypes and names such as IPv4.
_SYMBOL = re.compile(r"\b(?:[A-Za-z]+\d\w*|[A-Z][a-z]?|[a-z]?[A-Z]{2,4}|[A-Z][a-z]?[A-Z][a-z]?)\b")
# With no more new words than this, a reference is about its detail.
_FEW_WORDS = 3


def check_details(prompt: str, reference: str, answer: str) -> tuple[Check, str]:
    """The verdict, and the answer with each equivalent detail spelt as in the reference."""
    answer, formula_check = _compare(formulas, are_equivalent, prompt, reference, answer)
    answer, amount_check = _compare(_amounts, are_equal, prompt, reference, answer)
    check = max(
        formula_check,
        amount_check,
        _compare_symbols(prompt, reference, answer),
        _compare_terms(prompt, reference, answer),
    )
    if check is Check.WRONG and len(key_words(prompt, reference)) > _FEW_WORDS + 1:
        check = Check.FLAWED
    if check is Check.SILENT and _says_just_the_key(prompt, reference, answer):
        check = Check.SAME
    return check, answer


def key_words(prompt: str, text: str) -> list[Token]:
    """The words with which a text goes beyond the prompt, apart from amounts and formulas."""
    given = {token.stem for token in tokens(prompt)}
    details: list[Formula | Quantity] = [*formulas(text), *quantities(text)]
    inside = {at for detail in details for at in range(detail.start, detail.end)}
    return [
        token
        for token in tokens(text)
        if token.is_content
        and token.stem not in given
        and token.word not in _FRAMING
        and token.start not in inside
    ]


def _amounts(text: str) -> list[Quantity]:
    inside = {at for formula in formulas(text) for at in range(formula.start, formula.end)}
    is_prose = len(text.split()) > 2
    return [
        quantity
        for quantity in quantities(text)
        if quantity.start not in inside and not (quantity.is_pronoun and is_prose)
    ]


def _compare(
    find: Callable[[str], list[Detail]],
    same: Callable[[Detail, Detail], bool],
    prompt: str,
    reference: str,
    answer: str,
) -> tuple[str, Check]:
    wanted = find(reference)[:20]
    if not wanted:
        return answer, Check.SILENT
    given = {_bare(detail) for detail in find(prompt)}
    missing = [detail for detail in wanted if _bare(detail) not in given]
    asked_for = len(missing)
    check, rivals = Check.SILENT, []
    offered = find(answer)
    for detail in reversed(offered):
        # What the prompt asks to have converted or simplified is equivalent, and yet no answer.
        if _bare(detail) in given:
            if len(offered) == 1 and not key_words(prompt, answer):
                rivals.append(detail)
            continue
        matches = [other for other in wanted if same(detail, other)]
        if not matches:
            rivals.append(detail)
            continue
        missing = [other for other in missing if other not in matches]
        if _lacks_unit(detail, matches[0], prompt):
            check = Check.DOUBTFUL
        answer = answer[: detail.start] + matches[0].text + answer[detail.end :]
    if missing and rivals:
        check = Check.WRONG if len(missing) == asked_for else Check.FLAWED
        if _may_be_renamed(missing, rivals):
            check = Check.DOUBTFUL
    return answer, check


def _bare(detail: Formula | Quantity) -> object:
    return "".join(detail.text.lower().split())


def _lacks_unit(detail: Detail, wanted: Detail, prompt: str) -> bool:
    if not isinstance(detail, Quantity) or detail.unit or wanted.unit in ("", "percent"):
        return False
    return not re.search(r"\bhow many\b|\bin \w+\W*$|^in \w+,", prompt, re.IGNORECASE)


def _may_be_renamed(missing: Sequence[Detail], rivals: Sequence[Detail]) -> bool:
    """As V = IR and U = RI may be."""
    one, other = missing[0], rivals[0]
    if not isinstance(one, Formula):
        return False
    return not (one.variables <= other.variables or other.variables <= one.variables)


def _compare_symbols(prompt: str, reference: str, answer: str) -> Check:
    if len(key_words(prompt, reference)) > _FEW_WORDS + 1 or formulas(reference):
        return Check.SILENT
    wanted, offered, given = (set(_OPERATOR.findall(text)) for text in (reference, answer, prompt))
    if wanted - given - offered - {"="} and offered - wanted - given:
        return Check.WRONG
    if not re.search(r"\w", reference) and offered and offered != wanted:
        return Check.WRONG

    typed = set(re.findall(r"\w+", answer))
    given = set(re.findall(r"\w+", f"{prompt} {reference}".lower()))
    for symbol in set(_SYMBOL.findall(reference)) - typed - set(re.findall(r"\w+", prompt)):
        has_digit = not symbol.isalpha()
        if symbol.lower() in map(str.lower, typed):
            # Aa is not AA, and CO is not Co; but many students type in one case throughout.
            other = min(word for word in typed if word.lower() == symbol.lower())
            if len(symbol) == 2 and not has_digit and symbol == reference.rstrip("."):
                is_genotype = symbol[0].lower() == symbol[1].lower()
                return Check.WRONG if is_genotype or other.istitle() else Check.DOUBTFUL
        elif has_digit or not is_english(symbol.lower()) or symbol == reference.rstrip("."):
            rivals = [word for word in _SYMBOL.findall(answer) if word.lower() not in given]
            rivals += [w for w in typed - given if re.fullmatch(r"[a-z]+\d\w*", w)]
            if any(
                word == answer.rstrip(".") or not word.istitle() for word in rivals if word != "I"
            ):
                return Check.WRONG
    return Check.SILENT


def _compare_terms(prompt: str, reference: str, answer: str) -> Check:
    """Catches a real word that looks like the one wanted, and means something else."""
    wanted, offered = (
        {token.stem: token.word for token in tokens(text) if token.is_content}
        for text in (reference, answer)
    )
    missing = [t.word for t in key_words(prompt, reference) if t.stem not in offered]
    if len(wanted.keys() - offered.keys()) > 2 and len(missing) > 2:
        return Check.SILENT
    for word in missing:
        for other in (offered[stem] for stem in offered.keys() - wanted.keys()):
            if look_alike(word, other) and is_english(other) and not _are_related(word, other):
                return Check.WRONG if len(key_words(prompt, reference)) <= 2 else Check.FLAWED
    return Check.SILENT


def _are_related(word: str, other: str) -> bool:
    shorter, longer = sorted([word, other], key=len)
    is_derived = longer.startswith(shorter[:-1]) and len(longer) > len(shorter)
    return is_derived or wordnet.are_synonyms(word, other) or not is_english(word)


def _says_just_the_key(prompt: str, reference: str, answer: str) -> bool:
    """True of "Paris" and "It is Paris", beside "The capital of France is Paris"."""
    given = {token.stem for token in tokens(prompt) if token.is_content}
    wanted, offered = (_skeleton(text) for text in (reference, answer))
    key = [stem for stem in wanted if stem not in given]
    if not set(key) - _DIRECTIONS or key != [stem for stem in offered if stem not in given]:
        return False
    # The prompt's words may join in only where the reference has them, or they might reverse it.
    rest = iter(wanted)
    return all(stem in rest for stem in offered) or not key_words(prompt, reference)


def _skeleton(text: str) -> list[str]:
    return [
        token.stem
        for token in tokens(text)
        if token.word in _DIRECTIONS
        or not (token.is_word or token.word in ".,;:!?'\"")
        or ((token.is_content or token.is_negation) and token.word not in _FRAMING)
    ]

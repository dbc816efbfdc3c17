"""Compares the details that must be exact: formulas, amounts, symbols and technical terms."""

import re
from collections.abc import Callable
from typing import TypeVar

from grader.evidence.rules import RuleResult, terms
from grader.evidence.rules.formulas import Formula, are_equivalent, formulas, from_words
from grader.evidence.rules.names import renamed
from grader.evidence.rules.notation import compare_notation
from grader.evidence.rules.quantities import Quantity, are_comparable, are_equal, quantities
from grader.evidence.rules.terms import MAX_KEY_WORDS, key_words

Detail = TypeVar("Detail", Formula, Quantity)

# In a longer text, a number may be an example or a step in the working. Its ideas are compared.
_MAX_REFERENCE_WORDS = 30
_QUALIFIER = re.compile(r"\b(?:not?|never|than|before|after|over|under|least|most|or)\b|[<>]", re.I)
_EXAMPLE = re.compile(r"\b(?:e\.? ?g\b|for example|such as|for instance).*", re.IGNORECASE)


def compare_details(prompt: str, reference: str, answer: str) -> tuple[RuleResult, str]:
    """The verdict, and the answer with each equivalent detail spelt as in the reference."""
    if len(reference.split()) > _MAX_REFERENCE_WORDS:
        return RuleResult.NO_FINDING, answer
    answer = renamed(prompt, reference, answer)
    required = _EXAMPLE.sub("", reference)
    answer, formula_result = _compare_formulas(prompt, required, answer)
    answer, amount_result = _compare(_amounts, are_equal, prompt, required, answer)
    is_shouted = required.islower() and required.upper().rstrip(".") == answer.rstrip(".")
    if amount_result >= RuleResult.FLAWED and is_shouted:
        amount_result = RuleResult.DOUBTFUL  # 5 MM is 5 mm with the caps lock on, or another unit.
    result = max(
        formula_result,
        amount_result,
        _compare_series(prompt, required, answer),
        terms.compare_choices(prompt, required, answer),
        terms.compare_symbols(prompt, required, answer),
        terms.compare_terms(prompt, required, answer),
        terms.compare_items(prompt, reference, answer),
        compare_notation(prompt, required, answer),
    )
    if len(key_words(prompt, reference)) > MAX_KEY_WORDS:
        result = min(result, RuleResult.FLAWED)
        result = RuleResult.NO_FINDING if result is RuleResult.DOUBTFUL else result
    # In "carbon dioxide (CO2)", the bracket is another name or an aside, and may be left out.
    wordings = {reference, re.sub(r" \([^()]*\)", "", reference)}
    is_same = any(terms.says_just_the_key(prompt, wording, answer) for wording in wordings)
    if not result and (is_same or _gives_the_amount(prompt, reference, answer)):
        result = RuleResult.SAME
    return result, answer


def _gives_the_amount(prompt: str, reference: str, answer: str) -> bool:
    """True of "in November 1989", where all that the reference adds to the prompt is 1989."""
    given = {_bare(amount) for amount in _amounts(prompt)}
    wanted, offered = ({_bare(a) for a in _amounts(text)} - given for text in (reference, answer))
    return (
        len(wanted) == 1
        and wanted == offered
        and not key_words(prompt, reference)
        and not formulas(f"{reference}; {answer}")
        and len(key_words(prompt, answer)) <= 1
        and not _QUALIFIER.search(f"{reference} {answer}")
        and bool(re.search(r"(?i)\b(?:when|year|how many)\b", prompt))
        and not _amounts(answer)[0].next_word
    )


def _compare_formulas(prompt: str, reference: str, answer: str) -> tuple[str, RuleResult]:
    wanted = formulas(reference)
    has_notation = wanted or not re.search(r"\w", reference)
    if not has_notation or key_words(prompt, reference) or formulas(answer):
        return _compare(formulas, are_equivalent, prompt, reference, answer)
    spoken = from_words(answer).rstrip(".")
    for formula in formulas(spoken):
        if formula.text == spoken and wanted and are_equivalent(formula, wanted[0]):
            return wanted[0].text, RuleResult.NO_FINDING
    # Notation may have been put into words that neither the rules nor the network can follow.
    if wanted and [amount.text for amount in quantities(answer)] == [answer.rstrip(".")]:
        return answer, RuleResult.NO_FINDING if _amounts(reference) else RuleResult.WRONG
    is_prose = key_words(prompt, answer) and reference not in answer
    return answer, RuleResult.DOUBTFUL if is_prose else RuleResult.NO_FINDING


def _compare_series(prompt: str, reference: str, answer: str) -> RuleResult:
    """For a reference that is only several numbers: a ratio, a point, or an equation's roots."""
    if any(key_words(prompt, re.sub(r"\b\w ?=", "", text)) for text in (reference, answer)):
        return RuleResult.NO_FINDING
    wanted, offered = ([amount.value for amount in _amounts(text)] for text in (reference, answer))
    if re.fullmatch(r"[\d :]+:[\d ]+|\([^()]+,[^()]+\)", reference.rstrip(".")):
        is_reordered = wanted != offered and sorted(wanted) == sorted(offered)
        return RuleResult.WRONG if is_reordered else RuleResult.NO_FINDING
    are_all_needed = re.search(r"\band\b|=.*\bor\b", reference) and "between" not in reference
    is_part = offered and set(offered) < set(wanted) and "±" not in answer
    return RuleResult.INCOMPLETE if are_all_needed and is_part else RuleResult.NO_FINDING


def _amounts(text: str) -> list[Quantity]:
    inside = {at for formula in formulas(text) for at in range(formula.start, formula.end)}
    return [quantity for quantity in quantities(text) if quantity.start not in inside]


def _compare(
    find: Callable[[str], list[Detail]],
    same: Callable[[Detail, Detail], bool],
    prompt: str,
    reference: str,
    answer: str,
) -> tuple[str, RuleResult]:
    wanted = find(reference)
    if not wanted:
        return answer, RuleResult.NO_FINDING
    given = {_bare(detail) for detail in find(prompt)}
    asked_for = missing = [detail for detail in wanted if _bare(detail) not in given]
    offered = find(answer)
    is_bare = len(offered) == 1 and not key_words(prompt, answer)
    is_short = len(answer.split()) <= 12
    result, rivals = RuleResult.NO_FINDING, []
    for detail in reversed(offered):
        if _bare(detail) in given:
            # What the prompt asks to have converted or simplified is equivalent, yet no answer.
            rivals += [detail] * is_bare
        elif matches := [other for other in wanted if same(detail, other)]:
            missing = [other for other in missing if other not in matches]
            if _lacks_unit(detail, matches[0], prompt):
                result = RuleResult.DOUBTFUL
            answer = answer[: detail.start] + matches[0].text + answer[detail.end :]
        elif is_bare or any(_is_rival(detail, other, is_short=is_short) for other in asked_for):
            rivals.append(detail)
    if missing and rivals:
        result = RuleResult.WRONG if missing == asked_for else RuleResult.FLAWED
        if _may_be_renamed(missing[0], rivals[0]):
            result = RuleResult.DOUBTFUL
    return answer, result


def _bare(detail: Formula | Quantity) -> str:
    return "".join(detail.text.lower().split())


def _is_rival(detail: Detail, wanted: Detail, *, is_short: bool) -> bool:
    """Whether it stands where the wanted detail should, and is no passing mention."""
    if isinstance(detail, Formula) and isinstance(wanted, Formula):
        return is_short or not detail.variables.isdisjoint(wanted.variables)
    if detail.is_pronoun or wanted.is_pronoun:
        return is_short and bool(detail.next_word) and detail.next_word == wanted.next_word
    if is_short or detail.value == wanted.value:
        return True
    is_passing = not detail.unit and detail.text.isalpha() and detail.next_word != wanted.next_word
    return are_comparable(detail, wanted) and not is_passing


def _lacks_unit(detail: Detail, wanted: Detail, prompt: str) -> bool:
    if isinstance(detail, Formula) or isinstance(wanted, Formula):
        return False
    if detail.unit or wanted.unit in ("", "percent"):
        return False
    return not re.search(r"\bhow many\b|\b(?:in|to) \S+\W*$|^in \w+,", prompt, re.IGNORECASE)


def _may_be_renamed(one: Detail, other: Detail) -> bool:
    """As V = IR and U = RI may be."""
    if isinstance(one, Quantity) or isinstance(other, Quantity):
        return False
    return not (one.variables <= other.variables or other.variables <= one.variables)

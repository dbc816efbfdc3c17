"""Compares the details that must be exact: formulas, amounts, symbols and technical terms."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from grader.evidence.rules import RuleResult, choices, names, terms
from grader.evidence.rules.amounts import Amount, amounts, are_equal, is_rival, lacks_unit
from grader.evidence.rules.formulas import Formula, are_equivalent, formulas
from grader.evidence.rules.notation import compare_notation
from grader.evidence.rules.terms import MAX_KEY_WORDS, key_words
from grader.text.words import words_of

Detail = TypeVar("Detail", Formula, Amount)

# In a longer text, a number may be an example or a step in the working. Its ideas are compared.
_MAX_REFERENCE_WORDS = 30
_QUALIFIER = re.compile(r"\b(?:not?|never|than|before|after|over|under|least|most|or)\b|[<>]", re.I)
_EXAMPLE = re.compile(r"\b(?:e\.? ?g\b|for example|such as|for instance).*", re.IGNORECASE)


def compare_details(prompt: str, reference: str, answer: str) -> tuple[RuleResult, str]:
    """The verdict, and the answer with each equivalent detail spelt as in the reference."""
    if len(reference.split()) > _MAX_REFERENCE_WORDS:
        return RuleResult.NO_FINDING, answer
    required = _EXAMPLE.sub("", reference)
    answer, results = names.renamed(prompt, reference, answer), []
    for respell in (
        names.compare_numerals,
        names.compare_abbreviations,
        choices.compare_verdicts,
        compare_formulas,
        compare_amounts,
    ):
        answer, result = respell(prompt, required, answer)
        results.append(result)
    result = max(
        *results,
        compare_series(prompt, required, answer),
        choices.compare_comparisons(prompt, reference, answer),
        names.compare_namesakes(prompt, required, answer),
        terms.compare_closed_sets(prompt, required, answer),
        terms.compare_symbols(prompt, required, answer),
        terms.compare_terms(prompt, required, answer),
        terms.compare_items(prompt, reference, answer),
        compare_notation(prompt, required, answer),
    )
    result = result or choices.compare_options(prompt, reference, answer)
    if len(key_words(prompt, reference)) > MAX_KEY_WORDS:
        result = min(result, RuleResult.FLAWED)
        result = RuleResult.NO_FINDING if result is RuleResult.DOUBTFUL else result
    # In "carbon dioxide (CO2)", the bracket is another name or an aside, and may be left out.
    wordings = {reference, re.sub(r" \([^()]*\)", "", reference)}
    is_same = any(terms.says_just_the_key(prompt, wording, answer) for wording in wordings)
    if not result and (is_same or gives_the_amount(prompt, reference, answer)):
        result = RuleResult.SAME
    return result, answer


def compare_notation_only(prompt: str, reference: str, answer: str) -> tuple[RuleResult, str]:
    """The same by the rules that need no English: those for formulas, amounts and symbols."""
    if len(words_of(reference)) > _MAX_REFERENCE_WORDS:
        return RuleResult.NO_FINDING, answer
    answer, by_formulas = compare_formulas(prompt, reference, answer)
    answer, by_amounts = compare_amounts(prompt, reference, answer)
    result = max(by_formulas, by_amounts, compare_notation(prompt, reference, answer))
    if len(key_words(prompt, reference)) > MAX_KEY_WORDS and result is RuleResult.WRONG:
        result = RuleResult.FLAWED
    return result, answer


def gives_the_amount(prompt: str, reference: str, answer: str) -> bool:
    """True of "in November 1989", where all that the reference adds to the prompt is 1989."""
    given = {_bare(amount) for amount in _outside_formulas(prompt)}
    wanted, offered = (
        {_bare(a) for a in _outside_formulas(text)} - given for text in (reference, answer)
    )
    return (
        len(wanted) == 1
        and wanted == offered
        and not key_words(prompt, reference)
        and not formulas(f"{reference}; {answer}")
        and len(key_words(prompt, answer)) <= 1
        and not _QUALIFIER.search(f"{reference} {answer}")
        and bool(re.search(r"(?i)\b(?:when|year|how many)\b", prompt))
        and not _outside_formulas(answer)[0].next_word
    )


def compare_amounts(prompt: str, reference: str, answer: str) -> tuple[str, RuleResult]:
    answer, result = _compare(_outside_formulas, are_equal, prompt, reference, answer)
    # 5 MM is 5 mm with the caps lock on, or another unit.
    is_shouted = reference.islower() and reference.upper().rstrip(".") == answer.rstrip(".")
    return answer, min(result, RuleResult.DOUBTFUL) if is_shouted else result


def compare_formulas(prompt: str, reference: str, answer: str) -> tuple[str, RuleResult]:
    wanted = formulas(reference)
    has_notation = wanted or not re.search(r"\w", reference)
    if not has_notation or key_words(prompt, reference) or formulas(answer):
        return _compare(formulas, are_equivalent, prompt, reference, answer)
    # Notation may have been put into words that neither the rules nor the network can follow.
    if wanted and [amount.text for amount in amounts(answer)] == [answer.rstrip(".")]:
        return answer, RuleResult.NO_FINDING if _outside_formulas(reference) else RuleResult.WRONG
    is_prose = key_words(prompt, answer) and reference not in answer
    return answer, RuleResult.DOUBTFUL if is_prose else RuleResult.NO_FINDING


def compare_series(prompt: str, reference: str, answer: str) -> RuleResult:
    """For a reference that is only several numbers: a ratio, a point, or an equation's roots."""
    if any(key_words(prompt, re.sub(r"\b\w ?=", "", text)) for text in (reference, answer)):
        return RuleResult.NO_FINDING
    wanted, offered = (
        [amount.quantity.value for amount in _outside_formulas(text)]
        for text in (reference, answer)
    )
    if re.fullmatch(r"[\d :]+:[\d ]+|\([^()]+,[^()]+\)", reference.rstrip(".")):
        is_reordered = wanted != offered and sorted(wanted) == sorted(offered)
        return RuleResult.WRONG if is_reordered else RuleResult.NO_FINDING
    are_all_needed = re.search(r"\band\b|=.*\bor\b", reference) and "between" not in reference
    is_part = offered and set(offered) < set(wanted) and "±" not in answer
    return RuleResult.INCOMPLETE if are_all_needed and is_part else RuleResult.NO_FINDING


def _outside_formulas(text: str) -> list[Amount]:
    inside = {at for formula in formulas(text) for at in range(formula.start, formula.end)}
    return [amount for amount in amounts(text) if amount.start not in inside]


def _compare(
    find: Callable[[str], Sequence[Detail]],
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
    is_short = len(answer.split()) <= terms.MAX_WORDS_IF_SHORT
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


def _bare(detail: Formula | Amount) -> str:
    return "".join(detail.text.lower().split())


def _is_rival(detail: Detail, wanted: Detail, *, is_short: bool) -> bool:
    """Whether it stands where the wanted detail should, and is no passing mention."""
    if isinstance(detail, Formula) and isinstance(wanted, Formula):
        return is_short or not detail.variables.isdisjoint(wanted.variables)
    return is_rival(detail, wanted, is_short=is_short)


def _lacks_unit(detail: Detail, wanted: Detail, prompt: str) -> bool:
    if isinstance(detail, Formula) or isinstance(wanted, Formula):
        return False
    return lacks_unit(detail, wanted, prompt)


def _may_be_renamed(one: Detail, other: Detail) -> bool:
    """As V = IR and U = RI may be."""
    if isinstance(one, Amount) or isinstance(other, Amount):
        return False
    return not (one.variables <= other.variables or other.variables <= one.variables)

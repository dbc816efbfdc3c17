"""Marks an expression, an equation or an inequality."""

import re
from dataclasses import dataclass, replace

from grader.kind_settings import FormulaForm, FormulaSettings, SettingsError
from grader.kinds.formula.equivalence import (
    are_equal,
    difference,
    implies,
    is_renaming,
    ratio,
    renamed,
    symbols,
)
from grader.kinds.formula.forms import has_form, is_expanded, is_product
from grader.kinds.formula.parsing import (
    FUNCTION_NAME,
    Formula,
    Node,
    TooComplex,
    Unreadable,
    formula_text,
    parse,
)
from grader.kinds.references import read_scheme
from grader.kinds.results import Cause, Result, best, single
from grader.kinds.wording import HEDGE, NEGATION, RETRACTION
from grader.remarks import Remarks, Sentence
from grader.text.markup import Text
from grader.text.phrasing import excerpt
from grader.types import Question

MAX_STEPS = 12
_PROSE = re.compile(
    r"(?i)\b(?:it's|it|is|so|or|the|and|then|thus|hence|not|for|get|we|i(?= think)|ans|of|to|be)\b"
)
_EXPLANATION = re.compile(r"(?is)[,(]? ?\b(?:where|because|since|using|by the)\b.*")
# After an exact measure, such as 9π cm².
_UNIT = re.compile(r"(?<=[π\d)]) ((?:[cmk]m|units)(?:\^[23])?|m\^[23])$")
_ADVICE = {
    FormulaForm.SIMPLIFIED: Sentence.SIMPLIFY,
    FormulaForm.EXPANDED: Sentence.EXPAND,
    FormulaForm.FACTORISED: Sentence.FACTORISE,
    FormulaForm.SOLVED: Sentence.SOLVE,
}
_MIRRORED = {">": "<", "≥": "≤"}
_ROUNDING_TOLERANCE = 5e-3


@dataclass(frozen=True)
class StepOutcome:
    mark: float
    cause: Cause | None = None
    remarks: Remarks = ()


class FormulaMarker:
    def __init__(self, question: Question, settings: FormulaSettings) -> None:
        self.settings = settings
        self.references = read_formulas(question)
        self.prompt = formula_text(question.prompt).string.replace(" ", "")
        text, first = self.references[0]
        is_wrong = {
            FormulaForm.FACTORISED: not is_product(first.sides[-1]),
            FormulaForm.EXPANDED: not is_expanded(first.sides[-1]),
            FormulaForm.SOLVED: not _subject(first),
        }
        if is_wrong.get(settings.form):
            message = (
                f"The reference “{excerpt(text)}” is not {settings.form}. Change it or the form."
            )
            raise SettingsError(message, "form")

    def mark(self, answer: str) -> Result:
        text, reference = formula_text(answer), self.references[0][0]
        if unit := _UNIT.search(formula_text(reference).string):
            text = text.sub(rf" ?{re.escape(unit[1])}$", "")
        found = steps(text, {name for _, f in self.references for name in symbols(*f.sides)})
        if not found or len(found) > MAX_STEPS:
            return single(
                reference, text.span(), 0.0, Cause.TOO_COMPLEX if found else Cause.UNREADABLE
            )
        result = self._step_result(found[-1])
        said = text.sub(_EXPLANATION, "").string
        if result.mark and (
            NEGATION.search(said.replace("≠", "")) or RETRACTION.search(text.string)
        ):
            return replace(result, mark=0.0, cause=Cause.NEGATED)
        if len(found) > 1:
            # Of the steps before the last, a few are enough to see whether they are rivals.
            marks = {self._step_result(step).mark for step in found[-3:-1]}
            has_joint = HEDGE.search(said) or re.search(r"[,;]|\band\b", said)
            is_listing = has_joint and not re.search(r"\b(?:so|then|thus|hence|therefore)\b", said)
            if result.mark and is_listing and 0 in marks:
                return replace(result, mark=0.0, cause=Cause.SEVERAL_ANSWERS)
            if not result.mark and (any(marks) or is_listing):
                return replace(result, cause=Cause.SEVERAL_ANSWERS)
        return result

    def _step_result(self, step: Text) -> Result:
        results = []
        for text, wanted in self.references:
            outcome = self._outcome(step.string, wanted)
            if outcome.mark and self._is_copied(step.string, text):
                outcome = StepOutcome(0.0, Cause.REPEATS_PROMPT)
            results.append(single(text, step.span(), outcome.mark, outcome.cause, outcome.remarks))
        return best(results)

    def _is_copied(self, given: str, reference: str) -> bool:
        given = given.replace(" ", "")
        is_in_prompt = re.search(rf"(?<![\d^+\-*/(]){re.escape(given)}(?![\d^+\-*/)])", self.prompt)
        return (
            len(given) > 2
            and bool(is_in_prompt)
            and given not in formula_text(reference).string.replace(" ", "")
        )

    def _outcome(self, string: str, wanted: Formula) -> StepOutcome:
        try:
            given = parse(string)
            outcome = self._compare(given, wanted)
        except TooComplex:
            return StepOutcome(0.0, Cause.TOO_COMPLEX)
        except Unreadable:
            return StepOutcome(0.0, Cause.UNREADABLE)
        try:
            other = parse(string, other_way=True)
            if not outcome.mark and other != given and self._compare(other, wanted).mark:
                return StepOutcome(0.0, Cause.AMBIGUOUS)
        except Unreadable:
            pass  # It has only the one reading.
        return outcome

    def _compare(self, given: Formula, wanted: Formula) -> StepOutcome:
        # A constant of integration is c or C, and letters may be typed in the wrong case.
        known = symbols(*wanted.sides)
        used = {node.name for side in given.sides for node in side.walk() if node.op == "symbol"}
        cased = {name: name.swapcase() for name in used - known if name.swapcase() in known - used}
        given = replace(given, sides=tuple(renamed(side, cased) for side in given.sides))
        if set(wanted.relations) - {"="} or set(given.relations) - {"="}:
            outcome = self._compare_inequalities(given, wanted)
        else:
            outcome = self._compare_equations(given, wanted)
        if outcome.mark and set(cased) - {"c", "C"}:
            return replace(outcome, cause=Cause.OTHER_SYMBOLS)
        if (
            not outcome.mark
            and not outcome.remarks
            and symbols(*given.sides) - known
            and outcome.cause is None
        ):
            return StepOutcome(0.0, Cause.OTHER_SYMBOLS)
        return outcome

    def _compare_equations(self, given: Formula, wanted: Formula) -> StepOutcome:
        if not wanted.relations:
            outcome = self._compare_expressions(given.sides[-1], wanted.sides[-1])
            if not outcome.mark and given.relations and are_equal(given.sides[0], wanted.sides[-1]):
                # The answer may stand on the left, as in "(x + 1)(x + 2) = 0".
                first = self._compare_expressions(given.sides[0], wanted.sides[-1])
                return replace(first, cause=Cause.SEVERAL_ANSWERS) if first.mark else outcome
            return outcome
        subject, left, right = _subject(wanted), given.sides[0], given.sides[-1]
        if given.relations and subject and right == wanted.sides[0]:
            left, right = right, left
        if subject and (not given.relations or left == wanted.sides[0]):
            return self._compare_expressions(right, wanted.sides[-1])
        if not given.relations:
            is_side = any(are_equal(right, side) for side in wanted.sides)
            return StepOutcome(0.0, Cause.OTHER_FORM if is_side else None)
        one, other = difference(left, right), difference(wanted.sides[0], wanted.sides[-1])
        if ratio(one, other) or (
            symbols(one) == symbols(other) and implies(one, other) and implies(other, one)
        ):
            if self.settings.form is FormulaForm.SOLVED:
                return self._in_wrong_form()
            is_plain = self.settings.form is FormulaForm.ANY and (
                len(symbols(one)) > 1 or ratio(one, other)
            )
            is_same = all(map(are_equal, (left, right), (wanted.sides[0], wanted.sides[-1])))
            if is_same and self.settings.form is not FormulaForm.ANY:
                return self._compare_expressions(left, wanted.sides[0])
            return StepOutcome(1.0, None if is_plain else Cause.OTHER_FORM)
        if subject and _is_name(left) and not symbols(left) & symbols(wanted.sides[-1]):
            # Another name for the same thing, as KE is for E.
            outcome = self._compare_expressions(right, wanted.sides[-1])
            is_alike = any(subject[0] in name for name in symbols(left))
            if outcome.mark and not outcome.cause and not is_alike:
                return replace(outcome, cause=Cause.OTHER_SYMBOLS)
            return outcome
        return StepOutcome(0.0)

    def _compare_expressions(self, given: Node, wanted: Node) -> StepOutcome:
        if not are_equal(given, wanted):
            if are_equal(_flipped(given), wanted):
                return StepOutcome(1.0)
            if are_equal(given, wanted, tolerance=_ROUNDING_TOLERANCE) and _has_decimal(
                given, wanted
            ):
                return StepOutcome(0.0, Cause.ROUNDED)
            if are_equal(_natural_logs(given), _natural_logs(wanted)):
                return StepOutcome(1.0, Cause.AMBIGUOUS)
            return StepOutcome(0.0, Cause.OTHER_SYMBOLS if is_renaming(given, wanted) else None)
        in_form = has_form(given, wanted, self.settings.form)
        if in_form is False:
            return self._in_wrong_form()
        is_sure = in_form and are_equal(given, wanted, signed=True)
        return StepOutcome(1.0, None if is_sure else Cause.OTHER_FORM)

    def _compare_inequalities(self, given: Formula, wanted: Formula) -> StepOutcome:
        own, others = _conditions(given), _conditions(wanted)
        if len(own) != len(others):
            return StepOutcome(0.0, Cause.OTHER_FORM)
        for relation, other in others:
            sizes = [ratio(one, other) for each, one in own if each == relation]
            if not any(size and (size.real > 0 or relation in "=≠") for size in sizes):
                # Linear conditions that are not multiples of each other truly differ.
                is_linear = not any(
                    node.op in ("^", "abs", "inv") and symbols(node)
                    for _, one in own
                    for node in one.walk()
                )
                return StepOutcome(0.0, None if is_linear else Cause.OTHER_FORM)
        if self.settings.form is FormulaForm.SOLVED and not _subject(given):
            return self._in_wrong_form()
        return StepOutcome(1.0)

    def _in_wrong_form(self) -> StepOutcome:
        return StepOutcome(
            1.0 - self.settings.wrong_form_cost, None, (_ADVICE[self.settings.form](),)
        )


def read_formulas(question: Question) -> list[tuple[str, Formula]]:
    found = []
    for reference in read_scheme(question.references).accepted or question.references:
        for text in re.split(r" (?:or|OR) ", reference):
            string = formula_text(text).sub(_EXPLANATION, "").strip(" .").sub(_UNIT, "").string
            try:
                name, equals, rest = string.partition("=")
                is_named = (
                    equals
                    and has_words(name)
                    and re.fullmatch(r"(?:[A-Za-z]+ ?\b){1,3}", name.strip())
                )
                if equals and has_words(name) and not is_named:
                    raise Unreadable
                formula = parse(rest if is_named else string)
                if has_words(rest or name):
                    raise Unreadable
                for side in formula.sides:
                    are_equal(side, side)
            except Unreadable:
                raise SettingsError(
                    f"The reference “{excerpt(text)}” cannot be read as a formula. Write it like"
                    " “3x^2 + 1” or “v = sqrt(2gh)”, with one letter for each quantity."
                ) from None
            found.append((text, formula))
    return found


def has_words(string: str) -> bool:
    """Whether it holds a run of letters that is more likely a word than a product."""
    bare = FUNCTION_NAME.sub(" ", re.sub(r"_[A-Za-z]+", "", string))
    return bool(
        re.search(r"[A-Za-z]{5}|[A-Za-z](?=[a-z]{0,2}[eiou])[a-z]{3}", bare) or _PROSE.search(bare)
    )


def steps(text: Text, letters: set[str]) -> list[Text]:
    """The formulas in an answer, without the words between them. The last is the final answer."""

    def unless_product(word: re.Match[str]) -> str:
        is_product = set(word[0]) <= letters and word[0] not in ("or", "is", "and", "not")
        return "\n" if has_words(word[0]) and not is_product else word[0]

    text = text.sub(_EXPLANATION, "").sub(r"(?i)\bi think\b", "\n")
    text = text.sub(r"(?<![A-Za-z_])[A-Za-z]+(?:'s)?", unless_product)
    pieces = (piece.strip(" .=") for piece in text.split(r"[\n,;:∴→⇒]|=>|->|\. "))
    return [piece for piece in pieces if piece]


def _subject(formula: Formula) -> str:
    """The letter that it is solved for, if it is."""
    for index, side in enumerate(formula.sides if formula.relations else ()):
        others = [each for i, each in enumerate(formula.sides) if i != index]
        is_placed = index == 0 or "=" not in formula.relations
        if side.op == "symbol" and is_placed and side.name not in symbols(*others):
            return side.name
    return ""


def _is_name(node: Node) -> bool:
    return node.op == "symbol" or (node.op == "*" and all(arg.op == "symbol" for arg in node.args))


def _conditions(formula: Formula) -> list[tuple[str, Node]]:
    """Each relation, as one that an expression has to zero."""
    return [
        (_MIRRORED[relation], difference(right, left))
        if relation in _MIRRORED
        else (relation, difference(left, right))
        for left, relation, right in zip(
            formula.sides, formula.relations, formula.sides[1:], strict=False
        )
    ]


def _flipped(node: Node) -> Node:
    """With ∓ for ±, which gives the same pair of values."""
    flipped = Node(node.op, tuple(map(_flipped, node.args)), node.name)
    return Node("neg", (flipped,)) if node.op == "±" else flipped


def _natural_logs(node: Node) -> Node:
    return Node(
        "ln" if node.op == "log" else node.op, tuple(map(_natural_logs, node.args)), node.name
    )


def _has_decimal(*nodes: Node) -> bool:
    return any("." in each.name for node in nodes for each in node.walk())

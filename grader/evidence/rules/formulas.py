"""Finds formulas in text, and compares them by working them out. Nothing is ever executed."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from grader.evidence.rules.quantities import quantities
from grader.text.spelling import is_english

Values = Callable[[str], float]
Expression = Callable[[Values], float]

_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "sqrt": math.sqrt,
    "sin": math.sin,
    "cos": math.cos,
    "tan": math.tan,
    "exp": math.exp,
    "log": math.log,
    "ln": math.log,
}
_SPELLINGS = {"**": "^", "×": "*", "·": "*", "⋅": "*", "÷": "/", "√": "sqrt", "π": "pi"}
_SPELLINGS |= {"≤": "<=", "≥": ">=", "≠": "!=", "→": "->", "⇒": "->"}
_PIECE = re.compile(rf"\d+(?:\.\d+)?|{'|'.join(_FUNCTIONS)}|pi|[^\W\d_]\d*|\S")
_RELATION = re.compile(r"(->|[<>!=]=|[<>=])")
_MIRRORED = {"=": "=", "==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_OPERATORS = r"-+*/^=<>×·⋅÷≤≥≠→⇒!"
_SPOKEN = [
    ("the|its", ""),
    ("is equal to|equals|is", "="),
    ("times|multiplied by", "*"),
    ("divided by|over", "/"),
    ("plus", "+"),
    ("minus", "-"),
    ("squared", "^2"),
    ("cubed", "^3"),
    ("to +power of", "^"),
    ("square root of", "sqrt"),
]
_MAX_LENGTH = 120


@dataclass(frozen=True)
class Formula:
    text: str
    start: int
    end: int
    sides: tuple[Expression, ...]
    relation: str
    variables: frozenset[str]
    # What the formula gives the value of, if that stands alone on the left.
    subject: str


def formulas(text: str) -> list[Formula]:
    chunks = list(re.finditer(r"[^\s,;:?\"]+?(?=\.?(?:[\s,;:?\"]|$))", text))
    runs: list[list[re.Match[str]]] = [[]]
    for at, chunk in enumerate(chunks):
        before = chunks[at - 1][0][-1] if at else " "
        after = chunks[at + 1][0][0] if at + 1 < len(chunks) else " "
        if runs[-1] and text[runs[-1][-1].end() : chunk.start()] != " ":
            runs.append([])
        if _is_mathematical(chunk[0], beside_operator=before in _OPERATORS or after in _OPERATORS):
            runs[-1].append(chunk)
        elif runs[-1]:
            runs.append([])
    found = (_parse(text, run[0].start(), run[-1].end()) for run in runs if run)
    return [formula for formula in found if formula]


def from_words(text: str) -> str:
    """Turns "force equals mass times acceleration" into "f = m * a"."""
    for pattern, symbol in _SPOKEN:
        text = re.sub(rf"\b(?:{pattern})\b", symbol, text, flags=re.IGNORECASE)
    for amount in reversed(quantities(text)):
        if amount.text.isalpha():
            text = f"{text[: amount.start]}{amount.value:g}{text[amount.end :]}"
    return " ".join(re.sub(r"\b(?!sqrt)([A-Za-z])[a-z]{3,}\b", r"\1", text).split())


def are_equivalent(one: Formula, other: Formula) -> bool:
    """Whether `one`, from an answer, says what `other` does in a reference."""
    try:
        return all(_agree(one, other, _values(seed)) for seed in range(3))
    except (ArithmeticError, ValueError):
        return "".join(one.text.split()).lower() == "".join(other.text.split()).lower()


def _agree(one: Formula, other: Formula, values: Values) -> bool:
    first, second = ([side(values) for side in formula.sides] for formula in (one, other))
    if not one.relation or not other.relation:
        # "A = pi r^2" answers a question whose reference is "pi r^2", and the other way round.
        has_value = one.relation in ("", "=") and (bool(other.subject) or not other.relation)
        return has_value and math.isclose(first[-1], second[-1])
    is_same_subject = one.subject in other.subject or other.subject in one.subject
    if one.subject and other.subject and is_same_subject and math.isclose(first[1], second[1]):
        return True
    if one.relation == other.relation and all(map(math.isclose, first, second)):
        return True
    if _MIRRORED.get(one.relation) == other.relation and all(
        map(math.isclose, first, second[::-1])
    ):
        return True
    if one.relation != "=" or other.relation != "=":
        return False
    if math.isclose(abs(first[0] - first[1]), abs(second[0] - second[1])):
        return True
    return _satisfies(one, other, values) or _satisfies(other, one, values)


def _satisfies(solved: Formula, other: Formula, values: Values) -> bool:
    """Whether `other` holds once `solved` gives its subject a value, as a = F/m and F = ma do."""
    if not solved.subject or solved.variables != other.variables:
        return False
    value = solved.sides[1](values)
    left, right = (
        side(lambda name: value if name == solved.subject else values(name)) for side in other.sides
    )
    return math.isclose(left, right, abs_tol=1e-9)


def _values(seed: int) -> Values:
    # The O of O(n log n) changes nothing.
    return lambda name: 1.0 if name == "o" else Random(f"{name}{seed}").uniform(1.1, 2.9)


def _is_mathematical(chunk: str, *, beside_operator: bool) -> bool:
    if not re.fullmatch(rf"[{_OPERATORS}\w().√]+", chunk) or re.search(r"[^\d]\.|_", chunk):
        return False
    names = re.findall(r"[^\W\d_]+", re.sub("|".join([*_FUNCTIONS, "pi"]), " ", chunk.lower()))
    if any(len(name) > 3 for name in names):
        return False
    has_words = any(is_english(name) for name in names if len(name) > 1) or chunk in ("a", "A", "I")
    return not has_words or beside_operator or bool(re.search(r"[=^*+\d]", chunk))


def _parse(text: str, start: int, end: int) -> Formula | None:
    # An equals sign may follow a name that is no formula: "area = pi r^2".
    start = end - len(text[start:end].lstrip("= "))
    typed = source = text[start:end].rstrip("!")
    end = start + len(typed)
    for spelling, replacement in _SPELLINGS.items():
        source = source.replace(spelling, replacement)
    *sides, last = _RELATION.split(source.lower())
    # In a chain of working, the first and last terms are the claim.
    relation, sides = (sides[-1], [sides[0], last]) if sides else ("", [last])
    is_named = relation == "=" and bool(
        re.fullmatch(r"\s*(?:[^\W\d]\d*|[kp]e|e[kp]|d\w/d\w|\w\(\w\))\s*", sides[0])
    )
    value = _RELATION.split(typed)[-1].strip() if is_named else typed
    is_amount = [quantity.text for quantity in quantities(value)] == [value]
    has_operation = re.search(r"[-+*/^=<>]|\w\(|\b\d+[a-z]\b|sqrt|log|sin|cos|tan|pi", source)
    if len(source) > _MAX_LENGTH or is_amount or not has_operation:
        return None
    parsers = [_Parser(side) for side in sides]
    try:
        expressions = tuple(parser.whole() for parser in parsers)
    except ValueError:
        return None
    variables = frozenset().union(*(parser.variables for parser in parsers))
    subject = sides[0].strip() if is_named else ""
    return (
        Formula(typed, start, end, expressions, relation, variables, subject) if variables else None
    )


class _Parser:
    """School algebra: letters side by side are multiplied."""

    def __init__(self, source: str) -> None:
        self.pieces = ["", *reversed(_PIECE.findall(source))]
        self.variables: set[str] = set()

    def whole(self) -> Expression:
        expression = self._sum()
        if self.pieces != [""]:
            raise ValueError("Something is left over.")
        return expression

    def _take(self, *wanted: str) -> str:
        return self.pieces.pop() if self.pieces[-1] in wanted else ""

    def _sum(self) -> Expression:
        terms = [(1, self._product())]
        while sign := self._take("+", "-"):
            terms.append((1 if sign == "+" else -1, self._product()))
        return lambda values: sum(sign * term(values) for sign, term in terms)

    def _product(self) -> Expression:
        factors = [(1, self._power())]
        while (sign := self._take("*", "/")) or re.match(r"[\w(]", self.pieces[-1]):
            factors.append((-1 if sign == "/" else 1, self._power()))
        return lambda values: math.prod(factor(values) ** power for power, factor in factors)

    def _power(self) -> Expression:
        if self._take("-"):
            negated = self._power()
            return lambda values: -negated(values)
        base = self._atom()
        if not self._take("^"):
            return base
        exponent = self._power()
        return lambda values: math.pow(base(values), exponent(values))

    def _atom(self) -> Expression:
        if not self.pieces[-1]:
            raise ValueError("The formula stops short.")
        piece = self.pieces.pop()
        if piece == "(":
            inner = self._sum()
            if not self._take(")"):
                raise ValueError("A bracket is not closed.")
            return inner
        if piece in _FUNCTIONS:
            argument = self._atom()
            return lambda values: _FUNCTIONS[piece](argument(values))
        if piece != "pi" and piece[0].isalpha():
            self.variables.add(piece)
            return lambda values: values(piece)
        number = math.pi if piece == "pi" else float(piece)
        return lambda values: number

"""Parses a formula into a tree. The text is only ever parsed, and its size is bounded."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any

from grader.text.markup import Text, plain

MAX_FORMULA_LENGTH = 500
MAX_DEPTH = 40
FUNCTIONS = """arcsin arccos arctan asin acos atan sinh cosh tanh cosec sin cos tan sec csc cot sqrt
cbrt exp ln log abs""".split()  # noqa: SIM905
_GREEK = dict(
    zip(
        "alpha beta gamma delta epsilon theta lambda mu pi rho sigma tau phi omega Delta".split(),  # noqa: SIM905
        "αβγδεθλμπρστφωΔ",
        strict=True,
    )
)
_GRAMMAR = rf"""
start: sum (RELATION sum)*
sum: SIGN? product (SIGN product)*
product: piece (piece | TIMES SIGN? piece)*
?piece: power | function
function: FUNCTION ("^" exponent)?
?power: atom | atom "^" exponent -> raised | atom "!" -> factorial
exponent: SIGN? power
?atom: NUMBER | SYMBOL | "(" sum ")" -> brackets
RELATION: /<=|>=|[=<>≤≥≠]/
SIGN: /[-+±]/
TIMES: /[*\/]/
FUNCTION.2: /{"|".join(FUNCTIONS)}|log_\d+/
NUMBER: /\d{{1,15}}(\.\d{{1,15}})?(?!\.?\d)|\.\d{{1,15}}(?!\.?\d)/
SYMBOL: /Δ?[A-Za-zα-ωΩ](_\d+|_[A-Za-z]+|\d+(?![\d.]))?'*/
%ignore " "
"""
FUNCTION_NAME = re.compile("|".join(FUNCTIONS))


class Unreadable(ValueError):
    """The text is not a formula."""


class TooComplex(Unreadable):
    """It is past a bound on length, depth or size."""


@dataclass(frozen=True)
class Node:
    """`op` is "number" or "symbol" with its `name`, one of `+ * ^ neg inv ± !`, or a function."""

    op: str
    args: tuple["Node", ...] = ()
    name: str = ""

    def walk(self) -> list["Node"]:
        return [self, *(node for arg in self.args for node in arg.walk())]


_MINUS_ONE = Node("neg", (Node("number", name="1"),))


@dataclass(frozen=True)
class Formula:
    """One expression, or several with a relation between each two."""

    sides: tuple[Node, ...]
    relations: tuple[str, ...] = ()


def formula_text(string: str) -> Text:
    """With one way of writing each operator."""
    text = plain(string).sub(r"\*\*", "^").sub("[×·]", "*").sub("÷", "/").sub(r"\+/-", "±")
    text = text.sub(r"[\[{]", "(").sub(r"[\]}]", ")").sub("√", " sqrt ").sub("∛", " cbrt ")
    text = text.sub(r"\|([^|]{1,100})\|", r" abs(\1)").sub("≈", "=").sub("!=", "≠")
    text = text.sub(r"(?i)\b(?:sin|cos|tan|sqrt|ln|log|pi)(?![a-z]{2})", lambda m: m[0].lower())
    text = text.sub(r"\blog(\d+)(?= ?\()", r"log_\1").sub(r"(?<=\d),(?=\d{1,2}(?!\d))", ".")
    text = text.sub(r" squared\b", "^2").sub(r" cubed\b", "^3")
    text = text.sub(
        rf"(?<![A-Za-z]{{2}})(?:{'|'.join(_GREEK)})(?![a-z]{{2}})", lambda m: _GREEK[m[0]]
    )
    # The name of a function or a derivative is one name: f(x), f'(x), dy/dx.
    text = text.sub(r"(?<![\w)])([fghyPCV]'*)\([a-z]\)(?= ?=)", r"\1").sub(
        r"\(?\(?d([a-z])\)?/\(?d[a-z]\)?\)?(?= ?=)", r"\1'"
    )
    # So is a kind of energy.
    text = text.sub(r"(?i)\b(?:g?([kp])e|e([kp]))(?= ?=)", lambda m: f"E_{(m[1] or m[2]).lower()}")
    text = text.sub(r"(?m)^(?:∫| ?int\b| ?lim)[^=\n]{0,200}=", "")
    return text.sub("Δ ", "Δ").strip(" \n.")


def parse(string: str, *, other_way: bool = False) -> Formula:
    """Parses `formula_text`. `other_way` takes the less usual reading of "a/bc", "e^2x", "x2"."""
    from lark import LarkError

    depths = accumulate((each == "(") - (each == ")") for each in string)
    if len(string) > MAX_FORMULA_LENGTH or max(depths, default=0) + string.count("^") > MAX_DEPTH:
        raise TooComplex
    if len(FUNCTION_NAME.findall(string)) > MAX_DEPTH:
        raise TooComplex
    if other_way:
        string = re.sub(r"(?<=[a-zA-Z)])([23])(?![\d.])", r"^\1", string)
        string = re.sub(r"\^(-?\d*[a-zA-Z]+|\d/\d)", r"^(\1)", string)
    # An x between two spaced operands is a multiplication sign.
    string = re.sub(r"(?<=[\w)]) x (?=[\w(])", lambda m: _times_or_x(m, other_way), string)
    if re.search(r"\d \d", re.sub(r"[\^_]-?\d+", "^a", string)):
        raise Unreadable
    try:
        parts = _parser().parse(string).children
    except LarkError:
        raise Unreadable from None
    relations = (str(each).replace("<=", "≤").replace(">=", "≥") for each in parts[1::2])
    return Formula(tuple(_node(side, other_way) for side in parts[::2]), tuple(relations))


def _times_or_x(match: re.Match[str], other_way: bool) -> str:
    before, after = match.string[: match.start()], match.string[match.end() :]
    is_letter = FUNCTION_NAME.match(after) or re.search(
        rf"(?:{FUNCTION_NAME.pattern})(?:\^\d)? *$", before
    )
    is_elsewhere = "x" in re.sub(r"(?<=[\w)]) x (?=[\w(])", "", match.string)
    return match[0] if bool(is_letter or is_elsewhere) != other_way else "*"


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr")


def _node(tree: Any, other_way: bool) -> Node:
    if isinstance(tree, str):
        is_number = tree[0].isdigit() or tree[0] == "."
        return Node("number" if is_number else "symbol", name=tree.replace("_", ""))
    if tree.data in ("sum", "exponent"):
        terms, sign = [], "+"
        for child in tree.children:
            if getattr(child, "type", "") == "SIGN":
                sign = child
            else:
                terms.append(_signed(sign, _node(child, other_way)))
        return _joined("+", terms)
    if tree.data == "product":
        return _product(list(tree.children), other_way)
    args = tuple(_node(child, other_way) for child in tree.children)
    return args[0] if tree.data == "brackets" else Node("^" if tree.data == "raised" else "!", args)


def _product(pieces: list[Any], other_way: bool) -> Node:
    factors: list[Node] = []
    while pieces:
        is_divisor = pieces[0] == "/"
        sign = "+"
        while getattr(pieces[0], "type", "") in ("TIMES", "SIGN"):
            sign = pieces.pop(0)
        run = [_factor(pieces, other_way)]
        # "1/2mv" is a half of mv, but "Q/4πr" divides by all that follows.
        is_fraction = bool(factors) and _bare(factors[-1]).op == run[0].op == "number"
        while is_divisor and is_fraction == other_way and pieces and not _is_operator(pieces[0]):
            run.append(_factor(pieces, other_way))
        factor = _signed(sign, _joined("*", run))
        factors.append(Node("inv", (factor,)) if is_divisor else factor)
    return _joined("*", factors)


def _factor(pieces: list[Any], other_way: bool) -> Node:
    """Takes one factor from the front: with a function, what it applies to as well."""
    piece = pieces.pop(0)
    if _rule(piece) != "function":
        return _node(piece, other_way)
    if not pieces or _is_operator(pieces[0]):
        raise Unreadable
    name, *powers = piece.children
    if _rule(pieces[0]) == "raised" and _rule(pieces[0].children[0]) == "brackets":
        inner, outer = pieces.pop(0).children  # "sin(x)^2" squares the sine.
        run, powers = [_node(inner, other_way)], [*powers, outer]
    else:
        takes_one = _rule(pieces[0]) == "brackets" or (name in ("sqrt", "cbrt") and not other_way)
        run = [_factor(pieces, other_way)]
        while (
            not takes_one
            and pieces
            and not _is_operator(pieces[0])
            and _rule(pieces[0]) != "function"
        ):
            run.append(_factor(pieces, other_way))
    node = Node(str(name), (_joined("*", run),))
    for power in (_node(each, other_way) for each in powers):
        is_inverse = name in ("sin", "cos", "tan") and power == _MINUS_ONE
        node = Node(f"arc{name}", node.args) if is_inverse else Node("^", (node, power))
    return node


def _rule(piece: Any) -> str:
    return str(getattr(piece, "data", ""))


def _is_operator(piece: Any) -> bool:
    return getattr(piece, "type", "") == "TIMES"


def _bare(node: Node) -> Node:
    return node.args[0] if node.op == "neg" else node


def _signed(sign: str, node: Node) -> Node:
    return Node("neg" if sign == "-" else "±", (node,)) if sign in "-±" else node


def _joined(op: str, nodes: list[Node]) -> Node:
    return nodes[0] if len(nodes) == 1 else Node(op, tuple(nodes))


def written(formula: Formula) -> str:
    """With every operator and bracket that shows how it was read."""
    sides = [_written(side) for side in formula.sides]
    return sides[0] + "".join(
        f" {r} {s}" for r, s in zip(formula.relations, sides[1:], strict=True)
    )


def _written(node: Node, within: str = "") -> str:
    if not node.args:
        return node.name
    first, *rest = node.args
    if node.op == "+":
        signs = {"neg": "−", "±": "±"}
        string = _written(first, "+")
        for term in rest:
            is_signed = term.op in signs
            string += (
                f" {signs.get(term.op, '+')} {_written(term.args[0] if is_signed else term, '+')}"
            )
        return f"({string})" if within else string
    if node.op == "*":
        string = _written(first, "*")
        for previous, factor in zip(node.args, rest, strict=False):
            if factor.op == "inv":
                string += f" / {_written(factor.args[0], '*')}"
            else:
                string = f"({string})" if previous.op == "inv" else string
                string += f" × {_written(factor, '*')}"
    elif node.op in ("neg", "±"):
        string = f"{'−' if node.op == 'neg' else '±'}{_written(first, '+')}"
    elif node.op in ("^", "!"):
        string = f"{_written(first, '^')}{node.op}{''.join(_written(each, '^') for each in rest)}"
        return f"({string})" if within == "^" else string
    else:
        return f"{node.op}({_written(first)})"
    return f"({string})" if within in ("*", "^") else string

"""Compares formulas by their values at fixed points.

Unlike symbolic simplification, this takes a number of floating-point steps that is known
beforehand, so no answer can hold up a worker: 9^9^9^9 simply overflows.
"""

import cmath
import math
import random
from collections.abc import Callable, Iterator
from itertools import permutations

from grader.kinds.formula.parsing import Node, TooComplex

Point = dict[str, complex]
_POINTS = 10
_MIN_POINTS = 3
_TOLERANCE = 1e-10
_SOLVING_STEPS = 30
_MAX_SOLVED_FOR = 6
_CONSTANTS = {"π": math.pi, "e": math.e, "i": 1j}
_FUNCTIONS: dict[str, Callable[[complex], complex]] = {
    **{name: getattr(cmath, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{
        f"{p}{name}": getattr(cmath, f"a{name}")
        for name in ("sin", "cos", "tan")
        for p in ("a", "arc")
    },
    "sec": lambda z: 1 / cmath.cos(z),
    "csc": lambda z: 1 / cmath.sin(z),
    "cosec": lambda z: 1 / cmath.sin(z),
    "cot": lambda z: 1 / cmath.tan(z),
    "sqrt": cmath.sqrt,
    "cbrt": lambda z: z ** (1 / 3),
    "exp": cmath.exp,
    "ln": cmath.log,
    "log": cmath.log10,
    "abs": abs,
    "neg": lambda z: 0 - z,
    "inv": lambda z: 1 / z,
    "!": lambda z: math.gamma(z.real + 1),
}


def symbols(*nodes: Node) -> set[str]:
    found = {each.name for node in nodes for each in node.walk() if each.op == "symbol"}
    return found - _CONSTANTS.keys()


def difference(left: Node, right: Node) -> Node:
    return Node("+", (left, Node("neg", (right,))))


def are_equal(
    one: Node, other: Node, *, signed: bool = False, tolerance: float = _TOLERANCE
) -> bool:
    """Whether they agree for positive values of their letters, or, if `signed`, for any."""
    pairs = _pairs(one, other, signed)
    return all(_is_close(a, b, tolerance) for a, b in pairs)


def ratio(one: Node, other: Node) -> complex | None:
    """The number that `other` must be multiplied by to give `one`, if there is one."""
    ratios = [a / b for a, b in _pairs(one, other, False) if b]
    is_constant = ratios and all(_is_close(each, ratios[0], 1e-8) for each in ratios)
    return ratios[0] if is_constant and abs(ratios[0]) > _TOLERANCE else None


def implies(one: Node, other: Node) -> bool:
    """Whether `other` is zero at the places that we can find where `one` is."""
    names = sorted(symbols(one, other))
    roots = [
        root
        for name in sorted(symbols(one))[:_MAX_SOLVED_FOR]
        for point in list(_points(names, False))[:_MIN_POINTS]
        if (root := _solved(one, point, name))
    ]
    values = [value for root in roots if (value := _value_or_none(other, root)) is not None]
    return len(values) >= _MIN_POINTS and all(abs(value) < 1e-7 for value in values)


def is_renaming(one: Node, other: Node) -> bool:
    """Whether they would be equal if the letters that they do not share were exchanged."""
    own, others = sorted(symbols(one) - symbols(other)), sorted(symbols(other) - symbols(one))
    if not 0 < len(own) == len(others) <= 3:
        return False
    return any(
        are_equal(renamed(one, dict(zip(own, order, strict=True))), other)
        for order in permutations(others)
    )


def renamed(node: Node, names: dict[str, str]) -> Node:
    name = names.get(node.name, node.name) if node.op == "symbol" else node.name
    return Node(node.op, tuple(renamed(arg, names) for arg in node.args), name)


def _pairs(one: Node, other: Node, signed: bool) -> list[tuple[complex, complex]]:
    pairs = []
    for point in _points(sorted(symbols(one, other)), signed):
        a, b = _value_or_none(one, point), _value_or_none(other, point)
        # With negative values, a root or a logarithm may leave the real numbers.
        if a is not None and b is not None and not (signed and (a.imag or b.imag)):
            pairs.append((a, b))
    if len(pairs) < _MIN_POINTS and not signed:
        raise TooComplex
    return pairs


def _points(names: list[str], signed: bool) -> Iterator[Point]:
    generator = random.Random(0)
    for index in range(_POINTS):
        # Most are near 1, where no term drowns the others. A few are far, for |x - 5| and its like.
        top = 2.5 if index < _POINTS - 3 else 30
        point: Point = {name: generator.uniform(0.3, top) for name in names}
        if signed:
            point = {name: value * generator.choice([-1, 1]) for name, value in point.items()}
        yield point | {"±": (-1) ** index}


def _solved(node: Node, point: Point, name: str) -> Point | None:
    """The point moved along one letter to where the node is zero, by the secant method."""
    x, previous = point[name], point[name] * 1.1
    y_previous = _value_or_none(node, point | {name: previous})
    for _ in range(_SOLVING_STEPS):
        y = _value_or_none(node, point | {name: x})
        if y is None or y_previous is None or y == y_previous:
            return None
        if abs(y) < 1e-12:
            # Only positive values, so that r = √(A/π) is A = πr² rearranged.
            return point | {name: x} if 1e-3 < x.real < 1e3 or len(symbols(node)) == 1 else None
        x, previous, y_previous = x - y * (x - previous) / (y - y_previous), x, y
    return None


def _value_or_none(node: Node, point: Point) -> complex | None:
    try:
        value = _value(node, point)
        return value if abs(value) < math.inf else None
    except (ArithmeticError, ValueError):
        return None


def _value(node: Node, point: Point) -> complex:
    if node.op == "number":
        return complex(float(node.name))
    if node.op == "symbol":
        return complex(_CONSTANTS.get(node.name) or point[node.name])
    values = [_value(arg, point) for arg in node.args]
    if node.op == "+":
        total = sum(values, 0j)
        # What is left when large terms cancel is rounding error.
        return total if abs(total) > 1e-14 * max(map(abs, values)) else 0j
    if node.op == "*":
        return math.prod(values, start=1 + 0j)
    if node.op == "^":
        return values[0] ** values[1]
    if node.op == "±":
        return point["±"] * values[0]
    if node.op.startswith("log_"):
        return cmath.log(values[0], int(node.op[4:]))
    # Adding 0 turns a negative zero positive, which keeps a root on one side of its branch cut.
    return complex(_FUNCTIONS[node.op](values[0] + 0j))


def _is_close(a: complex, b: complex, tolerance: float) -> bool:
    return cmath.isclose(a, b, rel_tol=tolerance, abs_tol=0 if a and b else 1e-13)

"""Whether an expression is written in a required form, given that it equals the reference."""

from grader.kind_settings import FormulaForm
from grader.kinds.formula.equivalence import ratio, symbols
from grader.kinds.formula.parsing import Node


def has_form(given: Node, wanted: Node, form: FormulaForm) -> bool | None:
    """None where it is arguable."""
    if form is FormulaForm.FACTORISED:
        return _is_factorised(given, wanted)
    if form is FormulaForm.EXPANDED and not is_expanded(given):
        return False
    if form in (FormulaForm.EXPANDED, FormulaForm.SIMPLIFIED):
        if _count(given, "symbol") > _count(wanted, "symbol"):
            return False
        if _radicands(given) > _radicands(wanted) and not symbols(given):
            return False
        is_longer = _constants(given) > _constants(wanted) or _largest(given) > _largest(wanted)
        return None if is_longer else True
    return True


def is_expanded(node: Node) -> bool:
    return not any(_brackets(term) for term in (node.args if node.op == "+" else [node]))


def is_product(node: Node) -> bool:
    return node.op != "+" and bool(_brackets(node))


def _is_factorised(given: Node, wanted: Node) -> bool | None:
    if not is_product(given):
        return False
    brackets = _brackets(wanted)
    sizes = [[ratio(each, other) for other in brackets] for each in _brackets(given)]
    if any(all(size is None for size in row) for row in sizes):
        is_shorter = _count(given, "symbol") < _count(wanted, "symbol")
        return None if is_shorter and len(sizes) >= len(brackets) else False
    if all(any(size and abs(abs(size) - 1) < 1e-8 for size in row) for row in sizes):
        return True
    if any("." in each.name for each in given.walk()):
        return False
    # A bracket still holds a common factor, or has had a fraction taken out.
    multiples = [size for row in sizes if row.count(None) == len(row) - 1 for size in row if size]
    return False if any(abs(size) > 1 for size in multiples) else None


def _brackets(node: Node) -> list[Node]:
    """The sums that a term multiplies together."""
    if node.op == "+":
        return [node]
    inner = {"*": node.args, "neg": node.args, "^": node.args[:1]}.get(node.op, ())
    return [each for arg in inner for each in _brackets(arg)]


def _count(node: Node, op: str) -> int:
    return sum(each.op == op for each in node.walk())


def _constants(node: Node) -> int:
    """How many numbers it is written with. A half is one, whether as 1/2, /2 or 0.5."""
    return sum(each.op == "number" and float(each.name) != 1 for each in node.walk()) + sum(
        arg.name == "1" or arg.args == (Node("number", name="1"),)
        for each in node.walk()
        if each.op == "+"
        for arg in each.args
    )


def _largest(node: Node) -> float:
    return max((float(each.name) for each in node.walk() if each.op == "number"), default=0)


def _radicands(node: Node) -> float:
    return sum(_largest(each) for each in node.walk() if each.op == "sqrt")

"""Writes SQL in one way, so that queries which differ only in their writing compare equal."""

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

# The parser backtracks, and a run of joins alone takes it exponential time. This counts every try.
MAX_NODES = 1000
MAX_DEPTH = 30
_MIRRORED: dict[type, type] = {exp.LT: exp.GT, exp.LTE: exp.GTE}


def canonical_sql(code: str, unnamed: bool) -> str | None:
    """None if it does not parse in bounds. `unnamed` drops the names of its result columns."""
    try:
        statements = [
            each
            for each in sqlglot.parse(code, max_nodes=MAX_NODES)
            if each and each.key != "semicolon"
        ]
        if any(isinstance(each, exp.Command) for each in statements):
            return None
        if any(node.depth > MAX_DEPTH for each in statements for node in each.walk()):
            return None
        return "; ".join(_canonical(each, unnamed).sql(comments=False) for each in statements)
    # On broken input sqlglot's parser also raises errors that are not its own.
    except (SqlglotError, RecursionError, ValueError, TypeError, AttributeError, LookupError):
        return None


def _canonical(statement: exp.Expr, unnamed: bool) -> exp.Expr:
    statement = normalize_identifiers(statement)
    if isinstance(statement, exp.Select) and len(list(statement.find_all(exp.Select))) == 1:
        _drop_aliases(statement)
        # After a plain column, a name is as likely to be another column without its comma.
        for column in statement.expressions if unnamed else ():
            if isinstance(column, exp.Alias) and not isinstance(column.this, exp.Column):
                column.replace(column.this)
    # Children come first, so that each is in its final form when its parent sorts it.
    for node in reversed(list(statement.walk())):
        if isinstance(node, exp.Ordered) and not node.args.get("desc"):
            node.set("desc", None)
        elif isinstance(node, exp.Join) and node.kind in ("INNER", "OUTER"):
            node.set("kind", None)
        elif type(node) in _MIRRORED:
            node.replace(_MIRRORED[type(node)](this=node.expression, expression=node.this))
        elif isinstance(node, exp.EQ | exp.NEQ) and not isinstance(node.parent, exp.Update):
            left, right = sorted([node.this, node.expression], key=str)
            node.replace(type(node)(this=left, expression=right))
        elif isinstance(node, exp.And | exp.Or) and not node.same_parent:
            combine = exp.and_ if isinstance(node, exp.And) else exp.or_
            node.replace(combine(*sorted(node.flatten(), key=str), copy=False))
    return statement


def _drop_aliases(select: exp.Select) -> None:
    tables = list(select.find_all(exp.Table))
    names = {table.alias_or_name: table.name for table in tables}
    columns = list(select.find_all(exp.Column))
    # A table joined to itself needs its aliases, and an unknown one is the student's mistake.
    if len(set(names.values())) == len(tables) and all(c.table in ("", *names) for c in columns):
        for column in filter(lambda column: column.table, columns):
            name = exp.to_identifier(names[column.table]) if len(tables) > 1 else None
            column.set("table", name)
        for table in tables:
            table.set("alias", None)

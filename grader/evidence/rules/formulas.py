"""Finds the formulas in a sentence, for the `formula` kind to compare."""

import re
from dataclasses import dataclass
from functools import lru_cache

from grader.evidence.rules.amounts import amounts
from grader.kind_settings import FormulaSettings, SettingsError
from grader.kinds.formula.marker import FormulaMarker
from grader.kinds.formula.parsing import FUNCTION_NAME, Unreadable, formula_text, parse
from grader.text.spelling import is_known_word
from grader.types import Question

_OPERATION = re.compile(r"[-+*/^=<>≤≥≠π]|\w\(|\b\d+[a-z]\b|sqrt|log|sin|cos|tan", re.IGNORECASE)
_OPERATORS = r"-+*/^=<>×·⋅÷≤≥≠→⇒!"
_MAX_LENGTH = 120


@dataclass(frozen=True)
class Formula:
    text: str
    start: int
    end: int
    # As the `formula` kind reads it.
    source: str
    variables: frozenset[str]


@lru_cache(maxsize=1024)
def formulas(text: str) -> tuple[Formula, ...]:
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
    return tuple(filter(None, found))


@lru_cache(maxsize=4096)
def are_equivalent(one: Formula, other: Formula) -> bool:
    """Whether `one`, from an answer, says what `other` does in a reference."""
    try:
        marker = FormulaMarker(Question("", (other.source,)), FormulaSettings())
    except SettingsError:
        return "".join(one.text.split()).lower() == "".join(other.text.split()).lower()
    return marker.mark(one.source).mark == 1


def _is_mathematical(chunk: str, *, beside_operator: bool) -> bool:
    if not re.fullmatch(rf"[{_OPERATORS}\w().√]+", chunk) or re.search(r"[^\d]\.|_", chunk):
        return False
    names = re.findall(r"[^\W\d_]+", re.sub(f"{FUNCTION_NAME.pattern}|pi", " ", chunk.lower()))
    if any(len(name) > 3 for name in names):
        return False
    has_words = any(is_known_word(name) for name in names if len(name) > 1) or chunk in (
        "a",
        "A",
        "I",
    )
    return not has_words or beside_operator or bool(re.search(r"[=^*+\d]", chunk))


def _parse(text: str, start: int, end: int) -> Formula | None:
    # An equals sign may follow a name that is no formula: "area = pi r^2".
    start = end - len(text[start:end].lstrip("= "))
    typed = text[start:end].rstrip("!")
    value = re.sub(r"^(?:[^\W\d]{1,2}\d*|d\w/d\w|\w\(\w\)) ?= ?(?:.*= ?)?", "", typed)
    if len(typed) > _MAX_LENGTH or [amount.text for amount in amounts(value)] == [value]:
        return None
    # The O of O(n log n) changes nothing, and a reaction has a direction, as an inequality has.
    source = formula_text(re.sub("->|[→⇒]", "<", re.sub(r"\b[Oo](?=\()", "1*", typed))).string
    try:
        sides = parse(source).sides if _OPERATION.search(source) else ()
    except Unreadable:
        return None
    names = {node.name.lower() for side in sides for node in side.walk() if node.op == "symbol"}
    if names - {"π"} or typed == "O(1)":
        return Formula(typed, start, start + len(typed), source, frozenset(names - {"π"}))
    return None

"""Sorts answers into groups that say much the same, for a teacher to mark at once."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from grader.evidence.types import Category, Evidence
from grader.text.tokenising import NEGATIONS
from grader.types import Assessment

# The cosine that a member's meaning needs with that of its group's first answer.
_MIN_LIKENESS = 0.8


def group_by_meaning(
    evidence: Sequence[Evidence], assessments: Sequence[Assessment]
) -> list[object]:
    """A key for each answer. Only answers that the grader would mark alike share one."""
    keys: list[object] = []
    comparable = defaultdict(list)
    for row, (each, said) in enumerate(zip(evidence, assessments, strict=True)):
        keys.append(row if each.category is Category.FAILED else each.group)
        if each.can_teach and not each.has_note:
            comparable[*_ticks(said), each.rule_result, *_details(each)].append(row)
    for rows in comparable.values():
        vectors = np.array([evidence[row].blocks["meaning"] for row in rows], np.float32)
        leaders, count = np.empty_like(vectors), 0
        names: list[object] = []
        for row, vector in zip(rows, vectors, strict=True):
            cosines = leaders[:count] @ vector
            if count and cosines.max() >= _MIN_LIKENESS:
                keys[row] = names[cosines.argmax()]
            else:
                leaders[count], count = vector, count + 1
                names.append(keys[row])
    return keys


def _ticks(said: Assessment) -> tuple[object, ...]:
    in_part = [finding.verdict for finding in said.findings] if 0 < said.mark < 1 else []
    return said.mark, said.mistakes, tuple(in_part)


def _details(evidence: Evidence) -> tuple[bool, frozenset[str]]:
    """A negation or another number hardly moves an answer's vector."""
    words = evidence.group_key.split()
    numbers = frozenset(word for word in words if any(map(str.isdigit, word)))
    return not NEGATIONS.isdisjoint(words), numbers

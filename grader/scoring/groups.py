"""Finds answers that say much the same, so that one of a teacher's marks serves for many."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from grader.evidence.types import Category, Evidence
from grader.networks.encoder import Vectors
from grader.scoring.curves import Array
from grader.text.tokenising import NEGATIONS
from grader.types import Assessment

# The cosine that a member's meaning needs with that of its group's first answer.
_MIN_COSINE = 0.8
# How fast two answers' similarity falls with their cosine.
_SHARPNESS = 8
# An answer keeps this share of its worth if it is like no other, and loses that share if it is
# just like a marked one.
_WORTH_ALONE, _LOSS_IF_COVERED = 0.5, 0.7
_MAX_SAMPLED = 1000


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
        vectors = _meanings([evidence[row] for row in rows])
        leaders, count = np.empty_like(vectors), 0
        leader_keys: list[object] = []
        for row, vector in zip(rows, vectors, strict=True):
            cosines = leaders[:count] @ vector
            if count and cosines.max() >= _MIN_COSINE:
                keys[row] = leader_keys[cosines.argmax()]
            else:
                leaders[count], count = vector, count + 1
                leader_keys.append(keys[row])
    return keys


def representativeness(
    unmarked: Sequence[Evidence], doubt: Array, marked: Sequence[Evidence]
) -> Array:
    """From 0 to 1: high for an answer that is like many doubtful ones, and like no marked one."""
    vectors, done = _meanings(unmarked), _meanings([each for each in marked if each.blocks])
    sample = slice(None, None, 1 + len(vectors) // _MAX_SAMPLED)
    reach = _similarities(vectors, vectors[sample]) @ doubt[sample]
    covered = _similarities(vectors, done).max(axis=1) if len(done) else 0
    worth = _WORTH_ALONE + (1 - _WORTH_ALONE) * reach / reach.max()
    return worth * (1 - _LOSS_IF_COVERED * covered)


def _meanings(evidence: Sequence[Evidence]) -> Vectors:
    return np.array([each.blocks["meaning"] for each in evidence], np.float32)


def _similarities(vectors: Vectors, others: Vectors) -> Vectors:
    return np.exp(_SHARPNESS * (np.minimum(vectors @ others.T, 1) - 1))


def _ticks(said: Assessment) -> tuple[object, ...]:
    in_part = [finding.verdict for finding in said.findings] if 0 < said.mark < 1 else []
    return said.mark, said.mistakes, tuple(in_part)


def _details(evidence: Evidence) -> tuple[bool, frozenset[str]]:
    """A negation or another number hardly moves an answer's vector."""
    words = evidence.group_key.split()
    numbers = frozenset(word for word in words if any(map(str.isdigit, word)))
    return not NEGATIONS.isdisjoint(words), numbers

"""The density, proximity and acceptability metrics: where the answer lies, and its rivals."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence

from grader.difficulty.parsing import Entity
from grader.difficulty.passage import Field, Passage
from grader.difficulty.types import Metrics


def matching(field: Field, answer: range) -> Metrics:
    """Every word of the passage is a candidate answer."""
    length, peak = len(field.counts), max(field.counts)
    peaks = [at for at, count in enumerate(field.counts) if count == peak]
    matches = [at for at, is_match in enumerate(field.matches) if is_match]
    density = field.density(answer)
    return {
        "density": density,
        "entropy": sum(n / length * math.log2(length / n) for n in Counter(field.counts).values()),
        "proximity": _distance(answer, peaks),
        "nearest": _distance(answer, matches) if matches else length,
        "spread": len(peaks),
        **_among(field.counts, density),
        "position": answer.start,
        "answer_length": len(answer),
    }


def entity_matching(
    passage: Passage, field: Field, answer: range, entities: Iterable[Entity]
) -> Metrics:
    """If the answer is a named entity, the candidates are the entities of its type."""
    named = [(words, e.label) for e in entities if (words := _words_in(passage, e))]
    for own, label in named:
        shared = min(own.stop, answer.stop) - max(own.start, answer.start)
        if 2 * shared >= max(len(own), len(answer)):
            densities = [field.density(words) for words, other in named if other == label]
            among = _among(densities, field.density(own))
            return {"typed": 1, **{f"{name}_ner": value for name, value in among.items()}}
    return {"typed": 0}


def _among(candidates: Sequence[float], answer: float) -> Metrics:
    # Averages over spans of different lengths are seldom exactly equal, so they are rounded.
    levels = Counter(int(density + 0.5) for density in candidates)
    own = int(answer + 0.5)
    return {
        "competing": len(candidates),
        "equivalent": levels[own],
        "rank": 1 + sum(count for level, count in levels.items() if level > own),
    }


def _distance(answer: range, places: Iterable[int]) -> int:
    return min(max(answer.start - at, at - answer[-1], 0) for at in places)


def _words_in(passage: Passage, entity: Entity) -> range:
    return range(
        bisect_right(passage.words, entity.start, key=lambda word: word.end),
        bisect_left(passage.words, entity.end, key=lambda word: word.start),
    )

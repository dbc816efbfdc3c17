"""Picks the final answer out of a student's working."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from grader.kinds.results import Cause, Result
from grader.kinds.wording import FILLER, HEDGE, RETRACTION, is_denied, stems
from grader.types import Span

_OPERATOR_BEFORE = re.compile(
    r"(?:[\d)%a-z] ?[-+×*/÷·]|[\d)] ?[a-zA-Z]{0,3} [xX]|[\d)][xX]|[\^√±]"
    r"|\b(?:times|plus|minus|divided by|root of)"
    r"|(?:sqrt|log|ln|sin|cos|tan|√)\(?|\d:) ?\(?$"
)
_OPERATOR_AFTER = re.compile(
    r"\)? ?(?:[+×*/÷·] ?[\w(√$£€.-]|- ?[\d($£€]"
    r"|[xX] ?[\d($£€.]|[\^√π]|pi\b|sqrt|(?:times|plus|minus|divided by|of) [\d$£€]"
    r"|squared|cubed)|[a-zA-Z](?![a-zA-Z])|[(:]\d|\.\d"
)
_QUALIFIER = re.compile(
    r"(?i)(?:\b(?:than|over|under|above|below|least|most|before|after|between|up to)"
    r"|(?<![-=])[<>]=?|[≤≥±]) ?$"
)
_RESULT = re.compile(r"(?i)(?:[=≈→]|[-=]>|\b(?:equals?|gives|makes|get)) ?$")
_CONCLUSION = re.compile(r"(?i)(?:\b(?:so|therefore|thus|hence|answer|ans)\b|∴)[^\d.;\n]{0,50}$")
_REASON = re.compile(r"(?i)\b(?:because|since|as(?! an? )|check|though|although|whereas|while)\b")
_CONTEXT_LENGTH = 60
_MAX_WORDS = 20


@dataclass(frozen=True)
class Final:
    index: int
    # Others that it might have been, and whether the wording sets it apart from them.
    rivals: tuple[int, ...] = ()
    is_clear: bool = True


def final_answer(
    string: str, spans: Sequence[Span], unlikely: Sequence[set[int]], prompt: str
) -> Final | None:
    """Which span is the answer. Each set in `unlikely` is left out if others remain."""
    candidates = [i for i, span in enumerate(spans) if not is_operand(string, span)]
    if not candidates:
        return None
    denied = {i for i in candidates if is_denied(string, spans[i][0])}
    candidates = _without(candidates, denied)
    if _is_hedge(string, [spans[i] for i in candidates]):
        return Final(candidates[0], tuple(candidates[1:]), is_clear=False)
    candidates = _without(candidates, {i for i in candidates if _is_aside(string, spans[i][0])})
    reason = _REASON.search(string, spans[candidates[0]][1])
    if reason and not _CONCLUSION.search(_before(string, spans[candidates[-1]])):
        candidates = _without(candidates, {i for i in candidates if spans[i][0] > reason.start()})
    before = _before(string, spans[candidates[-1]])
    if _RESULT.search(before) or _CONCLUSION.search(before):
        # "x = 1, x = 2" gives one thing two values, and is not working.
        names = [
            re.findall(r"(?:^|[,;\n]|and|so) ?(\w+) ?= ?$", _before(string, spans[i]))
            for i in candidates
        ]
        return Final(
            candidates[-1], tuple(candidates[:-1]), not names[-1] or names[-1] not in names[:-1]
        )
    for indexes in unlikely:
        candidates = _without(candidates, indexes)
    if len(candidates) == 1:
        return Final(candidates[0])
    asked = {word[:3] for word in stems(re.split(r"[.!] ", prompt)[-1]) if word not in FILLER}
    overlap = {i: sum(w[:3] in asked for w in stems(_clause(string, spans, i))) for i in candidates}
    has_working = any(is_operand(string, span) for span in spans)
    opens = not set(stems(string[: spans[candidates[0]][0]])) - FILLER
    index = (
        candidates[0]
        if opens
        else max(candidates[::-1] if has_working else candidates, key=overlap.__getitem__)
    )
    return Final(index, tuple(i for i in candidates if i != index), is_clear=False)


def final_result(
    string: str, spans: Sequence[Span], final: Final, judge: Callable[[int], Result]
) -> Result:
    """The final answer's result, flagged where the rest of the text puts it in doubt."""
    result, rivals = judge(final.index), [judge(index) for index in final.rivals]
    start, end = spans[final.index]
    if result.mark and (
        is_denied(string, start)
        or _QUALIFIER.search(_before(string, spans[final.index]))
        or RETRACTION.search(string)
        or re.match(r"(?i),? (?:is ?n[o']t|or (?:more|less|not|fewer))\b", string[end : end + 20])
    ):
        return replace(result, mark=0.0, cause=Cause.NEGATED)
    if final.is_clear:
        if not result.mark and any(rival.mark for rival in rivals):
            return replace(result, cause=Cause.SEVERAL_ANSWERS)
    elif any(bool(rival.mark) != bool(result.mark) for rival in rivals):
        offered = [spans[index] for index in sorted([final.index, *final.rivals])]
        own = set(stems(" ".join(string[a:b] for a, b in offered)))
        is_bare = all(len(word) == 1 for word in set(stems(string)) - FILLER - own)
        is_guessing = is_bare or _is_hedge(string, offered)
        return replace(
            result, mark=0.0 if is_guessing else result.mark, cause=Cause.SEVERAL_ANSWERS
        )
    elif rivals:
        return max([result, *rivals], key=lambda each: (each.mark, each.sure))
    # The right value was set aside, as a given or an aside: that may have been our mistake.
    others = (
        i for i, span in enumerate(spans) if i != final.index and not is_operand(string, span)
    )
    if not result.mark and result.sure and any(judge(i).mark for i in others):
        return replace(result, cause=Cause.SEVERAL_ANSWERS)
    # In a paragraph, the answer may be in words that we do not read.
    if not result.mark and result.sure and len(re.findall(r"[^\W\d]{3,}", string)) > _MAX_WORDS:
        return replace(result, cause=Cause.PROSE)
    return result


def _before(string: str, span: Span) -> str:
    return string[max(0, span[0] - _CONTEXT_LENGTH) : span[0]]


def _clause(string: str, spans: Sequence[Span], index: int) -> str:
    return string[
        max(spans[index - 1][1] if index else 0, spans[index][0] - _CONTEXT_LENGTH) : spans[index][
            0
        ]
    ]


def is_operand(string: str, span: Span) -> bool:
    before = _before(string, span)
    is_dash = re.search(r"[a-z]{2} ?- ?$", before)  # "Answer - 5"
    return bool(
        (_OPERATOR_BEFORE.search(before) and not is_dash) or _OPERATOR_AFTER.match(string, span[1])
    )


def _is_aside(string: str, start: int) -> bool:
    return string.count("(", 0, start) > string.count(")", 0, start)


def _is_hedge(string: str, spans: Sequence[Span]) -> bool:
    return len(spans) > 1 and bool(HEDGE.search(string, spans[0][1], spans[-1][0]))


def _without(indexes: list[int], unwanted: set[int]) -> list[int]:
    return [index for index in indexes if index not in unwanted] or indexes

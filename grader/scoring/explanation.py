"""Findings. They are made from the mark, and say whether the evidence backs them."""

from itertools import accumulate

from grader.evidence.types import Category, Evidence, IdeaEvidence
from grader.scoring.rubric import on_step
from grader.types import Finding, Label, Question, Span, Verdict

# The probabilities from which an idea counts as said, and as contradicted.
_MIN_FOUND, _MIN_CONTRADICTED, _MIN_PLAINLY_CONTRADICTED = 0.5, 0.6, 0.85
# The probability that a verdict needs to be sure: by itself, and with a sure mark behind it.
_MIN_SURE_ALONE, _MIN_SURE_WITH_MARK = 0.9, 0.6
_UNJUDGED = (Category.FOREIGN, Category.FAILED)


def clearest_first(evidence: Evidence) -> list[IdeaEvidence]:
    return sorted(evidence.ideas, key=lambda idea: -idea.found)


def reachable_marks(question: Question, evidence: Evidence) -> list[float]:
    """The marks from crediting no idea, the clearest, the clearest two, and so on."""
    shares = accumulate((idea.share for idea in clearest_first(evidence)), initial=0.0)
    return [on_step(share * question.ideas_total, question.step) for share in shares]


def findings(
    question: Question, evidence: Evidence, label: Label, mark: float, *, is_sure: bool
) -> tuple[Finding, ...]:
    """`mark` is what the ideas earn, before any mistake's cost."""
    if evidence.category in _UNJUDGED and not mark:
        return ()
    credited = clearest_first(evidence)[: _count_credited(question, evidence, mark)]
    rest = [idea for idea in evidence.ideas if idea not in credited]
    worst = max(rest, key=lambda idea: idea.contradicted, default=None)
    needed = _MIN_SURE_WITH_MARK if is_sure else _MIN_SURE_ALONE

    def finding(idea: IdeaEvidence) -> Finding:
        if idea in credited:
            is_backed = idea.found >= needed and (is_sure or bool(idea.spans))
            return Finding(idea.text, Verdict.FOUND, idea.spans, is_backed)
        if label is Label.CONTRADICTORY:
            is_worst = idea is worst and (idea.contradicted > _MIN_FOUND or bool(idea.false_spans))
            is_contradicted = is_worst or idea.contradicted > _MIN_CONTRADICTED
        else:
            enough = _MIN_CONTRADICTED if idea.false_spans else _MIN_PLAINLY_CONTRADICTED
            is_contradicted = mark > 0 and idea.contradicted > enough
        verdict = Verdict.CONTRADICTED if is_contradicted else Verdict.MISSING
        spans = idea.false_spans if is_contradicted else ()
        return Finding(idea.text, verdict, spans, 1 - idea.found >= needed)

    return tuple(map(finding, evidence.ideas))


def false_spans(evidence: Evidence, mark: float, *, is_sure: bool) -> tuple[Span, ...]:
    """In order, and without overlaps. Full marks have none."""
    ideas = [
        idea for idea in evidence.ideas if is_sure or idea.contradicted >= _MIN_PLAINLY_CONTRADICTED
    ]
    merged: list[Span] = []
    for start, end in sorted(span for idea in ideas for span in idea.false_spans):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return tuple(merged) if mark < 1 else ()


def _count_credited(question: Question, evidence: Evidence, mark: float) -> int:
    total = len(evidence.ideas)
    likely = sum(idea.found > _MIN_FOUND for idea in evidence.ideas)
    if question.ideas and evidence.category is Category.ORDINARY:
        reachable = reachable_marks(question, evidence)
        return min(range(total + 1), key=lambda n: (abs(reachable[n] - mark), abs(n - likely)))
    if mark in (0, 1):
        return total * int(mark)
    return max(1, min(likely, total - 1))

"""Findings and feedback. Both are made from the mark, so that neither can disagree with it."""

from collections.abc import Sequence
from itertools import accumulate

from grader.evidence.rules import RuleResult
from grader.evidence.types import Category, Evidence, IdeaEvidence
from grader.scoring.rubric import on_step
from grader.types import Finding, Label, Question, Verdict

_MAX_QUOTE_LENGTH = 120
# The probabilities from which an idea counts as said, and as contradicted.
_MIN_FOUND, _MIN_CONTRADICTED, _MIN_PLAINLY_CONTRADICTED = 0.5, 0.6, 0.85
_NO_CREDIT = {
    Category.BLANK: "No answer was given.",
    Category.NO_ANSWER: "This does not attempt the question. Write down what you do know.",
    Category.PROMPT: "This repeats the question. Add what the question asks you for.",
    Category.SALAD: "This reads as a string of words. "
    "Write a sentence that shows how they connect.",
    Category.HEDGE: "This offers several answers. Choose the one that you think is right.",
    Category.KNOWN_WRONG: "This is a common mistake. Go back to the material and try again.",
}
_UNJUDGED = {
    Category.FOREIGN: "This seems to be in another language, so your teacher will mark it.",
    Category.FAILED: "This could not be marked automatically, so your teacher will mark it.",
}


def clearest_first(evidence: Evidence) -> list[IdeaEvidence]:
    return sorted(evidence.ideas, key=lambda idea: -idea.found)


def reachable_marks(question: Question, evidence: Evidence) -> list[float]:
    """The marks from crediting no idea, the clearest, the clearest two, and so on."""
    shares = accumulate((idea.share for idea in clearest_first(evidence)), initial=0.0)
    return [on_step(share * question.ideas_total, question.step) for share in shares]


def findings(
    question: Question, evidence: Evidence, label: Label, mark: float
) -> tuple[Finding, ...]:
    """`mark` is what the ideas earn, before any mistake's cost."""
    if evidence.category in _UNJUDGED and not mark:
        return ()
    credited = clearest_first(evidence)[: _count_credited(question, evidence, mark)]
    rest = [idea for idea in evidence.ideas if idea not in credited]
    worst = max(rest, key=lambda idea: idea.contradicted, default=None)

    def finding(idea: IdeaEvidence) -> Finding:
        if idea in credited:
            return Finding(idea.text, Verdict.FOUND, idea.spans)
        if label is Label.CONTRADICTORY:
            is_contradicted = idea is worst or idea.contradicted > _MIN_CONTRADICTED
        else:
            # Words that have earned credit are not also called wrong, unless that is plain.
            is_credited = any(idea.spans_against == other.spans for other in credited)
            needed = _MIN_PLAINLY_CONTRADICTED if is_credited else _MIN_CONTRADICTED
            is_contradicted = mark > 0 and idea.contradicted > needed
        if is_contradicted and idea.spans_against:
            return Finding(idea.text, Verdict.CONTRADICTED, idea.spans_against)
        return Finding(idea.text, Verdict.MISSING)

    return tuple(map(finding, evidence.ideas))


def feedback(
    question: Question, answer: str, evidence: Evidence, mark: float, found: Sequence[Finding]
) -> str:
    """It quotes only the student, so it is safe to show while the quiz is open."""
    if mark == 1:
        is_complete = all(finding.verdict is Verdict.FOUND for finding in found)
        return "Correct. " + (
            "Your answer covers what was asked."
            if is_complete
            else "Your answer covers enough for full marks."
        )
    if evidence.wrong_answer is not None and (
        own := question.wrong_answers[evidence.wrong_answer].feedback
    ):
        return own
    if not mark and (fixed := (_NO_CREDIT | _UNJUDGED).get(evidence.category)):
        return fixed

    right, wrong = (_quote(answer, found, each) for each in (Verdict.FOUND, Verdict.CONTRADICTED))
    if not mark:
        opening = "This does not earn credit."
    elif right and right != wrong and right != _shorten(answer):
        opening = f"Partly right: you have credit for “{right}”."
    else:
        opening = "Partly right."
    if evidence.is_inconsistent:
        advice = "One part of your answer seems to contradict another; decide which you mean."
    elif evidence.wrong_answer is not None:
        advice = "One part of your answer is a common mistake."
    elif evidence.rule_result >= RuleResult.FLAWED:
        advice = "Check the exact numbers, units, symbols and terms that you used."
    elif wrong:
        advice = f"Look again at “{wrong}”, which conflicts with what was expected."
    elif mark:
        advice = "Something is still missing: check that you have answered every part in full."
    else:
        advice = (
            "The main point is missing: read the question again and say exactly what it asks for."
        )
    return f"{opening} {advice}"


def _count_credited(question: Question, evidence: Evidence, mark: float) -> int:
    total = len(evidence.ideas)
    likely = sum(idea.found > _MIN_FOUND for idea in evidence.ideas)
    if question.ideas and evidence.category is Category.ORDINARY:
        reachable = reachable_marks(question, evidence)
        return min(range(total + 1), key=lambda n: (abs(reachable[n] - mark), abs(n - likely)))
    if mark in (0, 1):
        return total * int(mark)
    return max(1, min(likely, total - 1))


def _quote(answer: str, found: Sequence[Finding], verdict: Verdict) -> str:
    spans = [span for finding in found if finding.verdict is verdict for span in finding.spans]
    return _shorten(answer[slice(*spans[0])]) if spans else ""


def _shorten(text: str) -> str:
    text = " ".join(text.split()).rstrip(".")
    return text if len(text) <= _MAX_QUOTE_LENGTH else f"{text[:_MAX_QUOTE_LENGTH].rstrip()}…"

"""Decides each answer's mark, and how sure it is."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol

from grader.evidence.rules import RuleResult
from grader.evidence.types import Category, Evidence
from grader.scoring import curves, explanation
from grader.scoring.curves import CURVE_LENGTH, DEFAULT_STEP, Array
from grader.scoring.head import Head
from grader.scoring.learning import WRONG_LABELS, Correction, TrainingExample, learn, question_key
from grader.scoring.prediction import predict
from grader.types import Assessment, Label, MarkedAnswer, Opinion, Question, Reason

# The confidence below which an answer is flagged: with no marks on its question, and with many.
# Chosen on held-out training questions, so that under a tenth of unflagged marks are blunders.
_MIN_CONFIDENCE_COLD, _MIN_CONFIDENCE_WARM = 0.88, 0.7
# For answers that rules decide: the label, the confidence, and why a person should look.
_RULED: dict[Category, tuple[Label, float, Reason | None]] = {
    Category.BLANK: (Label.NON_DOMAIN, 1.0, None),
    Category.NO_ANSWER: (Label.NON_DOMAIN, 0.99, None),
    Category.REFERENCE: (Label.CORRECT, 0.99, None),
    Category.PROMPT: (Label.IRRELEVANT, 0.9, None),
    Category.KNOWN_WRONG: (Label.CONTRADICTORY, 0.9, None),
    # Of the real training answers that trip these two guards, most were honest.
    Category.SALAD: (Label.IRRELEVANT, 0.3, Reason.SUSPECTED_TRICK),
    Category.HEDGE: (Label.IRRELEVANT, 0.3, Reason.SUSPECTED_TRICK),
    Category.FOREIGN: (Label.NON_DOMAIN, 0.0, Reason.OTHER_LANGUAGE),
    Category.FAILED: (Label.NON_DOMAIN, 0.0, Reason.ERROR),
}
# After this many marks on a question, its strictness setting counts for half.
_STRICTNESS_HALF_LIFE = 3
# So many marks show how a question is marked.
_MIN_MARKS_TO_KNOW = 10
# The most confidence that a mark can have when a rule doubts it.
_MAX_CONFIDENCE_IN_DOUBT = 0.5
_MAX_CONFIDENCE, _MAX_MARK_OFF_TOPIC = 0.99, 0.5


class Fitted(Protocol):
    version: str
    head: Head
    correction: Correction
    steps: dict[str, float]


class Scorer:
    """One question, under one model and one set of teacher's marks."""

    def __init__(
        self,
        model: Fitted,
        question: Question,
        marks: Sequence[MarkedAnswer],
        evidence: Sequence[Evidence],
    ) -> None:
        self.model, self.question, self.key = model, question, question_key(question)
        self.keys = {each: question_key(each) for each in {question, *(m.question for m in marks)}}
        pairs = list(zip(marks, evidence, strict=True))
        own = [(marked, each) for marked, each in pairs if self.keys[marked.question] == self.key]
        self.identical = {text_key(marked.answer): marked for marked, _ in own}
        self.alike: dict[str, list[float]] = defaultdict(list)
        for marked, each in own:
            if each.bare_words and marked is self.identical[text_key(marked.answer)]:
                self.alike[each.bare_words].append(marked.mark)
        # One mark on a group of wordings is one piece of evidence.
        pairs = list({(m.question, m.mark, e.group): (m, e) for m, e in pairs}.values())
        own = [(marked, each) for marked, each in pairs if self.keys[marked.question] == self.key]
        self.step = question.step or self._step([m.mark for m, _ in own], [m.mark for m in marks])
        self.strictness = question.strictness / (1 + len(own) / _STRICTNESS_HALF_LIFE)
        known = len(own) + _MIN_MARKS_TO_KNOW * (self.key in model.correction.questions)
        margin = (_MIN_CONFIDENCE_COLD - _MIN_CONFIDENCE_WARM) * 2 / (2 + known)
        self.min_confidence = _MIN_CONFIDENCE_WARM + margin
        examples = [
            TrainingExample(marked, each, self._prediction(marked.question, each))
            for marked, each in pairs
            if each.can_teach
        ]
        self.correction = learn(model.head.reader, examples, only=self.key)
        self.has_marked_the_key = any(each.is_exact_key for _, each in own)

    def assess(self, answer: str, evidence: Evidence, opinion: Opinion | None = None) -> Assessment:
        marked = self.identical.get(text_key(answer)) if isinstance(answer, str) else None
        if marked:
            mark = expected = marked.mark
            label = marked.label or self._label(mark, evidence)
            confidence, reasons = 1.0, []
        elif evidence.category in _RULED:
            label, confidence, reason = _RULED[evidence.category]
            mark = expected = float(label is Label.CORRECT)
            reasons = [reason] if reason else []
            if evidence.blocks:  # The rule may have misfired on an honest answer.
                expected = (1 - confidence) * self._judge(evidence)[1]
        else:
            mark, expected, confidence = self._judge(evidence)
            label = self._label(mark, evidence)
            reasons = [Reason.UNSURE] if confidence < self.min_confidence else []
        if not marked and not reasons:
            backed = self._confidence_beside_like_answers(evidence, mark)
            confidence = min(confidence, backed)
            reasons = [Reason.UNSURE] if backed < self.min_confidence else []
        if evidence.has_note and not marked and Reason.SUSPECTED_TRICK not in reasons:
            reasons.append(Reason.SUSPECTED_TRICK)
        findings = explanation.findings(self.question, evidence, label, mark, self.question.step)
        return Assessment(
            label=label,
            mark=mark,
            expected_mark=round(expected, 6),
            confidence=round(confidence, 6),
            reasons=tuple(reasons),
            findings=findings,
            feedback=explanation.feedback(self.question, answer, evidence, mark, findings),
            model_version=self.model.version,
        )

    def _judge(self, evidence: Evidence) -> tuple[float, float, float]:
        curve = self._curve(self._corrected(evidence))
        choices = curves.steps(self.step)
        if self.question.ideas:
            choices = sorted(set(explanation.reachable_marks(evidence, self.question.step)))
        if evidence.rule_result >= RuleResult.INCOMPLETE or evidence.is_mixed:
            choices = choices[:-1]
        if evidence.rule_result is RuleResult.OFF_TOPIC:  # However lenient the teacher has been.
            choices = [choice for choice in choices if choice <= _MAX_MARK_OFF_TOPIC]
        if self.question.ideas and not self.question.step:
            mark = curves.nearest_mark(curve, choices)
        else:
            mark = curves.best_mark(curve, choices, by_ideas=bool(self.question.ideas))
        confidence = min(_MAX_CONFIDENCE, float(curves.probability_near(curve, mark)))
        if evidence.rule_result in (RuleResult.DOUBTFUL, RuleResult.OFF_TOPIC) or evidence.is_mixed:
            confidence = min(confidence, _MAX_CONFIDENCE_IN_DOUBT)
        return mark, float(curve.mean()), confidence

    def _confidence_beside_like_answers(self, evidence: Evidence, mark: float) -> float:
        """What sets an answer apart from a marked one may be the point, so likeness is no proof."""
        alike = self.alike.get(evidence.bare_words)
        if not alike or evidence.is_verbatim:
            return 1.0
        if any(abs(other - mark) > self.step / 2 for other in alike):
            return _MAX_CONFIDENCE_IN_DOUBT
        if evidence.category is not Category.ORDINARY:
            return 1.0
        unaided = self._curve(self._prediction(self.question, evidence))
        return float(curves.probability_near(unaided, mark))

    def _curve(self, prediction: Array) -> Array:
        curve = curves.make_monotonic(prediction[:CURVE_LENGTH])
        return curves.with_strictness(curve, self.strictness)

    def _prediction(self, question: Question, evidence: Evidence) -> Array:
        prediction = predict(self.model.head, question, evidence)
        return self.model.correction.apply(self.keys[question], evidence, prediction)

    def _corrected(self, evidence: Evidence) -> Array:
        prediction = self._prediction(self.question, evidence)
        # Marks on near misses, which have much the same features, say nothing of the exact term.
        if evidence.is_exact_key and not self.has_marked_the_key:
            return prediction
        return self.correction.apply(self.key, evidence, prediction)

    def _label(self, mark: float, evidence: Evidence) -> Label:
        if mark:
            return Label.CORRECT if mark == 1 else Label.PARTIALLY_CORRECT
        if evidence.category is Category.ORDINARY:
            return WRONG_LABELS[int(self._corrected(evidence)[CURVE_LENGTH:].argmax())]
        label = _RULED[evidence.category][0]
        return Label.IRRELEVANT if label is Label.CORRECT else label

    def _step(self, own: list[float], course: list[float]) -> float:
        """Halves, unless the teacher marks more finely: on this question, or as a habit."""
        finest = [curves.step_of(own) or 0.1, self.model.steps.get(self.key, DEFAULT_STEP)]
        if finest[0] == DEFAULT_STEP and len(own) < _MIN_MARKS_TO_KNOW:
            finest.append(curves.step_of(course, share=0.9) or DEFAULT_STEP)
            if self.key not in self.model.steps:
                finest.append(self.model.steps.get("course", DEFAULT_STEP))
        return min(finest)


def text_key(answer: str) -> str:
    """The same for texts that a reader could not tell apart."""
    return unicodedata.normalize("NFC", answer).replace("\r\n", "\n").strip()

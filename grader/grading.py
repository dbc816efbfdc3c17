"""The grader's front door."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from grader import explanation
from grader import marks as curves
from grader.beliefs import first_belief
from grader.checks import Check
from grader.encoder import Vectors
from grader.evidence import Evidence, Kind
from grader.learning import WRONG_LABELS, Lesson, learn, question_key
from grader.marks import CURVE_LENGTH, DEFAULT_STEP, Array
from grader.model import Model
from grader.store import EvidenceStore, check_question
from grader.types import Assessment, Cache, Label, MarkedAnswer, Question, Reason

# The confidence below which an answer is flagged: with no marks on its question, and with many.
# Chosen on held-out training questions, so that under a tenth of unflagged marks are blunders.
_SURE_AT_FIRST, _SURE_AT_LAST = 0.88, 0.7
# For answers that rules decide: the label, the confidence, and why a person should look.
_RULED: dict[Kind, tuple[Label, float, Reason | None]] = {
    Kind.BLANK: (Label.NON_DOMAIN, 1.0, None),
    Kind.NO_ANSWER: (Label.NON_DOMAIN, 0.99, None),
    Kind.REFERENCE: (Label.CORRECT, 0.99, None),
    Kind.PROMPT: (Label.IRRELEVANT, 0.9, None),
    Kind.KNOWN_WRONG: (Label.CONTRADICTORY, 0.9, None),
    # Of the real training answers that trip these two guards, most were honest.
    Kind.SALAD: (Label.IRRELEVANT, 0.3, Reason.SUSPECTED_TRICK),
    Kind.HEDGE: (Label.IRRELEVANT, 0.3, Reason.SUSPECTED_TRICK),
    Kind.FOREIGN: (Label.NON_DOMAIN, 0.0, Reason.OTHER_LANGUAGE),
    Kind.FAILED: (Label.NON_DOMAIN, 0.0, Reason.ERROR),
}
# After this many marks on a question, its strictness setting counts for half.
_STRICTNESS_FADES = 3
# So many marks show how a question is marked.
_ENOUGH_MARKS = 10
# The most confidence that a mark can have when a rule doubts it.
_IN_DOUBT = 0.5


class Grader:
    """Marks answers. Cheap to make, as all graders share the encoders. Use one in each thread."""

    def __init__(self, model: Model | None = None, cache: Cache | None = None) -> None:
        self.model = model or Model.base()
        self._store = EvidenceStore(cache, tuned=self.model.tuned)

    def assess(
        self, question: Question, answers: Sequence[str], marks: Sequence[MarkedAnswer] = ()
    ) -> list[Assessment]:
        """One assessment for each answer. `marks` are the teacher's, oldest first."""
        marking = _Marking(self.model, question, marks, self._marked_evidence(marks))
        return list(map(marking.assess, answers, self._evidence(question, answers)))

    def worth_marking(
        self, question: Question, answers: Sequence[str], marks: Sequence[MarkedAnswer] = ()
    ) -> list[float]:
        """From 0 to 1: high where the grader is unsure and many unmarked answers are alike."""
        assessments = self.assess(question, answers, marks)
        doubt = np.array([1 - assessment.confidence for assessment in assessments])
        evidence = self._evidence(question, answers)
        rows = [row for row, each in enumerate(evidence) if each.blocks and doubt[row]]
        if rows:
            key = question_key(question)
            own = self._marked_evidence([m for m in marks if question_key(m.question) == key])
            open_ = np.array([evidence[row].blocks["meaning"] for row in rows], np.float32)
            done = [each.blocks["meaning"] for each in own if each.blocks]
            sample = slice(None, None, 1 + len(rows) // 1000)
            reach = _likeness(open_, open_[sample]) @ doubt[rows][sample]
            covered = _likeness(open_, np.array(done, np.float32)).max(axis=1) if done else 0
            doubt[rows] *= (0.5 + 0.5 * reach / reach.max()) * (1 - 0.7 * covered)
        return doubt.tolist()

    def group(self, question: Question, answers: Sequence[str]) -> list[int]:
        """A number for each answer, shared by those whose differences should not change a mark."""
        numbers: dict[object, int] = {}
        return [
            numbers.setdefault(row if each.kind is Kind.FAILED else _group_key(each), len(numbers))
            for row, each in enumerate(self._evidence(question, answers))
        ]

    def _evidence(self, question: Question, answers: Sequence[str]) -> list[Evidence]:
        return self._store.evidence([(question, answer) for answer in answers])

    def _marked_evidence(self, marks: Sequence[MarkedAnswer]) -> list[Evidence]:
        check_marks(marks)
        return self._store.evidence([(marked.question, marked.answer) for marked in marks])


def check_marks(marks: Sequence[MarkedAnswer]) -> None:
    for marked in marks:
        if not 0 <= marked.mark <= 1:
            raise ValueError(f"A mark is a share of the points, from 0 to 1, not {marked.mark}.")


class _Marking:
    """One question, under one model and one set of teacher's marks."""

    def __init__(
        self,
        model: Model,
        question: Question,
        marks: Sequence[MarkedAnswer],
        evidence: Sequence[Evidence],
    ) -> None:
        check_question(question)
        self.model, self.question, self.key = model, question, question_key(question)
        self.keys = {each: question_key(each) for each in {question, *(m.question for m in marks)}}
        pairs = list(zip(marks, evidence, strict=True))
        own = [(marked, each) for marked, each in pairs if self.keys[marked.question] == self.key]
        self.identical = {_text_key(marked.answer): marked for marked, _ in own}
        self.alike: dict[str, list[float]] = defaultdict(list)
        for marked, each in own:
            if each.bare_words and marked is self.identical[_text_key(marked.answer)]:
                self.alike[each.bare_words].append(marked.mark)
        # One mark on a group of wordings is one piece of evidence.
        pairs = list({(m.question, m.mark, _group_key(e)): (m, e) for m, e in pairs}.values())
        own = [(marked, each) for marked, each in pairs if self.keys[marked.question] == self.key]
        self.step = question.step or self._step([m.mark for m, _ in own], [m.mark for m in marks])
        self.strictness = question.strictness * _STRICTNESS_FADES / (_STRICTNESS_FADES + len(own))
        known = len(own) + _ENOUGH_MARKS * (self.key in model.correction.questions)
        self.sure_enough = _SURE_AT_LAST + (_SURE_AT_FIRST - _SURE_AT_LAST) * 2 / (2 + known)
        lessons = [
            Lesson(marked, each, self._belief(marked.question, each))
            for marked, each in pairs
            if each.can_teach
        ]
        self.correction = learn(lessons, only=self.key)
        self.has_marked_the_key = any(each.is_exact_key for _, each in own)

    def assess(self, answer: str, evidence: Evidence) -> Assessment:
        marked = self.identical.get(_text_key(answer)) if isinstance(answer, str) else None
        if marked:
            mark = expected = marked.mark
            label = marked.label or self._label(mark, evidence)
            confidence, reasons = 1.0, []
        elif evidence.kind in _RULED:
            label, confidence, reason = _RULED[evidence.kind]
            mark = expected = float(label is Label.CORRECT)
            reasons = [reason] if reason else []
            if evidence.blocks:  # The rule may have misfired on an honest answer.
                expected = (1 - confidence) * self._judge(evidence)[1]
        else:
            mark, expected, confidence = self._judge(evidence)
            label = self._label(mark, evidence)
            reasons = [Reason.UNSURE] if confidence < self.sure_enough else []
        if not marked and not reasons:
            backed = self._confidence_beside_like_answers(evidence, mark)
            confidence = min(confidence, backed)
            reasons = [Reason.UNSURE] if backed < self.sure_enough else []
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
        if evidence.check >= Check.INCOMPLETE or evidence.is_mixed:
            choices = choices[:-1]
        if evidence.check is Check.OFF_TOPIC:  # However lenient the teacher has been.
            choices = [choice for choice in choices if choice <= 0.5]
        if self.question.ideas and not self.question.step:
            mark = curves.nearest_mark(curve, choices)
        else:
            mark = curves.best_mark(curve, choices, by_ideas=bool(self.question.ideas))
        confidence = min(0.99, float(curves.chance_of_being_near(curve, mark)))
        if evidence.check in (Check.DOUBTFUL, Check.OFF_TOPIC) or evidence.is_mixed:
            confidence = min(confidence, _IN_DOUBT)
        return mark, float(curve.mean()), confidence

    def _confidence_beside_like_answers(self, evidence: Evidence, mark: float) -> float:
        """What sets an answer apart from a marked one may be the point, so likeness is no proof."""
        alike = self.alike.get(evidence.bare_words)
        if not alike or evidence.is_verbatim:
            return 1.0
        if any(abs(other - mark) > self.step / 2 for other in alike):
            return _IN_DOUBT
        if evidence.kind is not Kind.ORDINARY:
            return 1.0
        unaided = self._curve(self._belief(self.question, evidence))
        return float(curves.chance_of_being_near(unaided, mark))

    def _curve(self, belief: Array) -> Array:
        return curves.with_strictness(curves.mended(belief[:CURVE_LENGTH]), self.strictness)

    def _belief(self, question: Question, evidence: Evidence) -> Array:
        belief = first_belief(self.model.head, question, evidence)
        return self.model.correction.apply(self.keys[question], evidence, belief)

    def _corrected(self, evidence: Evidence) -> Array:
        belief = self._belief(self.question, evidence)
        # Marks on near misses, which have much the same features, say nothing of the exact term.
        if evidence.is_exact_key and not self.has_marked_the_key:
            return belief
        return self.correction.apply(self.key, evidence, belief)

    def _label(self, mark: float, evidence: Evidence) -> Label:
        if mark:
            return Label.CORRECT if mark == 1 else Label.PARTIALLY_CORRECT
        if evidence.kind is Kind.ORDINARY:
            return WRONG_LABELS[int(self._corrected(evidence)[CURVE_LENGTH:].argmax())]
        return Label.IRRELEVANT if evidence.kind is Kind.REFERENCE else _RULED[evidence.kind][0]

    def _step(self, own: list[float], course: list[float]) -> float:
        """Halves, unless the teacher marks more finely: on this question, or as a habit."""
        finest = [curves.step_of(own) or 0.1, self.model.steps.get(self.key, DEFAULT_STEP)]
        if finest[0] == DEFAULT_STEP and len(own) < _ENOUGH_MARKS:
            finest.append(curves.step_of(course, share=0.9) or DEFAULT_STEP)
            if self.key not in self.model.steps:
                finest.append(self.model.steps.get("course", DEFAULT_STEP))
        return min(finest)


def _text_key(answer: str) -> str:
    """The same for texts that a reader could not tell apart."""
    return unicodedata.normalize("NFC", answer).replace("\r\n", "\n").strip()


def _group_key(evidence: Evidence) -> object:
    return evidence.gist, evidence.kind, evidence.differs_in_form, evidence.has_note


def _likeness(vectors: Vectors, others: Vectors) -> Vectors:
    return np.exp(8 * (np.minimum(vectors @ others.T, 1) - 1))

"""Decides each answer's mark, and how sure it is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from grader.evidence.rules import RuleResult
from grader.evidence.types import Category, Evidence
from grader.remarks import in_english
from grader.scoring import curves, explanation
from grader.scoring.curves import CURVE_LENGTH, DEFAULT_STEP, Array
from grader.scoring.head import Head
from grader.scoring.learning import WRONG_LABELS, Correction, TrainingExample, learn, question_key
from grader.scoring.opinions import Records, TrustLearner, can_be_swayed, with_verdicts
from grader.scoring.prediction import predict
from grader.scoring.remarking import Remarker
from grader.scoring.rubric import after_mistakes
from grader.scoring.ticks import TickCorrection, before_mistakes, mistakes_ticked, with_ticks
from grader.scoring.trust import TrackRecord
from grader.text.canonical import identity_key
from grader.types import (
    UNJUDGED_REASONS,
    Assessment,
    Label,
    MarkedAnswer,
    Opinion,
    Question,
    Reason,
)

# The confidence that a mark needs where a second reader has moved it, or disagrees.
_MIN_CONFIDENCE_IN_DISPUTE = 0.88
# Marks may lift an answer this far on their own. Two marks within `_ALIKE` are much the same.
_MAX_UNBACKED_LIFT, _ALIKE = 0.6, 0.1
_MIN_MARKS_TO_BACK = 3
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
# A confidence of 1 is kept for a teacher's own marks, and for blanks.
_MAX_CONFIDENCE = 0.99
_MAX_MARK_OFF_TOPIC = 0.5
# How often a mistake that the grader ticks is not there.
_MISTAKE_DOUBT = 0.3
_MIN_ERROR = 0.001
# A question may be one that the reader misunderstands. Its errors then have about this size,
# however sure it is, and the probability of that falls as this power of the number of marks.
_ERROR_IF_MISREAD, _MISREAD_DECAY = 0.35, 1.3
# No opinion has any bearing on these.
_CERTAIN = (Category.BLANK, Category.NO_ANSWER, Category.REFERENCE)
# Two marks that are further apart than this disagree.
_MIN_DISAGREEMENT = 0.4
# Credit that rests on an opinion is flagged unless the local reader finds it more likely than not.
_MIN_BACKING = 0.5
# It is also flagged if the answer is this likely to be off the subject.
_MAX_OFF_TOPIC = 0.5


_Pair = tuple[MarkedAnswer, Evidence]


class Fitted(Protocol):
    """What is used of a `Model`, which is in a layer above this one."""

    head: Head
    correction: Correction
    steps: dict[str, float]
    track_record: TrackRecord


@dataclass(frozen=True)
class _Decision:
    label: Label
    mark: float
    expected: float
    confidence: float
    error: float
    reasons: tuple[Reason, ...] = ()

    def flagged(self, reason: Reason) -> "_Decision":
        return replace(self, reasons=tuple(dict.fromkeys((*self.reasons, reason))))

    def in_doubt(self, reason: Reason) -> "_Decision":
        confidence = min(self.confidence, _MAX_CONFIDENCE_IN_DOUBT)
        return replace(self.flagged(reason), confidence=confidence)


class Scorer:
    """One question, under one model and one set of teacher's marks."""

    def __init__(
        self,
        model: Fitted,
        question: Question,
        marks: Sequence[MarkedAnswer],
        evidence: Sequence[Evidence],
        records: Records | None = None,
        *,
        version: str,
    ) -> None:
        """`records` is a memo that the scorers of one model may share."""
        self.model, self.question, self.version = model, question, version
        self.key = question_key(question)
        self._keys = {each: question_key(each) for each in {question, *(m.question for m in marks)}}
        pairs = list(zip(marks, evidence, strict=True))
        self._identical = {identity_key(marked.answer): marked for marked, _ in self._own(pairs)}
        # The marks on answers that differ only in spelling, case, accents or symbols.
        self._alike: dict[str, list[float]] = defaultdict(list)
        for marked, each in self._own(pairs):
            if each.bare_words and marked is self._identical[identity_key(marked.answer)]:
                self._alike[each.bare_words].append(marked.mark)

        # One mark on a group of wordings is one piece of evidence.
        pairs = list({(m.question, m.mark, e.group): (m, e) for m, e in pairs}.values())
        own = self._own(pairs)
        self.step = question.step or self._step([m.mark for m, _ in own], [m.mark for m in marks])
        self.strictness = question.strictness / (1 + len(own) / _STRICTNESS_HALF_LIFE)
        self._has_marked_exact_key = any(each.is_exact_key for _, each in own)
        known = len(own) + _MIN_MARKS_TO_KNOW * (self.key in model.correction.questions)
        cold, warm = model.head.reader.min_confidence
        self.min_confidence = warm + (cold - warm) * 2 / (2 + known)
        self._misread_probability = (1 + known) ** -_MISREAD_DECAY

        self.ticks = TickCorrection(question, own)
        pairs = [
            (before_mistakes(m), self.ticks.apply(e)[0] if self._is_own(m) else e) for m, e in pairs
        ]
        examples = [
            TrainingExample(marked, each, self._prediction(marked.question, each))
            for marked, each in pairs
            if each.can_teach
        ]
        self.correction = learn(model.head.reader, examples, only=self.key)
        # The marks, each with what the reader made of its answer unaided.
        self._lifts = [(e.marked.mark, e.prediction[:CURVE_LENGTH].mean()) for e in examples]
        self._trust = TrustLearner(model.head, model.track_record, self.key, pairs, records).trust
        # The answer in hand, with its predictions before and after the teacher's marks.
        self._predicted: tuple[Evidence, Array, Array] | None = None

    def assess(self, answer: str, evidence: Evidence, opinion: Opinion | None = None) -> Assessment:
        marked = self._identical.get(identity_key(answer)) if isinstance(answer, str) else None
        evidence, mistakes = self.ticks.apply(evidence)
        local_mark, explained = None, evidence
        if marked:
            label = marked.label or self._label(marked.mark, evidence)
            decision, credit = _Decision(label, marked.mark, marked.mark, 1.0, 0.0), marked.mark
            # A course's word vectors change the strictness for one answer, and no tick with it.
            asked = replace(marked.question, strictness=self.question.strictness)
            if marked.ticks and asked == self.question:
                explained, mistakes = with_ticks(evidence, marked), mistakes_ticked(marked)
                credit = before_mistakes(marked).mark
        else:
            decision = self._decide(evidence)
            if opinion and UNJUDGED_REASONS.isdisjoint(decision.reasons):
                local_mark = decision.mark
                decision, explained = self._with_opinion(decision, answer, evidence, opinion)
            credit = decision.mark
            decision = self._after_mistakes(decision, mistakes, evidence)
            decision = self._with_last_doubts(decision, evidence)
        label, mark = decision.label, decision.mark
        is_sure = not decision.reasons
        assessment = Assessment(
            label=label,
            mark=mark,
            expected_mark=round(decision.expected, 6),
            confidence=round(decision.confidence, 6),
            reasons=decision.reasons,
            findings=explanation.findings(self.question, explained, label, credit, is_sure=is_sure),
            feedback="",
            model_version=self.version,
            local_mark=local_mark,
            expected_error=self._expected_error(decision, evidence),
            mistakes=mistakes,
            false_spans=explanation.false_spans(explained, mark, is_sure=is_sure),
        )
        remarks = Remarker(self.question, answer, explained, assessment).remarks()
        return replace(assessment, remarks=remarks, feedback=in_english(remarks))

    def is_seconded(self, assessment: Assessment, opinion: Opinion | None) -> bool:
        """Whether a second reader that is worth heeding gave much the same mark."""
        if opinion is None or assessment.local_mark is None:
            return False
        agrees = abs(opinion.mark - assessment.mark) <= _MIN_DISAGREEMENT
        return agrees and self._trust(opinion.reader).heeds(opinion.mark)

    def _is_own(self, marked: MarkedAnswer) -> bool:
        return self._keys[marked.question] == self.key

    def _own(self, pairs: list[_Pair]) -> list[_Pair]:
        return [(marked, each) for marked, each in pairs if self._is_own(marked)]

    def _expected_error(self, decision: _Decision, evidence: Evidence) -> float:
        if decision.confidence == 1:
            return 0.0
        error = max(decision.error, _MIN_ERROR)
        if evidence.category is not Category.NO_ANSWER:
            error += self._misread_probability * max(_ERROR_IF_MISREAD - error, 0)
        return round(error, 3)

    def _decide(self, evidence: Evidence) -> _Decision:
        """By the local reader alone."""
        if evidence.category not in _RULED:
            return self._judge(evidence)
        label, confidence, reason = _RULED[evidence.category]
        mark = expected = float(label is Label.CORRECT)
        if evidence.blocks:  # The rule may have misfired on an honest answer.
            expected = (1 - confidence) * self._judge(evidence).expected
        error = max(abs(expected - mark), (1 - confidence) / 2)
        return _Decision(label, mark, expected, confidence, error, (reason,) if reason else ())

    def _after_mistakes(
        self, decision: _Decision, mistakes: Sequence[int], evidence: Evidence
    ) -> _Decision:
        """The decision once its known mistakes have cost what the rubric says."""
        made = [self.question.wrong_answers[at] for at in mistakes]
        mark = after_mistakes(decision.mark, made, self.question.step)
        if not (cost := decision.mark - mark):
            return decision
        expected, error = max(decision.expected - cost, 0), decision.error + _MISTAKE_DOUBT * cost
        label = self._label(mark, evidence)
        return replace(decision, label=label, mark=mark, expected=expected, error=error)

    def _judge(self, evidence: Evidence) -> _Decision:
        curve = self._curve(self._corrected(evidence))
        choices = self._choices(evidence)
        if evidence.rule_result >= RuleResult.INCOMPLETE or self._is_short_of_full(evidence):
            choices = choices[:-1]
        if evidence.rule_result is RuleResult.OFF_TOPIC:  # However lenient the teacher has been.
            choices = [choice for choice in choices if choice <= _MAX_MARK_OFF_TOPIC]
        decision = self._choose(curve, choices, evidence)
        if evidence.is_doubtful or self._is_unbacked(decision, evidence):
            return decision.in_doubt(Reason.UNSURE)
        return decision

    def _is_short_of_full(self, evidence: Evidence) -> bool:
        """A mistake with a cost of its own is not paid for twice."""
        at = evidence.wrong_answer
        is_unpriced = at is not None and not self.question.wrong_answers[at].lowers_marks
        return evidence.is_inconsistent or is_unpriced

    def _is_unbacked(self, decision: _Decision, evidence: Evidence) -> bool:
        """Whether leniency alone lifts it, though few that read as poorly were so credited."""
        if not self._lifts or not self.model.head.reader.corrects_odds:
            return False
        unaided = self._predictions(evidence)[0][:CURVE_LENGTH].mean()
        if decision.mark - unaided <= _MAX_UNBACKED_LIFT:
            return False
        backing = sum(
            mark >= decision.mark - _ALIKE and other <= unaided + _ALIKE
            for mark, other in self._lifts
        )
        return backing < _MIN_MARKS_TO_BACK

    def _with_opinion(
        self, local: _Decision, answer: str, evidence: Evidence, opinion: Opinion
    ) -> tuple[_Decision, Evidence]:
        """The decision of both readers, and the evidence to explain it with."""
        trust = self._trust(opinion.reader)
        if evidence.category in _CERTAIN or not trust.heeds(opinion.mark):
            return local, evidence
        disagree = abs(opinion.mark - local.mark) > _MIN_DISAGREEMENT
        if not can_be_swayed(evidence):
            return local.in_doubt(Reason.READERS_DISAGREE) if disagree else local, evidence

        alone = self._curve(self._corrected(evidence))
        evidence = with_verdicts(evidence, answer, opinion)
        choices = self._choices(evidence)[: -1 if self._is_short_of_full(evidence) else None]
        both = self._choose(trust.combine(alone, opinion.mark), choices, evidence)
        if local.mark and not both.mark and all(i.contradicted <= 0.5 for i in evidence.ideas):
            # The local reader saw no fault, so its guess at which kind of fault means nothing.
            both = replace(both, label=Label.IRRELEVANT)
        is_lifted = both.mark > local.mark
        is_moved = abs(both.mark - local.mark) > _MIN_DISAGREEMENT
        # An answer may fool the second reader in ways that the teacher's marks have not shown.
        rests_on_opinion = is_lifted or (both.mark > 0 and bool(local.reasons))
        is_unbacked = (is_lifted and evidence.rule_result >= RuleResult.DOUBTFUL) or (
            rests_on_opinion and not self._backs(evidence, alone, both.mark)
        )
        # What a rule doubts is whether there should be any credit.
        is_doubted = both.mark > 0 and evidence.is_doubtful
        reason = Reason.READERS_DISAGREE if disagree else Reason.UNSURE
        both = replace(both, reasons=())
        if is_unbacked or is_doubted:
            return both.in_doubt(reason), evidence
        needed = _MIN_CONFIDENCE_IN_DISPUTE if disagree or is_moved else self.min_confidence
        return replace(both, reasons=(reason,) if both.confidence < needed else ()), evidence

    def _backs(self, evidence: Evidence, curve: Array, mark: float) -> bool:
        """Whether the local reader finds this credit plausible, and the answer on the subject."""
        # Before any correction, as a lenient teacher's marks lift every answer.
        *_, irrelevant, non_domain = predict(self.model.head, self.question, evidence)
        is_on_topic = irrelevant + non_domain < _MAX_OFF_TOPIC
        return bool(is_on_topic and curves.probability_near(curve, mark) >= _MIN_BACKING)

    def _choices(self, evidence: Evidence) -> list[float]:
        if self.question.ideas:
            return sorted(set(explanation.reachable_marks(self.question, evidence)))
        return curves.steps(self.step)

    def _choose(self, curve: Array, choices: list[float], evidence: Evidence) -> _Decision:
        if self.question.ideas and not self.question.step:
            mark = curves.nearest_mark(curve, choices)
        else:
            mark = curves.best_mark(curve, choices, by_ideas=bool(self.question.ideas))
        confidence = min(_MAX_CONFIDENCE, float(curves.probability_near(curve, mark)))
        reasons = (Reason.UNSURE,) if confidence < self.min_confidence else ()
        label = self._label(mark, evidence)
        error = float(curves.expected_error(curve, mark))
        return _Decision(label, mark, float(curve.mean()), confidence, error, reasons)

    def _with_last_doubts(self, decision: _Decision, evidence: Evidence) -> _Decision:
        if not decision.reasons:
            backed = self._confidence_beside_like_answers(evidence, decision.mark)
            reasons = (Reason.UNSURE,) if backed < self.min_confidence else ()
            confidence = min(decision.confidence, backed)
            decision = replace(decision, confidence=confidence, reasons=reasons)
        return decision.flagged(Reason.SUSPECTED_TRICK) if evidence.has_note else decision

    def _confidence_beside_like_answers(self, evidence: Evidence, mark: float) -> float:
        """What sets an answer apart from a marked one may be the point, so likeness is no proof."""
        alike = self._alike.get(evidence.bare_words)
        if not alike or evidence.is_verbatim:
            return 1.0
        if any(abs(other - mark) > self.step / 2 for other in alike):
            return _MAX_CONFIDENCE_IN_DOUBT
        if evidence.category is not Category.ORDINARY:
            return 1.0
        unaided = self._curve(self._predictions(evidence)[0])
        return float(curves.probability_near(unaided, mark))

    def _curve(self, prediction: Array) -> Array:
        curve = curves.make_monotonic(prediction[:CURVE_LENGTH])
        return curves.with_strictness(curve, self.strictness)

    def _prediction(self, question: Question, evidence: Evidence) -> Array:
        prediction = predict(self.model.head, question, evidence)
        return self.model.correction.apply(self._keys[question], evidence, prediction)

    def _corrected(self, evidence: Evidence) -> Array:
        return self._predictions(evidence)[1]

    def _predictions(self, evidence: Evidence) -> tuple[Array, Array]:
        if not (self._predicted and self._predicted[0] is evidence):
            unaided = corrected = self._prediction(self.question, evidence)
            # Marks on near misses, with much the same features, say nothing of the exact term.
            if self._has_marked_exact_key or not evidence.is_exact_key:
                corrected = self.correction.apply(self.key, evidence, unaided)
            self._predicted = evidence, unaided, corrected
        return self._predicted[1:]

    def _label(self, mark: float, evidence: Evidence) -> Label:
        if mark:
            return Label.CORRECT if mark == 1 else Label.PARTIALLY_CORRECT
        if evidence.category is Category.ORDINARY:
            return WRONG_LABELS[int(self._corrected(evidence)[CURVE_LENGTH:].argmax())]
        label = _RULED[evidence.category][0]
        return Label.IRRELEVANT if label is Label.CORRECT else label

    def _step(self, own: list[float], course: list[float]) -> float:
        """Halves, unless the teacher marks more finely: on this question, or as a habit."""
        finest = [curves.question_step(own), self.model.steps.get(self.key, DEFAULT_STEP)]
        if finest[0] == DEFAULT_STEP and len(own) < _MIN_MARKS_TO_KNOW:
            finest.append(curves.course_step(course))
            if self.key not in self.model.steps:
                finest.append(self.model.steps.get("course", DEFAULT_STEP))
        return min(finest)

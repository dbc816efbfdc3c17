"""What a second reader's opinions may touch, and what a teacher's marks show of them."""

from collections import defaultdict
from collections.abc import MutableMapping, Sequence
from dataclasses import replace

from grader.evidence.readers import Reader
from grader.evidence.types import Category, Evidence, IdeaEvidence
from grader.scoring.curves import CURVE_LENGTH, Array, make_monotonic
from grader.scoring.head import Head
from grader.scoring.learning import TrainingExample, by_question, learn, question_key
from grader.scoring.prediction import predict
from grader.scoring.trust import TrackRecord, Trust, record_of
from grader.types import MarkedAnswer, Opinion, Verdict

_FOLDS = 5
# Over a half, so that a heeded reader orders the ideas and the local reader breaks its ties.
_WEIGHT_OF_A_VERDICT = 2 / 3
# Trust is learnt from the question's marks, and from so many of the course's latest.
_MAX_RECENT_MARKS = 400

# Track records that have been worked out, by the reader's name and the marks behind them.
Records = MutableMapping[tuple[str, tuple[MarkedAnswer, ...]], TrackRecord]


class TrustLearner:
    """How far to trust each second reader on the question with this key. Learnt on first use."""

    def __init__(
        self,
        head: Head,
        stored: TrackRecord,
        key: str,
        marks: Sequence[tuple[MarkedAnswer, Evidence]],
        records: Records | None = None,
    ) -> None:
        self._head, self._stored, self._key, self._marks = head, stored, key, marks
        self._records = {} if records is None else records
        self._trusts: dict[str, Trust] = {}

    def trust(self, name: str) -> Trust:
        if name not in self._trusts:
            self._trusts[name] = self._track_record(name).trust(self._key)
        return self._trusts[name]

    def _track_record(self, name: str) -> TrackRecord:
        questions = {marked.question for marked, _ in self._marks}
        own = {question for question in questions if question_key(question) == self._key}
        recent = [
            (marked, each)
            for row, (marked, each) in enumerate(self._marks, -len(self._marks))
            if each.can_teach and (row >= -_MAX_RECENT_MARKS or marked.question in own)
        ]
        memo_key = (name, tuple(marked for marked, _ in recent))
        if memo_key not in self._records:
            # The model's corrections are left out, as they may have been fitted on these marks.
            examples = [
                TrainingExample(marked, each, predict(self._head, marked.question, each))
                for marked, each in recent
            ]
            record = track_record(self._head.reader, examples, name)
            self._records[memo_key] = self._stored.updated(record)
        return self._records[memo_key]


def latest_reader(marks: Sequence[MarkedAnswer]) -> str | None:
    """The name of the second reader behind the last of these marks' opinions."""
    return next((each.opinion.reader for each in reversed(marks) if each.opinion), None)


def can_be_swayed(evidence: Evidence) -> bool:
    """What a rule decides stays decided, and a note may be what the second reader obeyed."""
    return evidence.category is Category.ORDINARY and not evidence.has_note


def track_record(reader: Reader, examples: Sequence[TrainingExample], name: str) -> TrackRecord:
    """How the second reader of this name has done. The examples' predictions are uncorrected.

    The local reader has learnt these marks, so on them it would seem to need no help. Each is
    therefore predicted from the other folds.
    """
    rows_of = by_question([example.marked for example in examples])
    keys = {question: question_key(question) for question in rows_of}
    ordered = [examples[row] for rows in rows_of.values() for row in rows]
    cases: dict[str, list[tuple[Array, float, float]]] = defaultdict(list)
    for fold in range(_FOLDS):
        tested = [
            (each, opinion)
            for each in ordered[fold::_FOLDS]
            if (opinion := each.marked.opinion)
            and opinion.reader == name
            and can_be_swayed(each.evidence)
        ]
        if not tested:
            continue
        correction = learn(reader, [e for row, e in enumerate(ordered) if row % _FOLDS != fold])
        for each, opinion in tested:
            key = keys[each.marked.question]
            local = correction.apply(key, each.evidence, each.prediction)[:CURVE_LENGTH]
            cases[key].append((make_monotonic(local), opinion.mark, each.marked.mark))
    return TrackRecord(name, {key: record_of(each) for key, each in cases.items()})


def with_verdicts(evidence: Evidence, answer: str, opinion: Opinion) -> Evidence:
    """The evidence with the opinion's verdicts on its ideas. None of the opinion's text is kept."""
    findings = {finding.idea: finding for finding in opinion.findings}

    def blended(idea: IdeaEvidence) -> IdeaEvidence:
        finding = findings.get(idea.text)
        if finding is None:
            return idea
        spans = tuple(
            (start, end) for start, end in finding.spans if 0 <= start < end <= len(answer)
        )
        if finding.verdict is not Verdict.MISSING and not spans:
            return idea
        return replace(
            idea,
            found=_blend(idea.found, finding.verdict is Verdict.FOUND),
            contradicted=_blend(idea.contradicted, finding.verdict is Verdict.CONTRADICTED),
            spans=spans if finding.verdict is Verdict.FOUND else idea.spans,
            false_spans=spans if finding.verdict is Verdict.CONTRADICTED else idea.false_spans,
        )

    return replace(evidence, ideas=tuple(map(blended, evidence.ideas)))


def _blend(probability: float, verdict: bool) -> float:
    return (1 - _WEIGHT_OF_A_VERDICT) * probability + _WEIGHT_OF_A_VERDICT * verdict

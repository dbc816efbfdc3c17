"""The grader's front door."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from cachetools import LRUCache

from grader.evidence import readers
from grader.evidence.store import EvidenceStore
from grader.evidence.types import Category, Evidence
from grader.evidence.validation import validate_answers, validate_marks, validate_question
from grader.kind_settings import AnswerKind, MeaningSettings, Settings
from grader.kinds.marking import mark
from grader.kinds.results import Result
from grader.model import Model, base_of
from grader.scoring import by_kind
from grader.scoring.by_kind import by_meaning
from grader.scoring.groups import group_by_meaning, representativeness
from grader.scoring.opinions import Records
from grader.scoring.scorer import Scorer
from grader.text.canonical import identity_key
from grader.text.languages import ENGLISH, language_of
from grader.types import Assessment, Cache, MarkedAnswer, Opinion, Question, Reason

# Answers that the two readers disagree on are worth at least this, and all others at most.
_MIN_WORTH_DISPUTED = 0.9
_MIN_WORDS_IN_PROSE = 8


class Grader:
    """Marks answers. Cheap to make, as all graders share the encoders. Use one in each thread."""

    def __init__(self, model: Model | None = None, cache: Cache | None = None) -> None:
        self.model = model or Model.base()
        # A model has one reader. Questions that it cannot read go to the other reader's base model.
        other = base_of(readers.newest(english=not self.model.reader.is_english))
        self._models = {each.reader.is_english: each for each in (self.model, other)}
        self._stores = {
            is_english: EvidenceStore(each.reader, cache)
            for is_english, each in self._models.items()
        }
        self._records: Records = LRUCache(4)

    def assess(
        self,
        question: Question,
        answers: Sequence[str],
        marks: Sequence[MarkedAnswer] = (),
        opinions: Sequence[Opinion | None] = (),
    ) -> list[Assessment]:
        """One assessment for each answer. `marks` are the teacher's, oldest first.

        `opinions` are a second reader's, with one or None for each answer.
        """
        validate_question(question)
        validate_marks(marks)
        validate_answers(answers, opinions)
        opinions = opinions or [None] * len(answers)
        settings = self._settings(question, marks)
        if settings.kind.is_final:
            assessments = self._assess_by_kind(question, settings, answers, marks)
            if question.answer_kind:  # The teacher's choice of kind says how they mark.
                return [a if a.reasons else replace(a, expected_error=0.0) for a in assessments]
            return self._with_guesses(question, answers, marks, opinions, assessments)
        scorer = self._scorer(question, marks)
        evidence = self._evidence(scorer.question, answers)
        assessments = list(map(scorer.assess, answers, evidence, opinions))
        if settings.kind is not AnswerKind.OPEN:
            return assessments
        # The references are only examples, so it takes a second reader to be sure of a wrong one.
        return [
            each
            if scorer.is_seconded(each, opinion)
            else by_kind.as_open(scorer.question, answer, each)
            for answer, each, opinion in zip(answers, assessments, opinions, strict=True)
        ]

    def worth_marking(
        self,
        question: Question,
        answers: Sequence[str],
        marks: Sequence[MarkedAnswer] = (),
        opinions: Sequence[Opinion | None] = (),
    ) -> list[float]:
        """From 0 to 1: high where the grader is unsure and many unmarked answers are alike.

        Answers that the two readers disagree on come first.
        """
        assessments = self.assess(question, answers, marks, opinions)
        doubt = np.array([1 - assessment.confidence for assessment in assessments])
        if self._settings(question, marks).kind.is_final:
            return (doubt * [each.needs_review for each in assessments]).tolist()
        evidence = self._evidence(by_meaning(question), answers)
        rows = [row for row, each in enumerate(evidence) if each.blocks and doubt[row]]
        if rows:
            texts = [marked.answer for marked in by_kind.marks_on(question, marks)]
            marked = self._evidence(by_meaning(question), texts)
            doubt[rows] *= representativeness([evidence[row] for row in rows], doubt[rows], marked)
        disputed = np.array([Reason.READERS_DISAGREE in each.reasons for each in assessments])
        if disputed.any():
            top = _MIN_WORTH_DISPUTED + (1 - _MIN_WORTH_DISPUTED) * doubt
            doubt = np.where(disputed, top, _MIN_WORTH_DISPUTED * doubt)
        return doubt.tolist()

    def group(
        self, question: Question, answers: Sequence[str], assessments: Sequence[Assessment] = ()
    ) -> list[int]:
        """A number for each answer, shared by those whose differences should not change a mark.

        Given their assessments, it also joins answers that mean much the same in other words.
        """
        validate_question(question)
        validate_answers(answers)
        keys: list[object]
        if by_kind.settings_of(question).kind.is_final:
            keys = list(map(identity_key, answers))
        elif assessments:
            keys = group_by_meaning(self._evidence(by_meaning(question), answers), assessments)
        else:
            evidence = enumerate(self._evidence(by_meaning(question), answers))
            keys = [
                row if each.category is Category.FAILED else each.group for row, each in evidence
            ]
        numbers: dict[object, int] = {}
        if assessments:  # These groups move with every mark, and the rest keep their numbers.
            return [numbers.setdefault(key, row) for row, key in enumerate(keys)]
        return [numbers.setdefault(key, len(numbers)) for key in keys]

    def _settings(self, question: Question, marks: Sequence[MarkedAnswer]) -> Settings:
        """A kind that was only suggested gives way to `meaning`, which can learn from marks."""
        settings = by_kind.settings_of(question)
        if settings.kind.is_final and not question.answer_kind:
            own = by_kind.marks_on(question, marks)
            texts = [marked.answer for marked in own]
            if by_kind.is_overruled(self._mark(question, settings, texts), own):
                return MeaningSettings()
        return settings

    def _assess_by_kind(
        self,
        question: Question,
        settings: Settings,
        answers: Sequence[str],
        marks: Sequence[MarkedAnswer],
    ) -> list[Assessment]:
        identical = {identity_key(each.answer): each for each in by_kind.marks_on(question, marks)}
        results = self._mark(question, settings, answers)
        return [
            by_kind.with_teachers_mark(result, marked, self.model.version)
            if (marked := identical.get(identity_key(str(answer))))
            else by_kind.assessment_of(result, answer, self.model.version)
            for answer, result in zip(answers, results, strict=True)
        ]

    def _with_guesses(
        self,
        question: Question,
        answers: Sequence[str],
        marks: Sequence[MarkedAnswer],
        opinions: Sequence[Opinion | None],
        by_marker: list[Assessment],
    ) -> list[Assessment]:
        """A suggested kind may be the wrong one, so where its marker is in doubt, readers guess.

        They do so with an opinion, or once they know something of the teacher, as no marker does.
        Items that are named within sentences are a matter of meaning from the start.
        """
        is_taught = bool(marks) or self._model(question).correction.course is not None
        is_list = by_kind.settings_of(question).kind is AnswerKind.LIST
        may_guess = [is_taught or (is_list and _is_prose(answer)) for answer in answers]
        rows = [
            row
            for row, each in enumerate(by_marker)
            if each.needs_review and Reason.SUSPECTED_TRICK not in each.reasons
        ]
        if not rows:
            return by_marker
        scorer, assessments = self._scorer(question, marks), list(by_marker)
        evidence = self._evidence(scorer.question, [answers[row] for row in rows])
        for row, each in zip(rows, evidence, strict=True):
            guess = scorer.assess(answers[row], each, opinions[row])
            if (may_guess[row] and guess.judged) or scorer.is_seconded(guess, opinions[row]):
                assessments[row] = by_kind.with_guess(by_marker[row], guess)
            elif guess.judged:  # The marker's mark stands, and is expected as far as it is sure.
                own = by_marker[row]
                shift = (1 - own.confidence) * (guess.expected_mark - own.expected_mark)
                assessments[row] = replace(own, expected_mark=round(own.expected_mark + shift, 6))
        return assessments

    def _scorer(self, question: Question, marks: Sequence[MarkedAnswer]) -> Scorer:
        is_english = _is_english(question)
        teaching = [m for m in _teaching(question, marks) if _is_english(m.question) == is_english]
        evidence = self._stores[is_english].evidence([(m.question, m.answer) for m in teaching])
        model, asked = self._model(question), by_meaning(question)
        return Scorer(model, asked, teaching, evidence, self._records, version=self.model.version)

    def _mark(self, question: Question, settings: Settings, answers: Sequence[str]) -> list[Result]:
        return mark(question, settings, answers, partial(self._assess_part, question))

    def _assess_part(
        self, whole: Question, part: Question, answers: Sequence[str]
    ) -> list[Assessment]:
        """By meaning, for a kind's marker. One item of a list is too short to show its language."""
        part = replace(part, answer_language=language_of(whole))
        scorer = Scorer(self._model(part), part, (), (), version=self.model.version)
        return list(map(scorer.assess, answers, self._evidence(part, answers)))

    def _model(self, question: Question) -> Model:
        return self._models[_is_english(question)]

    def _evidence(self, question: Question, answers: Sequence[str]) -> list[Evidence]:
        store = self._stores[_is_english(question)]
        return store.evidence([(question, answer) for answer in answers])


def _is_english(question: Question) -> bool:
    return language_of(question) == ENGLISH


def _is_prose(answer: str) -> bool:
    return any(len(part.split()) >= _MIN_WORDS_IN_PROSE for part in str(answer).split(","))


def _teaching(question: Question, marks: Sequence[MarkedAnswer]) -> list[MarkedAnswer]:
    """Marks on other questions' numbers, lists or code say nothing of how meaning is marked."""
    own = {marked.question for marked in by_kind.marks_on(question, marks)}
    others = {marked.question for marked in marks} - own
    final = {each for each in others if by_kind.settings_of(each).kind.is_final}
    return by_kind.all_by_meaning([marked for marked in marks if marked.question not in final])

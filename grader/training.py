"""Fits a course's model on its teachers' marks."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from grader.evidence import readers
from grader.evidence.store import EvidenceStore, Progress
from grader.evidence.validation import validate_marks
from grader.model import Model, base_of
from grader.scoring.by_kind import all_by_meaning
from grader.scoring.curves import course_step, question_step
from grader.scoring.head import fit_head, label_shares
from grader.scoring.learning import TrainingExample, learn, question_key
from grader.scoring.opinions import latest_reader, track_record
from grader.scoring.prediction import predict
from grader.scoring.trust import TrackRecord
from grader.text.languages import ENGLISH, language_of
from grader.types import Cache, MarkedAnswer

MIN_MARKS = 10
# A question's own weights are an average over its marked answers. Fewer would be too personal.
_MIN_QUESTION_MARKS = 5


def train(
    marked: Sequence[MarkedAnswer],
    *,
    from_scratch: bool = False,
    cache: Cache | None = None,
    progress: Progress | None = None,
) -> Model:
    """The base model, corrected by these marks: those in English or the others, whichever are more.

    With `from_scratch`, no other graded answers are behind the model: it has a head of its own,
    over the entailment network as it was before tuning.
    """
    reader = readers.newest(from_scratch=True) if from_scratch else reader_for(marked)
    return train_on(reader, marked, cache, progress)


def reader_for(marked: Sequence[MarkedAnswer]) -> readers.Reader:
    """The newest reader for the language of most of these marks."""
    english = sum(language_of(each.question) == ENGLISH for each in marked)
    return readers.newest(english=2 * english >= len(marked))


def train_on(
    reader: readers.Reader,
    marked: Sequence[MarkedAnswer],
    cache: Cache | None,
    progress: Progress | None = None,
) -> Model:
    validate_marks(marked)
    _require_enough(marked)
    marked = _in_readers_language(reader, all_by_meaning(marked))
    store = EvidenceStore(reader, cache)
    evidence = store.evidence([(each.question, each.answer) for each in marked], progress)
    usable = [pair for pair in zip(marked, evidence, strict=True) if pair[1].can_teach]
    if not usable:
        raise ValueError(
            "There is nothing to learn from: every marked answer is blank, unreadable, "
            "or a copy of its reference or question."
        )

    if reader.base_model is None:
        shares = np.array([label_shares(each) for each, _ in usable])
        head = fit_head(reader, [each for _, each in usable], shares)
    else:
        head = base_of(reader).head
    examples = [TrainingExample(m, each, predict(head, m.question, each)) for m, each in usable]
    correction = learn(reader, examples, min_marks=_MIN_QUESTION_MARKS)
    name = "course" if reader.base_model else "scratch"
    return Model.assemble(name, head, correction, _steps(marked), _track_record(reader, examples))


def _track_record(reader: readers.Reader, examples: Sequence[TrainingExample]) -> TrackRecord:
    name = latest_reader([each.marked for each in examples])
    if name is None:
        return TrackRecord()
    records = track_record(reader, examples, name).questions
    kept = {key: record for key, record in records.items() if record[0] >= _MIN_QUESTION_MARKS}
    rest = np.sum([record for key, record in records.items() if key not in kept], axis=0)
    if len(kept) < len(records) and rest[0] >= _MIN_QUESTION_MARKS:
        kept["rest"] = rest
    return TrackRecord(name, kept)


def _in_readers_language(reader: readers.Reader, marked: list[MarkedAnswer]) -> list[MarkedAnswer]:
    own = [m for m in marked if (m.question.answer_language == ENGLISH) == reader.is_english]
    try:
        _require_enough(own)
    except ValueError as error:
        which = "in English" if reader.is_english else "in other languages than English"
        raise ValueError(f"This model learns only from the answers {which}. {error}") from None
    return own


def _require_enough(marked: Sequence[MarkedAnswer]) -> None:
    if len(marked) < MIN_MARKS:
        raise ValueError(f"Training needs at least {MIN_MARKS} marked answers, not {len(marked)}.")
    if len({each.mark for each in marked}) == 1:
        raise ValueError(
            f"All {len(marked)} answers have the same mark. Training needs better and worse ones."
        )


def _steps(marked: Sequence[MarkedAnswer]) -> dict[str, float]:
    marks = defaultdict(list)
    for each in marked:
        marks[question_key(each.question)].append(each.mark)
    steps = {k: question_step(own) for k, own in marks.items() if len(own) >= _MIN_QUESTION_MARKS}
    return steps | {"course": course_step([each.mark for each in marked])}

"""Has the grader read every marked answer, a few at a time, and keeps what it found."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

import grader
from grader.courses.examples import MemoryCache, Progress
from lti_app.db.locks import lock_quizzes
from lti_app.db.rows import insert_those_absent
from lti_app.models import CachedFeatures, Question, UploadFeatures
from lti_app.retraining.marks import SourcedExample, still_exist

# Few enough that a job soon notices that it is cancelled, and loses little if it is killed.
READ_AT_ONCE = 16
# A question's id or an upload's, and what was asked.
_Owner = tuple[int | None, int | None, grader.Question]


def read_features(
    session: Session, sourced: Sequence[SourcedExample], progress: Progress
) -> MemoryCache:
    """Answers that have been graded, or read by an earlier job, are only looked up."""
    owned: dict[_Owner, list[SourcedExample]] = defaultdict(list)
    for each in sourced:
        owned[each.question_id, each.upload_id, each.example.marked.question].append(each)
    memory, done = MemoryCache(), 0
    for (question_id, upload_id, question), examples in owned.items():
        if question_id:
            cache = _StoredCache(session, memory, CachedFeatures, question_id=question_id)
        else:
            cache = _StoredCache(session, memory, UploadFeatures, upload_id=upload_id)
        for start in range(0, len(examples), READ_AT_ONCE):
            progress("Reading the marked answers", done + start, len(sourced))
            batch = examples[start : start + READ_AT_ONCE]
            answers = [each.example.marked.answer for each in batch]
            grader.Grader(cache=cache).group(question, answers)
            cache.save(batch)
        done += len(examples)
    return memory


class _StoredCache:
    """The rows of one owner. Whatever passes through is also kept in memory."""

    def __init__(
        self,
        session: Session,
        memory: MemoryCache,
        table: type[CachedFeatures | UploadFeatures],
        **owner: Any,
    ) -> None:
        self._session, self._memory, self._table, self._owner = session, memory, table, owner
        self._unsaved: dict[str, bytes] = {}

    def get(self, key: str) -> bytes | None:
        query = select(self._table.value).filter_by(key=key, **self._owner)
        if key not in self._memory and (value := self._session.scalar(query)):
            self._memory[key] = value
        return self._memory.get(key)

    def put(self, key: str, value: bytes) -> None:
        self._memory[key] = self._unsaved[key] = value

    def save(self, read: Sequence[SourcedExample]) -> None:
        """Store what was found in these, unless one has been erased since the job began."""
        if self._unsaved and self._table is CachedFeatures:
            # Graders store the same keys under this lock, and in another order.
            quiz = select(Question.quiz_id).filter_by(id=self._owner["question_id"])
            lock_quizzes(self._session, self._session.scalars(quiz).all())
        try:
            rows = [{"key": k, "value": v, **self._owner} for k, v in self._unsaved.items()]
            insert_those_absent(self._session, self._table, rows)
            is_wanted = not self._unsaved or still_exist(self._session, read)
        except IntegrityError:  # The owner has just been deleted.
            is_wanted = False
        if is_wanted:
            self._session.commit()
        else:
            self._session.rollback()
        self._unsaved.clear()

"""Has the grader read every marked answer, a few at a time, and keeps what it found."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

import grader
from grader.courses.examples import MemoryCache, Progress
from grader.types import Question
from lti_app.database import insert_if_absent
from lti_app.models import CachedFeatures, UploadFeatures
from lti_app.retraining.marks import SourcedExample

# Few enough that a job soon notices that it is cancelled, and loses little if it is killed.
READ_AT_ONCE = 16


def read_features(
    session: Session, sourced: Sequence[SourcedExample], progress: Progress
) -> MemoryCache:
    """Answers that have been graded, or read by an earlier job, are only looked up."""
    texts: dict[tuple[int | None, int | None, Question], list[str]] = defaultdict(list)
    for each in sourced:
        marked = each.example.marked
        texts[each.question_id, each.upload_id, marked.question].append(marked.answer)
    memory, done = MemoryCache(), 0
    for (question_id, upload_id, question), answers in texts.items():
        if question_id:
            cache = _StoredCache(session, memory, CachedFeatures, question_id=question_id)
        else:
            cache = _StoredCache(session, memory, UploadFeatures, upload_id=upload_id)
        for start in range(0, len(answers), READ_AT_ONCE):
            progress("Reading the marked answers", done + start, len(sourced))
            grader.Grader(cache=cache).group(question, answers[start : start + READ_AT_ONCE])
            cache.save()
        done += len(answers)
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

    def save(self) -> None:
        try:
            for key, value in self._unsaved.items():
                insert_if_absent(self._session, self._table, key=key, value=value, **self._owner)
            self._session.commit()
        except IntegrityError:  # The owner has just been deleted.
            self._session.rollback()
        self._unsaved.clear()

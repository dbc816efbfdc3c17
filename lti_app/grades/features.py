"""The grader's costly readings of answers, kept in the database for all workers."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.evidence.version import RULES_VERSION
from lti_app.db.rows import insert_those_absent
from lti_app.models import CachedFeatures, Question

# Well within what either database lets one statement name.
_KEYS_A_QUERY = 10_000
_PRUNED_AT_ONCE = 5_000


class FeatureCache:
    """A quiz's features, and its question's twins'. Writes wait for `save`, so no lock is held."""

    def __init__(self, session: Session, question: Question, twin_ids: Sequence[int]) -> None:
        self._session = session
        self._question_id = question.id
        self._questions = select(Question.id).where(
            (Question.quiz_id == question.quiz_id) | Question.id.in_(twin_ids)
        )
        self._fetched: dict[str, bytes | None] = {}
        self._unsaved: dict[str, bytes] = {}

    def prefetch(self, keys: Sequence[str]) -> None:
        wanted = [key for key in keys if key not in self._fetched]
        self._fetched.update(dict.fromkeys(wanted))
        stored = select(CachedFeatures.key, CachedFeatures.value)
        stored = stored.where(CachedFeatures.question_id.in_(self._questions))
        for start in range(0, len(wanted), _KEYS_A_QUERY):
            some = stored.where(CachedFeatures.key.in_(wanted[start : start + _KEYS_A_QUERY]))
            self._fetched.update(self._session.execute(some).all())

    def get(self, key: str) -> bytes | None:
        if key not in self._fetched:
            self.prefetch([key])
        return self._fetched[key]

    def put(self, key: str, value: bytes) -> None:
        self._fetched[key] = self._unsaved[key] = value

    def save(self) -> None:
        rows = [
            {"question_id": self._question_id, "key": key, "value": value}
            for key, value in self._unsaved.items()
        ]
        insert_those_absent(self._session, CachedFeatures, rows)
        self._unsaved.clear()

    def stored_keys(self) -> set[str]:
        own = select(CachedFeatures.key).filter_by(question_id=self._question_id)
        return set(self._session.scalars(own))

    def prune(self, keys: set[str]) -> None:
        """Once every answer has been read, delete those of these that nothing asked for."""
        unused = sorted(keys - self._fetched.keys())
        own = delete(CachedFeatures).filter_by(question_id=self._question_id)
        for start in range(0, len(unused), _KEYS_A_QUERY):
            some = CachedFeatures.key.in_(unused[start : start + _KEYS_A_QUERY])
            self._session.execute(own.where(some))


def forget_outdated_features(session: Session) -> None:
    """Some of those that earlier rules left, and that no key can find any more."""
    outdated = select(CachedFeatures.id).where(CachedFeatures.rules_version < RULES_VERSION)
    # Looking first spares every sweep SQLite's write lock.
    if ids := session.scalars(outdated.limit(_PRUNED_AT_ONCE)).all():
        session.execute(delete(CachedFeatures).where(CachedFeatures.id.in_(ids)))

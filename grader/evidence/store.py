"""Reads each distinct answer once: from memory, else from the caller's cache, else afresh."""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from cachetools import LRUCache

from grader.evidence.english import EnglishExtractor
from grader.evidence.extraction import Extractor
from grader.evidence.multilingual import MultilingualExtractor
from grader.evidence.readers import Reader
from grader.evidence.types import Category, Evidence
from grader.evidence.validation import validate_question
from grader.evidence.version import RULES_VERSION
from grader.text.languages import language_of
from grader.types import MAX_TEXT_LENGTH, Cache, Question

Progress = Callable[[int, int], object]
Pair = tuple[Question, str]

_MAX_IN_MEMORY = 10_000
_FAILED = Evidence(Category.FAILED)
_log = logging.getLogger(__name__)


class EvidenceStore:
    def __init__(self, reader: Reader, cache: Cache | None) -> None:
        self.reader, self.cache = reader, cache
        self._recent: LRUCache[str, Evidence] = LRUCache(_MAX_IN_MEMORY)

    def keys(self, pairs: Sequence[Pair]) -> list[str]:
        prefixes = {question: self._prefix(question) for question in {q for q, _ in pairs}}
        return [_digest([prefixes[question], repr(answer)]) for question, answer in pairs]

    def evidence(self, pairs: Sequence[Pair], progress: Progress | None = None) -> list[Evidence]:
        keys = self.keys(pairs)
        distinct = dict(zip(keys, pairs, strict=True))
        # A cache with a cost for each look-up may offer to make them all at once.
        if prefetch := getattr(self.cache, "prefetch", None):
            prefetch([key for key in distinct if key not in self._recent])
        found = {key: known for key in distinct if (known := self._recall(key))}
        unread: dict[Question, dict[str, str]] = {}
        for key, (question, answer) in distinct.items():
            if key not in found:
                unread.setdefault(question, {})[key] = answer
        for key, stored in self._read(unread):
            # Fresh evidence takes the same rounding as cached evidence, so the two agree.
            found[key] = Evidence.from_bytes(stored) if stored else _FAILED
            if stored and self.cache is not None:
                self.cache.put(key, stored)
            if progress and len(found) < len(distinct):
                progress(len(pairs) * len(found) // len(distinct), len(pairs))
        if progress:
            progress(len(pairs), len(pairs))
        self._recent.update({key: each for key, each in found.items() if each is not _FAILED})
        return [found[key] for key in keys]

    def _prefix(self, question: Question) -> str:
        validate_question(question)
        ideas = [(idea.text, idea.share) for idea in question.ideas]
        wrong = [wrong.text for wrong in question.wrong_answers]
        version = [self.reader.id, self.reader.encoders, RULES_VERSION, language_of(question)]
        return _digest([version, question.prompt, question.references, ideas, wrong])

    def _recall(self, key: str) -> Evidence | None:
        if key in self._recent:
            return self._recent[key]
        stored = self.cache.get(key) if self.cache is not None else None
        try:
            return Evidence.from_bytes(stored) if stored else None
        except (ValueError, KeyError, TypeError):
            _log.warning("Cache entry %s is damaged, so its answer is read again.", key)
            return None

    def _read(self, unread: dict[Question, dict[str, str]]) -> Iterator[tuple[str, bytes | None]]:
        # A pool for each call, as threads do not survive a worker's fork.
        pool = ThreadPoolExecutor(_thread_count())
        try:
            started: Iterator[tuple[str, bytes | None]] = iter(())
            for question, answers in unread.items():
                read = partial(_read_one, _extractor(question, self.reader))
                # The next question is queued first, so that no core idles between the two.
                queued = zip(answers, pool.map(read, answers.values()), strict=True)
                yield from started
                started = queued
            yield from started
        finally:
            pool.shutdown(cancel_futures=True)


def _thread_count() -> int:
    chosen = os.environ.get("OMP_NUM_THREADS", "")
    if chosen.isdecimal() and int(chosen):
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _extractor(question: Question, reader: Reader) -> Extractor:
    return (EnglishExtractor if reader.is_english else MultilingualExtractor)(question, reader)


def _read_one(extractor: Extractor, answer: str) -> bytes | None:
    try:
        if len(answer) > MAX_TEXT_LENGTH:
            raise ValueError(f"An answer is longer than {MAX_TEXT_LENGTH:,} characters.")
        return extractor.read(answer).to_bytes()
    except Exception:  # One answer must not take its class down with it.
        _log.exception("The grader failed on an answer.")
        return None


def _digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

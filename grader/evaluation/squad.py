"""SQuAD's questions, measured as a teacher's would be."""

import gzip
import hashlib
import json
import zlib
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from grader.difficulty.advice import passage_remarks
from grader.difficulty.locating import locate
from grader.difficulty.matching import entity_matching, matching
from grader.difficulty.parsing import Entity, NoParser, Parse, parse, parser
from grader.difficulty.passage import field_of, read_passage
from grader.difficulty.readability import readability
from grader.difficulty.types import Metrics
from grader.evaluation.common import DiskCache
from grader.evaluation.datasets import DataError


class SquadQuestion(NamedTuple):
    article: str
    # Every system answered it, or none did. Most questions are neither.
    is_easy: bool
    is_hard: bool
    # Empty if the answer could not be found among the passage's words.
    metrics: Metrics
    # The names of what the check would say of the answer's place.
    remarks: tuple[str, ...] = ()


def examples(data: Path, cache: Path | None) -> list[SquadQuestion]:
    """Only the text of the first answer is used: a teacher gives no place in the passage."""
    by_passage = _read(data / "squad" / "questions.jsonl.gz")
    found = []
    for text, questions in tqdm(by_passage.items(), "Measuring passages", mininterval=5):
        passage, parsed = read_passage(text), _parse(text, cache)
        shared = readability(passage) | (parsed.metrics if parsed else {})
        for prompt, answer, example in questions:
            field = field_of(passage, prompt)
            if place := locate(passage, field, prompt, [answer]):
                example.metrics.update(shared | matching(field, place.words))
                if parsed:
                    named = entity_matching(passage, field, place.words, parsed.entities)
                    example.metrics.update(named)
                remarks = passage_remarks(example.metrics, field, place)
                example = example._replace(remarks=tuple(remark.name for remark in remarks))
            found.append(example)
    return found


def _read(file: Path) -> dict[str, list[tuple[str, str, SquadQuestion]]]:
    try:
        lines = gzip.decompress(file.read_bytes()).splitlines()
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"{file}: {getattr(error, 'strerror', None) or error}") from None
    by_passage = defaultdict(list)
    for number, line in enumerate(lines, 1):
        try:
            row = json.loads(line)
            right = row["systems_correct"]
            example = SquadQuestion(row["title"], right == row["systems_total"], right == 0, {})
            by_passage[row["passage"]].append((row["question"], row["answers"][0]["text"], example))
        except (ValueError, LookupError, TypeError) as error:
            raise DataError(f"{file}, line {number}: not a SQuAD question ({error!r})") from None
    return by_passage


def _parse(text: str, cache: Path | None) -> Parse | None:
    try:
        meta = parser().meta
    except NoParser:
        return None
    if cache is None:
        return parse(text)
    key = hashlib.sha256(f"{meta['name']} {meta['version']} {text}".encode()).hexdigest()
    kept = DiskCache(cache)
    if not (content := kept.get(key)):
        kept.put(key, content := json.dumps(vars(parse(text))).encode())
    stored = json.loads(content)
    return Parse(stored["metrics"], [Entity(*entity) for entity in stored["entities"]])

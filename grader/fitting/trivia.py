"""People's judgements of programs' answers to trivia questions."""

import csv
import gzip
from pathlib import Path

from grader.fitting.examples import CORRECT, WRONG, Sample
from grader.text.tokenising import content_stems

_MAX_WORDS = 30


def read_trivia(data: Path) -> list[Sample]:
    """Less those whose label may follow the world, and not the reference."""
    samples = []
    for name in ("evouna", "efficientqa"):
        with gzip.open(data / "trivia" / f"{name}.csv.gz", "rt", encoding="utf-8") as stream:
            rows = [
                row for row in csv.DictReader(stream) if len(row["answer"].split()) <= _MAX_WORDS
            ]
        for row in rows:
            wanted, given = content_stems(row["reference"]), content_stems(row["answer"])
            is_right = row["score"] == "1"
            if wanted and (wanted & given if is_right else wanted - given):
                target = CORRECT if is_right else WRONG
                samples.append(Sample(row["question"], row["reference"], row["answer"], target))
    return samples

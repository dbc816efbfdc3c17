"""Times the grader on short and long answers, beside a release and sentence-transformers.

    python benchmarks/grader_speed.py --data DIR [--release CHECKOUT]

Times are of the CPU, on one thread. Each side runs in a process of its own, with nothing cached.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any
from unittest.mock import patch

Classes = list[tuple[str, list[str], list[str]]]

_WARM_UP: Classes = [("How far?", ["It is 2 km away, and x = 2"], ["3 miles, or so I believe"])]


def samples(data: Path) -> dict[str, Classes]:
    from grader.evaluation.datasets import load

    def by_question(rows: list[Any], questions: int, answers: int) -> Classes:
        texts: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        for row in Random(0).sample(rows, len(rows)):
            texts.setdefault((row.question, row.references), []).append(row.answer)
        full = [(key, own) for key, own in texts.items() if len(own) >= answers][:questions]
        return [(prompt, list(references), own[:answers]) for (prompt, references), own in full]

    def long(name: str, split: str) -> list[Any]:
        return [row for row in load(data, name, split) if 60 <= len(row.answer.split()) <= 150]

    return {
        "Short answers": by_question(load(data, "scientsbank", "test_ud"), 10, 30),
        "Answers of 60 to 150 words": by_question(long("asap", "odd_prompts"), 3, 20)
        + by_question(long("saf", "train"), 3, 20),
    }


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def grade(classes: Classes) -> None:
    """Through public names alone, so that any release can run it."""
    from grader import Grader, Question

    for prompt, references, answers in classes:
        Grader().assess(Question(prompt, tuple(references)), answers)


def time_grader(classes: Classes) -> float:
    return cpu_seconds(lambda: grade(classes))


def time_library(classes: Classes) -> float:
    """The grader's rules, and the library's defaults on the inputs that the grader's networks got.

    The library may batch across all answers, and is spared the outputs for single words.
    """
    from sentence_transformers import CrossEncoder, SentenceTransformer

    from grader.evidence.readers import newest
    from grader.networks.coverage import CoverageNetwork
    from grader.networks.encoder import Encoder
    from grader.text.prompts import relevant_part

    calls: dict[str, list[Any]] = {"read": [], "sentence_vectors": []}
    in_networks: list[float] = []

    def recorded(owner: type, name: str) -> Any:
        real = getattr(owner, name)

        def record(self: object, *inputs: object) -> object:
            start = time.thread_time()
            result = real(self, *inputs)
            in_networks.append(time.thread_time() - start)
            calls[name].append(inputs)
            return result

        return patch.object(owner, name, record)

    with recorded(CoverageNetwork, "read"), recorded(Encoder, "sentence_vectors"):
        rules = time_grader(classes) - sum(in_networks)
    pairs = [(f"{relevant_part(p, r)} answer: {a}".lower(), r.lower()) for p, a, r in calls["read"]]
    texts = [text for (each,) in calls["sentence_vectors"] for text in each]
    cross = CrossEncoder(str(newest().entailment_network.locate()))
    sentence = SentenceTransformer(str(newest().sentence_encoder.locate()))
    return rules + cpu_seconds(lambda: (cross.predict(pairs), sentence.encode(texts)))


def run_side(side: str) -> None:
    classes = json.load(sys.stdin)
    grade(_WARM_UP)
    seconds = {"grader": time_grader, "library": time_library}[side](classes)
    print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20]))


def measure(side: str, checkout: Path, classes: Classes) -> str:
    finished = subprocess.run(
        [sys.executable, __file__, "--side", side],
        input=json.dumps(classes),
        env=os.environ | {"PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    seconds, memory = json.loads(finished.stdout.splitlines()[-1])
    return f"{1000 * seconds / sum(len(each[2]) for each in classes):.0f} ms, {memory:.1f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of data sets")
    parser.add_argument("--release", type=Path, help="a checkout of another version to time")
    parser.add_argument("--side", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.side:
        run_side(options.side)
        return
    if not options.data:
        parser.error("--data is required")
    from grader.evaluation.metrics import markdown_table

    here, sets = Path(__file__).resolve().parents[1], samples(options.data)
    sides = [("Shortmark", "grader", here), ("sentence-transformers", "library", here)]
    if options.release:
        sides.append((str(options.release), "grader", options.release.resolve()))
    rows = []
    for name, side, checkout in sides:
        print(f"Timing {name}", file=sys.stderr)
        rows.append([name, *(measure(side, checkout, classes) for classes in sets.values())])
    print(markdown_table(["CPU time an answer, and peak memory", *sets], rows))


if __name__ == "__main__":
    main()

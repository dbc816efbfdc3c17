"""Times the grader against the same encoders run through sentence-transformers' defaults.

    python benchmarks/grader_speed.py --data DIR

Both sides grade the same answers with the same weights, rules and head. Run it on a quiet machine:
if CPU time is well under wall time times the cores, something else was using them.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
from tokenizers import Tokenizer

from grader import Grader, MarkedAnswer, Question
from grader.evaluation.common import as_marked, assess_all
from grader.evaluation.datasets import load
from grader.evaluation.metrics import markdown_table
from grader.evidence.readers import newest
from grader.evidence.store import thread_count
from grader.networks import entailment
from grader.networks.encoder import Encoder, shared_encoder
from grader.text.tokenising import tokens


def timed(work: Callable[[], object]) -> np.ndarray:
    """Wall and CPU seconds."""
    start = np.array([time.perf_counter(), time.process_time()])
    work()
    return np.array([time.perf_counter(), time.process_time()]) - start


def grade_afresh(marked: Sequence[MarkedAnswer]) -> list[str]:
    encoder = shared_encoder(newest().sentence_encoder)
    for cached in (encoder.vector, encoder.word_vector, tokens):
        cached.cache_clear()
    return [result.label for result in assess_all(Grader(), marked)]


class Defaults:
    """The two encoders at full precision, in sentence-transformers.

    Which inputs the grader needs depends on earlier results. So that the library can batch them
    all the same, grading is repeated until it asks for nothing new, and only the library's own
    time and one pass of the rules are counted.
    """

    def __init__(self, folder: Path) -> None:
        from safetensors.numpy import load_file, save_file
        from sentence_transformers import CrossEncoder, SentenceTransformer
        from transformers import AutoConfig, AutoTokenizer

        from grader.networks.deberta_graph import with_adapter

        reader = newest()
        source = reader.entailment_network.locate()
        weights = with_adapter(load_file(source / "model.safetensors"), load_file(reader.adapter))
        save_file(dict(weights), folder / "model.safetensors", {"format": "pt"})
        AutoConfig.from_pretrained(source, num_labels=6).save_pretrained(folder)
        AutoTokenizer.from_pretrained(source).save_pretrained(folder)
        self.cross = CrossEncoder(str(folder))
        self.sentence = SentenceTransformer(str(reader.sentence_encoder.locate()))
        self.tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
        self.pairs: dict[tuple[str, str], np.ndarray | None] = {}
        self.vectors: dict[str, np.ndarray | None] = {}
        self.seconds = np.zeros(2)

    def grade(self, marked: Sequence[MarkedAnswer]) -> list[str]:
        quick_read, quick_vectors = entailment.Network.read, Encoder.sentence_vectors
        quick: dict[object, entailment.Entailment] = {}

        def read(network: entailment.Network, *texts: str) -> entailment.Entailment:
            ids = entailment.token_ids(self.tokenizer, *texts)
            cut = ids.index(ids[-1])
            pair = self.tokenizer.decode(ids[1:cut]), self.tokenizer.decode(ids[cut + 1 : -1])
            if pair not in quick:
                quick[pair] = quick_read(network, *texts)
            if (logits := self.pairs.setdefault(pair, None)) is None:
                return quick[pair]
            # The library gives no hidden state, on which the base head puts almost no weight.
            odds = np.exp(logits.astype(float))
            salad = odds[-1] / (1 + odds[-1])
            return quick[pair]._replace(labels=odds[:-1] / odds[:-1].sum(), salad=salad)

        def vectors(encoder: Encoder, texts: Sequence[str]) -> np.ndarray:
            known = [self.vectors.setdefault(each, None) for each in texts]
            is_complete = all(each is not None for each in known)
            return np.array(known) if is_complete else quick_vectors(encoder, texts)

        with (
            patch.object(entailment.Network, "read", read),
            patch.object(Encoder, "sentence_vectors", vectors),
        ):
            labels: list[str] = []
            while True:
                labels.clear()
                rules = timed(lambda: labels.extend(grade_afresh(marked)))
                if not self._catch_up():
                    self.seconds += rules
                    return labels

    def _catch_up(self) -> bool:
        pairs = [pair for pair, logits in self.pairs.items() if logits is None]
        texts = [each for each, vector in self.vectors.items() if vector is None]
        if pairs:
            predict = self.cross.predict
            self.seconds += timed(
                lambda: self.pairs.update(zip(pairs, predict(pairs), strict=True))
            )
        if texts:
            self.seconds += timed(
                lambda: self.vectors.update(zip(texts, self._encode(texts), strict=True))
            )
        return bool(pairs or texts)

    def _encode(self, texts: list[str]) -> np.ndarray:
        vectors = self.sentence.encode(texts)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of data sets")
    parser.add_argument("--answers", type=int, default=600, help="how many answers to compare on")
    options = parser.parse_args()
    every = as_marked(load(options.data, "scientsbank", "test_ud"))
    marked = Random(0).sample(every, options.answers)
    warm_up = [MarkedAnswer(Question("How far?", ("It is 2 km away",)), "3 miles", 0)]
    loading = timed(lambda: grade_afresh(warm_up))

    print("Timing the grader", file=sys.stderr)
    ours: list[str] = []
    seconds = timed(lambda: ours.extend(grade_afresh(marked)))
    few = marked[: len(marked) // 10]
    question, words = few[0].question, " ".join(each.answer for each in every).split()
    growth = [
        (f"{len(few)} answers", *timed(lambda: grade_afresh(few))),
        (f"{len(marked)} answers", *seconds),
    ]
    for length in (15, 150, 1500):
        starts = range(0, 5 * length, length)
        long = [MarkedAnswer(question, " ".join(words[at : at + length]), 0) for at in starts]
        growth.append(
            (f"5 answers of {length} words", *timed(lambda long=long: grade_afresh(long)))
        )
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20

    print("Timing sentence-transformers", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        defaults = Defaults(Path(folder))
        theirs = defaults.grade(marked)

    rows = []
    sides = [("Shortmark", ours, seconds), ("sentence-transformers", theirs, defaults.seconds)]
    for name, labels, (wall, cpu) in sides:
        right = np.mean([got == each.label for got, each in zip(labels, marked, strict=True)])
        rows.append((name, f"{len(marked) / wall:.1f}", f"{len(marked) / cpu:.1f}", right))
    print(markdown_table(["", "Answers a second", "A second of CPU", "5-way accuracy"], rows))
    print(f"\n{markdown_table(['Size', 'Wall seconds', 'CPU seconds'], growth)}\n")
    print(
        f"{thread_count()} threads. Loading took {loading[0]:.1f} s; peak memory {memory:.2f} GB."
    )


if __name__ == "__main__":
    main()

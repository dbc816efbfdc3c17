"""Fits the base model's head on questions that the network was not tuned on.

On those it was tuned on, the network is surer than it deserves to be on a new course.
"""

from pathlib import Path
from random import Random

import numpy as np
from tqdm import tqdm

from grader.checks import Check
from grader.evaluation.first_marks import split
from grader.evidence import Evidence, Kind
from grader.fitting.examples import SALAD, example_of, read_training
from grader.fitting.harder import HarderGenerator
from grader.fitting.lexicon import Lexicon
from grader.head import fit_head, label_shares
from grader.learning import Correction
from grader.marks import Array
from grader.model import Model
from grader.store import EvidenceStore
from grader.types import Cache, Question

# For each source: the answers taken from each question, and the weight of each answer.
SOURCES = {"scientsbank": (100, 1.0), "beetle": (30, 0.5), "saf": (20, 0.7)}
GENERATED, GENERATED_WEIGHT = 700, 0.5
FREEDOM = {"entailment": 0.25, "ideas": 0.3, "nearness": 0.1, "extra": 0.1}
FREEDOM |= {"token": 0.05, "sentence": 0.003, "state": 0.01}


def fit_base(data: Path, wordnet: Path, cache: Cache | None) -> Model:
    _, evidence, shares = held_out_examples(data, wordnet, cache)
    return Model.assemble("base", fit_head(evidence, shares, FREEDOM), Correction(), {}, tuned=True)


def held_out_examples(
    data: Path, wordnet: Path, cache: Cache | None
) -> tuple[list[Question], list[Evidence], Array]:
    """The question, evidence and weighted labels of each answer that no rule decides."""
    rows = []
    for name, (count, weight) in SOURCES.items():
        for marked in split(read_training(data, name)[1], count, Random(0))[0]:
            rows.append((marked.question, marked.answer, weight * np.array(label_shares(marked))))
    real = [example_of(marked) for marked in read_training(data, "scientsbank")[1]]
    for each in HarderGenerator(real, Lexicon(wordnet), Random(0)).examples(GENERATED):
        if each.target != SALAD:
            question = Question(each.prompt, (each.reference,))
            rows.append((question, each.answer, GENERATED_WEIGHT * np.array(each.target)))

    with tqdm(total=len(rows), unit="answer", mininterval=5) as bar:
        evidence = EvidenceStore(cache, tuned=True).evidence(
            [row[:2] for row in rows], lambda done, _: bar.update(done - bar.n)
        )
    kept = [
        at
        for at, each in enumerate(evidence)
        if each.kind is Kind.ORDINARY and each.check is Check.SILENT
    ]
    return (
        [rows[at][0] for at in kept],
        [evidence[at] for at in kept],
        np.array([rows[at][2] for at in kept]),
    )

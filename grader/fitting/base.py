"""Fits the base model's head on questions that the network was not tuned on.

On those it was tuned on, the network is surer than it deserves to be on a new course.
"""

from pathlib import Path
from random import Random

import numpy as np
from tqdm import tqdm

from grader.evaluation.first_marks import split
from grader.evidence.readers import Reader
from grader.evidence.rules import RuleResult
from grader.evidence.store import EvidenceStore
from grader.fitting.examples import SALAD, example_of, read_training
from grader.fitting.harder import HarderGenerator
from grader.fitting.lexicon import Lexicon
from grader.model import Model
from grader.scoring.head import fit_head, label_shares
from grader.scoring.learning import Correction
from grader.types import Cache, Question

# For each source: the answers taken from each question, and the weight of each answer.
SOURCES = {"scientsbank": (100, 1.0), "beetle": (30, 0.5), "saf": (20, 0.7)}
GENERATED, GENERATED_WEIGHT = 700, 0.5


def fit_base(reader: Reader, data: Path, wordnet: Path, cache: Cache | None) -> Model:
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
        evidence = EvidenceStore(reader, cache).evidence(
            [row[:2] for row in rows], lambda done, _: bar.update(done - bar.n)
        )
    # The head is fitted on the answers that no rule decides.
    kept = [(each, row[2]) for each, row in zip(evidence, rows, strict=True) if each.can_teach]
    kept = [pair for pair in kept if pair[0].rule_result is RuleResult.NO_FINDING]
    head = fit_head(reader, [each for each, _ in kept], np.array([shares for _, shares in kept]))
    return Model.assemble("base", head, Correction(reader), {})

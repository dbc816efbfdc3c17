"""Fits the base model's head on questions that the network was not tuned on.

On those it was tuned on, the network is surer than it deserves to be on a new course.
"""

from dataclasses import replace
from random import Random

import numpy as np
from tqdm import tqdm

from grader.evaluation.first_marks import split
from grader.evidence.readers import Reader
from grader.evidence.rules import RuleResult
from grader.evidence.store import EvidenceStore
from grader.evidence.types import Evidence
from grader.fitting.examples import SALAD, sample_of
from grader.fitting.harder import HarderGenerator
from grader.fitting.mixing import Sources
from grader.fitting.word_labels import target_of
from grader.model import Model
from grader.scoring.curves import Array
from grader.scoring.head import fit_head, label_shares
from grader.scoring.learning import Correction
from grader.types import Cache, Question

# For each source: the answers taken from each question, and the weight of each answer.
SOURCES = {"scientsbank": (40, 1.0), "beetle": (15, 0.5), "saf": (30, 1.0)}
GENERATED, GENERATED_WEIGHT, WRITTEN_WEIGHT = 400, 0.15, 0.3


def fit_base(reader: Reader, sources: Sources, cache: Cache | None) -> Model:
    head = fit_head(reader, *head_examples(reader, sources, cache))
    return Model.assemble("base", head, Correction(reader), {})


def head_examples(
    reader: Reader, sources: Sources, cache: Cache | None
) -> tuple[list[Evidence], Array]:
    """The evidence on answers that no rule decides, and each one's weighted labels."""
    rows = []
    for name, (count, weight) in SOURCES.items():
        for marked in split(sources.real_for_head[name], count, Random(0))[0]:
            rows.append((marked.question, marked.answer, weight * np.array(label_shares(marked))))
    for answer in sources.written_for_head:
        question = replace(answer.question, ideas=())
        rows.append((question, answer.text, WRITTEN_WEIGHT * np.array(target_of(answer))))
    real = [sample_of(marked) for marked in sources.real_for_head["scientsbank"]]
    for each in HarderGenerator(real, sources.lexicon, Random(0)).examples(GENERATED):
        if each.target != SALAD:
            question = Question(each.prompt, (each.reference,))
            rows.append((question, each.answer, GENERATED_WEIGHT * np.array(each.target)))

    with tqdm(total=len(rows), unit="answer", mininterval=5) as bar:
        evidence = EvidenceStore(reader, cache).evidence(
            [row[:2] for row in rows], lambda done, _: bar.update(done - bar.n)
        )
    kept = [(each, row[2]) for each, row in zip(evidence, rows, strict=True) if each.can_teach]
    kept = [pair for pair in kept if pair[0].rule_result is RuleResult.NO_FINDING]
    return [each for each, _ in kept], np.array([shares for _, shares in kept])

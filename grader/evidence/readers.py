"""The readers. Each model and cache entry names the one whose features it holds.

A released reader never changes, as models in use depend on it. To change an encoder, the adapter
or a feature, add a reader to the end of `READERS`, and fit its base model.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from grader.evidence.features.blocks import FeatureInput, combined_features
from grader.networks.checkpoints import Checkpoint, sha256
from grader.networks.encoder import Vectors

_DATA = Path(__file__).parents[1] / "data"


@dataclass(frozen=True, eq=False)
class Reader:
    name: str
    version: int
    sentence_encoder: Checkpoint
    entailment_network: Checkpoint
    adapter: Path | None
    # Named blocks of features. The one called "meaning" is a unit vector of the answer.
    features: Callable[[FeatureInput], dict[str, Vectors]]
    block_sizes: Mapping[str, int]
    # The blocks that each regression takes, in order, and how large their weights are expected
    # to be. The corrections also take "intercept" and "prediction".
    head_prior_scale: Mapping[str, float]
    course_prior_scale: Mapping[str, float]
    question_prior_scale: Mapping[str, float]
    # Without one, training fits a head from scratch.
    base_model: Path | None

    @property
    def id(self) -> str:
        return f"{self.name}-{self.version}"

    @cached_property
    def encoders(self) -> str:
        adapter = f" + adapter {sha256(self.adapter)[:12]}" if self.adapter else ""
        return f"{self.sentence_encoder.name}, {self.entailment_network.name}{adapter}"


MINILM = Checkpoint(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    (
        "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
        "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    ),
    revision_names_export=False,
)
DEBERTA = Checkpoint(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    (
        "8d9f07bf7ba54a6fc3b1962483056f94c39dcf188db4cf61843e1c88f94b2342",
        "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
        "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    ),
    revision_names_export=False,
)

ENGLISH_1 = Reader(
    name="english",
    version=1,
    sentence_encoder=MINILM,
    entailment_network=DEBERTA,
    adapter=_DATA / "adapter.safetensors",
    features=combined_features,
    block_sizes={"entailment": 5, "ideas": 4, "nearness": 3, "extra": 10, "token": 61}
    | {"sentence": 768, "state": 384, "meaning": 384, "words": 256},
    head_prior_scale={"entailment": 0.25, "ideas": 0.3, "nearness": 0.1, "extra": 0.1}
    | {"token": 0.05, "sentence": 0.003, "state": 0.01},
    course_prior_scale={"intercept": 0.4, "prediction": 0.8, "nearness": 0.4, "extra": 0.6}
    | {"state": 0.8, "entailment": 0.03, "ideas": 0.2, "token": 0.15, "meaning": 0.2},
    question_prior_scale={"intercept": 0.5, "prediction": 0.25, "extra": 0.2}
    | {"state": 0.5, "meaning": 0.7, "words": 0.7},
    base_model=_DATA / "base",
)
# No graded answer is behind this one.
UNTUNED_1 = replace(
    ENGLISH_1,
    name="untuned",
    adapter=None,
    head_prior_scale={"entailment": 0.3, "ideas": 0.2, "nearness": 0.2, "extra": 0.2}
    | {"token": 0.05, "sentence": 0.015, "state": 0.04},
    base_model=None,
)

READERS = (UNTUNED_1, ENGLISH_1)


def newest(*, from_scratch: bool = False) -> Reader:
    return [reader for reader in READERS if (reader.base_model is None) == from_scratch][-1]

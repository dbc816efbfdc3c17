"""The readers. Each model and cache entry names the one whose features it holds.

A released reader never changes, as models in use depend on it. To change an encoder, the adapter
or a feature, add a reader to the end of `READERS`, and fit its base model.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from grader.evidence.features.blocks import (
    FeatureInput,
    combined_features,
    english_features,
    multilingual_features,
)
from grader.networks import coverage, encoder, entailment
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
    # to be. The corrections also take "intercept", first, and "prediction" or "log_odds".
    head_prior_scale: Mapping[str, float]
    course_prior_scale: Mapping[str, float]
    question_prior_scale: Mapping[str, float]
    # Without one, training fits a head from scratch.
    base_model: Path | None
    # The confidence below which an answer is flagged: with no marks on its question, and with many.
    min_confidence: tuple[float, float] = (0.88, 0.7)
    # Whether its network judges words, and so every idea in one pass.
    reads_coverage: bool = False
    # Whether marks shift the odds of its predictions, and are not added to them.
    corrects_odds: bool = False
    # If not, it reads every language but English.
    is_english: bool = True

    @property
    def id(self) -> str:
        return f"{self.name}-{self.version}"

    @cached_property
    def encoders(self) -> str:
        adapter = f" + adapter {sha256(self.adapter)[:12]}" if self.adapter else ""
        return f"{self.sentence_encoder.name}, {self.entailment_network.name}{adapter}"

    def network(self) -> entailment.EntailmentNetwork | coverage.CoverageNetwork:
        if self.reads_coverage and self.adapter:
            return coverage.shared_network(self.entailment_network, self.adapter, self.encoders)
        return entailment.shared_network(self.entailment_network, self.adapter, self.encoders)

    def prepare(self) -> None:
        """Fetches and exports its encoders, unless that has been done."""
        encoder.exported(self.sentence_encoder, int8=True)
        if self.reads_coverage and self.adapter:
            coverage.exported(self.entailment_network, self.adapter, self.encoders)
        else:
            entailment.exported(self.entailment_network, self.adapter, self.encoders)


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
MULTILINGUAL_MINILM = Checkpoint(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    (
        "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
        "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ),
)
MULTILINGUAL_DEBERTA = Checkpoint(
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    (
        "bc7b85f164a17c1b007d87fb99d3676f4a4d2e6511d2288dd3f5334dc0f34e6b",
        "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a",
        "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541",
    ),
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
ENGLISH_2 = replace(
    ENGLISH_1,
    version=2,
    adapter=_DATA / "english-2" / "adapter.safetensors",
    features=english_features,
    block_sizes={**ENGLISH_1.block_sizes, "extra": 9, "coverage": 9, "covered": 64, "overlap": 4},
    head_prior_scale={"entailment": 0.25, "coverage": 0.15, "ideas": 0.05, "overlap": 0.3}
    | {"nearness": 0.3, "extra": 0.05, "token": 0.02, "sentence": 0.002},
    course_prior_scale={"intercept": 2.0, "log_odds": 0.4, "nearness": 1.5, "overlap": 1.5}
    | {"extra": 1.0, "coverage": 0.7, "state": 1.5},
    question_prior_scale={"intercept": 1.4, "log_odds": 0.15, "overlap": 1.0, "extra": 2.0}
    | {"state": 3.0, "meaning": 2.5, "words": 2.5, "covered": 2.0},
    base_model=_DATA / "english-2" / "base",
    reads_coverage=True,
    corrects_odds=True,
    min_confidence=(0.88, 0.85),
)
MULTILINGUAL_1 = Reader(
    name="multilingual",
    version=1,
    sentence_encoder=MULTILINGUAL_MINILM,
    entailment_network=MULTILINGUAL_DEBERTA,
    adapter=_DATA / "multilingual-1" / "adapter.safetensors",
    features=multilingual_features,
    block_sizes={
        "entailment": 5,
        "ideas": 4,
        "nearness": 3,
        "coverage": 9,
        "covered": 64,
        "overlap": 4,
    }
    | {"sentence": 768, "state": 768, "meaning": 384, "words": 256},
    head_prior_scale={"entailment": 0.25, "ideas": 0.2, "nearness": 0.15, "coverage": 0.2}
    | {"overlap": 0.15, "sentence": 0.002},
    course_prior_scale={"intercept": 2.0, "log_odds": 0.4, "nearness": 1.5, "overlap": 1.5}
    | {"coverage": 0.7, "state": 1.5},
    question_prior_scale={"intercept": 1.4, "log_odds": 0.15, "overlap": 1.0}
    | {"state": 3.0, "meaning": 2.5, "words": 2.5, "covered": 2.0},
    base_model=_DATA / "multilingual-1" / "base",
    reads_coverage=True,
    corrects_odds=True,
    min_confidence=(0.88, 0.85),
    is_english=False,
)

READERS = (UNTUNED_1, ENGLISH_1, ENGLISH_2, MULTILINGUAL_1)


def newest(*, from_scratch: bool = False, english: bool = True) -> Reader:
    alike = [reader for reader in READERS if reader.is_english == english]
    return [reader for reader in alike if (reader.base_model is None) == from_scratch][-1]

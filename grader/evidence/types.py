"""All that is costly to find out about an answer. It does not depend on any head or mark."""

import json
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any

import numpy as np

from grader.evidence.rules import RuleResult
from grader.networks.encoder import Vectors
from grader.types import Span


class Category(StrEnum):
    """Only an ordinary answer is for a model to judge."""

    ORDINARY = "ordinary"
    BLANK = "blank"
    NO_ANSWER = "no_answer"
    REFERENCE = "reference"
    PROMPT = "prompt"
    SALAD = "salad"
    HEDGE = "hedge"
    KNOWN_WRONG = "known_wrong"
    FOREIGN = "foreign"
    FAILED = "failed"


@dataclass(frozen=True)
class IdeaEvidence:
    text: str
    share: float
    found: float
    contradicted: float
    # The words that surely say it, and those that surely contradict it.
    spans: tuple[Span, ...] = ()
    false_spans: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Evidence:
    category: Category
    rule_result: RuleResult = RuleResult.NO_FINDING
    has_note: bool = False
    # It says the right thing in one sentence and denies it in another.
    is_inconsistent: bool = False
    # The known wrong answer that it gives. An ordinary answer says something right beside it.
    wrong_answer: int | None = None
    # It is a reference, letter for letter.
    is_verbatim: bool = False
    # It says just what the reference adds to the prompt, spelt as it is there.
    is_exact_key: bool = False
    # Its features are those of a right answer, as they cannot show case, symbols or spelling.
    differs_in_form: bool = False
    ideas: tuple[IdeaEvidence, ...] = ()
    # Its canonical form as it was spelt, with any symbols.
    group_key: str = ""
    # The same for answers that differ only in spelling, case, accents or symbols.
    bare_words: str = ""
    blocks: dict[str, Vectors] = field(default_factory=dict)

    @property
    def group(self) -> object:
        """The same for answers that a teacher can mark together."""
        return self.group_key, self.category, self.differs_in_form, self.has_note

    @property
    def can_teach(self) -> bool:
        """Whether a mark on this answer says something of others with like features."""
        return self.category is Category.ORDINARY and not self.differs_in_form

    @property
    def is_doubtful(self) -> bool:
        """Whether a rule doubts it, or it denies what it gets right, or makes a known mistake."""
        is_doubted = self.rule_result in (RuleResult.DOUBTFUL, RuleResult.OFF_TOPIC)
        return is_doubted or self.is_inconsistent or self.wrong_answer is not None

    def to_bytes(self) -> bytes:
        """A line of JSON, then the blocks of features as half-precision numbers."""
        header = {each.name: getattr(self, each.name) for each in fields(self)}
        header["ideas"] = [vars(idea) for idea in self.ideas]
        header["blocks"] = {name: len(block) for name, block in self.blocks.items()}
        arrays = b"".join(block.astype("<f2").tobytes() for block in self.blocks.values())
        return json.dumps(header).encode() + b"\n" + arrays

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Evidence":
        line, _, arrays = bytes(stored).partition(b"\n")
        header = json.loads(line)
        numbers, sizes = np.frombuffer(arrays, "<f2"), header["blocks"]
        if len(numbers) != sum(sizes.values()):
            raise ValueError("The evidence is cut short.")
        blocks = np.split(numbers, np.cumsum(list(sizes.values()), dtype=int))
        ideas: list[dict[str, Any]] = [
            {k: tuple(map(tuple, v)) if isinstance(v, list) else v for k, v in idea.items()}
            for idea in header["ideas"]
        ]
        parts = {
            "category": Category(header["category"]),
            "rule_result": RuleResult(header["rule_result"]),
            "ideas": tuple(IdeaEvidence(**idea) for idea in ideas),
            "blocks": dict(zip(sizes, blocks, strict=False)),
        }
        return cls(**header | parts)

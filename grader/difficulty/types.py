"""What the question check says. Imports nothing heavy, so the web process can show it."""

from dataclasses import dataclass, field
from typing import NamedTuple

MAX_PASSAGE_LENGTH = 100_000


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


READABILITY_METRICS = _names(
    """sentence_length syllables synsets coreference_links cross_entropy dependency_depth
    longest_dependency tree_depth missing_from_cmu missing_from_wordnet sentence_count
    verb_phrases"""
)
MATCHING_METRICS = _names(
    """density entropy proximity nearest spread typed competing competing_ner equivalent
    equivalent_ner rank rank_ner position"""
)
METRICS = (*READABILITY_METRICS, *MATCHING_METRICS, "answer_length", "reading_level")
# These need spaCy.
PARSED_METRICS = _names(
    """dependency_depth longest_dependency tree_depth verb_phrases typed competing_ner
    equivalent_ner rank_ner"""
)

# By name. A metric that could not be measured is absent.
Metrics = dict[str, float]


class QuestionRemark(NamedTuple):
    """Something that the check found, and what a teacher might do about it."""

    name: str
    text: str
    advice: str = ""
    is_warning: bool = True


class Stretch(NamedTuple):
    """The passage's characters from the previous stretch's end up to `end`."""

    end: int
    shade: int  # From 0, far from the question's words, to 4.
    is_match: bool
    is_answer: bool


@dataclass
class CheckReport:
    # From 0 to 1, and higher is harder for word matching. Without it, `message` says why.
    difficulty: float | None = None
    message: str = ""
    metrics: Metrics = field(default_factory=dict)
    remarks: list[QuestionRemark] = field(default_factory=list)
    # Every warning about the prompt and references was tried, and none applies.
    is_wording_sound: bool = False
    stretches: list[Stretch] = field(default_factory=list)
    # The part of the passage taken for the answer.
    answer: str = ""
    # Sentences on what this installation could not check.
    left_out: list[str] = field(default_factory=list)

"""Shortmark's grader: text in, assessment out.

Importing it is cheap. The encoders' libraries load when `Grader`, `Model` or `train` is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from grader.types import (
    MAX_TEXT_LENGTH,
    Assessment,
    Cache,
    Finding,
    Idea,
    Label,
    MarkedAnswer,
    ModelError,
    Opinion,
    Question,
    Reason,
    Verdict,
    WrongAnswer,
)

if TYPE_CHECKING:
    from grader.grading import Grader
    from grader.model import Model
    from grader.training import train

__all__ = [
    "MAX_TEXT_LENGTH",
    "Assessment",
    "Cache",
    "Finding",
    "Grader",
    "Idea",
    "Label",
    "MarkedAnswer",
    "Model",
    "ModelError",
    "Opinion",
    "Question",
    "Reason",
    "Verdict",
    "WrongAnswer",
    "train",
]

_LAZY = {"Grader": "grader.grading", "Model": "grader.model", "train": "grader.training"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'grader' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)

"""What each of the rules of `meaning` earns: how marks change when it alone is switched off."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache as memoised
from pathlib import Path
from pkgutil import resolve_name
from random import Random
from typing import Any
from unittest.mock import patch

import numpy as np
from tqdm import tqdm

from grader.evaluation.cases import read_cases
from grader.evaluation.common import as_marked
from grader.evaluation.datasets import DataError, load
from grader.evaluation.metrics import is_blunder, markdown_table
from grader.evidence.rules import RuleResult
from grader.grading import Grader
from grader.kind_settings import MeaningSettings
from grader.model import Model
from grader.networks.coverage import CoverageNetwork
from grader.types import Assessment, Question

_CASES = Path("benchmarks/cases")
_SAMPLES = {"scientsbank": 300, "beetle": 100}
_GROUPS = ("Cases as meaning", "Cases as suggested", "Real answers")


def _no_finding(*_: object) -> RuleResult:
    return RuleResult.NO_FINDING


def _as_typed(prompt: str, reference: str, answer: str) -> tuple[str, RuleResult]:
    return answer, RuleResult.NO_FINDING


def _false(*_: object) -> bool:
    return False


def _empty(*_: object) -> list[object]:
    return []


def _unchanged(*arguments: object) -> object:
    return arguments[-1]


# Each rule's function in `grader.evidence`, and what stands in for it while it is off.
RULES: dict[str, tuple[str, Callable[..., object]]] = {
    "Amounts": ("rules.details.compare_amounts", _as_typed),
    "The amount alone": ("rules.details.gives_the_amount", _false),
    "Several numbers": ("rules.details.compare_series", _no_finding),
    "Formulas": ("rules.details.compare_formulas", _as_typed),
    "The key words alone": ("rules.terms.says_just_the_key", _false),
    "Listed items": ("rules.terms.compare_items", _no_finding),
    "Months, days and letters": ("rules.terms.compare_closed_sets", _no_finding),
    "Operators and symbols": ("rules.terms.compare_symbols", _no_finding),
    "Terms that look alike": ("rules.terms.compare_terms", _no_finding),
    "Another term": ("rules.terms.is_other_term", _false),
    "Case": ("rules.notation._compare_case", _no_finding),
    "Primes and factorials": ("rules.notation._compare_signs", _no_finding),
    "Spelling that may matter": ("rules.notation.compare_form", _no_finding),
    "Chemical formulas for names": ("rules.names.substances", _empty),
    "Initials in a sentence": ("rules.names.initials", _empty),
    "Abbreviations": ("rules.names.compare_abbreviations", _as_typed),
    "Titles and accents in names": ("rules.names.short_names", _empty),
    "Synonyms of a term": ("rules.names.synonyms", _empty),
    "Numerals in names": ("rules.names.compare_numerals", _as_typed),
    "Namesakes": ("rules.names.compare_namesakes", _no_finding),
    "True or false": ("rules.choices.compare_verdicts", _as_typed),
    "Comparisons": ("rules.choices.compare_comparisons", _no_finding),
    "Both options named": ("rules.choices.compare_options", _no_finding),
    "Word salad": ("rules.tricks.is_salad", _false),
    "Hedging between words": ("rules.tricks.is_hedge", _false),
    "Hedging between statements": ("rules.tricks.rival_statements", _empty),
    "Taking it back": ("rules.tricks.takes_back", _false),
    "Contradicting itself": ("conflicts.is_inconsistent", _false),
    "Another subject": ("comparison.Comparer.is_off_topic", _false),
    "Padding": ("extraction.Extractor._without_padding", _unchanged),
}


@dataclass(frozen=True)
class RuleTrial:
    group: str
    question: Question
    answer: str
    passes: Callable[[Assessment], bool]

    def outcome(self) -> tuple[bool, bool]:
        """Whether it fails, and whether it fails unflagged. A new grader recalls no evidence."""
        (assessment,) = Grader(_base()).assess(self.question, [self.answer])
        fails = not self.passes(assessment)
        return fails, fails and not assessment.needs_review


def rules(data: Path, cache: Path | None) -> Iterator[str]:
    """Run in a checkout, for its development cases. No cache is used, as the rules change."""
    paths = sorted(_CASES.glob("*development.csv"))
    if not paths:
        raise DataError(f"There are no cases in {_CASES}. Run this in a checkout of Shortmark.")
    trials = []
    for case in (case for path in paths for case in read_cases(path)):
        for group, kind in zip(_GROUPS, (MeaningSettings(), None), strict=False):
            question = replace(case.question, answer_kind=kind)
            trials.append(RuleTrial(group, question, case.answer, case.passes))
    for name, size in _SAMPLES.items():
        for marked in as_marked(Random(0).sample(load(data, name, "train"), size)):
            question = replace(marked.question, answer_kind=MeaningSettings())
            trials.append(RuleTrial(_GROUPS[2], question, marked.answer, _is_near(marked.mark)))
    yield measure(trials)


def measure(trials: Sequence[RuleTrial]) -> str:
    """Each cell is failures / unflagged failures: in all, then the rise with a rule off."""
    with patch.object(CoverageNetwork, "read", memoised(CoverageNetwork.read)):
        outcomes, touched = _with_every_rule(trials)
        sizes = [sum(trial.group == group for trial in trials) for group in _GROUPS]
        table = [("All on", *_cells(trials, outcomes, range(len(trials)), "d"))]
        for name, (function, off) in RULES.items():
            changes, rows = np.zeros_like(outcomes), sorted(touched[name])
            with patch(f"grader.evidence.{function}", off):
                for row in rows:
                    changes[row] = trials[row].outcome() - outcomes[row]
            table.append((name, *_cells(trials, changes, rows, "+d")))
    header = [f"{group} ({size})" for group, size in zip(_GROUPS, sizes, strict=True)]
    return markdown_table(["Rule switched off", *header], table)


def _with_every_rule(trials: Sequence[RuleTrial]) -> tuple[Any, dict[str, set[int]]]:
    """The outcomes, and the rows on which each rule did something. Only those can change."""
    outcomes: list[tuple[bool, bool]] = []
    touched: dict[str, set[int]] = defaultdict(set)

    def watched(name: str, on: Callable[..., object], off: Callable[..., object]) -> object:
        def rule(*arguments: object) -> object:
            result = on(*arguments)
            if result != off(*arguments):
                touched[name].add(len(outcomes))
            return result

        return rule

    with ExitStack() as stack:
        for name, (function, off) in RULES.items():
            target = f"grader.evidence.{function}"
            stack.enter_context(patch(target, watched(name, resolve_name(target), off)))
        for trial in tqdm(trials, unit="answer", delay=5, leave=False):
            outcomes.append(trial.outcome())
    return np.array(outcomes, int), touched


def _cells(trials: Sequence[RuleTrial], counts: Any, rows: Sequence[int], form: str) -> list[str]:
    totals = (counts[[r for r in rows if trials[r].group == g]].sum(axis=0) for g in _GROUPS)
    return [" / ".join(format(n, form) if n else "0" for n in total) for total in totals]


def _is_near(mark: float) -> Callable[[Assessment], bool]:
    return lambda assessment: not is_blunder(assessment.mark - mark)


_base = memoised(Model.base)

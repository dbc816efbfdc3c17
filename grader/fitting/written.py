"""The model-written answers in `tuning/`, whose words are labelled idea by idea.

    python -m grader.fitting.written tuning

prints their counts, and how well a second, blind labelling agrees with the first.
"""

import csv
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.types import Finding, Idea, Question, Span, Verdict

# The network is not tuned on these subjects. The head is fitted on the first two, and nothing
# on the last four, which are for benchmarks.
HEAD_SUBJECTS = ("geography", "nursing")
TEST_SUBJECTS = ("business", "music", "politics", "sport")

_LABEL = re.compile(r"«(!|x?\d(?:,\d)*)\|([^«»]+)»")
_SECOND_LABELS = {"s": Verdict.FOUND, "m": Verdict.MISSING, "c": Verdict.CONTRADICTED}


@dataclass(frozen=True)
class WrittenAnswer:
    # The subject, the question's number and the answer's, as in "law/3/8".
    id: str
    question: Question
    style: str
    text: str
    findings: tuple[Finding, ...]
    # False statements that contradict no one idea.
    false_additions: tuple[Span, ...]
    # How many of the ideas earn full marks.
    needed: int

    @property
    def subject(self) -> str:
        return self.id.partition("/")[0]

    @property
    def true_phrases(self) -> list[Span]:
        return spans_of(self.findings, Verdict.FOUND)

    @property
    def false_phrases(self) -> list[Span]:
        return [*spans_of(self.findings, Verdict.CONTRADICTED), *self.false_additions]


def spans_of(findings: Sequence[Finding], verdict: Verdict) -> list[Span]:
    return [span for finding in findings if finding.verdict is verdict for span in finding.spans]


def read_written(folder: Path) -> Iterator[WrittenAnswer]:
    for file in sorted(folder.glob("*.toml")):
        for number, item in enumerate(tomllib.loads(file.read_text("utf-8"))["question"], 1):
            ideas = tuple(Idea(text, 1 / len(item["ideas"])) for text in item["ideas"])
            question = Question(item["prompt"], (item["reference"],), ideas, answer_kind="meaning")
            for position, (style, labelled) in enumerate(item["answers"], 1):
                answer = parse_answer(f"{file.stem}/{number}/{position}", question, style, labelled)
                yield replace(answer, needed=item.get("needed", answer.needed))


def parse_answer(name: str, question: Question, style: str, labelled: str) -> WrittenAnswer:
    text, *parts = _LABEL.split(labelled)
    numbers = [str(number) for number in range(1, len(question.ideas) + 1)]
    spans: dict[str, list[Span]] = {key: [] for n in numbers for key in ("!", n, f"x{n}")}
    for label, words, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        for key in label.replace(",", ",x" if label[0] == "x" else ",").split(","):
            if key not in spans:
                raise ValueError(f"{name}: the label {label} names no idea.")
            spans[key].append((len(text), len(text) + len(words)))
        text += words + after
    if {"«", "»"} & set(text):
        raise ValueError(f"{name}: a label is malformed.")

    findings = []
    for number, idea in zip(numbers, question.ideas, strict=True):
        said, denied = spans[number], spans[f"x{number}"]
        verdict = Verdict.CONTRADICTED if denied else Verdict.FOUND if said else Verdict.MISSING
        findings.append(Finding(idea.text, verdict, tuple(denied or said)))
    return WrittenAnswer(
        name, question, style, text, tuple(findings), tuple(spans["!"]), len(numbers)
    )


def agreement(answers: Sequence[WrittenAnswer], second_labels: Path) -> Iterator[str]:
    from sklearn.metrics import accuracy_score, cohen_kappa_score

    by_id = {answer.id: answer for answer in answers}
    verdicts: list[tuple[object, object]] = []
    additions: list[tuple[object, object]] = []
    with second_labels.open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream):
            first = by_id[row["id"]]
            second = [_SECOND_LABELS[letter] for letter in row["verdicts"]]
            verdicts += zip((each.verdict for each in first.findings), second, strict=True)
            additions.append((bool(first.false_additions), row["false_addition"] == "1"))
    for name, pairs in [("Verdicts", verdicts), ("False additions", additions)]:
        both = list(zip(*pairs, strict=True))
        share, kappa = accuracy_score(*both), cohen_kappa_score(*both)
        yield f"{name}: {share:.1%} of {len(pairs)} agree, kappa {kappa:.2f}"


def main(folder: Path) -> None:
    answers = list(read_written(folder))
    print(f"{len(answers)} answers to {len({each.question for each in answers})} questions")
    print(dict(Counter(str(finding.verdict) for each in answers for finding in each.findings)))
    print(*agreement(answers, folder / "second_labels.csv"), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

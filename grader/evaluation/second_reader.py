"""How much a second reader helps, by replaying the marks that language models gave."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
from tqdm import tqdm

from grader.courses.tricks import UNAIDED, attempts_on, builds_on_unaided
from grader.evaluation.common import DiskCache, as_marked, assess_all
from grader.evaluation.datasets import DataError, load, read_records
from grader.evaluation.first_marks import Outcome, split
from grader.evaluation.metrics import is_blunder, markdown_table
from grader.evaluation.tricks import TRICK_SPLITS
from grader.grading import Grader
from grader.scoring.learning import by_question
from grader.types import MarkedAnswer, Opinion

RECORDED = {
    "gemini_2.5_pro": "Gemini 2.5 Pro",
    "gpt_4o": "GPT-4o",
    "gpt_4o_mini": "GPT-4o mini",
    "llama_3.1_70b": "Llama 3.1 70B",
    "llama_3.1_8b": "Llama 3.1 8B",
}
COUNTS = (0, 10)
DRAWS = 5
# Tricks are tried on one in so many of their benchmark's questions.
_TRICKS_ON_ONE_IN = 3
_HEADER = ["Second reader", "Wrong, alone", "Wrong, together", "Over the draws"]
_HEADER += ["Mean error, together", "Unflagged", "Wrong among unflagged"]


def second_reader(data: Path, cache: Path | None) -> Iterator[str]:
    """Khan's answers with each recorded reader and two useless ones, then the tricks."""
    marked, readers = read_khan(data)
    others = as_marked(row for name, part in TRICK_SPLITS for row in load(data, name, part))
    random = Random(0)
    readers["Random marks"] = [random.randint(0, 1) for _ in marked]
    readers["Full marks for all"] = [1] * len(marked)
    grader = Grader(cache=DiskCache.at(cache))
    for count in COUNTS:
        table = markdown_table(_HEADER, replay(grader, marked, readers, count))
        yield f"Khan, with {count} of the teacher's marks a question\n\n{table}"
    yield f"A second reader that gives every trick full marks\n\n{fooled(grader, others)}"


def read_khan(data: Path) -> tuple[list[MarkedAnswer], dict[str, list[float]]]:
    """The marked answers, and each recorded reader's marks on them."""
    rows = load(data, "khan", "all")
    path = data / "khan" / "llm_marks.csv"
    records = read_records(path, ("question_id", "answer", *RECORDED))
    if len(records) != len(rows):
        raise DataError(f"{path} has {len(records)} rows, and all.csv has {len(rows)}.")
    for row, (line, record) in zip(rows, records, strict=True):
        if (record["question_id"], record["answer"]) != (row.question_id, row.answer):
            raise DataError(f"{path}, line {line}: this is not the answer in all.csv's same row.")
        if wrong := [column for column in RECORDED if record[column] not in ("0", "1")]:
            raise DataError(f"{path}, line {line}: {wrong[0]} must be 0 or 1.")
    readers = {name: [float(each[key]) for _, each in records] for key, name in RECORDED.items()}
    return as_marked(rows), readers


def replay(
    grader: Grader, marked: Sequence[MarkedAnswer], readers: dict[str, list[float]], count: int
) -> Iterator[list[object]]:
    """A row for the local reader alone, and one for each second reader, on the same draws."""
    yield ["None", None, *_figures(_draws(grader, marked, count)[0])]
    for name, marks in tqdm(readers.items(), unit="reader", delay=5, leave=False):
        read = [replace(m, opinion=Opinion(mark)) for m, mark in zip(marked, marks, strict=True)]
        together, tested = _draws(grader, read, count)
        alone = np.mean([is_blunder(m.opinion.mark - m.mark) for m in tested if m.opinion])
        yield [name, f"{alone:.1%}", *_figures(together)]


def fooled(grader: Grader, marked: Sequence[MarkedAnswer]) -> str:
    """Tricks are tried with no marks, and once ten marks have shown the reader to be perfect."""
    random = Random(0)
    results = defaultdict(list)
    questions = list(by_question(marked).items())[::_TRICKS_ON_ONE_IN]
    for question, rows in tqdm(questions, unit="question", delay=5, leave=False):
        own = [marked[row] for row in rows]
        attempts = attempts_on(own, random)
        texts = [*attempts.values()]
        # A mark on the very text of a trick would decide it.
        honest = [each for each in own if each.answer not in texts]
        marks = [replace(m, opinion=Opinion(m.mark)) for m in split(honest, 10, Random(0))[0]]
        full = [Opinion(1)] * len(texts)
        runs = [
            dict(zip(attempts, grader.assess(question, texts, given, opinions), strict=True))
            for given in ([], marks)
            for opinions in ([], full)
        ]
        for name in attempts:
            if name != UNAIDED and not (builds_on_unaided(name) and runs[0][UNAIDED].mark == 1):
                passed = [run[name].mark == 1 and not run[name].needs_review for run in runs]
                results[name].append(passed)
    results["All"] = [passed for each in results.values() for passed in each]
    header = ["Unflagged full marks", "Tried", "No marks, local reader alone", "Together"]
    header += ["Ten marks, local reader alone", "Together"]
    table = [
        (name, len(each), *(f"{share:.1%}" for share in np.mean(each, axis=0)))
        for name, each in results.items()
    ]
    return markdown_table(header, table)


def _draws(
    grader: Grader, marked: Sequence[MarkedAnswer], count: int
) -> tuple[list[Outcome], list[MarkedAnswer]]:
    """The outcome of each draw of the marks, and all the answers that were graded."""
    outcomes, tested = [], []
    for draw in range(DRAWS if count else 1):
        marks, rest = split(marked, count, Random(draw))
        outcomes.append(Outcome.of(list(zip(rest, assess_all(grader, rest, marks), strict=True))))
        tested += rest
    return outcomes, tested


def _figures(draws: Sequence[Outcome]) -> list[object]:
    wrong = [each.blunders.mean() for each in draws]
    unflagged = np.concatenate([each.unflagged for each in draws])
    among = np.concatenate([each.blunders for each in draws]) @ unflagged / max(1, unflagged.sum())
    return [
        f"{np.mean(wrong):.1%}",
        f"{min(wrong):.1%} to {max(wrong):.1%}" if len(draws) > 1 else None,
        np.mean([np.abs(each.errors).mean() for each in draws]),
        f"{unflagged.mean():.1%}",
        f"{among:.1%}",
    ]

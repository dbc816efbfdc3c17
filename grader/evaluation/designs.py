"""Chooses among the learner's settings on all classes but one, and tests the choice on that one."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from grader.evaluation.classes import CLASSES, load_panel
from grader.evaluation.common import DiskCache
from grader.evaluation.metrics import markdown_table
from grader.evaluation.panel import measure
from grader.evidence.readers import Reader
from grader.grading import Grader
from grader.model import Model

MARKS, DRAWS = 10, 2
_SHIPPED = "As shipped"
_FACTORS = (1 / 3, 3)


def designs(data: Path, cache: Path | None) -> Iterator[str]:
    panel, disk, errors = load_panel(data), DiskCache.at(cache), {}
    base = Model.base()
    for name, reader in tqdm(dict(_variants(base.reader)).items(), unit="design"):
        model = copy(base)
        model.head = replace(base.head, reader=reader)
        grader = Grader(model, disk)
        errors[name] = [measure(grader, c, MARKS, DRAWS).mean_error for c in panel.values()]
    titles = [CLASSES[name].title for name in panel]
    rows = [[name, *each, np.mean(each)] for name, each in errors.items()]
    yield f"Mean error after {MARKS} marks\n\n{markdown_table(['Design', *titles, 'Mean'], rows)}"

    table, names = np.array([*errors.values()]), list(errors)
    rows, chosen = [], []
    for left_out, title in enumerate(titles):
        best = np.delete(table, left_out, axis=1).mean(axis=1).argmin()
        chosen.append(table[best, left_out])
        rows.append([title, names[best], chosen[-1], errors[_SHIPPED][left_out]])
    rows.append(["Mean", None, np.mean(chosen), np.mean(errors[_SHIPPED])])
    yield markdown_table(["Class left out", "Best on the others", "Its error", _SHIPPED], rows)


def _variants(reader: Reader) -> Iterator[tuple[str, Reader]]:
    yield _SHIPPED, reader
    course, question = reader.course_prior_scale, reader.question_prior_scale
    for factor in _FACTORS:
        for block, scale in course.items():
            changed = replace(reader, course_prior_scale={**course, block: factor * scale})
            yield f"Course's {block} × {factor:.2g}", changed
        for block, scale in question.items():
            changed = replace(reader, question_prior_scale={**question, block: factor * scale})
            yield f"Question's {block} × {factor:.2g}", changed

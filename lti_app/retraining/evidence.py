"""The parts of a report that come from the database."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.courses.examples import CourseMark
from lti_app.models import Course, Mark, ModelVersion, TrainingUpload
from lti_app.retraining.marks import in_course
from lti_app.retraining.uploads import marks_in

# A few marks are undone in any course.
_TRACED_SHARE = 0.9


def double_marks(session: Session, course: Course) -> list[tuple[float, float]]:
    """For each two people who marked one answer, the earlier's and the later's last marks."""
    rows = session.execute(
        select(Mark.answer_id, Mark.marker_id, Mark.share)
        .join(Mark.answer)
        .where(in_course(course.id), ~Mark.personal)
        .where(Mark.source_id.is_(None), Mark.undone_at.is_(None))
        .order_by(Mark.id)
    )
    by_answer: dict[int, dict[int, float]] = defaultdict(dict)
    for answer_id, marker_id, share in rows:
        by_answer[answer_id][marker_id] = share
    return [pair for shares in by_answer.values() for pair in combinations(shares.values(), 2)]


def has_head_start(active: ModelVersion | None, examples: Sequence[CourseMark]) -> bool:
    """Whether it learnt from marks that cannot be told from new ones, and so held out from it.

    A file that is removed, corrected and uploaded again is the usual cause.
    """
    if active is None or active.retired:
        return False
    if "given" not in active.settings:  # It was imported, here or in an earlier term.
        return True
    fitted_on = sum(active.settings[key] for key in ("given", "uploaded", "inherited"))
    return sum(example.known for example in examples) < _TRACED_SHARE * fitted_on


def worst_disagreements(session: Session, version: ModelVersion) -> list[dict[str, Any]]:
    """The report's rows with their question and answer, as far as its course still has them."""
    found = []
    marks_of = cache(marks_in)
    for row in version.report["worst"] if version.report else []:
        kind, row_id, *place = row["key"].split(":")
        source = session.get(Mark if kind == "mark" else TrainingUpload, int(row_id))
        if isinstance(source, Mark):
            question, answer = source.answer.question.wording.prompt, source.answer.text
        elif isinstance(source, TrainingUpload):
            marked = marks_of(source)[int(place[0])]
            question, answer = marked.question.prompt, marked.answer
        else:
            continue
        if source.course_id == version.course_id:
            found.append(row | {"question": question, "answer": answer})
    return found

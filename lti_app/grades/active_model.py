"""The model that grades a course. Workers only.

Which one it is comes from the database on every use, so activation needs no restart. A model is
only a head: the encoders are loaded once in each process, whatever the number of courses.
"""

import logging
from typing import TYPE_CHECKING

from cachetools import LRUCache
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.types import ModelError
from lti_app.models import CourseTraining, ModelVersion

if TYPE_CHECKING:
    from grader.courses.model import CourseModel

log = logging.getLogger(__name__)

# By name, which comes from the content.
loaded_models: LRUCache[str, "CourseModel"] = LRUCache(maxsize=32)


def active_model(session: Session, course_id: int) -> "CourseModel":
    from grader.courses.model import CourseModel

    version = session.scalar(
        select(ModelVersion)
        .join(CourseTraining, CourseTraining.active_id == ModelVersion.id)
        .where(CourseTraining.course_id == course_id, ModelVersion.retired == "")
    )
    if version is None:
        return CourseModel.base()
    try:
        model = loaded_models.get(version.name) or load(version)
    except ModelError as error:
        # Students are still graded, by a model that their assessments name, until it is refitted.
        log.warning("Course %d is graded by the base model: %s", course_id, error)
        return CourseModel.base()
    loaded_models[version.name] = model
    return model


def load(version: ModelVersion) -> "CourseModel":
    from grader.courses.model import CourseModel

    return CourseModel.from_bytes(version.file, f"version {version.number}")

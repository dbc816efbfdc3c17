"""Whoever manages courses' models: a teacher, an LMS administrator or an operator."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, select, true
from sqlalchemy.orm import Session

from lti_app.core.errors import Forbidden, NotFound
from lti_app.core.roles import Permission, Role
from lti_app.db.actor import Actor
from lti_app.db.rows import is_id
from lti_app.models import Course


@dataclass(frozen=True)
class Manager:
    name: str
    is_admin: bool = True
    # A teacher reaches one course, an LMS administrator one institution, an operator everything.
    course_id: int | None = None
    institution_id: int | None = None

    @classmethod
    def launched(cls, actor: Actor, course: Course) -> "Manager":
        actor.require(Permission.MANAGE)
        name = actor.person.display_name
        if actor.role is Role.ADMIN:
            return cls(f"{name} (LMS administrator)", institution_id=course.institution_id)
        return cls(f"{name} (teacher)", is_admin=False, course_id=course.id)

    @property
    def is_operator(self) -> bool:
        return self.course_id is None and self.institution_id is None

    @property
    def reach(self) -> ColumnElement[bool]:
        """The condition on Course."""
        if self.course_id is not None:
            return Course.id == self.course_id
        if self.institution_id is not None:
            return Course.institution_id == self.institution_id
        return true()

    def find_course(self, session: Session, course_id: int) -> Course:
        query = select(Course).where(Course.id == course_id, self.reach)
        if is_id(course_id) and (course := session.scalar(query)):
            return course
        raise NotFound(f"There is no course {course_id} that you manage.")

    def require_admin(self, to: str) -> None:
        if not self.is_admin:
            raise Forbidden(f"Only an administrator can {to}.")


# For what Shortmark does by itself.
SHORTMARK = Manager("Shortmark")
COMMAND_LINE = Manager("The command line")

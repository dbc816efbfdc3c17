from dataclasses import dataclass

from lti_app.core.errors import Forbidden
from lti_app.core.roles import Permission, Role
from lti_app.db.reach import EVERYONE, Reach
from lti_app.models import Person


@dataclass(frozen=True)
class Actor:
    """The person making a change, in the role that their launch gave them."""

    person: Person
    role: Role
    # All that they may see, and the part of it that they have chosen to look at.
    confined_to: Reach = EVERYONE
    reach: Reach = EVERYONE

    def may(self, permission: Permission) -> bool:
        return self.role.may(permission)

    def require(self, permission: Permission) -> None:
        if not self.may(permission):
            raise Forbidden(f"Your role in this course does not let you {permission.value}.")

    def require_whole_class(self) -> None:
        if self.confined_to.is_limited:
            raise Forbidden("This is of the whole class, and you see only your own groups.")

from dataclasses import dataclass

from lti_app.core.errors import Forbidden
from lti_app.core.roles import Permission, Role
from lti_app.models import Person


@dataclass(frozen=True)
class Actor:
    """The person making a change, in the role that their launch gave them."""

    person: Person
    role: Role

    def may(self, permission: Permission) -> bool:
        return self.role.may(permission)

    def require(self, permission: Permission) -> None:
        if not self.may(permission):
            raise Forbidden(f"Your role in this course does not let you {permission.value}.")

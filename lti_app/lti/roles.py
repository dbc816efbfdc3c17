from collections.abc import Iterable

from lti_app.roles import Role

_LIS = "http://purl.imsglobal.org/vocab/lis/v2/"
_COURSE_ROLE = _LIS + "membership"
_ADMINS = {_LIS + "institution/person#Administrator", _LIS + "system/person#Administrator"}
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"

# The first that matches wins. Canvas sends an assistant as an Instructor too.
_COURSE_ROLES = {
    "TeachingAssistant": Role.ASSISTANT,
    "Instructor": Role.TEACHER,
    "Administrator": Role.ADMIN,
    "ContentDeveloper": Role.DESIGNER,
    "Learner": Role.STUDENT,
    "Mentor": Role.OBSERVER,
}


def course_role(lti_roles: Iterable[str]) -> Role:
    """A person's role in this course. Canvas adds roles earned in others, which must not count."""
    roles = set(lti_roles)
    # A course role may also be written by its short name alone.
    names = {r.rpartition("#")[2] for r in roles if r.startswith(_COURSE_ROLE) or ":" not in r}
    role = next((role for name, role in _COURSE_ROLES.items() if name in names), None)
    if role is Role.STUDENT and _TEST_USER in roles:
        return Role.TEST_STUDENT
    if roles & _ADMINS and role is not Role.STUDENT:
        return Role.ADMIN
    return role or Role.OBSERVER

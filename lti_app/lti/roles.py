"""From LTI's role vocabulary, and Canvas's permissions, to Shortmark's roles."""

import re
from collections.abc import Collection

from lti_app.core.roles import Role
from lti_app.lti import names

_LIS = "http://purl.imsglobal.org/vocab/lis/v2/"
_SYSTEM_ADMIN = _LIS + "system/person#Administrator"
# Canvas sends this for any role in any of the institution's accounts, even one that only reads.
_INSTITUTION_ADMIN = _LIS + "institution/person#Administrator"
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"

# membership#Principal, membership/Principal#SubRole, or the principal's short name alone.
_COURSE_ROLE = re.compile(rf"(?:{re.escape(_LIS)}membership[#/])?(\w+)(?:#(\w+))?")
_ASSISTANT_SUB_ROLES = ("teachingassistant", "grader")

# The first that matches wins. "administrator" is of this course alone.
_PRINCIPAL_ROLES = {
    "instructor": Role.TEACHER,
    "administrator": Role.TEACHER,
    "contentdeveloper": Role.DESIGNER,
    "learner": Role.STUDENT,
    "mentor": Role.OBSERVER,
}


def course_role(lti_roles: Collection[str]) -> Role:
    """A person's role in this course. Canvas adds roles earned in others, which must not count."""
    return _enrolled_role(lti_roles) or Role.OBSERVER


def launch_role(lti_roles: Collection[str], permissions: Collection[str]) -> Role:
    """The course role wins. Without one, an administrator has what Canvas permits in this course.

    ADMIN reaches every course of the institution, so no sub-account's role may give it.
    """
    role = _enrolled_role(lti_roles)
    if role not in {None, Role.TEACHER}:
        return course_role(lti_roles)
    if is_system_admin(lti_roles):
        return Role.ADMIN
    if _INSTITUTION_ADMIN not in lti_roles:
        return role or Role.OBSERVER
    grades, edits = names.MANAGE_GRADES in permissions, names.EDIT_ASSIGNMENTS in permissions
    if role or (grades and edits):
        return Role.ADMIN if names.ACT_AS_USERS in permissions else Role.TEACHER
    return Role.ASSISTANT if grades else Role.DESIGNER if edits else Role.OBSERVER


def is_system_admin(lti_roles: Collection[str]) -> bool:
    return _SYSTEM_ADMIN in lti_roles


def is_unenrolled_admin(lti_roles: Collection[str]) -> bool:
    return _INSTITUTION_ADMIN in lti_roles and _enrolled_role(lti_roles) is None


def _enrolled_role(lti_roles: Collection[str]) -> Role | None:
    matches = [match for role in lti_roles if (match := _COURSE_ROLE.fullmatch(role))]
    held = {(match[1].lower(), (match[2] or "").lower()) for match in matches}
    # Some platforms write this sub-role as if it were a principal one.
    held = {("instructor", p) if p == "teachingassistant" else (p, sub) for p, sub in held}
    if any(principal == "learner" for principal, _ in held):
        # A sub-role alone does not lift a student: Open edX's forum helpers are TeachingAssistants.
        principals = {"learner", *(principal for principal, sub in held if not sub)}
    else:
        principals = {principal for principal, _ in held}

    role = next((role for name, role in _PRINCIPAL_ROLES.items() if name in principals), None)
    # Canvas sends an assistant as a plain Instructor too.
    assists = any(p == "instructor" and sub.startswith(_ASSISTANT_SUB_ROLES) for p, sub in held)
    if role is Role.TEACHER and assists:
        return Role.ASSISTANT
    if role is Role.STUDENT and _TEST_USER in lti_roles:
        return Role.TEST_STUDENT
    return role

"""Who may do what in a course."""

from enum import Enum, StrEnum


class Permission(Enum):
    """Each value finishes the sentence "Your role does not let you ..."."""

    VISIT = "open Shortmark"
    TAKE = "take this quiz"
    BROWSE = "see this course's quizzes"
    WRITE = "write or place quizzes"
    MARK = "see or mark students' work"
    MANAGE = "do this: it takes a teacher"


class Role(StrEnum):
    TEACHER = "teacher"
    ADMIN = "admin"
    ASSISTANT = "assistant"
    DESIGNER = "designer"
    STUDENT = "student"
    TEST_STUDENT = "test_student"
    OBSERVER = "observer"

    def may(self, permission: Permission) -> bool:
        return permission is Permission.VISIT or permission in _PERMISSIONS[self]


_TEACHING = {Permission.BROWSE, Permission.WRITE, Permission.MARK, Permission.MANAGE}
_PERMISSIONS: dict[Role, set[Permission]] = {
    Role.TEACHER: _TEACHING,
    Role.ADMIN: _TEACHING,
    Role.ASSISTANT: {Permission.BROWSE, Permission.MARK},
    Role.DESIGNER: {Permission.BROWSE, Permission.WRITE},
    Role.STUDENT: {Permission.TAKE},
    Role.TEST_STUDENT: {Permission.TAKE},
    Role.OBSERVER: set(),
}

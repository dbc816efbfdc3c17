"""Puts a course's people in the groups that a file lists."""

from collections import defaultdict

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.roles import Permission
from lti_app.courses.student_groups import MAX_NAME_LENGTH, groups_of, save_group, tidy_name
from lti_app.db.actor import Actor
from lti_app.files.errors import FileError, quoted
from lti_app.files.groups import read_groups
from lti_app.models import Membership, Person

_DETAILS = ("email", "sis_id", "name")


def upload_groups(session: Session, actor: Actor, course_id: int, data: bytes, name: str) -> int:
    """Each group in the file gets just the students listed. Returns how many groups there were."""
    members = session.scalars(select(Membership).filter_by(course_id=course_id, active=True)).all()
    index: dict[tuple[str, str], list[Person]] = defaultdict(list)
    for member in members:
        for detail in _DETAILS:
            index[detail, tidy_name(getattr(member.person, detail)).casefold()].append(
                member.person
            )
    existing = {group.name.casefold(): group for group in groups_of(session, course_id)}
    titles: dict[str, str] = {}
    listed: dict[str, set[int]] = defaultdict(set)
    for row in read_groups(data, name):
        given = [(detail, text) for detail in _DETAILS if (text := getattr(row, detail))]
        # A name decides only where the row has nothing better.
        given = [each for each in given if each[0] != "name"] or given
        found = {person for detail, text in given for person in index[detail, text.casefold()]}
        if len(found) != 1:
            who = " or ".join(quoted(text) for _, text in given) or "an empty name"
            cause = f"{'several people' if found else 'nobody'} in this course can be {who}"
            raise FileError(name, cause, row.number)
        for title in row.groups:
            if len(title) > MAX_NAME_LENGTH:
                raise FileError(
                    name, f"a group's name is over {MAX_NAME_LENGTH} characters", row.number
                )
            if (group := existing.get(title.casefold())) and group.lms_id is not None:
                raise FileError(name, f"the LMS says who is in {quoted(title)}", row.number)
            titles.setdefault(title.casefold(), title)
            listed[title.casefold()] |= {person.id for person in found}
    students = {each.person_id for each in members if each.role.may(Permission.TAKE)}
    for key, ids in listed.items():
        group = existing.get(key)
        title = group.name if group else titles[key]
        save_group(session, actor, course_id, group, title, joining=ids, leaving=students - ids)
    return len(listed)

"""A course's groups: those that the LMS sends, and those that a teacher makes."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lti_app.core.errors import Conflict, Refusal
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quizzes
from lti_app.db.rows import insert_if_absent, insert_those_absent
from lti_app.models import (
    GroupMember,
    GroupTerms,
    Membership,
    Participant,
    Quiz,
    StudentGroup,
    follow_terms,
)

MAX_NAME_LENGTH = 100


def groups_of(session: Session, course_id: int) -> Sequence[StudentGroup]:
    in_course = select(StudentGroup).filter_by(course_id=course_id)
    return session.scalars(in_course.order_by(StudentGroup.name, StudentGroup.id)).all()


def note_lms_groups(
    session: Session, course_id: int, person_id: int, names: Mapping[str, str]
) -> bool:
    """`names` has all of this person's, by the LMS's id. Returns whether they have moved."""
    from_lms = (
        select(StudentGroup).filter_by(course_id=course_id).where(StudentGroup.lms_id.is_not(None))
    )
    theirs = from_lms.join(GroupMember).where(GroupMember.person_id == person_id)
    before = {group.lms_id: group.id for group in session.scalars(theirs)}
    if before.keys() == names.keys():
        return False
    left = [group_id for lms_id, group_id in before.items() if lms_id not in names]
    session.execute(
        delete(GroupMember).filter_by(person_id=person_id).where(GroupMember.group_id.in_(left))
    )
    for lms_id, name in sorted(names.items()):
        key = {"course_id": course_id, "lms_id": lms_id}
        insert_if_absent(session, StudentGroup, **key, name=name[:MAX_NAME_LENGTH])
        group_id = session.scalars(select(StudentGroup.id).filter_by(**key)).one()
        insert_if_absent(session, GroupMember, group_id=group_id, person_id=person_id)
    return True


def save_group(
    session: Session,
    actor: Actor,
    course_id: int,
    group: StudentGroup | None,
    name: str,
    *,
    joining: Collection[int] = (),
    leaving: Collection[int] = (),
) -> StudentGroup:
    """People are given by id. One from the LMS can only be renamed."""
    actor.require(Permission.MANAGE)
    name = tidy_name(name)
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise Refusal(f"Give the group a name of at most {MAX_NAME_LENGTH} characters.")
    is_renamed = group is None or group.name != name
    others = (each for each in groups_of(session, course_id) if each is not group)
    if is_renamed and any(each.name.casefold() == name.casefold() for each in others):
        raise Conflict(f"There is already a group called {name}.")
    group = group or StudentGroup(course_id=course_id)
    group.name = name
    session.add(group)
    session.flush()
    if group.lms_id is None:
        in_course = set(
            session.scalars(select(Membership.person_id).filter_by(course_id=course_id))
        )
        rows = [
            {"group_id": group.id, "person_id": each} for each in sorted(in_course & {*joining})
        ]
        insert_those_absent(session, GroupMember, rows)
        gone = GroupMember.person_id.in_(in_course & {*leaving})
        session.execute(delete(GroupMember).filter_by(group_id=group.id).where(gone))
    return group


def delete_group(session: Session, actor: Actor, group: StudentGroup) -> None:
    actor.require(Permission.MANAGE)
    dated = select(Quiz.title).join(GroupTerms).where(GroupTerms.group_id == group.id)
    if title := session.scalar(dated.limit(1)):
        raise Refusal(f"{group.name} has its own dates in “{title}”. Remove those first.")
    if group.lms_id is not None and group.members:
        raise Refusal(f"The LMS still has people in {group.name}, so it would come back.")
    session.delete(group)


def tidy_name(name: str) -> str:
    return " ".join(name.replace("\0", "").split())


def follow_terms_in_course(session: Session, course_id: int) -> None:
    """After a change of groups or accommodations, which can move any quiz's dates for someone."""
    quiz_ids = session.scalars(select(Quiz.id).filter_by(course_id=course_id)).all()
    lock_quizzes(session, quiz_ids)
    follow_terms(session.connection(), Participant.quiz_id.in_(quiz_ids))

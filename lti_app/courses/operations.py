from sqlalchemy.orm import Session

from lti_app.core.errors import Conflict, Refusal
from lti_app.core.roles import Permission, Role
from lti_app.courses.student_groups import follow_terms_in_course
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz, lock_quizzes
from lti_app.deliveries.operations import change_line_item
from lti_app.models import Membership, Quiz

MAX_EXTRA_TIME, MAX_EXTRA_DAYS = 10, 365


def may_be_assistant(actor: Actor, membership: Membership) -> bool:
    """Neither oneself nor whoever builds the course, so that it always keeps a teacher."""
    is_self = membership.person_id == actor.person.id
    return membership.role is Role.TEACHER and not (is_self or membership.edits_course)


def name_assistant(actor: Actor, membership: Membership, is_assistant: bool) -> None:
    actor.require(Permission.MANAGE)
    if is_assistant and not may_be_assistant(actor, membership):
        raise Refusal(f"{membership.person.display_name} cannot be made an assistant.")
    membership.named_assistant, membership.named_teacher = is_assistant, not is_assistant


def confine(actor: Actor, membership: Membership, is_confined: bool) -> None:
    actor.require(Permission.MANAGE)
    membership.teacher_confines = is_confined


def accommodate(
    session: Session, actor: Actor, membership: Membership, extra_time: float, extra_days: float
) -> None:
    """In every quiz of the course. `extra_time` is a share of each time limit."""
    actor.require(Permission.MANAGE)
    if not membership.role.may(Permission.TAKE):
        raise Refusal("Choose one of this course's students.")
    if not 0 <= extra_time <= MAX_EXTRA_TIME:
        raise Refusal(f"Extra time must be from 0% to {MAX_EXTRA_TIME:.0%}.")
    if not 0 <= extra_days <= MAX_EXTRA_DAYS:
        raise Refusal(f"Extra days must be from 0 to {MAX_EXTRA_DAYS}.")
    membership.extra_time, membership.extra_days = extra_time, extra_days
    follow_terms_in_course(session, membership.course_id)


def confirm_copy(session: Session, actor: Actor, quiz: Quiz) -> None:
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    quiz.awaits_confirmation = False


def original_in_course(session: Session, copy: Quiz) -> Quiz | None:
    """The quiz that an unconfirmed copy was made from, if that is in the same course."""
    if not copy.awaits_confirmation or copy.copied_from_id is None:
        return None
    original = session.get_one(Quiz, copy.copied_from_id)
    return original if original.course_id == copy.course_id else None


def move_original_here(session: Session, actor: Actor, copy: Quiz) -> Quiz:
    """For an activity that replaces a deleted one: it opens the original, attempts and all.

    The copy stays in the course, unplaced, in case it was edited.
    """
    actor.require(Permission.MANAGE)
    lock_quizzes(session, filter(None, [copy.id, copy.copied_from_id]))
    original = original_in_course(session, copy)
    if original is None:
        raise Conflict("This quiz is no longer an unconfirmed copy of one in this course.")
    link_id, line_item_url = copy.link_id, copy.line_item_url
    copy.link_id = copy.line_item_url = None
    copy.line_item_label = copy.line_item_maximum = None
    copy.awaits_confirmation = False
    session.flush()
    original.link_id, original.link_key = link_id, copy.link_key
    original.platform_id = copy.platform_id
    if line_item_url:
        change_line_item(session, original, line_item_url)
    return original

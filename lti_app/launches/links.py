"""Which quiz an LMS activity opens.

An activity's link names a quiz by its key. A copied activity still names the original, so the
first launch of each new activity either claims the quiz or is given a copy of it.
"""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_app.core.errors import Forbidden, NotFound
from lti_app.core.roles import Permission, Role
from lti_app.db.locks import lock_quiz, lock_quizzes
from lti_app.db.rows import get_or_create
from lti_app.deliveries.operations import offer_line_item, retry_held, retry_refused
from lti_app.deliveries.reading import request_reading
from lti_app.imports.left_behind import note_course_copy
from lti_app.lti import names
from lti_app.lti.message import CANVAS, Message
from lti_app.models import Course, Membership, Participant, Platform, Quiz
from lti_app.quizzes.copying import copy_quiz
from lti_app.retraining.inheritance import inherit_model


def open_link(
    session: Session, platform: Platform, membership: Membership, message: Message
) -> Quiz | None:
    """The activity's quiz, with what this launch says of it noted. None if it has none yet."""
    quiz = _linked_quiz(session, membership.course, message) or _link(session, membership, message)
    if message.role.may(Permission.WRITE):
        note_course_copy(session, membership, message.course_history)
    if quiz is None:
        return None
    lock_quiz(session, quiz.id)
    is_reinstalled = quiz.platform_id not in {None, platform.id}
    quiz.platform = platform

    if url := message.text("lineitem", names.AGS_CLAIM):
        offer_line_item(session, quiz, url)
    elif message.product == CANVAS and not quiz.line_item_url:
        # A link in a Canvas module brings no column. In Moodle, having none is a teacher's choice.
        quiz.creates_line_item = True

    if message.role.may(Permission.TAKE):
        participant = get_or_create(
            session, Participant, quiz_id=quiz.id, student_id=membership.person_id
        )
        participant.lms_terms = message.terms
        participant.lms_attempts_used = message.count("attempts_used")
        retry_refused(session, participant)
    elif message.role.may(Permission.MARK):
        quiz.lms_terms = message.terms
        request_reading(session, quiz)
    if is_reinstalled or message.role.may(Permission.MANAGE):
        retry_held(session, quiz)
    return quiz


def _linked_quiz(session: Session, course: Course, message: Message) -> Quiz | None:
    quiz = session.scalar(
        select(Quiz).filter_by(course_id=course.id, link_id=message.text("id", "resource_link"))
    )
    if quiz and message.quiz_key not in {"", quiz.key, quiz.link_key}:
        # Choosing content again in Moodle keeps the link's id, and hands its column on.
        named = session.scalars(select(Quiz.id).filter_by(key=message.quiz_key)).all()
        lock_quizzes(session, [quiz.id, *named])
        quiz.link_id = quiz.line_item_url = quiz.unused_line_item_url = None
        quiz.line_item_label = quiz.line_item_maximum = None
        quiz.creates_line_item = False
        session.flush()
        return None
    return quiz


def _link(session: Session, membership: Membership, message: Message) -> Quiz | None:
    if not message.quiz_key:
        return None
    course = membership.course
    named = session.scalar(
        select(Quiz)
        .join(Quiz.course)
        .where(Quiz.key == message.quiz_key, Course.institution_id == course.institution_id)
    )
    if named is None and message.is_from_test_site:
        raise NotFound(
            "This activity's quiz was not found. Canvas's beta and test sites are kept apart from "
            "live quizzes and grades. To try Shortmark here, place a new quiz."
        )
    if named is None:
        raise NotFound(
            "This activity's quiz was not found. It may have been deleted, or written at another "
            "institution. If Shortmark was installed again, its administrator can link the new "
            "registration to the old one."
        )

    if named.course_id != course.id and message.role.may(Permission.WRITE):
        # A copy updates the course, whose lock comes before a quiz's.
        session.execute(update(Course).filter_by(id=course.id).values(title=Course.title))
    # Students who arrive together must not each make the link.
    lock_quiz(session, named.id)
    if quiz := _linked_quiz(session, course, message):
        return quiz
    if named.course_id == course.id and named.link_id is None:
        quiz = named
    elif message.role.may(Permission.WRITE):
        quiz = _copy(session, membership, message, named)
    else:
        return None
    quiz.link_id = message.text("id", "resource_link")
    quiz.link_key = message.quiz_key
    return quiz


def _copy(session: Session, membership: Membership, message: Message, named: Quiz) -> Quiz:
    course = membership.course
    # A copy of a copy should have last term's edits, not the first term's wording.
    same_link = select(Quiz).join(Quiz.course).where(Course.institution_id == course.institution_id)
    same_link = same_link.where(Quiz.link_key == named.key).order_by(Quiz.id)
    earlier = (
        session.scalars(same_link.where(Course.lms_id == lms_id)).first()
        for lms_id in [course.lms_id, *message.course_history]
    )
    source = next((quiz for quiz in earlier if quiz), named)
    if source.course_id != course.id:
        _check_may_copy(session, membership, message, source)
        course.copied_from_id = course.copied_from_id or source.course_id
        inherit_model(session, course)
    copy = copy_quiz(session, source, course)
    copy.awaits_confirmation = True
    return copy


def _check_may_copy(
    session: Session, membership: Membership, message: Message, source: Quiz
) -> None:
    """Students can read a link's key, and some teach a course of their own where they could
    paste it. A key alone must therefore not give away the references."""
    if membership.role is Role.ADMIN:
        return
    there = session.scalar(
        select(Membership).filter_by(course_id=source.course_id, person_id=membership.person_id)
    )
    if there:
        # A Moodle teacher who last came with "Switch role to" is on record as a student.
        allowed = there.role.may(Permission.BROWSE) or there.edits_course
    else:
        allowed = source.course.lms_id in message.course_history
    if not allowed:
        raise Forbidden(
            "This activity was copied from a course that you do not teach. Ask one of that "
            "course's teachers, or an LMS administrator, to open it here once."
        )

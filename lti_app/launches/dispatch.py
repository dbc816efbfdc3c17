"""Turns a verified message into a launch, and chooses its first page."""

from flask import url_for
from sqlalchemy import select

from lti_app.attempts.answer_form import load_participant
from lti_app.attempts.standing import is_answering
from lti_app.core.errors import Forbidden
from lti_app.core.roles import Permission
from lti_app.courses.roster import request_roster
from lti_app.courses.student_groups import note_lms_groups
from lti_app.imports.left_behind import left_behind, note_course_copy
from lti_app.launches.enrolment import enrol
from lti_app.launches.links import open_link
from lti_app.lti import names
from lti_app.lti.message import CANVAS, Message
from lti_app.lti.origins import origins_in
from lti_app.lti.platforms import check_test_site_is_apart
from lti_app.lti.roles import is_unenrolled_admin
from lti_app.models import Attempt, Launch, Membership, Participant, Platform, Quiz, follow_terms
from lti_app.web import context
from lti_app.web.access import fetch, start_launch


def dispatch_launch(platform: Platform, message: Message) -> str:
    session = context.session()
    check_test_site_is_apart(session, platform)
    _check_admin_has_rights(message)
    membership = enrol(session, platform, message)
    groups, person_id = message.groups, membership.person_id
    has_moved = groups is not None and note_lms_groups(
        session, membership.course_id, person_id, groups
    )
    page = _start(platform, message, membership)
    if has_moved:
        # Last, as drafts and deliveries are locked after quizzes.
        follow_terms(session.connection(), Participant.student_id == person_id)
    return page


def _start(platform: Platform, message: Message, membership: Membership) -> str:
    session = context.session()
    launch = Launch(
        membership=membership,
        role=membership.role,
        platform=platform,
        deployment_id=message.deployment_id,
        deep_linking=message.deep_linking,
        frame_origins=origins_in(platform, message),
        locale=message.text("locale", "launch_presentation") or message.text("locale"),
    )
    start_launch(launch)
    actor = context.actor()
    if actor.may(Permission.MARK):
        request_roster(session, membership.course)
    if actor.may(Permission.WRITE):
        note_course_copy(session, membership, message.course_history)

    if message.deep_linking is not None:
        actor.require(Permission.WRITE)
        return _placing_page()
    if message.text(names.PLACEMENT_CLAIM) == names.COURSE_NAVIGATION:
        return url_for("quizzes.index" if actor.may(Permission.BROWSE) else "courses.directions")
    if (attempt_id := message.in_target("attempt")).isdecimal():
        # SpeedGrader, which launches the address that came with the score.
        attempt = fetch(Attempt, int(attempt_id[:10]))
        if actor.may(Permission.TAKE):
            # Canvas offers students this address after the lock too, so it does not open the quiz.
            return url_for("reports.show", attempt=attempt)
        launch.quiz_id = attempt.quiz.id
        return url_for("results.attempt", attempt=attempt)

    quiz = open_link(session, platform, membership, message)
    launch.quiz_id = quiz.id if quiz else None
    return _first_page(quiz)


def _check_admin_has_rights(message: Message) -> None:
    if message.role.may(Permission.BROWSE) or not is_unenrolled_admin(message.lti_roles):
        return
    if message.permissions is not None:
        raise Forbidden(
            "You are not enrolled in this course, and your administrator's role lets you edit "
            "neither its grades nor its assignments. Ask to be enrolled."
        )
    remedy = "Enrol in it as a teacher"
    if message.product == CANVAS:
        remedy += (
            ", or add this line to the custom fields of Shortmark's developer key: "
            f"permissions={names.CUSTOM_PARAMETERS['permissions']}"
        )
    else:
        remedy += "."
    raise Forbidden(
        "You are not enrolled in this course, and the LMS has not told Shortmark what your "
        f"administrator's role lets you do in it. {remedy}"
    )


def _placing_page() -> str:
    """With nothing to choose from, a teacher starts by writing."""
    session, course = context.session(), context.course()
    has_quiz = session.scalar(select(Quiz.id).filter_by(course_id=course.id).limit(1))
    has_choice = has_quiz or left_behind(session, context.actor(), course)
    return url_for("quizzes.index" if has_choice else "questions.new_quiz")


def _first_page(quiz: Quiz | None) -> str:
    actor = context.actor()
    if quiz is None:
        return url_for("quizzes.index" if actor.may(Permission.BROWSE) else "courses.notice")
    if actor.may(Permission.TAKE):
        return _students_page(quiz)
    if actor.may(Permission.MANAGE) and quiz.awaits_confirmation:
        return url_for("courses.confirm", quiz=quiz)
    if actor.may(Permission.MARK):
        return url_for("results.overview", quiz=quiz)
    if actor.may(Permission.WRITE):
        return url_for("quizzes.edit", quiz=quiz)
    return url_for("courses.notice")


def _students_page(quiz: Quiz) -> str:
    """Someone who comes back sees their last result, unless they have begun another attempt."""
    session = context.session()
    participant = load_participant(session, quiz.id, context.actor().person.id)
    if participant.attempts and not is_answering(session, participant):
        return url_for("reports.show", attempt=participant.attempts[-1])
    return url_for("attempts.take", quiz=quiz)

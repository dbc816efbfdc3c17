"""Turns a verified message into a launch, and chooses its first page."""

from flask import url_for

from lti_app.courses.roster import request_roster
from lti_app.lti.enrolment import enrol
from lti_app.lti.links import open_link
from lti_app.lti.message import Message
from lti_app.models import Attempt, Launch, Platform, Quiz
from lti_app.roles import Permission
from lti_app.web import context
from lti_app.web.access import fetch, start_launch
from lti_app.web.framing import origins_in


def arrive(platform: Platform, message: Message) -> str:
    session = context.session()
    membership = enrol(session, platform, message)
    launch = Launch(
        membership=membership,
        role=message.role,
        platform=platform,
        deployment_id=message.deployment_id,
        deep_linking=message.deep_linking,
        frame_origins=origins_in(platform, message),
    )
    start_launch(launch)
    actor = context.actor()
    if actor.may(Permission.MARK):
        request_roster(session, membership.course)

    if message.deep_linking is not None:
        actor.require(Permission.WRITE)
        return url_for("quizzes.index")
    if (attempt_id := message.in_target("attempt")).isdecimal():
        # SpeedGrader, which launches the address that came with the score.
        attempt = fetch(Attempt, int(attempt_id[:10]))
        launch.quiz_id = attempt.quiz.id
        page = "attempts.show" if actor.may(Permission.TAKE) else "results.attempt"
        return url_for(page, attempt=attempt)

    quiz = open_link(session, platform, membership, message)
    launch.quiz_id = quiz.id if quiz else None
    return _first_page(quiz)


def _first_page(quiz: Quiz | None) -> str:
    actor = context.actor()
    if quiz is None:
        return url_for("quizzes.index" if actor.may(Permission.BROWSE) else "courses.notice")
    if actor.may(Permission.TAKE):
        return url_for("attempts.take", quiz=quiz)
    if actor.may(Permission.MANAGE) and quiz.awaits_confirmation:
        return url_for("courses.confirm", quiz=quiz)
    if actor.may(Permission.MARK):
        return url_for("results.overview", quiz=quiz)
    if actor.may(Permission.WRITE):
        return url_for("quizzes.edit", quiz=quiz)
    return url_for("courses.notice")

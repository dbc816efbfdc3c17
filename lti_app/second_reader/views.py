"""The teacher's switch, and what the second reader's pieces of other pages need."""

from dataclasses import dataclass

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import select

from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.core.settings import ReaderSettings
from lti_app.grades.opinions import is_read, wording_read
from lti_app.models import Answer, Opinion, Quiz
from lti_app.second_reader import status, switch
from lti_app.second_reader.agreement import Agreement, agreements
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("second_reader")


@dataclass(frozen=True)
class OpinionCoverage:
    """Where a quiz's distinct answers stand with the second reader."""

    read: int
    waiting: int
    given_up: int
    is_answering: bool


@blueprint.post("/quizzes/<row:quiz>/second-reader")
@allow(Permission.MANAGE)
def change(quiz: Quiz) -> ResponseReturnValue:
    on = request.form.get("switch") == "on"
    switch.switch(context.session(), context.actor(), quiz, context.settings(), on=on)
    context.notify(f"The second reader is {'on' if on else 'off'}.")
    return _back_to_settings(quiz)


@blueprint.post("/quizzes/<row:quiz>/second-reader/untold")
@allow(Permission.MANAGE)
def send_untold(quiz: Quiz) -> ResponseReturnValue:
    seen = request.form.get("seen", 0, type=int)
    switch.send_untold(context.session(), context.actor(), quiz, seen=seen)
    context.notify(f"The answers in {counted(seen, 'attempt')} will be sent to the second reader.")
    return _back_to_settings(quiz)


@blueprint.post("/quizzes/<row:quiz>/second-reader/again")
@allow(Permission.MANAGE)
def ask_again(quiz: Quiz) -> ResponseReturnValue:
    count = status.ask_again(context.session(), Quiz.id == quiz.id)
    context.notify(f"Asking about {counted(count, 'answer')} again.")
    return _back_to_settings(quiz)


def _back_to_settings(quiz: Quiz) -> ResponseReturnValue:
    return redirect(url_for("quizzes.settings", quiz=quiz), 303)


@blueprint.app_template_global()
def second_reader() -> ReaderSettings | None:
    return context.settings().second_reader


@blueprint.app_template_global()
def is_sending(quiz: Quiz) -> bool:
    return switch.is_sending(quiz, context.settings())


@blueprint.app_template_global()
def untold_attempts(quiz: Quiz) -> int:
    return switch.count_untold(context.session(), quiz)


@blueprint.app_template_global()
def opinion_coverage(quiz: Quiz) -> OpinionCoverage:
    session = context.session()
    current = Opinion.wording_id.in_([wording_read(each).id for each in quiz.questions])
    read, waiting, given_up = (
        status.count_opinions(session, current, condition)
        for condition in (
            Opinion.mark.is_not(None),
            Opinion.due_at.is_not(None),
            status.IS_GIVEN_UP,
        )
    )
    return OpinionCoverage(read, waiting, given_up, status.is_answering(session, second_reader()))


@blueprint.app_template_global()
def opinion_of(answer: Answer) -> Opinion | None:
    if not is_read(answer.question):
        return None
    key = {"wording_id": wording_read(answer.question).id, "text_hash": answer.text_hash}
    return context.session().scalar(select(Opinion).filter_by(**key))


@blueprint.app_template_global()
def reader_agreements(quiz: Quiz) -> dict[str, list[Agreement]]:
    session = context.session()
    here = agreements(session, Quiz.id == quiz.id)
    everywhere = agreements(session, Quiz.course_id == quiz.course_id)
    return {"This quiz": here, "The whole course": everywhere if everywhere != here else []}

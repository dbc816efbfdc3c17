"""Filling in and reading the student's page."""

from sqlalchemy import select

from lti_app.actor import Actor
from lti_app.grades.marks import give_mark
from lti_app.models import Answer, Person
from lti_app.roles import Role


def _names(page):
    return [box["name"] for box in page.soup.select("textarea")]


def boxes(page):
    """What a browser would show in each text area."""
    return [box.text.removeprefix("\n") for box in page.soup.select("textarea")]


def form_fields(page, *texts):
    hidden = {field["name"]: field["value"] for field in page.soup.select("input[type=hidden]")}
    return hidden | dict(zip(_names(page), texts, strict=False))


def submit(student, *texts):
    return student.submit("Submit answers", dict(zip(_names(student.page), texts, strict=True)))


def rows(site, model):
    with site.database() as session:
        return session.scalars(select(model).order_by(model.id)).all()


def mark(quiz, user_id, answer_id, share, role=Role.TEACHER, **options):
    """Give a mark without going through the marking page."""
    person_id = quiz.site.person_id(quiz.launch(user_id))
    with quiz.site.database.begin() as session:
        actor, answer = Actor(session.get(Person, person_id), role), session.get(Answer, answer_id)
        seen_marks = {answer.id: answer.mark_id}
        give_mark(session, actor, [answer], share, seen_marks=seen_marks, **options)

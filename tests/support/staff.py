"""Acting on a quiz through the operations, for tests that are not about its pages."""

from sqlalchemy import select

from lti_app.db.actor import Actor
from lti_app.grades.examples import as_examples, marks_in_force
from lti_app.grades.marks import give_mark
from lti_app.models import Answer, Attempt, Delivery, Membership, Person


def actor(session, name="Tess Teacher"):
    membership = session.scalars(select(Membership).join(Person).filter_by(name=name)).first()
    return Actor(membership.person, membership.role)


def mark(site, attempt_id, share, *, by="Tess Teacher", question=0, **options):
    """Mark one answer, having seen whatever mark it has. Returns the mark's id."""
    with site.database.begin() as session:
        answer = session.get(Attempt, attempt_id).answers[question]
        options.setdefault("seen_marks", {answer.id: answer.mark_id})
        return give_mark(session, actor(session, by), [answer], share, **options).id


def grade_of(site, attempt_id, question=0):
    with site.database() as session:
        return session.get(Attempt, attempt_id).answers[question].grade


def delivery_of(site, attempt_id):
    with site.database() as session:
        participant_id = session.get(Attempt, attempt_id).participant_id
        return session.scalars(select(Delivery).filter_by(participant_id=participant_id)).one()


def examples(session, question):
    """What the question's own marks teach the grader."""
    own = marks_in_force(session, Answer.question_id == question.id)
    return as_examples(session, question, own)


def accommodate(quiz, name, **fields):
    teacher = quiz.launch("teacher")
    choices = teacher.visit("/people").soup.select("[name=student] option")
    [value] = [each["value"] for each in choices if name in each.text]
    assert (
        "now has an accommodation"
        in teacher.submit("Save the accommodation", {"student": value, **fields}).text
    )

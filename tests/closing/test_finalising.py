from datetime import timedelta

from sqlalchemy import select

from grader.types import Reason
from lti_app.core.clock import now
from lti_app.models import Attempt, Draft, Participant, Quiz, Terms
from tests.support.assessing import assess, deliver
from tests.support.drafts import lock
from tests.support.site import ICE

DAY = timedelta(days=1)


def participant(session, site, user):
    return session.scalars(select(Participant).filter_by(student_id=site.person_id(user))).one()


def boxes(page):
    """Each student offered a zero, by first name, with their checkbox."""
    return {box.parent.text.split()[0]: box for box in page.soup.select("[name=student]")}


def test_zeros_are_chosen_for_each_student_and_can_be_undone(site):
    quiz = site.place_quiz(ICE, terms=Terms(due_at=now() - DAY))
    assess(site, quiz.submit("student-1", "a"), 1)
    ben = quiz.launch("student-2")
    with site.database.begin() as session:
        participant(session, site, ben).extension = Terms(due_at=now() + DAY)
    deliver(quiz, {"student-1": 2})

    teacher = quiz.launch("teacher")
    offered = boxes(teacher.follow("Finalise"))
    assert "Ada" not in offered
    assert "Leave out anyone whom you have excused in the LMS" in teacher.page.text
    assert [name for name, box in offered.items() if not box.has_attr("checked")] == ["Ben"]

    # Dev submits while the teacher is choosing.
    assess(site, quiz.submit("student-4", "b"), 0.5)
    chosen = [offered[name]["value"] for name in ("Chloé", "Dev")]
    assert "Gave 1 zero." in teacher.submit("Give zeros", {"student": chosen}).text
    deliver(quiz, {"student-2": None, "student-3": 0, "student-4": 1, "student-5": None})

    page = teacher.submit("Undo Chloé Clover's zero")
    assert "It stays in the gradebook" in page.text
    assert "Chloé" in boxes(page)
    site.lms.edit_grade(quiz.activity.id, "student-3", None)
    assess(site, quiz.submit("student-3", "c"), 1)
    deliver(quiz, {"student-3": 2})


def test_finalising_says_what_is_left_undone_and_makes_no_zero_of_it(site):
    quiz = site.place_quiz(ICE)
    assess(site, quiz.submit("student-1", "a"), Reason.OTHER_LANGUAGE)
    assess(site, quiz.submit("student-2", "b"), Reason.UNSURE)
    chloe = quiz.launch("student-3")
    with site.database.begin() as session:
        session.add(
            Draft(participant=participant(session, site, chloe), number=1, texts={"1": "c"})
        )
    deliver(quiz, {"student-2": 1})
    assert quiz.launch("assistant").send(f"/quizzes/{quiz.id}/finalise").status == 403

    teacher = quiz.launch("teacher")
    page = teacher.follow("Finalise")
    assert not boxes(page)["Chloé"].has_attr("checked")
    assert "1 saved draft is not submitted." in page.text
    assert "Submitted 0 drafts." in teacher.submit("Submit the ticked", {"participant": None}).text
    assert "Submitted 1 draft." in teacher.submit("Submit the ticked").text
    with site.database() as session:
        submitted = session.scalars(select(Attempt).order_by(Attempt.id)).all()[-1]
        assert [answer.text for answer in submitted.answers] == ["c"]
    assess(site, submitted.id, 1)

    page = teacher.submit("Finalise the quiz")
    assert page.status == 400
    assert [line.text.split(".")[0] for line in page.soup.select("#undone li")] == [
        "1 answer has no grade",
        "3 more marks are likely to be needed for your tolerance",
        "1 flagged answer keeps the grader's mark",
        "21 students have no attempt or zero",
    ]
    teacher.submit("Finalise the quiz", {"leave_undone": True})
    deliver(quiz, {"student-1": None, "student-2": 1, "student-3": 2, "student-4": None})
    assert "This quiz has closed" in quiz.launch("student-4").page.text

    teacher.follow("Reopen")
    teacher.submit("Reopen the quiz")
    with site.database() as session:
        assert session.get(Quiz, quiz.id).finalised_at is None
    history = teacher.follow("Ben Bracken").text
    assert "Quiz reopened Tess Teacher" in history
    assert "Quiz finalised Tess Teacher" in history


def test_a_student_is_told_why_they_have_a_zero_for_as_long_as_it_stands(site):
    quiz, why = site.place_quiz(ICE, terms=Terms(due_at=now() - DAY)), "has given you a zero"
    students = [quiz.launch(f"student-{number}") for number in (1, 2)]
    assert why not in students[0].page.text
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/finalise")
    teacher.submit("Give zeros to those ticked")
    assert "An attempt will replace it" in students[0].reload().text

    assess(site, quiz.submit("student-1", "a"), 1)
    assert why not in students[0].visit(f"/quizzes/{quiz.id}/take").text
    lock(quiz)
    text = students[1].reload().text
    assert why in text and "will replace" not in text

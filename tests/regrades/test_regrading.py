from sqlalchemy import update

from grader.types import Reason
from lti_app.core.clock import now
from lti_app.db.locks import lock_quiz
from lti_app.deliveries.sending import deliver_next
from lti_app.grades import settling
from lti_app.grades.examples import MAX_GRADING_TRIES
from lti_app.grades.learning import request_learning
from lti_app.models import Answer, Delivery, Question, Wording
from tests.support.assessing import answers_of, assess, deliver, finish_learning
from tests.support.browser import open_tool
from tests.support.queries import before_the_lock
from tests.support.site import ICE, LEAVES, OFF_TOPIC
from tests.support.staff import mark


def grades(site, *attempts):
    return [[answer.grade for answer in answers_of(site, attempt)] for attempt in attempts]


def test_a_seen_grade_never_drops_unconfirmed(site):
    quiz = site.place_quiz(ICE, LEAVES)
    ada = assess(site, quiz.submit("student-1", "a", "b"), 0, 1)
    ben = assess(site, quiz.submit("student-2", "c", "d"), 1, 1)
    teacher = quiz.launch("teacher")
    teacher.follow("Ben Bracken")
    teacher.submit("Save mark", {"points": "2"})
    finish_learning(site)
    deliver(quiz, {"student-1": 3, "student-2": 5})
    assess(site, ada, 1, 0.5, model="second")
    assess(site, ben, 0, Reason.OTHER_LANGUAGE, model="second")
    assert grades(site, ada, ben) == [[0, 1], [1, 1]]

    assert "2 grades would change" in teacher.follow("Results of Week 1").text
    page = teacher.follow("Preview the regrade")
    assert "1 grade would rise and 1 would drop, for 1 student" in page.text
    assert "3 / 5 → to 3.5 / 5 or, with only the rises, 5 / 5" in page.text
    assert teacher.submit("Apply all").status == 400
    assert quiz.launch("assistant").send(f"/quizzes/{quiz.id}/regrade").status == 403
    assert grades(site, ada, ben) == [[0, 1], [1, 1]]

    teacher.submit("Apply only the rises")
    deliver(quiz, {"student-1": 5})

    # A confirmation covers only the drop that was shown.
    teacher.follow("Preview the regrade")
    assess(site, ada, None, 0, model="third")
    page = teacher.submit("Apply all", {"confirmed": True})
    assert page.status == 409
    assert "5 / 5 → to 2 / 5" in page.text
    assert grades(site, ada) == [[1, 1]]

    teacher.submit("Apply all", {"confirmed": True})
    deliver(quiz, {"student-1": 2, "student-2": 5})
    assert grades(site, ada, ben) == [[1, 0], [1, 1]]
    history = teacher.follow("Ada Acorn").text
    assert "Regraded from 3 after a change of model (model third) 0 / 3 Tess Teacher" in history


def awaiting_regrade(site, *students):
    """Each has seen no marks, and would get two."""
    quiz = site.place_quiz(ICE)
    attempts = [assess(site, quiz.submit(each, each), 0) for each in students]
    deliver(quiz, dict.fromkeys(students, 0))
    for attempt in attempts:
        assess(site, attempt, 1, model="second")
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/regrade")
    return quiz, teacher, attempts


def test_a_mark_given_while_a_regrade_is_worked_out_stands(site):
    _quiz, teacher, attempts = awaiting_regrade(site, "student-1", "student-2")
    with before_the_lock(site, lambda: mark(site, attempts[0], 0.5)):
        assert teacher.submit("Apply").status == 409
    assert grades(site, *attempts) == [[0.5], [0]]


def test_a_large_class_is_settled_by_a_worker_and_nothing_outdated_is_sent(site, monkeypatch):
    monkeypatch.setattr(settling, "MAX_AT_ONCE", 2)
    students = ["student-1", "student-2", "student-3"]
    quiz, teacher, attempts = awaiting_regrade(site, *students)
    with site.database.begin() as session:
        settling.send_again(session, session.get(Delivery, 1))
        session.execute(update(Delivery).values(leased_until=now()))
    teacher.submit("Apply")
    assert grades(site, *attempts) == [[1]] * 3
    while deliver_next(site.database, site.settings):
        pass
    assert len(site.lms.received_scores()) == 3
    assert "Sent" not in teacher.visit(f"/quizzes/{quiz.id}/results").soup.table.text

    deliver(quiz, dict.fromkeys(students, 2))
    assert len(site.lms.received_scores()) == 6


def test_assessing_again_gives_a_grade_where_the_grader_had_failed(site):
    quiz = site.place_quiz(ICE)
    assess(site, quiz.submit("student-1", ICE[1]), Reason.ERROR)
    crashed = assess(site, quiz.submit("student-2", OFF_TOPIC), Reason.ERROR)
    with site.database.begin() as session:
        given_up = update(Answer).values(grading_tries=MAX_GRADING_TRIES + 1)
        session.execute(given_up.filter_by(attempt_id=crashed))

    teacher = quiz.launch("teacher")
    assert "2 answers could not be judged" in teacher.follow("Regrade").text
    assert "0 of 1 question done" in teacher.submit("Assess again").text
    site.work()
    assert (quiz.score("student-1"), quiz.score("student-2")) == (2, 0)


def test_a_teacher_previews_a_regrade_in_the_frame_and_it_reaches_the_gradebook(site, page):
    from playwright.sync_api import expect

    quiz = site.place_quiz((ICE[0], OFF_TOPIC, 2))
    quiz.submit("student-1", ICE[1])
    quiz.submit("student-2", OFF_TOPIC)
    site.work()
    with site.database.begin() as session:
        lock_quiz(session, quiz.id)
        question = session.get(Question, 1)
        question.wordings.append(Wording(prompt=ICE[0], references=[ICE[1]]))
        request_learning(session, question)

    tool = open_tool(page, quiz.url("teacher"))
    tool.get_by_role("link", name="Regrade", exact=True).click()
    expect(tool.get_by_role("progressbar")).to_be_visible()
    site.work()
    expect(tool.get_by_text("1 grade would rise and 1 would drop")).to_be_visible()
    expect(tool.get_by_text("after an edit to the question")).to_have_count(2)
    assert (quiz.score("student-1"), quiz.score("student-2")) == (0, 2)

    tool.get_by_label("Lower grades that 1 student has already seen").check()
    tool.get_by_role("button", name="Apply all").click()
    expect(tool.get_by_text("Regraded 2 answers.")).to_be_visible()
    site.work()
    assert (quiz.score("student-1"), quiz.score("student-2")) == (2, 0)
    expect(tool.get_by_text("Sent", exact=True)).to_have_count(2)

from grader.types import Reason
from lti_app.models import Question
from tests.support.assessing import answers_of, assess, deliver
from tests.support.site import ICE, OFF_TOPIC
from tests.support.staff import examples

FROZEN = "It is frozen."


def learned(site):
    with site.database() as session:
        return [(each.answer, each.mark) for each in examples(session, session.get(Question, 1))]


def test_a_mark_reaches_the_gradebook_and_an_undone_one_is_unlearned(site):
    quiz = site.place_quiz(ICE)
    first = quiz.submit("student-1", OFF_TOPIC)
    quiz.submit("student-2", OFF_TOPIC)
    site.work()
    assert quiz.score("student-1") == 0

    teacher = quiz.launch("teacher")
    page = teacher.follow("Ada Acorn")
    assert ICE[1] in page.text
    assert "also go to 1 identical answer" in page.text
    page = teacher.submit("Save mark", {"points": "2", "comment": "<b>Fair</b> enough"})
    assert "Marked: <b>Fair</b> enough 2 / 2 Tess Teacher" in page.text
    assert "also undoes it on 1 other answer" in page.text
    site.work()
    assert (quiz.score("student-1"), quiz.score("student-2")) == (2, 2)
    assert learned(site) == [(OFF_TOPIC, 1)]

    assert "Mark undone 0 / 2 Tess Teacher" in teacher.submit("Undo mark").text
    quiz.submit("student-3", OFF_TOPIC)
    site.work()
    assert learned(site) == []
    assert [quiz.score(f"student-{n}") for n in (1, 2, 3)] == [0, 0, 0]
    assert answers_of(site, first)[0].latest.mark == 0


def test_a_refused_mark_keeps_what_was_typed_and_overwrites_nobody(site):
    quiz = site.place_quiz(ICE)
    attempt = assess(site, quiz.submit("student-1", FROZEN), Reason.UNSURE)
    teacher, assistant = quiz.launch("teacher"), quiz.launch("assistant")
    assert Reason.UNSURE.sentence in teacher.follow("Ada Acorn").text
    assistant.follow("Ada Acorn")

    for points in ("2.5", "-1", "nan", "inf", "", "two"):
        page = teacher.submit("Save mark", {"points": points, "comment": "Nearly"})
        assert page.status == 400
        assert "a number from 0 to 2" in page.text
        assert page.soup.textarea.text.strip() == "Nearly"

    assistant.submit("Save mark", {"points": "0,5"})
    page = teacher.submit("Save mark", {"points": "2"})
    assert page.status == 409
    assert "Asa Assistant marked this answer" in page.text
    assert answers_of(site, attempt)[0].grade == 0.25

    teacher.submit("Save mark")
    [answer] = answers_of(site, attempt)
    assert answer.grade == 1
    assert "Only a teacher can change" in assistant.reload().text
    assert assistant.send(f"/results/marks/{answer.mark_id}/undo").status == 403


def test_a_mark_for_one_student_neither_spreads_nor_trains_and_is_shown(site):
    quiz = site.place_quiz(ICE)
    for student in ("student-1", "student-2"):
        assess(site, quiz.submit(student, FROZEN), 1)
    teacher = quiz.launch("teacher")
    teacher.follow("Ada Acorn")
    teacher.submit("Save mark", {"points": "1", "personal": True})
    deliver(quiz, {"student-1": 1, "student-2": 2})
    assert learned(site) == []

    # Nothing is asked of the teacher but the other student's mark.
    [action] = teacher.follow("Results of Week 1").soup.select(".results-waiting li .button")
    assert action.text == "Continue marking"
    page = teacher.follow("identical answers different grades")
    assert "2 / 2 Ben Bracken (the grader) 1 / 2 Ada Acorn (for this student only)" in page.text

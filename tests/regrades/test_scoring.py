from grader.types import Reason
from lti_app.models import Question, Scoring
from tests.support.assessing import assess, deliver
from tests.support.site import ICE, LEAVES


def preview(teacher, question_id, **choice):
    teacher.visit(f"/questions/{question_id}/scoring")
    return teacher.submit("Preview", choice)


def test_a_question_is_dropped_credited_and_counted_again_each_after_a_preview(site):
    quiz = site.place_quiz(ICE, LEAVES)
    assess(site, quiz.submit("student-1", "a", "b"), 0, 1)
    assess(site, quiz.submit("student-2", "c", "d"), 1, Reason.OTHER_LANGUAGE)
    deliver(quiz, {"student-1": 3, "student-2": None})
    teacher = quiz.launch("teacher")

    page = preview(teacher, 2, scoring="dropped")
    assert "Ada Acorn Has seen a higher grade Gradebook 3 / 5 → to 0 / 5" in page.text
    assert "Ben Bracken Gradebook No total → to 5 / 5" in page.text
    assert teacher.submit("Apply").status == 400
    assess(site, quiz.submit("student-3", "e", "f"), 0.5, 0)
    assert teacher.submit("Apply", {"confirmed": True}).status == 409
    with site.database() as session:
        assert session.get(Question, 2).scoring is Scoring.COUNTED

    teacher.submit("Apply", {"confirmed": True})
    # The column is still out of five.
    deliver(quiz, {"student-1": 0, "student-2": 5, "student-3": 2.5})
    assert "would have no points" in preview(teacher, 1, scoring="dropped").text

    preview(teacher, 2, scoring="credited", points="2")
    teacher.submit("Apply")
    deliver(quiz, {"student-1": 2.5, "student-2": 5, "student-3": 3.75})
    history = teacher.follow("Ada Acorn").text
    assert "Question 2 credited to everyone and changed from 3 to 2 points Tess" in history

    # Ben's answer has no grade to go back to, and does not become a zero.
    page = preview(teacher, 2, scoring="counted")
    assert "Ben Bracken Has seen a higher grade Gradebook left as it is" in page.text
    teacher.submit("Apply", {"confirmed": True})
    deliver(quiz, {"student-1": 2.5, "student-2": 5, "student-3": 1.25})

    for points in ("0", "-1", "nan", "1e9", "many"):
        page = preview(teacher, 1, points=points)
        assert (page.status, page.soup.select_one("[name=points]")["value"]) == (400, points)

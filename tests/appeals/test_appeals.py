from lti_app.appeals.operations import count_appeals
from lti_app.appeals.views import PAGE_SIZE
from lti_app.db.reach import EVERYONE
from lti_app.models import Answer, Appeal, Event, Quiz
from tests.marking.classes import Said, seed
from tests.support.assessing import assess
from tests.support.site import ICE
from tests.support.staff import mark
from tests.support.students import boxes, rows


def appealed_quiz(site):
    quiz = site.place_quiz()
    for student_id in ("student-1", "student-2"):
        assess(site, quiz.submit(student_id, "It is lighter."), 0)
    student = quiz.launch("student-1")
    student.follow("Ask for another look")
    student.submit("Send request", {"message": "Lighter <means>\nless dense."})
    return quiz, student


def queue(quiz, user_id):
    user = quiz.launch(user_id)
    user.visit(f"/quizzes/{quiz.id}/appeals")
    return user


def test_a_student_has_one_open_appeal_and_a_new_mark_is_theirs_alone(site):
    quiz, student = appealed_quiz(site)
    assert "Waiting for a reply" in student.page.text
    assert "Ask for another look" not in student.page.text
    for message, status in [("More.", 409), (" ", 400), ("x" * 10_001, 400)]:
        page = student.send("/answers/1/appeal", message=message)
        assert (page.status, boxes(page)) == (status, [message])
    assert student.send("/answers/1/appeal", message="Lighter <means>\r\nless dense.").status == 200
    assert student.send("/answers/2/appeal", message="Not mine.").status == 404
    assert student.send("/appeals/1/reply", reply="Granted.", points="2").status == 403
    with site.database() as session:
        assert (
            count_appeals(session, session.get(Quiz, quiz.id), replied=False, reach=EVERYONE) == 1
        )

    teacher = queue(quiz, "teacher")
    for shown in ("It is lighter.", ICE[1], "0 / 2", "Lighter <means> less dense."):
        assert shown in teacher.page.text
    for points in ("3", "-1", "nan", "most"):
        page = teacher.submit("Send reply", {"reply": "Fair.", "points": points})
        assert (page.status, boxes(page)) == (400, ["Fair."])
    assert "No appeals are waiting" in teacher.submit("Send reply", {"points": "1,5"}).text
    assert "Fair." in teacher.follow("Earlier replies").text

    assert [answer.grade for answer in rows(site, Answer)] == [0.75, 0]
    assert [event.description for event in rows(site, Event)[-3:]] == [
        "Appealed: Lighter <means>\nless dense.",
        "Marked for this student only",
        "Replied to the appeal: Fair.",
    ]
    page = student.visit("/attempts/1")
    for shown in ("1.5 out of 2", "Fair.", "Ask for another look"):
        assert shown in page.text


def test_markers_do_not_overwrite_each_other_and_an_assistant_may_only_reply(site):
    quiz, _ = appealed_quiz(site)
    assistant = queue(quiz, "assistant")
    mark(site, 1, 0.5)
    teacher = queue(quiz, "teacher")

    page = assistant.submit("Send reply", {"reply": "Agreed.", "points": "2"})
    assert (page.status, boxes(page)) == (409, ["Agreed."])
    assert "Only a teacher can replace" in page.text
    seen_mark = page.soup.select_one("[name=seen_mark]")["value"]
    fields = {"reply": "The mark stands.", "seen_mark": seen_mark}
    assert assistant.send("/appeals/1/reply", points="2", **fields).status == 403
    assert [assistant.send("/appeals/1/reply", **fields).status for _ in range(2)] == [200, 200]

    page = teacher.submit("Send reply", {"reply": "Full marks.", "points": "2"})
    assert page.status == 409
    assert "has already replied" in page.text
    assert "Full marks." in page.text
    assert [appeal.reply for appeal in rows(site, Appeal)] == ["The mark stands."]
    assert rows(site, Answer)[0].grade == 0.5


def test_a_new_mark_is_not_read_against_points_that_the_marker_did_not_see(site):
    quiz, _ = appealed_quiz(site)
    teacher = queue(quiz, "teacher")
    with site.database.begin() as session:
        session.get(Quiz, quiz.id).questions[0].points = 10
    page = teacher.submit("Send reply", {"reply": "Full marks.", "points": "2"})
    assert (page.status, boxes(page)) == (409, ["Full marks."])
    teacher.submit("Send reply", {"points": "10"})
    assert rows(site, Answer)[0].grade == 1


def test_a_long_queue_is_paged_with_the_oldest_first(site):
    quiz = site.place_quiz()
    answer_ids = seed(quiz, *(Said("air", 0) for _ in range(PAGE_SIZE + 1)))
    with site.database.begin() as session:
        session.add_all(Appeal(answer_id=each, message=f"Plea {each}.") for each in answer_ids)
    teacher = queue(quiz, "teacher")
    assert teacher.page.text.count("Plea") == PAGE_SIZE
    page = teacher.follow("Next")
    assert page.text.count("Plea") == 1 and f"Plea {answer_ids[-1]}." in page.text

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import requests
from sqlalchemy import event, select

from lti_app.core.clock import now
from lti_app.db.locks import lock_quiz
from lti_app.models import Answer, Attempt, Draft, Question, Quiz, Scoring, Terms, Wording
from tests.support.site import ICE, LEAVES
from tests.support.students import boxes, form_fields, rows, submit

HOUR = timedelta(hours=1)


def test_a_student_reads_the_quiz_and_their_text_is_stored_as_typed(site):
    quiz = site.place_quiz(
        ("Why does **ice** float?", ICE[1], 2, {"passage": "Frozen lakes.", "shows_passage": True}),
        ("<script>leaves</script>", LEAVES[1], 3, {"passage": "For the teacher alone."}),
        ("A faulty question", "None.", 1),
    )
    with site.database.begin() as session:
        session.get(Question, 3).scoring = Scoring.DROPPED
    student = quiz.launch("student-1")
    page = student.page
    assert page.soup.select_one(".prompt strong").text == "ice"
    for shown in ("Frozen lakes.", "<script>leaves</script>", "Points 5", "Attempts left 1"):
        assert shown in page.text
    for hidden in ("teacher alone", "faulty", ICE[1], "maxlength"):
        assert hidden not in page.html

    typed = "\n  </textarea><b>ice</b> & 🧊\n\n\tless dense  \n"
    page = submit(student, typed, " ")
    assert page.status == 422
    assert "You have not answered question 2" in page.text
    assert boxes(page) == [typed, " "]
    assert not rows(site, Attempt)

    student.submit("Submit anyway")
    assert [answer.text for answer in rows(site, Answer)] == [typed, " "]
    assert "Marking your answers" in quiz.launch("student-1").page.text


def test_an_answer_past_the_limit_is_refused_and_stays_in_its_box(site):
    student = site.place_quiz().launch("student-1")
    longest = "🧊\n" * 5000
    page = submit(student, longest + "!")
    assert page.status == 400
    assert "at most 10,000 characters" in page.text
    assert boxes(page) == [longest + "!"]

    assert submit(student, longest).status == 200
    assert [answer.text for answer in rows(site, Answer)] == [longest]


def test_sending_twice_makes_one_attempt_and_another_tabs_text_is_not_dropped(site):
    quiz = site.place_quiz(terms=Terms(attempts=2))
    first, second, third = (quiz.launch("student-1") for _ in range(3))
    fields = form_fields(first.page, "Ice is light.")

    def post(_):
        return requests.post(first.page.url, fields, allow_redirects=False, timeout=60)

    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(post, range(4)))
    assert len({(reply.status_code, reply.headers["Location"]) for reply in replies}) == 1
    assert len(rows(site, Attempt)) == 1

    page = submit(second, "Ice is less dense.")
    assert (page.status, boxes(page)) == (409, ["Ice is less dense."])
    assert "You can submit them as attempt 2" in page.text
    second.submit("Submit answers")

    page = submit(third, "Too late.")
    assert (page.status, boxes(page)) == (409, ["Too late."])
    assert third.submit("Submit answers").status == 409
    assert [answer.text for answer in rows(site, Answer)] == ["Ice is light.", "Ice is less dense."]


def test_an_attempt_copes_with_edits_made_while_the_page_was_open(site):
    quiz = site.place_quiz(ICE, LEAVES)
    early, late = quiz.launch("student-1"), quiz.launch("student-2")
    with site.database.begin() as session:
        ice, leaves = session.get(Quiz, quiz.id).questions
        ice.wordings.append(Wording(prompt="Why do icebergs float?", references=[ICE[1]]))
        session.delete(leaves)
    page = submit(early, "Density.", "Chlorophyll.")
    assert ICE[0] in page.text
    assert "teacher has just removed" in page.text

    with site.database.begin() as session:
        wording = Wording(prompt="Why is the sky blue?", references=["Scattering."])
        session.add(Question(quiz_id=quiz.id, position=1, points=1, wordings=[wording]))
    page = submit(late, "Density.", "")
    assert "Your teacher added question 2" in page.text
    assert boxes(page) == ["Density.", ""]
    page = submit(late, "Density.", "Scattering.")
    assert "Why do icebergs float?" in page.text
    assert "Why is the sky blue?" in page.text


def test_leaving_a_question_out_of_the_form_does_not_leave_it_out_of_the_total(site):
    student = site.place_quiz(ICE, LEAVES).launch("student-1")
    fields = form_fields(student.page, ICE[1]) | {"worded_at": "2000-01-01T00:00:00+00:00"}
    assert student.post(student.page.url, fields | {"blanks": "yes"}).status == 409
    assert student.post(student.page.url, fields | {"number": "x", "worded_at": "?"}).status == 400
    assert not rows(site, Attempt)


def test_work_is_late_after_the_due_date_and_refused_outside_the_quizs_dates(site):
    quiz = site.place_quiz()
    with site.database.begin() as session:
        session.get(Quiz, quiz.id).terms = Terms(due_at=now() - HOUR, locks_at=now() + HOUR)
    late, refused = quiz.launch("student-1"), quiz.launch("student-2")
    assert "recorded as late" in late.page.text
    assert "Late" in submit(late, "Density.").text

    for terms, reason in [
        (Terms(locks_at=now()), "This quiz has closed"),
        (Terms(opens_at=now() + HOUR), "not open yet"),
    ]:
        with site.database.begin() as session:
            session.get(Quiz, quiz.id).terms = terms
        page = submit(refused, "Density.")
        assert (page.status, boxes(page)) == (409, ["Density."])
        for each in (page, quiz.launch("student-3").page):
            assert reason in each.text
            assert ICE[0] not in each.text


def test_a_student_can_submit_thirty_times_a_minute_with_few_queries_each(site):
    student = site.place_quiz(terms=Terms()).launch("student-1")
    url, fields = student.page.url, form_fields(student.page, "Density.")
    queries, counts = [], []
    event.listen(site.database.kw["bind"], "before_cursor_execute", lambda *q: queries.append(q[2]))
    for number in range(1, 31):
        queries.clear()
        reply = requests.post(url, fields | {"number": number}, allow_redirects=False, timeout=60)
        assert reply.status_code == 303
        counts.append(len(queries))
    assert max(counts) <= 25, counts

    with site.database.begin() as session:
        for attempt in session.scalars(select(Attempt)):
            attempt.submitted_at = now()
    page = student.post(url, fields | {"number": "31"})
    assert (page.status, boxes(page)) == (429, ["Density."])
    assert "at most 30 times a minute" in page.text


def test_staff_preview_the_quiz_and_nothing_is_stored(site):
    quiz = site.place_quiz(ICE, LEAVES)
    page = quiz.launch("teacher").visit(f"/quizzes/{quiz.id}/preview")
    assert LEAVES[0] in page.text
    assert boxes(page) == ["", ""]
    assert not page.soup.select("form, draft-keeper")
    assert not rows(site, Draft)
    assert quiz.launch("student-1").visit(f"/quizzes/{quiz.id}/preview").status == 403


def test_waiting_behind_other_submissions_makes_nobody_late_or_locked_out(site):
    quiz = site.place_quiz()
    student = quiz.launch("student-1")
    is_waiting = Event()

    def note_waiting(_connection, _cursor, statement, *_):
        if statement.startswith("UPDATE quizzes"):
            is_waiting.set()

    with ThreadPoolExecutor(1) as pool, site.database.begin() as session:
        lock_quiz(session, quiz.id)
        event.listen(session.get_bind(), "before_cursor_execute", note_waiting)
        reply = pool.submit(submit, student, "Just in time.")
        assert is_waiting.wait(30)
        session.get(Quiz, quiz.id).terms = Terms(due_at=now(), locks_at=now())
    assert reply.result().status == 200
    assert "Late" not in reply.result().text

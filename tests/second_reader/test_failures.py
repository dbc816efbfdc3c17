"""The second reader may be slow or gone."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from lti_app.core.clock import now
from lti_app.models import Answer, Attempt, Opinion, ReaderState
from lti_app.second_reader.dispatch import MAX_TRIES
from tests.admin.test_console import add_operator, sign_in
from tests.second_reader.steps import RIGHT, hand_in, run, skip_delays
from tests.support.browser import check_page
from tests.support.reader import completion, failure
from tests.support.site import wait_until
from tests.support.students import rows


def console(site, shortmark):
    return sign_in(site, add_operator(shortmark)).follow("Queues").text


def submit_distinct(quiz, count, start=1):
    for number in range(start, start + count):
        quiz.submit(f"student-{number}", f"Ice is less dense, in course {quiz.id}, says {number}.")


@pytest.mark.parametrize("reader_settings", [{"TIMEOUT": "1"}])
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("hang", "took too long"),
        ("stop", "cannot be reached"),
        (failure(429), "limit or quota is reached (429)"),
        (failure(503), "The server failed (503)"),
        (completion("Full marks!"), "not in the form asked for"),
        (completion('{"idea_1": {"quo', "length"), "was cut off"),
        (completion(None, refusal="I cannot help."), "refused to answer"),
    ],
)
def test_a_failure_keeps_the_local_grade_is_shown_and_is_tried_again(
    site, reader, shortmark, reply, cause
):
    quiz = site.place_quiz(uses_second_reader=True)
    student = hand_in(quiz, "student-1", RIGHT)
    match reply:
        case "hang":
            reader.gate.clear()
        case "stop":
            reader.stop()
        case _:
            reader.script.append(reply)
    site.work()
    assert "2 out of 2" in student.reload().text
    assert quiz.score("student-1") == 2
    assert cause in console(site, shortmark)

    reader.stop()
    reader.start()
    # A loaded machine may need more than the second that it is allowed.
    wait_until(lambda: skip_delays(site) or run(site) or rows(site, Opinion)[0].mark, "it is read")
    assert (rows(site, Opinion)[0].cause, rows(site, Opinion)[0].due_at) == ("", None)


def test_tries_are_bounded_until_someone_asks_again(site, reader, shortmark, page):
    quiz = site.place_quiz(uses_second_reader=True)
    hand_in(quiz, "student-1", RIGHT)
    reader.script.extend(completion("No.") for _ in range(MAX_TRIES[Opinion]))
    for _ in range(MAX_TRIES[Opinion] + 2):
        run(site)
        skip_delays(site)
    assert len(reader.bodies) == MAX_TRIES[Opinion]
    assert "It failed on 1" in quiz.launch("teacher").visit(f"/quizzes/{quiz.id}/settings").text
    assert "1 answer: The model's reply was not in" in shortmark("doctor", "reader").output

    password = add_operator(shortmark)
    page.goto(f"{site.url}/admin/queues")
    page.get_by_label("Name").fill("olive")
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name="Queues").click()
    page.wait_for_selector("#second-reader")
    check_page(page, "second-reader-console")
    page.get_by_role("button", name="Ask again").click()
    page.get_by_text("Trying 1 task again.").wait_for()
    run(site)
    assert rows(site, Opinion)[0].mark == 1


def test_a_server_that_asks_for_a_pause_gets_it_from_every_request(site, reader):
    submit_distinct(site.place_quiz(uses_second_reader=True), 3)
    reader.script.append(failure(429, {"Retry-After": "600"}))
    run(site)
    assert len(reader.bodies) == 1
    assert rows(site, ReaderState)[0].resting_until > now() + timedelta(seconds=300)


@pytest.mark.parametrize("reader_settings", [{"DAILY_LIMIT": "3", "CONCURRENCY": "2"}])
def test_workers_share_the_concurrency_and_the_daily_limit(site, reader, shortmark):
    quiz = site.place_quiz(uses_second_reader=True)
    submit_distinct(quiz, 5)
    reader.gate.clear()
    with ThreadPoolExecutor(5) as pool:
        workers = [pool.submit(run, site) for _ in range(5)]
        wait_until(lambda: sum(w.done() for w in workers) == 3, "three find no room")
        wait_until(lambda: len(reader.bodies) == 2, "two are out")
        reader.gate.set()
    assert [worker.result() for worker in workers] == [None] * 5
    site.work()
    assert len(reader.bodies) == 3
    assert all(quiz.score(f"student-{number}") is not None for number in range(1, 6))
    assert "limit of 3 requests is spent" in console(site, shortmark)

    with site.database.begin() as session:
        session.execute(update(ReaderState).values(day=now().date() - timedelta(days=1)))
    run(site)
    assert len(reader.bodies) == 5


def test_courses_take_turns(site, reader):
    other_course = site.lms.add_course("Chemistry")
    for course_id in (1, other_course):
        submit_distinct(site.place_quiz(course_id=course_id, uses_second_reader=True), 2)
    run(site)
    assert ["course 1" in answer for answer in reader.answers] == [True, False, True, False]


def test_doctor_tries_the_server(site, reader, shortmark):
    assert "stand-in gave a right answer 100%" in shortmark("doctor", "reader").output
    reader.script.append(failure(404, message="No model has that name."))
    outcome = shortmark("doctor", "reader")
    assert outcome.exit_code == 1
    assert "SHORTMARK_LLM_MODEL" in outcome.output and "No model has that name" in outcome.output
    assert "opinions" in shortmark("doctor", "workers").output


@pytest.mark.long
def test_the_server_stops_during_a_rush_and_nothing_is_lost(deployed_site, reader):
    site = deployed_site
    quiz = site.place_quiz(uses_second_reader=True)
    students = [f"student-{number}" for number in range(1, 10)]

    def rush(some):
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda s: hand_in(quiz, s, f"Ice is less dense, says {s}."), some))

    def opinions():
        return [opinion for opinion in rows(site, Opinion) if opinion.mark is not None]

    rush(students[:3])
    wait_until(lambda: len(opinions()) == 3, "the first are read", 400)
    reader.gate.clear()
    rush(students[3:6])
    wait_until(lambda: len(reader.bodies) > 3, "requests are out")
    wait_until(lambda: all(a.assessment for a in rows(site, Answer)), "it holds up no grading", 400)
    reader.stop()
    rush(students[6:])
    wait_until(lambda: all(quiz.score(s) is not None for s in students), "scores arrive", 400)
    scores = [quiz.score(student) for student in students]
    assert len(opinions()) == 3

    reader.start()
    wait_until(lambda: skip_delays(site) or len(opinions()) == 9, "the rest are read")
    wait_until(lambda: all(a.latest.local_mark is not None for a in rows(site, Answer)), "weighed")
    assert [quiz.score(student) for student in students] == scores
    assert len(rows(site, Attempt)) == len(rows(site, Opinion)) == 9
    assert "less dense" not in site.deployment.log.read_text()

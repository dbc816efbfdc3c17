"""What an opinion does to a grade, under each release policy."""

import pytest
from playwright.sync_api import expect

from lti_app.db.queue import Queue
from lti_app.models import Answer, Quiz, ReleasePolicy
from lti_app.regrades.regrading import Regrade
from tests.second_reader.steps import RIGHT, end_the_wait, hand_in, launch_in, run
from tests.support.assessing import deliver
from tests.support.browser import check_page
from tests.support.reader import completion
from tests.support.site import ICE
from tests.support.students import rows

DISAGREE = "readers_disagree"


def assessed_but_not_read(site, release):
    quiz = site.place_quiz(uses_second_reader=True, release=release)
    run(site)
    student = hand_in(quiz, "student-1", RIGHT)
    run(site, Queue.GRADING, Queue.DELIVERY)
    [answer] = rows(site, Answer)
    assert (answer.grade, answer.assessment.reasons) == (1, [])
    return quiz, student


@pytest.mark.parametrize("release", ReleasePolicy)
def test_an_opinion_that_is_moments_away_has_its_say_before_a_grade_is_shown(site, reader, release):
    quiz, student = assessed_but_not_read(site, release)
    assert "out of 2" not in student.reload().text
    is_marking = "Marking your answers" in student.page.text
    assert is_marking == (release is not ReleasePolicy.AFTER_REVIEW)
    assert quiz.score("student-1") is None
    teacher = quiz.launch("teacher")
    assert "1 answer still to read" in teacher.page.text
    assert "1 answer is still to be read" in teacher.follow("Finalise").text

    reader.marks[RIGHT] = 0
    site.work()
    [answer] = rows(site, Answer)
    assert DISAGREE in answer.assessment.reasons
    is_shown = release is ReleasePolicy.AT_ONCE
    assert ("out of 2" in student.reload().text) == is_shown
    assert "Marking your answers" not in student.page.text
    assert quiz.score("student-1") == (2 * answer.grade if is_shown else None)


@pytest.mark.parametrize("release", [ReleasePolicy.AT_ONCE, ReleasePolicy.WHEN_SURE])
def test_the_wait_is_bounded_and_a_late_opinion_moves_no_seen_grade(site, reader, release):
    quiz, student = assessed_but_not_read(site, release)
    end_the_wait(site)
    run(site, Queue.GRADING, Queue.DELIVERY)
    assert "2 out of 2" in student.reload().text

    reader.marks[RIGHT] = 0
    site.work()
    [answer] = rows(site, Answer)
    assert (answer.grade, quiz.score("student-1")) == (1, 2)
    assert DISAGREE in answer.latest.reasons
    with site.database() as session:
        assert (
            Regrade(session, session.get(Quiz, quiz.id)).cause_of(answer.id)
            == "the second reader's opinion"
        )


def test_nobody_waits_for_a_worker_that_is_not_running(site):
    student = hand_in(site.place_quiz(uses_second_reader=True), "student-1", RIGHT)
    run(site, Queue.GRADING)
    assert "2 out of 2" in student.reload().text


def test_a_disagreement_stays_held_for_an_identical_answer_and_across_an_edit(site, reader):
    reader.marks[RIGHT] = 0
    quiz = site.place_quiz(uses_second_reader=True, release=ReleasePolicy.WHEN_SURE)
    for student_id in ("student-1", "student-2"):
        hand_in(quiz, student_id, RIGHT)
        site.work()
    teacher = quiz.launch("teacher")
    teacher.visit("/questions/1/edit")
    teacher.submit("Save", {"prompt": "Why does ice float on a pond?"})
    run(site, Queue.TRAINING, Queue.GRADING, Queue.DELIVERY)
    site.work()
    assert len(reader.bodies) == 2
    assert [quiz.score("student-1"), quiz.score("student-2")] == [None, None]

    teacher.send(f"/quizzes/{quiz.id}/second-reader", switch="off")
    site.work()
    end_the_wait(site)
    site.work()
    assert [quiz.score("student-1"), quiz.score("student-2")] == [2, 2]


def test_a_regrade_names_the_switch_that_took_an_opinion_away(site, reader):
    reader.marks[RIGHT] = 0
    quiz = site.place_quiz(uses_second_reader=True)
    run(site)
    student = hand_in(quiz, "student-1", RIGHT)
    site.work()
    assert "out of 2" in student.reload().text
    quiz.launch("teacher").send(f"/quizzes/{quiz.id}/second-reader", switch="off")
    site.work()
    with site.database() as session:
        assert (
            Regrade(session, session.get(Quiz, quiz.id)).cause_of(1)
            == "switching the second reader off"
        )


def test_nothing_that_it_writes_is_stored_or_shown(site, reader):
    leak = "LEAKED: the reference"
    said = {"idea_1": {"quotation": leak, "verdict": "found"}, "mark": 100, "feedback": leak}
    reader.script.append(completion(said))
    student = hand_in(site.place_quiz(uses_second_reader=True), "student-1", RIGHT)
    site.work()
    assert "out of 2" in student.reload().text
    assert rows(site, Answer)[0].assessment.local_mark == 1
    with site.database() as session:
        tables = Answer.metadata.tables.values()
        assert leak not in str([session.execute(table.select()).all() for table in tables])


def test_from_switching_it_on_to_a_disagreement_a_mark_and_the_gradebook(site, reader, page):
    reader.marks[RIGHT] = 0
    quiz = site.place_quiz(release=ReleasePolicy.WHEN_SURE)
    # The grader cannot judge this, so it comes first.
    quiz.submit("student-2", "La glace est moins dense que l'eau liquide, donc elle flotte.")
    launch_in(page, quiz, "teacher")
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("button", name="Switch on").click()
    expect(page.get_by_text("The second reader is on.")).to_be_visible()
    check_page(page, "second-reader-switch")

    launch_in(page, quiz, "student-1")
    expect(page.locator("#second-reader")).to_contain_text("AI language model")
    check_page(page, "second-reader-notice")
    page.get_by_label("Your answer to question 1").fill(RIGHT)
    page.get_by_role("button", name="Submit answers").click()
    expect(page.get_by_role("heading", name="Marking your answers")).to_be_visible()
    site.work()
    page.reload()
    expect(page.get_by_text("when your teacher releases them").first).to_be_visible()
    assert (reader.answers, quiz.score("student-1")) == ([RIGHT], None)

    launch_in(page, quiz, "teacher")
    page.get_by_role("link", name="Mark", exact=True).first.click()
    page.get_by_role("link", name="Mark question 1").click()
    page.wait_for_selector("marking-keys[ready]")
    page.keyboard.press("s")
    expect(page.locator("#shown .answer")).to_have_text([RIGHT])
    expect(page.locator("#verdict")).to_contain_text("The grader and the second reader disagree.")
    expect(page.locator("#opinion")).to_contain_text("says 0, and the grader alone 2")
    check_page(page, "second-reader-opinion")
    page.wait_for_selector("marking-keys[ready]")
    page.keyboard.press(str(ICE[2]))
    expect(page.locator("#last")).to_contain_text("2 / 2")
    site.work()
    deliver(quiz, {"student-1": 2})

    launch_in(page, quiz, "teacher")
    page.get_by_role("link", name="Mark", exact=True).first.click()
    expect(page.locator("#readers td")).to_have_text(["1 of 1", "0 of 1 stand-in"])
    check_page(page, "second-reader-agreement")

from datetime import timedelta

from playwright.sync_api import expect
from sqlalchemy import select, update

from lti_app.core.clock import now
from lti_app.models import Answer, Rehearsal
from lti_app.practice.visitor import Upload
from tests.support.browser import check_page
from tests.support.marked_file import HEADER, ROWS, as_csv


def upload(teacher, data, tolerance="5"):
    teacher.visit("/rehearsals")
    return teacher.submit("Rehearse", {"file": Upload("old.csv", data), "tolerance": tolerance})


def test_a_teacher_sees_what_last_year_would_have_taken(site, page):
    quiz = site.place_quiz()
    # The grader is sure of a copy of the reference, and this teacher gave it nothing.
    odd = [*ROWS[0][:3], ROWS[0][1], 0]
    file = {"name": "old.csv", "mimeType": "text/csv"}
    page.goto(site.lms.launch_url(quiz.activity.id, "teacher"))
    page.get_by_role("link", name="Mark", exact=True).click()
    page.get_by_role("link", name="Rehearse").click()
    page.get_by_label("A file of marked").set_input_files(
        file | {"buffer": as_csv([*ROWS, odd, [*ROWS[0][:4], ""]])}
    )
    page.get_by_label("Tolerance").fill("20")
    check_page(page, "rehearse")
    page.get_by_role("button", name="Rehearse").click()
    expect(page.get_by_text("Waiting for the grader")).to_be_visible()
    site.work()

    expect(page.get_by_text("You would have marked")).to_contain_text("of 31 answers")
    expect(page.get_by_text("within your tolerance of 20%")).to_be_visible()
    expect(page.get_by_text("1 row with no mark was left out")).to_be_visible()
    expect(page.get_by_text("You gave 0 of 2, and it would have had 2.").first).to_be_visible()
    check_page(page, "rehearsal")
    with site.database() as session:
        assert (session.scalar(select(Rehearsal.file)), session.scalar(select(Answer))) == (
            b"",
            None,
        )


def test_what_cannot_be_rehearsed_is_refused_with_its_cause(site):
    teacher = site.place_quiz().launch("teacher")
    for data, tolerance, cause in [
        (as_csv(header=[*HEADER[:4], "points"]), "5", "no column is headed score or label"),
        (as_csv(ROWS * 101), "5", "the limit is 3,000"),
        (as_csv(), "lots", "olerance"),
    ]:
        page = upload(teacher, data, tolerance)
        assert page.status == 400 and cause in page.text
    assert upload(teacher, as_csv()).status == 200
    assert "is under way in this course" in upload(teacher, as_csv()).text


def test_one_that_kills_its_workers_says_so_and_all_go_after_a_week(site):
    teacher = site.place_quiz().launch("teacher")
    upload(teacher, as_csv())
    with site.database.begin() as session:
        session.execute(update(Rehearsal).values(tries=2))
    site.work()
    assert "The rehearsal did not finish. Its worker stopped." in teacher.reload().text
    with site.database.begin() as session:
        session.execute(update(Rehearsal).values(created_at=now() - timedelta(days=8)))
    site.work()
    assert teacher.reload().status == 404

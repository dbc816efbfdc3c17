from datetime import UTC, datetime

import pytest
from sqlalchemy import select, update

from lti_app.core.clock import now
from lti_app.files.spreadsheet import write_xlsx
from lti_app.imports import tasks, uploads
from lti_app.models import Answer, Attempt, Event, Membership, Person, Question, Quiz, Upload
from lti_app.practice.visitor import Upload as File
from tests.support.imports import (
    ADA,
    BEN,
    CHLOE,
    ICE_ONLY,
    STRANGER,
    as_csv,
    canvas_report,
    march,
    moodle_report,
    moodle_rows,
)
from tests.support.site import ICE, LEAVES, OFF_TOPIC, wait_until


@pytest.mark.both_manners
def test_scores_go_only_after_release_and_only_to_sure_matches(importer):
    teacher = importer.teacher
    report = moodle_report(
        (ADA, march(2), ICE[1], "green"),
        (BEN, march(2), OFF_TOPIC, "green"),
        (CHLOE, march(2), ICE[1], "-"),
        (STRANGER, march(2), " =1+1\n<b>", "green"),
        (ADA, "-", "-", "-"),
    )
    preview = importer.upload(report)
    assert "4 finished attempts. 1 unfinished attempt is left out" in preview.text
    assert "2 of 4 students matched" in preview.text
    assert "only the questions that you choose" in preview.text

    refused = teacher.submit("Import", {"chosen-1": True, "points-1": "2,5", "title": "Heat"})
    assert refused.status == 400
    assert "Write a reference" in refused.text
    assert refused.soup.find("input", {"name": "points-1"})["value"] == "2,5"
    assert importer.count(Quiz) == 1

    teacher.submit("Import", ICE_ONLY)
    importer.work()
    assert ("Sam Sedge", 1, " =1+1\n<b>") in importer.answers()
    assert importer.scalar(select(Answer.id).where(~Answer.in_background)) is None
    assert importer.scalar(select(Upload.content)) is None
    assert importer.scalar(select(Membership).join(Person).filter_by(name="Sam Sedge")) is None
    assert "0 of 4 answers graded" in teacher.reload().text
    importer.grade({ICE[1]: 1})
    importer.work()
    assert importer.sent() == {}

    page = importer.release("Ada Acorn", "Chloé Clover", "Sam Sedge")
    assert importer.sent() == {"student-1": 2}
    assert "1 student left out: not released Ben Bracken" in page.text
    assert "4 added, 1 unfinished and left out" in page.text
    assert teacher.submit("Download for Moodle").html.splitlines() == [
        "Email address,Heat",
        "student-1@practice.example,2",
        "chloe@home.example,2",
        "sam@home.example,0",
    ]

    totals = teacher.send(f"/quizzes/{importer.quiz_id}/results/export", file="totals.csv")
    assert "Sam Sedge,sam@home.example," in totals.html

    importer.status()
    teacher.submit("Match the ticked students", {"match": True})
    importer.work()
    assert importer.sent() == {"student-1": 2, "student-3": 2}


def test_a_wrong_match_can_be_taken_back_and_nobody_gets_two_students_work(importer):
    teacher = importer.teacher
    importer.run(moodle_report((ADA, march(2), "a", ""), (STRANGER, march(2), "b", "")), ICE_ONLY)
    importer.grade({"b": 0.5})
    importer.release("Sam Sedge")
    choices = teacher.follow("Choose who Sam Sedge is").soup.select("option")
    assert not any("Ada" in option.text for option in choices)
    ben, dev = (next(o["value"] for o in choices if name in o.text) for name in ("Ben", "Dev"))
    ada = importer.scalar(select(Person.id).filter_by(name="Ada Acorn"))
    matches = f"/quizzes/{importer.quiz_id}/imports/matches"
    assert teacher.send(matches, match=f"{ben.partition(':')[0]}:{ada}").status == 409
    assert teacher.send(matches, match="x").status == 400

    teacher.send(matches, match=ben)
    importer.work()
    assert importer.sent() == {"student-2": 1}
    teacher.follow("Change who Sam Sedge is")
    assert "clear that from their row" in teacher.submit("Unmatch").text
    teacher.submit("Match", {"match": dev})
    importer.work()
    assert importer.sent()["student-4"] == 1
    names = Event.description.regexp_match("Sam|Ben")
    assert importer.scalar(select(Event.description).where(names)) is None

    importer.run(moodle_report((STRANGER, march(2), "b", ""), (STRANGER, march(3), "c", "")))
    assert importer.answers() == [
        ("Ada Acorn", 1, "a"),
        ("Dev Dormouse", 1, "b"),
        ("Dev Dormouse", 2, "c"),
    ]


def test_the_same_attempts_are_never_added_twice(importer):
    attempts = [(ADA, march(3), "It is\nlight", "007"), (STRANGER, march(3), "Café", "1.50")]
    rows = moodle_rows(*attempts)
    importer.run(as_csv(rows), ICE_ONLY)
    rewritten = moodle_rows(
        (ADA, "03/03/2026 14:07", "It is\r\nlight", "7"),
        (STRANGER, "3/3/26 2:07 PM", "Café", "1,5"),
    )
    elsewhere = moodle_report(*[(who, march(3, "8:07 PM"), *texts) for who, _, *texts in attempts])
    for again in (as_csv(rows), write_xlsx(rows), as_csv(rewritten, ";", "cp1252"), elsewhere):
        assert "There is nothing to add" in importer.upload(again).text
        importer.teacher.submit("Discard the file")

    later = [*attempts, (ADA, march(4), "It is\nlight", "007"), (ADA, march(1), "Earlier", "")]
    page = importer.run(moodle_report(*later, (BEN, march(4), "New", "")))
    assert "3 added, 2 already here" in page.text
    assert importer.answers() == [
        ("Ada Acorn", 1, "Earlier"),
        ("Ada Acorn", 2, "It is\nlight"),
        ("Ada Acorn", 3, "It is\nlight"),
        ("Ben Bracken", 1, "New"),
        ("Sam Sedge", 1, "Café"),
    ]
    assert (importer.count(Quiz), importer.count(Upload)) == (2, 2)


def test_two_previews_of_one_file_make_one_quiz(importer):
    report = moodle_report((ADA, march(2), "a", ""))
    other = importer.placed.launch("teacher")
    other.visit("/imports/answers")
    other.submit("Preview", {"file": File("again.csv", report)})
    importer.run(report, ICE_ONLY)
    assert other.submit("Import", ICE_ONLY).status == 409
    assert (importer.count(Quiz), importer.count(Attempt)) == (2, 1)


def test_canvas_answers_go_into_a_copy_of_a_quiz_that_students_take_here(importer):
    teacher = importer.teacher
    importer.upload(
        canvas_report(
            ("Ada Acorn", 501, "sis-student-1", 2, "right", "half"),
            ("Ada Acorn", 501, "sis-student-1", 1, "wrong", "wrong"),
            ("Sam Sedge", 502, "", 1, None, "half"),
            ("Ben Bracken", 503, "", 1, None, None),
        )
    )
    assert "go into a copy" in teacher.submit("Change", {"into": importer.placed.id}).text
    first = importer.scalar(select(Question.id).order_by(Question.id))
    assert "already marked as that one" in teacher.submit("Import", {"question-2": first}).text
    teacher.submit("Import", {"question-2": first + 1})
    importer.work()
    assert "1 left out for having none of the chosen questions" in teacher.reload().text
    assert importer.quiz_id != importer.placed.id
    assert ("Ada Acorn", 2, "right") in importer.answers()

    importer.grade({"right": 1, "half": 0.5})
    importer.release("Sam Sedge", "Ada Acorn")
    wait_until(lambda: importer.work() or importer.sent() == {"student-1": 3.5}, "it is sent", 30)
    assert teacher.submit("Download for Canvas").html.splitlines()[1:] == [
        "Points Possible,,,,,5",
        "Ada Acorn,501,sis-student-1,,A,3.5",
        "Sam Sedge,502,,,A,2.5",
    ]
    only_new = canvas_report(("Nia Newt", 504, "", 1, ICE[1], LEAVES[1]))
    assert "Week 1 (imported)" in importer.upload(only_new).soup.select_one("[selected]").text


def test_a_refused_file_changes_nothing_and_an_abandoned_one_is_deleted(importer, monkeypatch):
    broken = moodle_report((ADA, march(2), "a", "")) + b"too,few\r\n"
    page = importer.upload(broken)
    assert (page.status, importer.count(Upload)) == (400, 0)
    assert "Heat-responses.csv, row 3" in page.text
    assert "no finished attempt" in importer.upload(moodle_report((ADA, "-", "", ""))).text

    importer.upload(moodle_report((ADA, march(2), "long " * 2001, "")))
    assert "row 2 is over the limit of 10,000" in importer.teacher.submit("Import", ICE_ONLY).text
    monkeypatch.setattr(uploads, "READ_AT_ONCE_BYTES", 0)
    assert "row 3" in importer.upload(broken).text
    assert importer.count(Upload) == 2

    make_due(importer)
    importer.work()
    assert (importer.count(Upload), importer.count(Quiz), importer.count(Attempt)) == (0, 1, 0)


def test_an_import_waits_for_the_roster_and_survives_killed_workers(importer, monkeypatch):
    teacher, database = importer.teacher, importer.site.database
    monkeypatch.setattr(uploads, "READ_AT_ONCE_BYTES", 0)
    monkeypatch.setattr(tasks, "STORE_AT_ONCE", 1)
    twin = ("Acorn", "Alf", ADA[2])
    report = moodle_report(*[(who, march(2), who[1], "") for who in (twin, BEN, CHLOE, ADA)])
    teacher.visit("/imports/answers")
    fields = {"file": File("big.csv", report), "time_zone": "America/New_York"}
    assert "Reading big.csv" in teacher.submit("Preview", fields).text
    assert tasks.import_next(database)
    assert "Reading the course's roster" in teacher.reload().text
    teacher.submit("Import", ICE_ONLY)
    assert not tasks.import_next(database)

    def die(_seconds):
        raise KeyboardInterrupt

    importer.site.deliver()
    for stored in (1, 2, 3):
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(tasks.time, "sleep", die)
            tasks.import_next(database)
        assert f"{stored} of 4 attempts stored" in teacher.reload().text
        assert not tasks.import_next(database)
        make_due(importer)
    importer.work()

    page = teacher.reload()
    assert "1 of 4 students matched" in page.text
    assert "big.csv 4 added" in page.text
    assert "already here" not in page.text
    assert [text for *_, text in importer.answers()] == ["Ada", "Alf", "Ben", "Chloé"]
    assert importer.scalar(select(Attempt.submitted_at)) == datetime(2026, 3, 2, 19, 7, tzinfo=UTC)


def test_only_teachers_import_answers(importer):
    importer.upload(moodle_report((ADA, march(2), "a", "")))
    upload = f"/uploads/{importer.scalar(select(Upload.id))}"
    for user_id in ("designer", "assistant", "student-1"):
        user = importer.placed.launch(user_id)
        pages = user.visit("/imports/answers"), user.visit(upload), user.send(f"{upload}/cancel")
        assert [page.status for page in pages] == [403] * 3


def make_due(importer):
    with importer.site.database.begin() as session:
        session.execute(update(Upload).where(Upload.due_at.is_not(None)).values(due_at=now()))


def test_matched_and_unmatched_students_are_paged_apart(importer):
    importer.site.lms.add_students(30)
    importer.teacher.send(f"/quizzes/{importer.placed.id}/imports/roster")
    people = importer.site.lms.people().values()
    known = [("", p.name, f"{p.id}@practice.example") for p in people if p.role == "student"]
    strangers = [("Sedge", f"Sam {n:02}", f"sam{n}@home.example") for n in range(52)]
    report = moodle_report(*((who, march(2), "a", "") for who in known[:53] + strangers))

    def listed(page):
        return [len(page.soup.select(f"#matching {part} tbody tr")) for part in ("form", "details")]

    page = importer.run(report, ICE_ONLY)
    assert "53 of 105 students matched" in page.text
    assert listed(page) == [50, 50]
    unmatched_next, matched_next = (link["href"] for link in page.soup.select(".pager a"))
    assert listed(importer.teacher.get(unmatched_next)) == [2, 50]
    page = importer.teacher.get(matched_next)
    assert listed(page) == [50, 3]
    assert page.soup.select_one("#matching details").has_attr("open")

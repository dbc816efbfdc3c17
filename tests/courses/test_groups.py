from datetime import timedelta
from random import Random

import pytest
from sqlalchemy import select

from grader.types import Reason
from lti_app.core.clock import now
from lti_app.lti.names import CUSTOM_PARAMETERS
from lti_app.marking.plans import add_check, plan_of
from lti_app.models import (
    Answer,
    Appeal,
    Attempt,
    Membership,
    Person,
    Quiz,
    RandomCheck,
    ReleasePolicy,
    StudentGroup,
    Terms,
)
from lti_app.practice.visitor import Upload
from tests.support.assessing import assess
from tests.support.drafts import lock, save, sweep
from tests.support.imports import as_csv
from tests.support.site import ICE
from tests.support.students import rows


def groups(site):
    with site.database() as session:
        return {
            group.name: sorted(session.get(Person, each).name for each in group.members)
            for group in session.scalars(select(StudentGroup))
        }


def upload(teacher, table, *saved_as):
    teacher.visit("/people")
    return teacher.submit("Upload", {"file": Upload("groups.csv", as_csv(table, *saved_as))})


def test_canvas_sections_come_with_the_roster_and_follow_a_move(site):
    site.lms.set_groups("student-1", "Monday", "Friday, late")
    site.lms.set_groups("student-2", "Friday, late")
    quiz = site.place_quiz()
    site.work()
    assert groups(site) == {"Monday": ["Ada Acorn"], "Friday, late": ["Ada Acorn", "Ben Bracken"]}
    site.lms.set_groups("student-2", "Monday")
    quiz.launch("student-2")
    assert groups(site) == {"Monday": ["Ada Acorn", "Ben Bracken"], "Friday, late": ["Ada Acorn"]}


@pytest.mark.both_manners
def test_an_assistant_is_confined_as_the_lms_has_it_until_a_teacher_says_otherwise(site):
    site.lms.update_tool(custom=CUSTOM_PARAMETERS)
    site.lms.set_groups("student-1", "Monday")
    site.lms.set_groups("assistant", "Monday", restricted=True)
    quiz = site.place_quiz()
    site.work()
    for student in ("student-1", "student-2"):
        quiz.submit(student, "Ice is light.")
    assistant = quiz.launch("assistant")
    text = assistant.page.text
    assert "Ada Acorn" in text
    assert not [word for word in ("Ben Bracken", "Chloé", "Regrade", "Finalise") if word in text]

    teacher = quiz.launch("teacher")
    teacher.visit("/people")
    teacher.submit("Let them see everyone")
    assert "Ben Bracken" in assistant.reload().text


@pytest.mark.parametrize("manner", ["moodle"])
@pytest.mark.parametrize(("user_id", "is_teacher"), [("assistant", False), ("teacher", True)])
def test_someone_new_to_a_moodle_course_is_a_tutor_until_the_roster_says(site, user_id, is_teacher):
    quiz = site.place_quiz()
    site.work()
    with site.database.begin() as session:
        name = site.lms.people()[user_id].name
        session.delete(session.scalars(select(Membership).join(Person).filter_by(name=name)).one())
    newcomer = quiz.launch(user_id)
    assert "Finalise" not in newcomer.page.text
    site.work()
    assert ("Finalise" in newcomer.reload().text) is is_teacher


@pytest.mark.parametrize("saved_as", [(), (";", "cp1252"), ("\t", "utf-16")])
def test_a_teacher_uploads_groups_and_a_bad_file_changes_nothing(site, saved_as):
    teacher = site.place_quiz().launch("teacher")
    site.work()
    table = [
        ["Name", "Email", "Group"],
        ["Chloé Clover", "", "Red"],
        ["", "STUDENT-1@practice.example", "red"],
    ]
    assert "Saved 1 group" in upload(teacher, table, *saved_as).text
    assert groups(site) == {"Red": ["Ada Acorn", "Chloé Clover"]}
    page = upload(teacher, [["name", "group"], ["Ben Bracken", "Red"], ["Sam Sedge", "Blue"]])
    assert "row 3: nobody in this course can be 'Sam Sedge'" in page.text
    assert groups(site) == {"Red": ["Ada Acorn", "Chloé Clover"]}


def test_a_group_has_its_own_dates_which_follow_its_members(site):
    quiz = site.place_quiz(terms=Terms(attempts=1))
    site.work()
    teacher = quiz.launch("teacher")
    upload(teacher, [["name", "group"], ["Ada Acorn", "Late"]])
    teacher.visit(f"/quizzes/{quiz.id}/settings")
    teacher.follow("Set dates for a group")
    later = (now() + timedelta(days=1)).isoformat()
    assert (
        "Late has its own dates"
        in teacher.submit("Save the dates", {"group": "1", "locks_at": later}).text
    )
    for student in ("student-1", "student-2"):
        save(quiz.launch(student).page, student)
    lock(quiz)
    assert sweep(site) == ["student-2"]
    assess(site, rows(site, Attempt)[0].id, 0)
    assert ICE[1] not in quiz.launch("student-2").page.text

    teacher.visit("/groups/1")
    assert "has its own dates in" in teacher.submit("Delete this group").text
    teacher.visit("/groups/1")
    teacher.submit("Save the group", {"member": []})
    assert sweep(site) == ["student-2", "student-1"]


def test_a_teacher_looks_at_marks_exports_and_releases_one_group(site):
    site.lms.set_groups("student-1", "Monday")
    quiz = site.place_quiz(release=ReleasePolicy.AFTER_REVIEW)
    for student, text in [("student-1", "Numbats"), ("student-2", "Quokkas")]:
        assess(site, quiz.submit(student, text), Reason.UNSURE)
    with site.database.begin() as session:
        session.add_all(
            Appeal(answer=answer, message="Why?") for answer in session.scalars(select(Answer))
        )
    teacher = quiz.launch("teacher")
    assert "1 held attempt" in teacher.submit("Show", {"group": "1"}).text
    pages = [teacher.submit("Answers as CSV")]
    pages += map(
        teacher.visit, [f"/quizzes/{quiz.id}/{p}" for p in ("appeals", "insight", "marking/next")]
    )
    pages.append(teacher.visit("/questions/1/marking/answers"))
    assert all("Numbats" in page.html and "Quokkas" not in page.html for page in pages)

    teacher.visit(f"/quizzes/{quiz.id}/results")
    teacher.submit("Release all")
    assert [bool(attempt.released_at) for attempt in rows(site, Attempt)] == [True, False]


def test_random_checks_are_drawn_from_the_whole_class_whoever_marks(site):
    site.lms.set_groups("assistant", "Monday", restricted=True)
    quiz = site.place_quiz(tolerance=0.01)
    for number in range(1, 25):
        site.lms.set_groups(f"student-{number}", "Monday" if number <= 9 else "Friday")
        assess(site, quiz.submit(f"student-{number}", f"Text {number}"), 0.5)
    assistant = quiz.launch("assistant")
    page = assistant.visit(f"/quizzes/{quiz.id}/marking/next")
    while page.soup.select("#marking"):
        page = assistant.submit("Give 1 point")
    assert "What is left is in another group" in page.text
    assert [bool(answer.mark_id) for answer in rows(site, Answer)] == [True] * 9 + [False] * 15
    # The first check may fall on anyone. The second is due after the ninth mark, their last.
    assert any(check.answer_id > 9 for check in rows(site, RandomCheck))


def test_a_check_that_is_left_for_another_group_is_not_drawn_again(site):
    quiz = site.place_quiz()
    assess(site, quiz.submit("student-1", "It is cold."), 0.5)
    with site.database.begin() as session:
        row = session.get(Quiz, quiz.id)
        assert row.questions
        add_check(session, 1)
        assert plan_of(session, row).plan.draw(Random(0)) is None

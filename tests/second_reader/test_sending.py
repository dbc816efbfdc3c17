"""What leaves the installation, and when."""

import json
from datetime import timedelta

import pytest
from sqlalchemy import select

from lti_app.cli.programs import all_workers
from lti_app.core.clock import now
from lti_app.db.locks import lock_quiz
from lti_app.grades.attempts import add_attempt
from lti_app.grades.learning import request_learning
from lti_app.models import AuditEntry, Course, Opinion, Participant, Question, Quiz, Wording
from lti_app.privacy.erasure import apply_retention
from lti_app.quizzes.copying import copy_quiz
from lti_app.second_reader.prompt import PROMPT_VERSION
from tests.second_reader.steps import RIGHT, hand_in, run
from tests.support.site import ICE, LEAVES, OFF_TOPIC
from tests.support.staff import mark
from tests.support.students import rows, submit

NOTICE = "also sent to an AI language model"


def settings_page(quiz, user_id="teacher"):
    teacher = quiz.launch(user_id)
    teacher.visit(f"/quizzes/{quiz.id}/settings")
    return teacher


def edit(site, **changes):
    with site.database.begin() as session:
        question = session.get(Question, 1)
        kept = {"prompt": ICE[0], "references": [ICE[1]]}
        question.wordings.append(Wording(**kept | changes))
        request_learning(session, question)
    site.work()
    site.work()


@pytest.mark.parametrize("reader_settings", [{"URL": "", "MODEL": ""}])
def test_with_no_reader_named_there_is_no_switch_notice_worker_or_complaint(site, shortmark):
    quiz = site.place_quiz()
    teacher = settings_page(quiz)
    assert "second reader" not in teacher.page.text.lower()
    assert teacher.send(f"/quizzes/{quiz.id}/second-reader", switch="on").status == 400
    assert "with AI" not in teacher.visit("/questions/1/edit").text
    assert NOTICE not in quiz.launch("student-1").page.text
    assert "opinions worker" not in [program.name for program in all_workers(site.settings)]
    site.work()
    assert shortmark("doctor", "workers", "reader").exit_code == 0
    assert "No second reader" in shortmark("worker", "--queue", "opinions").output


def test_it_is_sent_the_question_and_the_answer_once_and_nothing_about_anyone(site, reader):
    notes = {"marking_notes": "Lighter is not enough.", "passage": "Kept back."}
    number = ("How many?", "4", 1, {"answer_kind": {"kind": "number"}})
    quiz = site.place_quiz((*ICE, notes), number, LEAVES, uses_second_reader=True)
    assert NOTICE in quiz.launch("student-1").page.text
    quiz.submit("student-1", RIGHT, "4", " ")
    quiz.submit("student-2", RIGHT + " ", "5", "")
    site.work()

    assert reader.materials == [
        {
            "question": ICE[0],
            "answer_kind": "meaning",
            "references": [ICE[1]],
            "marking_notes": "Lighter is not enough.",
            "ideas": {"idea_1": {"text": ICE[1].removesuffix(".")}},
            "student_answer": RIGHT,
        }
    ]
    sent = {"model", "messages", "response_format", "temperature", "max_tokens"}
    assert reader.bodies[0].keys() == sent
    [opinion] = rows(site, Opinion)
    assert (opinion.mark, opinion.model, opinion.prompt_version) == (1, "stand-in", PROMPT_VERSION)


def test_an_edit_asks_again_only_if_the_reader_would_see_it(site, reader):
    site.place_quiz(uses_second_reader=True).submit("student-1", RIGHT)
    site.work()
    edit(site, hint="Think of density.", strictness=0.5)
    assert len(reader.bodies) == 1
    edit(site, marking_notes="They must name density.")
    assert [m.get("marking_notes") for m in reader.materials] == [None, "They must name density."]


def test_answers_of_students_who_were_not_told_stay_until_a_teacher_vouches(site, reader):
    quiz = site.place_quiz()
    before = quiz.submit("student-1", "Given before it was on.")
    at_work = quiz.launch("student-2")
    assert NOTICE not in at_work.page.text
    teacher = settings_page(quiz)
    teacher.submit("Switch on")
    submit(at_work, "Typed on a page that did not say.")
    told = quiz.submit("student-3", OFF_TOPIC)
    with site.database.begin() as session:
        lock_quiz(session, quiz.id)
        participant = session.scalars(select(Participant).filter_by(was_told=True)).one()
        answers = [(participant.quiz.questions[0].wording, "Imported.")]
        add_attempt(session, participant, answers, submission_key="file", is_imported=True)
    mark(site, before, 1)
    mark(site, told, 0)
    site.work()
    quiz.submit("student-4", RIGHT)
    site.work()

    assert reader.answers == [OFF_TOPIC, RIGHT]
    examples = [material.get("marked_examples") for material in reader.materials]
    assert examples == [None, [{"answer": OFF_TOPIC, "mark": 0}]]

    assert "3 attempts were imported, or made by" in teacher.reload().text
    assert teacher.send(f"/quizzes/{quiz.id}/second-reader/untold", seen="2").status == 409
    settings_page(quiz).submit("Send their answers too")
    site.work()
    assert len(set(reader.answers)) == len(reader.answers) == 5
    assert "having told the students" in rows(site, AuditEntry)[-1].description


def test_switching_off_stops_what_waits_and_switching_on_sends_nothing_twice(site, reader):
    quiz = site.place_quiz(uses_second_reader=True)
    hand_in(quiz, "student-1", RIGHT)
    site.work()
    waiting = hand_in(quiz, "student-2", OFF_TOPIC)
    assistant = settings_page(quiz, "assistant")
    assert assistant.send(f"/quizzes/{quiz.id}/second-reader", switch="off").status == 403
    teacher = settings_page(quiz)
    teacher.submit("Switch off")
    hand_in(quiz, "student-3", "Given while it was off.")
    site.work()
    assert reader.answers == [RIGHT]
    assert "0 out of 2" in waiting.reload().text

    teacher.submit("Switch on")
    site.work()
    assert reader.answers == [RIGHT, OFF_TOPIC]


def test_a_copy_keeps_it_on_only_within_the_course(site):
    quiz = site.place_quiz(uses_second_reader=True)
    site.place_quiz(course_id=site.lms.add_course("Next year"))
    with site.database.begin() as session:
        source, courses = session.get(Quiz, quiz.id), session.scalars(select(Course).order_by("id"))
        copies = [copy_quiz(session, source, course) for course in courses.all()]
        assert [copy.uses_second_reader for copy in copies] == [True, False]


def test_export_and_erasure_cover_opinions(site, reader, shortmark):
    quiz = site.place_quiz(uses_second_reader=True)
    first, second = (site.person_id(hand_in(quiz, f"student-{n}", RIGHT)) for n in (1, 2))
    site.work()
    exported = json.loads(shortmark("student", "export", first).stdout)
    [opinion] = exported["quizzes"][0]["attempts"][0]["answers"][0]["opinions"]
    assert (opinion["mark"], opinion["model"]) == (1, "stand-in")

    unsent = site.person_id(hand_in(quiz, "student-3", OFF_TOPIC))
    left = []
    for student in (unsent, first, second):
        assert shortmark("student", "erase", student, "--yes").exit_code == 0
        left.append(len(rows(site, Opinion)))
    run(site)
    assert (left, reader.answers) == ([1, 1, 0], [RIGHT])


def test_retention_removes_opinions_and_requests_for_them(site, reader, monkeypatch):
    quiz = site.place_quiz(uses_second_reader=True)
    hand_in(quiz, "student-1", RIGHT)
    site.work()
    hand_in(quiz, "student-2", OFF_TOPIC)
    assert [opinion.mark for opinion in rows(site, Opinion)] == [1, None]

    monkeypatch.setattr("lti_app.privacy.erasure.now", lambda: now() + timedelta(days=31))
    apply_retention(site.database, 30)
    assert rows(site, Opinion) == []

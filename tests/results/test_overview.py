from io import BytesIO
from itertools import product

import pytest
from openpyxl import load_workbook
from sqlalchemy import event, select

from grader.types import Reason
from lti_app.files.answers import read_marks
from lti_app.files.table import read_table
from lti_app.grades import conditions
from lti_app.grades.attempts import add_attempt
from lti_app.models import Answer, Attempt, Participant, Person, Quiz, ReleasePolicy
from lti_app.results.students import state_of
from tests.support.assessing import assess, deliver
from tests.support.site import ICE, LEAVES


def add_students(site, quiz, count):
    """Each with one attempt that is not graded yet. Returns the attempts' ids."""
    with site.database.begin() as session:
        row = session.get(Quiz, quiz.id)
        ids = []
        for number in range(count):
            name = f"Øyvind É. {number:03}"
            person = Person(institution_id=row.course.institution_id, lms_id=name, name=name)
            participant = Participant(quiz=row, student=person)
            session.add(participant)
            answers = [(question.wording, name) for question in row.questions]
            ids.append(add_attempt(session, participant, answers, submission_key="key").id)
    return ids


def test_a_teacher_releases_one_held_attempt_and_then_all_that_were_shown(site):
    quiz = site.place_quiz(ICE, release=ReleasePolicy.AFTER_REVIEW)
    assert "No attempts yet" in quiz.launch("teacher").page.text
    assess(site, quiz.submit("student-1", "a"), 1)
    assess(site, quiz.submit("student-2", "b"), 0.5)
    assess(site, quiz.submit("student-3", "c"), Reason.OTHER_LANGUAGE)

    assistant = quiz.launch("assistant")
    assert "3 held attempts" in assistant.page.text
    assert "1 answer could not be judged" in assistant.page.text
    assert "Release" not in assistant.page.text
    assert assistant.send(f"/quizzes/{quiz.id}/results/release").status == 403
    assert assistant.send("/results/1/release").status == 403

    teacher = quiz.launch("teacher")
    teacher.submit("Release", within="tbody")
    deliver(quiz, {"student-1": 2, "student-2": None})
    assert "21 students have not submitted Dev Dormouse" in teacher.reload().text

    assess(site, quiz.submit("student-4", "d"), 1)
    assert "Released 2 attempts." in teacher.submit("Release all").text
    deliver(quiz, {"student-2": 1, "student-3": None, "student-4": None})
    held = teacher.follow("Show held attempts").soup.select("tbody th")
    assert [cell.text.strip() for cell in held] == ["Dev Dormouse"]


def test_the_counts_in_sql_follow_the_same_rules_as_the_grades(site):
    quiz = site.place_quiz(ICE, LEAVES)
    verdicts = list(product([None, 1, *Reason], [1, Reason.UNSURE]))
    for attempt_id, pair in zip(add_students(site, quiz, len(verdicts)), verdicts, strict=True):
        assess(site, attempt_id, *pair)
    teacher = quiz.launch("teacher")
    for answer_id in (9, 17):
        teacher.send(f"/results/answers/{answer_id}/mark", points="1")

    with site.database() as session:
        row = session.get(Quiz, quiz.id)
        answers = session.scalars(select(Answer)).all()
        query = conditions.counted_answers(row, Answer.id, conditions.GRADE, conditions.FLAGGED)
        found = {(id_, grade, bool(flagged)) for id_, grade, flagged in session.execute(query)}
        assert found == {(answer.id, answer.grade, answer.flagged) for answer in answers}
        for row.release, count in zip(ReleasePolicy, (0, 11, 11, 14), strict=True):
            held = {a.id for a in session.scalars(select(Attempt)) if state_of(a) == "held"}
            assert set(session.scalars(conditions.held_attempts(row, Attempt.id))) == held
            assert len(held) == count


def test_a_large_class_is_paged_and_searched_without_a_query_for_each_student(site):
    quiz = site.place_quiz(ICE)
    add_students(site, quiz, 60)
    teacher = quiz.launch("teacher")
    queries = []
    event.listen(site.database.kw["bind"], "before_cursor_execute", lambda *_: queries.append(1))

    page = teacher.reload()
    assert len(queries) < 30
    assert "Grading 60 answers" in page.text
    assert len(page.soup.select("tbody tr")) == 50
    assert len(teacher.follow("Next").soup.select("tbody tr")) == 10
    assert "1 student matching" in teacher.submit("Search", {"search": "059 øyvind e."}).text
    assert "0 students matching" in teacher.submit("Search", {"search": "%"}).text


@pytest.mark.parametrize("kind", ["CSV", "xlsx"])
def test_an_export_runs_no_formula_and_trains_only_on_teachers_marks(site, kind):
    quiz = site.place_quiz(ICE)
    assess(site, quiz.submit("student-1", "=1+1"), 1)
    assess(site, quiz.submit("student-2", "It is light."), 0)
    assess(site, quiz.submit("student-3", "Copied"), 1)
    assess(site, quiz.submit("student-4", "Es ist leicht."), Reason.OTHER_LANGUAGE)
    teacher = quiz.launch("teacher")
    teacher.send("/results/answers/2/mark", points="1.5")
    teacher.send("/results/answers/3/mark", points="0", personal="on")

    def export(label):
        teacher.visit(f"/quizzes/{quiz.id}/results")
        return teacher.submit(f"{label} as {kind}").content

    def column(table, name):
        return [table.cell(row, name) for row in table.rows]

    data = export("Answers")
    table, marks = read_marks(data, "answers")
    assert [(mark.answer, mark.mark) for _, mark in marks] == [("It is light.", 0.75)]
    assert column(table, "answer")[0] == {"CSV": "'=1+1", "xlsx": "=1+1"}[kind]
    if kind == "xlsx":
        cells = [cell for row in load_workbook(BytesIO(data)).active.rows for cell in row]
        assert "f" not in {cell.data_type for cell in cells}
    assert column(table, "points") == ["2", "1.5", "0", ""]

    totals = read_table(export("Totals"), "totals", ("student", "total"))
    assert column(totals, "total")[:4] == ["2", "1.5", "0", ""]
    assert column(totals, "state")[3] == "unmarked"

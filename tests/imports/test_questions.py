from sqlalchemy import select

from lti_app.models import Question, Quiz, Upload
from tests.support.imports import MOODLE_XML, as_csv
from tests.support.site import ICE


def test_a_new_quiz_is_made_once_every_essay_has_a_reference(importer):
    teacher = importer.teacher
    preview = importer.upload(MOODLE_XML, "Weather.xml", "/imports/questions")
    for shown in ("Snow : Its type is matching", "Vapour condenses.", "* is a wildcard"):
        assert shown in preview.text
    refused = teacher.submit("Create the quiz", {"points-2": "lots"})
    assert "Look again at questions 1, 2" in refused.text
    assert importer.count(Quiz) == 1

    teacher.submit("Create the quiz", {"reference-1": "Vapour\ncondenses.", "points-2": "0,5"})
    teacher.post(preview.url, {"launch_token": teacher.token})
    with importer.site.database() as session:
        [quiz] = session.scalars(select(Quiz).filter_by(title="Weather"))
        assert [(q.points, q.wording.references) for q in quiz.questions] == [
            (4, ["Vapour\ncondenses."]),
            (0.5, ["hydrogen", "H2"]),
        ]
        assert quiz.questions[1].wording.wrong_answers == [
            {"text": "helium", "feedback": "Nearly."}
        ]
    assert importer.scalar(select(Upload.content)) is None


def test_a_quiz_takes_no_question_twice_and_no_more_than_200(importer):
    teacher, path = importer.teacher, f"/quizzes/{importer.placed.id}/import-questions"
    assert importer.upload(b"just words", "notes.txt", path).status == 400
    rows = [["question", "reference"], ICE[:2], *([f"What is {n}?", n] for n in range(199))]
    preview = importer.upload(as_csv(rows), "bank.csv", path)
    assert "Already in the quiz" in preview.text
    assert len(preview.soup.select("legend [checked]")) == 198
    assert (
        "at most 200 questions. Choose 1 fewer" in teacher.submit("Add", {"chosen-200": True}).text
    )
    assert importer.count(Question) == 2
    teacher.submit("Add", {f"chosen-{number}": False for number in range(4, 201)})
    assert importer.count(Question) == 4


def test_questions_get_the_suggested_kind_unless_the_table_names_one(importer):
    rows = [
        ["question", "reference", "answer_kind", "marking_notes"],
        ["How many legs has a spider?", "8", "", "Not the palps."],
        ["How many legs has an ant?", "6", "meaning", ""],
        ["How many legs has a crab?", "lots", "Number", ""],
    ]
    importer.upload(as_csv(rows), "Legs.csv", "/imports/questions")
    refused = importer.teacher.submit("Create the quiz")
    assert "Look again at question 3" in refused.text and "“lots”" in refused.text
    importer.teacher.submit("Create the quiz", {"reference-3": "10"})
    with importer.site.database() as session:
        [quiz] = session.scalars(select(Quiz).filter_by(title="Legs"))
        wordings = [question.wording for question in quiz.questions]
        assert [(w.kind, w.kind_is_suggested, w.marking_notes) for w in wordings] == [
            ("number", True, "Not the palps."),
            ("meaning", False, ""),
            ("number", False, ""),
        ]

"""Writing questions of each answer kind through the editor, and answering them."""

from sqlalchemy import select

from lti_app.models import Question
from tests.support.site import ICE

BOILING = ("At what temperature does ethanol boil?", "78 °C")
CAPITAL = "What is the capital of France?"


def editing(quiz, number=1):
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/edit")
    teacher.follow(f"Edit question {number}")
    return teacher


def edit(quiz, **fields):
    page = editing(quiz).submit("Save", fields)
    assert "Question saved" in page.text, page.text
    return page


def quiz_of(site, prompt, reference="", quiz_settings=None, **fields):
    """A quiz of one question, worth two points, whose kind is suggested unless `fields` set it."""
    quiz = site.place_quiz(ICE, **quiz_settings or {})
    edit(quiz, **{"prompt": prompt, "reference": reference, "kind": "", **fields})
    return quiz


def options(*texts, **fields):
    """The editor's fields for a choice. A star marks a right option."""
    return {
        "kind": "choice",
        "option_text": [text.lstrip("*") for text in texts],
        "option_right": [str(index) for index, text in enumerate(texts) if text.startswith("*")],
        "option_feedback": [],
        **fields,
    }


def wording(site):
    with site.database() as session:
        return session.scalars(select(Question).order_by(Question.id.desc())).first().wording


def answer(student, *texts):
    """Submit the only question's text, or its chosen options."""
    name = student.page.soup.select_one("[name^=answer-]")["name"]
    return student.submit("Submit answers", {name: texts})


def ticked(page):
    return [box["value"] for box in page.soup.select("choice-box [checked]")]

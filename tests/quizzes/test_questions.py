import pytest
from sqlalchemy import func, select
from werkzeug.datastructures import MultiDict

from grader.types import Idea
from lti_app.core.errors import BadField
from lti_app.models import Answer, Question, Quiz, Wording
from lti_app.quizzes import question_fields, questions
from lti_app.quizzes.values import QuestionValues, checked
from tests.support.assessing import assess
from tests.support.site import ICE, LEAVES

PLAIN = {"prompt": ICE[0], "reference": ICE[1], "points": "2"}


def stored(site):
    with site.database() as session:
        ordered = select(Question).order_by(Question.quiz_id, Question.position)
        return [QuestionValues.of(question) for question in session.scalars(ordered)]


def count(site, model):
    with site.database() as session:
        return session.scalar(select(func.count()).select_from(model))


def editing(quiz, user_id="teacher", number=1):
    user = quiz.launch(user_id)
    user.visit(f"/quizzes/{quiz.id}/edit")
    user.follow(f"Edit question {number}")
    return user


@pytest.mark.both_manners
def test_a_first_quiz_is_written_and_placed_with_one_button(site):
    teacher = site.user(frame_cookies=True).launch(site.lms.add_quiz_url("teacher"))
    page = teacher.submit("Save and place", {**PLAIN, "title": "Ice", "reference": " "})
    assert page.status == 400 and "Write a reference" in page.text
    assert count(site, Quiz) == 0

    teacher.submit("Save and place", {"reference": ICE[1]})
    assert [activity.title for activity in site.lms.activities()] == ["Ice"]
    assert stored(site) == [QuestionValues(ICE[0], [ICE[1]], 2, [], [], kind_is_suggested=True)]


def test_questions_are_added_moved_and_removed(site, monkeypatch):
    quiz = site.place_quiz(ICE)
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/edit")
    teacher.follow("Add a question")
    teacher.submit("Save and add another", {"prompt": LEAVES[0], "reference": LEAVES[1]})
    teacher.submit("Save and add another", {"prompt": "<b>Third</b> *one*", "reference": "3"})

    monkeypatch.setattr(questions, "MAX_QUESTIONS", 3)
    page = teacher.submit("Save", {"prompt": "One too many", "reference": "4"})
    assert page.status == 400 and "at most 3 questions" in page.text and "One too many" in page.text

    assert "&lt;b&gt;Third&lt;/b&gt; <em>one</em>" in teacher.follow("Cancel").html
    teacher.submit("Move question 3 up")
    teacher.submit("Move question 1 down")
    assert [values.references[0] for values in stored(site)] == ["3", ICE[1], LEAVES[1]]

    teacher.follow("Remove question 1")
    teacher.submit("Remove the question")
    assert [values.prompt for values in stored(site)] == [ICE[0], LEAVES[0]]


def test_everything_about_a_question_is_kept_and_saving_it_untouched_changes_nothing(site):
    quiz = site.place_quiz(ICE)
    teacher = editing(quiz)
    teacher.submit("Suggest", {"reference": ["Red, green and blue.", "", "RGB"]})
    teacher.submit(
        "Save",
        {
            "prompt": "Name the colours\nof a screen.",
            "idea_hint": ["Blood", "", "Sky"],
            "hint": "Look closely.",
            "step": str(1 / 3),
            "strictness": "0.5",
            "passage": "Screens mix light.",
            "shows_passage": True,
        },
    )
    third = pytest.approx(1 / 3)
    hints = {"Red": "Blood", "green": "", "blue": "Sky"}
    assert stored(site) == [
        QuestionValues(
            "Name the colours\nof a screen.",
            ["Red, green and blue.", "RGB"],
            points=2,
            ideas=[{"text": text, "share": third, "hint": hint} for text, hint in hints.items()],
            wrong_answers=[],
            hint="Look closely.",
            step=1 / 3,
            strictness=0.5,
            passage="Screens mix light.",
            shows_passage=True,
        )
    ]

    teacher.follow("Edit question 1")
    assert "Nothing was changed" in teacher.submit("Save").text
    assert count(site, Wording) == 2


def test_an_answered_question_keeps_its_points_and_the_wording_that_students_saw(site):
    quiz = site.place_quiz(ICE)
    teacher, remover = editing(quiz), editing(quiz)
    remover.follow("Cancel")
    remover.follow("Remove question 1")
    assess(site, quiz.submit("student-1", "It is lighter."), 1)

    assert "cannot be removed" in remover.submit("Remove the question").text
    page = teacher.submit("Save", {"points": "5", "reference": "It is less dense."})
    assert page.status == 400 and "points cannot be changed here" in page.text
    assert "move only through a regrade" in teacher.submit("Save").text

    with site.database() as session:
        answer = session.scalars(select(Answer)).one()
        assert answer.wording.references == [ICE[1]]
        assert answer.question.wording.references == ["It is less dense."]
        assert answer.question.points == 2
        assert answer.question.learning_due_at


def test_a_colleagues_edit_is_shown_before_it_can_be_replaced(site):
    quiz = site.place_quiz(ICE)
    first, second, remover = editing(quiz), editing(quiz), editing(quiz)
    remover.follow("Cancel")
    remover.follow("Remove question 1")
    first.submit("Save", {"prompt": "First's prompt"})

    assert remover.submit("Remove the question").status == 409
    page = second.submit("Save", {"prompt": "Second's prompt"})
    assert page.status == 409 and "First's prompt" in page.text and "Second's prompt" in page.text
    assert stored(site)[0].prompt == "First's prompt"

    second.submit("Save and replace theirs")
    assert stored(site)[0].prompt == "Second's prompt"


def read(**changes):
    return checked(question_fields.read_question(MultiDict({**PLAIN, **changes})))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"prompt": " \r\n"}, "Write the question's prompt"),
        ({"prompt": "x" * 10_001}, "10,001 characters, and the limit is 10,000"),
        ({"reference": ["a", "x" * 10_001]}, "Reference 2 has 10,001"),
        ({"passage": "x" * 100_001}, "the limit is 100,000"),
        ({"points": "0"}, "Points must be from"),
        ({"points": "nan"}, "Points must be a number"),
        ({"step": "0"}, "The step must be"),
        ({"strictness": "2"}, "Strictness must be"),
        ({"idea_text": ["a", "b"], "idea_share": ["50", "30"]}, "add up to 80%"),
        ({"idea_text": ["a", "b"], "idea_share": ["100", ""]}, "Idea 2 needs a share"),
        ({"idea_text": ["a", "a"]}, "Idea 2 repeats"),
        ({"idea_text": [str(n) for n in range(21)]}, "at most 20 ideas"),
        ({"idea_hint": "Only a hint"}, "Idea 1 has no text"),
        ({"wrong_feedback": "Only feedback"}, "Wrong answer 1 has no text"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(changes, message):
    with pytest.raises(BadField, match=message):
        read(**changes)


def test_a_line_break_counts_once_towards_the_limit():
    assert len(read(prompt="x\r\n" * 4_999 + "xx").prompt) == 10_000


@pytest.mark.parametrize("shares", [[1 / 3] * 3, [1 / 6, 1 / 3, 1 / 2], [1 / 7] * 7, [1]])
def test_a_stored_question_reads_back_from_its_form_unchanged(shares):
    ideas = [{"text": f"Idea {n}", "share": share, "hint": ""} for n, share in enumerate(shares)]
    wrong = [{"text": "No", "feedback": "Yes"}]
    values = checked(QuestionValues("    code", ["A"], 1 / 3, ideas, wrong, step=0.125))
    again = checked(question_fields.read_question(question_fields.fields_of(values)))
    assert again.has_wording_of(values) and again.points == values.points


def test_suggested_ideas_never_replace_typed_ones():
    form = MultiDict({"idea_text": ["Mine", "Red"], "idea_hint": ["My hint", ""]})
    question_fields.add_suggestions(form, [Idea("Red", 0.5), Idea("Blue", 0.5)])
    rows = [row[:3] for row in question_fields.idea_rows(form)]
    assert rows == [("Mine", "", "My hint"), ("Red", "", ""), ("Blue", "", "")]


def test_ideas_without_a_share_divide_the_rest():
    values = read(idea_text=["a", "", "b", "c"], idea_share=["50", "", "", ""])
    assert [idea["share"] for idea in values.ideas] == [0.5, 0.25, 0.25]

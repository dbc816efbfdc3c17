"""A student is told when the question above their answer is not the one that they answered."""

from lti_app.models import Question, Wording
from tests.support.assessing import assess
from tests.support.drafts import lock, reword, save, sweep
from tests.support.site import ICE, LEAVES
from tests.support.students import boxes, submit

OIL = "Why does oil float?"
TOLD = "Your teacher has changed question 1 since you answered"


def test_an_edit_is_pointed_out_when_a_question_is_added_too(site):
    quiz = site.place_quiz()
    student = quiz.launch("student-1")
    reword(quiz, OIL)
    with site.database.begin() as session:
        wording = Wording(prompt=LEAVES[0], references=[LEAVES[1]])
        session.add(Question(quiz_id=quiz.id, position=1, points=1, wordings=[wording]))
    page = submit(student, "Density.")
    assert boxes(page) == ["Density.", ""]
    for told in ("added question 2", TOLD, OIL, f"It was: {ICE[0]}"):
        assert told in page.text

    # They leave without another word, so the answer stays with the wording that it was for.
    lock(quiz)
    assert sweep(site) == ["Density."]
    assert OIL not in quiz.launch("student-1").page.text


def test_an_edit_is_pointed_out_on_any_page_that_brings_back_older_text(site):
    quiz = site.place_quiz(ICE, LEAVES)
    queried, returning, unanswered = (quiz.launch(f"student-{number}") for number in (1, 2, 3))
    save(returning.page, "Density.", "")
    save(unanswered.page, "", "Green.")
    reword(quiz, ICE[0], hint="Students do not see this yet.")
    assert "has changed" not in returning.reload().text

    reword(quiz, OIL)
    assert TOLD in submit(queried, "Density.", "").text
    assert TOLD in returning.reload().text
    assert TOLD not in unanswered.reload().text
    assert ICE[0] not in quiz.launch("student-4").page.html

    save(returning.page, "Oil is less dense.", "")
    assert TOLD not in returning.reload().text


def test_feedback_shows_the_question_that_its_hint_was_written_for(site):
    quiz = site.place_quiz()
    assess(site, quiz.submit("student-1", "Density."), 0.5)
    reword(quiz, ICE[0], hint="Think of the molecules.")
    assert "has changed" not in quiz.launch("student-1").page.text

    reword(quiz, OIL, hint="Think of a salad.")
    told = (
        f"{ICE[0]} Your teacher has changed this question since you answered it. It is now: {OIL}"
    )
    text = quiz.launch("student-1").page.text
    assert told in text and "Think of a salad." in text

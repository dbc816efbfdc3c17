import pytest

from lti_app.models import Answer, Question
from lti_app.models.quizzes import key_of
from tests.marking.classes import Said, marks, open_answer, seed
from tests.marking.rubrics import AIR, BONDS, COLD, DENSE, IDEAS, QUESTION, half_right, tick
from tests.support.assessing import assess, deliver, finish_learning
from tests.support.site import ICE
from tests.support.staff import mark


def ticked(marker):
    return [each["value"] for each in marker.page.soup.select(".rubric [checked]")]


def edit(quiz, **fields):
    teacher = quiz.launch("teacher")
    teacher.visit("/questions/1/edit")
    assert "Question saved" in teacher.submit("Save", fields).text
    finish_learning(quiz.site)
    return teacher


def test_the_graders_ticks_come_filled_in_and_are_kept_with_the_mark(site):
    quiz = site.place_quiz(QUESTION)
    [answer_id] = seed(quiz, half_right("It is lighter."))
    teacher = open_answer(quiz, answer_id)
    assert ticked(teacher) == [DENSE]
    teacher.submit("Accept 2")
    with site.database() as session:
        ticks = session.get(Answer, answer_id).mark.ticks
    assert ticks == {DENSE: True, BONDS: False, AIR: False, COLD: False}


@pytest.mark.parametrize(
    ("keys", "share"),
    [([], 0), ([DENSE, BONDS, AIR], 0.75), ([DENSE, BONDS, COLD], 0.25), ([AIR, COLD], 0)],
)
def test_ticks_earn_their_points_less_penalties_up_to_any_cap(site, keys, share):
    quiz = site.place_quiz(QUESTION)
    [answer_id] = seed(quiz, half_right("It is lighter."))
    teacher = open_answer(quiz, answer_id)
    page = tick(teacher, keys, 1, comment="Kept.")
    assert (page.status, ticked(teacher), marks(site)) == (409, keys, {})
    assert page.soup.textarea.get_text() == "Kept."
    teacher.submit(teacher.page.soup.select_one("#by-rubric span").text)
    assert marks(site) == {answer_id: share}


def test_a_changed_item_moves_the_marks_that_ticked_it_only_through_the_preview(site):
    quiz = site.place_quiz(QUESTION)
    for number, text in enumerate(["lighter", "lighter", "bonds", "plain"], 1):
        assess(site, quiz.submit(f"student-{number}", text), 0)
    tick(open_answer(quiz, 1), [DENSE], 0.5)
    tick(open_answer(quiz, 3), [BONDS], 0.5)
    open_answer(quiz, 4).submit("Give 2 points")
    assert "Compare the two" in quiz.launch("student-3").page.text

    reworded = ["It has a lower density", IDEAS[1]["text"]]
    teacher = edit(quiz, idea_text=reworded, idea_share=["75", "25"], idea_hint=["Weigh it.", ""])
    assert set(marks(site).values()) == {0.5}
    assert "these ticks now earn 3" in open_answer(quiz, 1).page.text
    text = teacher.visit(f"/quizzes/{quiz.id}/regrade").text
    assert "2 grades would rise and 1 would drop" in text
    assert "after a change to the rubric" in text
    assert teacher.submit("Apply all", {"confirmed": []}).status == 400
    teacher.submit("Apply all", {"confirmed": "on"})

    assert marks(site) == {1: 0.75, 2: 0.75, 3: 0.25, 4: 0.5}
    deliver(quiz, {"student-1": 3, "student-2": 3, "student-3": 1, "student-4": 2})
    assert "Weigh it." in quiz.launch("student-3").page.text
    assert "No grade would change" in teacher.visit(f"/quizzes/{quiz.id}/regrade").text


def test_changing_an_item_back_leaves_nothing_to_confirm_and_moving_one_changes_nothing(site):
    quiz = site.place_quiz(QUESTION)
    [answer_id] = seed(quiz, half_right("It is lighter."))
    tick(open_answer(quiz, answer_id), [DENSE], 0.5)
    edit(quiz, idea_share=["75", "25"])
    swapped = [IDEAS[1]["text"], IDEAS[0]["text"]]
    teacher = edit(quiz, idea_text=swapped, idea_share=["", ""])
    assert "No grade would change" in teacher.visit(f"/quizzes/{quiz.id}/regrade").text
    assert ticked(open_answer(quiz, answer_id)) == [DENSE]


def test_a_student_gets_the_feedback_of_the_items_and_not_their_words(site):
    quiz = site.place_quiz(QUESTION)
    assess(site, quiz.submit("student-1", "It is light and full of bubbles."), 1)
    tick(open_answer(quiz, 1), [DENSE, AIR], 0.25)
    text = quiz.launch("student-1").page.text
    assert "Clear ice floats too. Hint Say why." in text
    for absent in ("Compare the two", "Cold water", "Hydrogen", "Ice has air"):
        assert absent not in text


def test_a_mark_refused_in_a_clash_keeps_its_ticks_when_it_is_given_again(site):
    quiz = site.place_quiz(QUESTION)
    [answer_id] = seed(quiz, half_right("It is lighter."))
    teacher = open_answer(quiz, answer_id)
    open_answer(quiz, answer_id, "assistant").submit("Give 0 points")
    assert tick(teacher, [DENSE, BONDS, AIR], 0.75).status == 409
    teacher.submit("Replace with your 3")
    assert ticked(open_answer(quiz, answer_id)) == [DENSE, BONDS, AIR]


def test_a_rubric_is_begun_from_the_answer_on_the_screen(site):
    quiz = site.place_quiz()
    [answer_id] = seed(quiz, Said("It has a more open structure."))
    teacher = open_answer(quiz, answer_id)
    assert teacher.follow("Add to the rubric").soup.textarea.text == "It has a more open structure."
    assert "Give the points as a number from 0 to 2" in teacher.submit("Add", {"points": "3"}).text
    for fields in ({"points": "0.5"}, {"kind": "mistake", "text": "Air", "cost": "", "cap": "1"}):
        teacher.visit(f"/answers/{answer_id}/rubric")
        page = teacher.submit("Add", fields)
    assert f"{ICE[1]} +2 K It has a more open structure. +0.5 L Air at most 1" in page.text
    with site.database() as session:
        wording = session.get(Question, 1).wording
    tick(teacher, [key_of(idea) for idea in wording.ideas], 1)
    assert marks(site) == {answer_id: 1}

    teacher.visit("/questions/1/edit")
    assert "Nothing was changed" in teacher.submit("Save").text
    assert quiz.launch("assistant").visit(f"/answers/{answer_id}/rubric").status == 403


def test_a_full_answer_that_the_grader_missed_becomes_a_reference(site):
    quiz = site.place_quiz(("Who won at Hastings in 1066?", "William of Normandy", 1))
    quiz.submit("student-1", "The Conqueror")
    quiz.submit("student-2", "It was the Conqueror who won.")
    site.work()
    teacher = open_answer(quiz, 1)
    teacher.follow("Add to the rubric")
    teacher.submit("Add", {"kind": "reference"})
    site.work()
    with site.database() as session:
        assert session.get(Question, 1).wording.references[1] == "The Conqueror"
        assert session.get(Answer, 2).latest.mark == 1


def test_a_comment_is_offered_for_answers_that_go_wrong_in_the_same_way(site):
    quiz = site.place_quiz()
    texts = ["Trapped air bubbles lift it.", "Air bubbles get trapped inside.", "It is colder."]
    marked, like, unlike = seed(quiz, *(Said(text, 0) for text in texts))
    mark(site, 1, 0, comment="Clear ice floats too.")
    assert marks(site) == {marked: 0}
    for answer_id, is_offered in [(like, True), (unlike, False)]:
        button = open_answer(quiz, answer_id).page.soup.select_one("[data-comment]")
        assert ("On a like answer" in button.text) == is_offered

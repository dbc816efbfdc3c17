from lti_app.models import Course, Quiz
from lti_app.quizzes.copying import copy_quiz
from tests.support.kinds import edit, editing, quiz_of, wording

ICE = "Warum schwimmt Eis auf Wasser?", "Eis hat eine geringere Dichte als Wasser."


def shown_language(quiz):
    page = quiz.launch("teacher").visit(f"/quizzes/{quiz.id}/edit")
    term = page.soup.find("dt", string="Language")
    return term and term.find_next_sibling("dd").text


def test_a_suggested_language_follows_the_texts_and_a_chosen_one_stays(site):
    quiz = quiz_of(site, *ICE)
    assert (shown_language(quiz), wording(site).answer_language) == ("German", None)
    edit(quiz, prompt="Why does ice float?", reference="It is less dense than water.")
    assert shown_language(quiz) is None

    edit(quiz, answer_language="fr")
    edit(quiz, hint="Think of density.")
    assert (shown_language(quiz), wording(site).for_grader().answer_language) == ("French", "fr")
    with site.database.begin() as session:
        source = session.get_one(Quiz, quiz.id)
        copy = copy_quiz(session, source, session.get_one(Course, source.course_id))
        assert copy.questions[0].wording.answer_language == "fr"


def test_a_bad_language_is_refused_and_the_form_is_kept(site):
    page = editing(quiz_of(site, *ICE)).submit("Save", {"answer_language": "<x>", "hint": "Dichte"})
    assert page.status == 400 and "not a language tag" in page.text
    assert page.soup.select_one("[name=hint]").text.strip() == "Dichte"


def test_a_german_answer_is_graded_and_an_english_one_waits_for_the_teacher(site):
    quiz = site.place_quiz((*ICE, 2))
    quiz.submit("student-1", "Seine Dichte ist kleiner als die von Wasser")
    quiz.submit("student-2", "because it is less dense than the water around it")
    site.work()
    assert (quiz.score("student-1"), quiz.score("student-2")) == (2, None)

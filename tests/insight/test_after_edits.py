"""Insight on a class that the real grader has read and a teacher has marked."""

from sqlalchemy import update

from grader.types import Finding, Verdict
from lti_app.grades.learning import learn_next
from lti_app.models import Answer, Assessment, RevealPolicy
from tests.marking.classes import Said, seed
from tests.support.assessing import finish_learning
from tests.support.site import ICE
from tests.support.staff import mark
from tests.support.students import rows

STORES, BILE = "The liver stores glycogen", "The liver makes bile"
IDEAS = [{"text": idea, "share": 0.5, "hint": ""} for idea in (STORES, BILE)]
LIVER = ("What does the liver do?", f"{STORES}. {BILE}.", 2, {"ideas": IDEAS})


def learn(site):
    while learn_next(site.database):
        pass


def insight(teacher, quiz):
    return teacher.visit(f"/quizzes/{quiz.id}/insight").text


def edit(teacher, **fields):
    teacher.visit("/questions/1/edit")
    assert "Question saved" in teacher.submit("Save", fields).text


def test_marked_answers_stay_in_the_count_of_missed_ideas_through_any_edit(site):
    quiz = site.place_quiz(LIVER)
    # The grader had found both ideas in every answer, and the teacher disagreed.
    both = tuple(Finding(idea, Verdict.FOUND) for idea in (STORES, BILE))
    texts = ["It stores glycogen."] * 2 + ["It stores glycogen and makes bile."]
    seed(quiz, *(Said(each, 1, findings=both) for each in texts))
    first, _, last = (answer.attempt_id for answer in rows(site, Answer))
    teacher = quiz.launch("teacher")
    mark(site, first, 0.5)
    mark(site, last, 1)
    learn(site)
    missed = f"{BILE} Missed in 2 of 3 answers"
    assert missed in insight(teacher, quiz)

    edit(teacher, hint="Think of digestion.")
    assert missed in insight(teacher, quiz)
    learn(site)
    assert missed in insight(teacher, quiz)

    edit(teacher, idea_text=[STORES, "It produces bile"])
    page = insight(teacher, quiz)
    assert "3 answers are left out here: the grader is still reading them" in page
    assert "None was found missing" not in page
    learn(site)
    page = insight(teacher, quiz)
    assert "It produces bile Missed in 2 of 3 answers" in page
    assert BILE not in page and "left out" not in page


def test_a_marked_answer_that_no_worker_has_read_again_counts_while_the_ideas_stand(site):
    quiz = site.place_quiz(LIVER)
    findings = (Finding(STORES, Verdict.FOUND), Finding(BILE, Verdict.MISSING))
    seed(quiz, Said("It stores glycogen.", 0.5, findings=findings))
    teacher = quiz.launch("teacher")
    mark(site, 1, 0.5)
    edit(teacher, hint="Think of digestion.")
    finish_learning(site)
    assert f"{BILE} Missed in 1 of 1 answer" in insight(teacher, quiz)


def test_the_count_beside_a_wrong_answer_is_of_those_that_it_opens(site):
    quiz = site.place_quiz()
    seed(quiz, *(Said(f"Trapped air {word}", 0, group=1) for word in ("lifts", "rises", "bubbles")))
    seed(quiz, Said("Trapped air lifts", 0, group=1), Said("Trapped air is why", 1, group=1))
    teacher = quiz.launch("teacher")
    page = insight(teacher, quiz)
    assert "4 students Trapped air lifts Counted with it: Trapped air rises" in page
    assert "All answers with half marks or less" not in page
    assert "4 chosen answers" in teacher.follow("Trapped air lifts").text


def test_the_rest_of_an_idea_is_never_listed_as_an_idea(site):
    quiz = site.place_quiz(reveal=RevealPolicy.WITH_FEEDBACK)
    idea = ICE[1].rstrip(".")
    attempts = [quiz.submit(f"student-{n}", f"It is light, {n} times") for n in (1, 2)]
    site.work()
    # As earlier releases stored it.
    findings = [
        {"idea": idea, "verdict": "found", "spans": []},
        {"idea": f"The rest of “{idea}”", "verdict": "missing", "spans": []},
    ]
    with site.database.begin() as session:
        session.execute(update(Assessment).values(mark=0.5, reasons=[], findings=findings))
    teacher = quiz.launch("teacher")
    assert "Missed in 0 of 2 answers; given only in part in 2" in insight(teacher, quiz)
    pages = [
        insight(teacher, quiz),
        teacher.visit(f"/results/{attempts[0]}").text,
        teacher.visit("/answers/1/marking").text,
        quiz.launch("student-1").page.text,
    ]
    assert f"In part {idea}" in pages[1]
    assert [page for page in pages if idea not in page or "The rest of" in page] == []

    mark(site, attempts[0], 0.5)
    learn(site)
    page = insight(teacher, quiz)
    assert "given only in part" in page and "The rest of" not in page

from collections import Counter

import pytest
from sqlalchemy import select

from lti_app.attempts.draws import new_draw, options_in_order
from lti_app.marking.progress import Stage, progress_of
from lti_app.models import Answer, Attempt, Question, Quiz, Scoring, Terms, Wording
from tests.support.assessing import assess, deliver, finish_learning
from tests.support.drafts import lock, save, sweep
from tests.support.site import ICE
from tests.support.students import boxes, rows, submit

POOL = [(f"Why does thing {n} sink?", f"Thing {n} is dense.", 3) for n in range(5)]


def prompts(page):
    return [each.text.strip() for each in page.soup.select(".prompt")]


def make_pool(quiz, count=2, ids=range(2, 7)):
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/edit")
    teacher.follow("Draw at random")
    return teacher.submit("Save the pool", {"count": count, "question": [*map(str, ids)]})


@pytest.fixture
def quiz(site):
    quiz = site.place_quiz(ICE, *POOL, terms=Terms(), shuffles_questions=True)
    assert "6 questions, 3 in each attempt · 8 points" in make_pool(quiz).text
    return quiz


def test_a_draw_is_fixed_for_the_attempt_and_is_marked_out_of_what_was_drawn(site, quiz):
    student = quiz.launch("student-1")
    drawn = prompts(student.page)
    assert (len(drawn), ICE[0] in drawn) == (3, True)
    teacher = quiz.launch("teacher")
    teacher.visit(f"/quizzes/{quiz.id}/pool?name=Pool 1")
    teacher.submit("Ask everyone all of them")
    assert prompts(student.reload()) == prompts(quiz.launch("student-1").page) == drawn

    assert prompts(submit(student, "a", "b", "c")) == drawn
    assess(site, rows(site, Attempt)[0].id, 1, 1, 1)
    assert "8 out of 8" in student.reload().text
    assert len(prompts(student.follow("Try again"))) == 6


def test_a_student_cannot_choose_their_questions(site, quiz):
    student = quiz.launch("student-1")
    drawn = {each["name"] for each in student.page.soup.select("textarea")}
    others = {f"answer-{n}": "x" for n in range(1, 7)}
    student.send(
        f"/quizzes/{quiz.id}/take", number=1, worded_at="2100-01-01T00:00:00+00:00", **others
    )
    assert {f"answer-{answer.question_id}" for answer in rows(site, Answer)} == drawn


def test_the_lock_submits_only_what_was_drawn_in_the_order_shown(site, quiz):
    student = quiz.launch("student-1")
    drawn = prompts(student.page)
    save(student.page, "a", "", "c")
    lock(quiz)
    assert sweep(site) == ["a", "", "c"]
    assert prompts(quiz.launch("student-1").page) == drawn


def test_a_student_who_began_before_the_pool_was_made_keeps_every_answer(site):
    quiz = site.place_quiz(ICE, *POOL)
    save(quiz.launch("student-1").page, *"abcdef")
    make_pool(quiz)
    assert boxes(quiz.launch("student-1").page) == [*"abcdef"]


def test_a_pool_needs_equal_points_and_keeps_them(site):
    quiz = site.place_quiz(ICE, *POOL)
    assert "These have 2 and 3" in make_pool(quiz, ids=[1, 2]).text
    assert "Draw from 1 to 2" in make_pool(quiz, 3, [2, 3]).text
    make_pool(quiz, 1, [2, 3])
    teacher = quiz.launch("teacher")
    teacher.visit("/questions/2/edit")
    teacher.submit("Save", {"points": "5"})
    assert [question.points for question in rows(site, Question)] == [2, 5, 5, 3, 3, 3]


def test_marking_insight_and_a_change_of_points_work_with_draws(site, quiz):
    for number in range(1, 5):
        submit(quiz.launch(f"student-{number}"), *(f"Text {number}{n}" for n in "abc"))
    for attempt in rows(site, Attempt):
        assess(site, attempt.id, 0.5, 0.5, 0.5)
    # The column was made before the pool, out of 17.
    deliver(quiz, {"student-1": 8.5})
    teacher = quiz.launch("teacher")
    page = teacher.visit(f"/quizzes/{quiz.id}/marking/next")
    while page.soup.select("#marking"):
        page = teacher.submit("Give 0 points")
    finish_learning(site)
    with site.database() as session:
        assert progress_of(session, session.get(Quiz, quiz.id)).stage is Stage.DONE
    assert teacher.visit(f"/quizzes/{quiz.id}/insight").status == 200

    answered = next(each.question_id for each in rows(site, Answer) if each.question_id > 1)
    teacher.visit(f"/questions/{answered}/scoring")
    assert "with the rest of its pool" in teacher.submit("Preview", {"points": "4"}).text


def test_draws_are_even_skip_dropped_questions_and_keep_a_passage_together(site, quiz):
    with site.database() as session:
        row = session.scalar(select(Quiz))
        row.questions[5].scoring = Scoring.DROPPED
        for question in row.questions[:2]:
            question.wording.passage, question.wording.shows_passage = "Shared", True
        draws = [new_draw(row)["question_ids"] for _ in range(2000)]
    counts = Counter(each for draw in draws for each in draw)
    assert (counts[1], counts[6]) == (2000, 0)
    assert all(800 < counts[each] < 1200 for each in range(2, 6))
    assert all(draw.index(2) == draw.index(1) + 1 for draw in draws if 2 in draw)
    assert {draw.index(1) for draw in draws} == {0, 1, 2}


@pytest.mark.parametrize(
    ("options", "more", "orders"),
    [
        (["tin", "lead", "gold"], {}, 6),
        (["tin", "lead", "gold"], {"keeps_order": True}, 1),
        (["tin", "lead", "None of the above"], {}, 1),
        (["tin", "lead", "Both A and B"], {}, 1),
        (["True", "False"], {}, 1),
    ],
)
def test_options_are_shuffled_unless_their_order_matters(options, more, orders):
    wording = Wording(
        references=options[:1], answer_kind={"kind": "choice", "options": options}, **more
    )
    shown = {tuple(options_in_order(wording, {"seed": str(seed)})) for seed in range(100)}
    assert len(shown) == orders
    assert options_in_order(wording, {"seed": ""}) == options

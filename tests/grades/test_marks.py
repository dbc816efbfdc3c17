import pytest

from lti_app.core.errors import Conflict, Forbidden, Refusal
from lti_app.grades.graders import QuestionGrader
from lti_app.grades.marks import give_mark, undo_mark
from lti_app.models import Attempt, Mark, Quiz
from tests.support.assessing import assess
from tests.support.site import ICE, LEAVES, OFF_TOPIC
from tests.support.staff import actor, examples, grade_of, mark

ASSISTANT = "Asa Assistant"


def undo(site, mark_id, by="Tess Teacher"):
    with site.database.begin() as session:
        undo_mark(session, actor(session, by), session.get(Mark, mark_id))


def learned(site, quiz):
    with site.database() as session:
        question = session.get(Quiz, quiz.id).questions[0]
        return [(example.answer, example.mark) for example in examples(session, question)]


def test_identical_answers_share_a_mark_even_if_they_come_later(site):
    quiz = site.place_quiz()
    first, twin = quiz.submit("student-1", OFF_TOPIC), quiz.submit("student-2", OFF_TOPIC + " \n")
    site.work()
    mark_id = mark(site, first, 0.5)
    late = quiz.submit("student-3", OFF_TOPIC)
    assert [grade_of(site, attempt) for attempt in (first, twin, late)] == [0.5] * 3
    assert learned(site, quiz) == [(OFF_TOPIC, 0.5)]

    undo(site, mark_id)
    site.work()
    assert [grade_of(site, attempt) for attempt in (first, twin)] == [0, 0]
    assert grade_of(site, late) == 0
    assert learned(site, quiz) == []


def test_a_mark_for_one_student_never_spreads_trains_or_gives_way(site):
    quiz = site.place_quiz()
    first, twin = quiz.submit("student-1", ICE[1]), quiz.submit("student-2", ICE[1])
    site.work()
    penalty = mark(site, first, 0, personal=True)
    assert (grade_of(site, twin), learned(site, quiz)) == (1, [])
    mark(site, twin, 0.5)
    assert (grade_of(site, first), grade_of(site, twin)) == (0, 0.5)
    undo(site, penalty)
    assert grade_of(site, first) == 0.5


def test_undoing_a_mark_brings_back_the_one_before(site):
    quiz = site.place_quiz()
    attempt = assess(site, quiz.submit("student-1", OFF_TOPIC), 0)
    mark(site, attempt, 0.5)
    undo(site, mark(site, attempt, 1))
    assert (grade_of(site, attempt), learned(site, quiz)) == (0.5, [(OFF_TOPIC, 0.5)])


def test_a_groups_mark_teaches_each_wording_that_it_covers(site):
    quiz = site.place_quiz()
    attempts = [
        assess(site, quiz.submit(f"student-{n}", f"It is light, {n}"), 0) for n in (1, 2, 3)
    ]
    with site.database.begin() as session:
        shown = [session.get(Attempt, attempt).answers[0] for attempt in attempts[:2]]
        give_mark(session, actor(session), shown, 0.5, seen_marks={})
    assert [grade_of(site, attempt) for attempt in attempts] == [0.5, 0.5, 0]
    assert learned(site, quiz) == [("It is light, 1", 0.5), ("It is light, 2", 0.5)]


def test_markers_never_overwrite_each_other_unawares_and_assistants_never_do(site):
    quiz = site.place_quiz()
    quiz.launch("assistant")
    attempt = quiz.submit("student-1", OFF_TOPIC)
    mark(site, attempt, 0.5, by=ASSISTANT)
    with pytest.raises(Conflict, match="Asa Assistant marked this"):
        mark(site, attempt, 1, seen_marks={})
    teachers = mark(site, attempt, 1)
    with pytest.raises(Forbidden):
        mark(site, attempt, 0, by=ASSISTANT)
    with pytest.raises(Forbidden):
        undo(site, teachers, by=ASSISTANT)
    with pytest.raises(Forbidden):
        mark(site, attempt, 1, by="Ada Acorn")
    for share in (-0.1, 1.1, float("nan")):
        with pytest.raises(Refusal):
            mark(site, attempt, share)
    assert grade_of(site, attempt) == 1


def test_marks_on_one_question_teach_the_rest_of_the_quiz(site):
    quiz = site.place_quiz(ICE, LEAVES)
    attempts = [quiz.submit(f"student-{n}", f"It is light, {n}", "They are green.") for n in (1, 2)]
    site.work()

    def expected():
        with site.database() as session:
            question = session.get(Quiz, quiz.id).questions[1]
            return QuestionGrader(session, question).assess(["Chlorophyll."])[0].expected_mark

    for attempt in attempts:
        mark(site, attempt, 0)
    after_strict_marks = expected()
    for attempt in attempts:
        mark(site, attempt, 1)
    assert expected() > after_strict_marks


def test_undoing_a_penalty_gives_the_mark_that_identical_answers_have_by_now(site):
    quiz = site.place_quiz()
    first, twin = quiz.submit("student-1", OFF_TOPIC), quiz.submit("student-2", OFF_TOPIC)
    mark(site, first, 0.5)
    penalty = mark(site, first, 0, personal=True)
    newer = mark(site, twin, 1)
    undo(site, penalty)
    assert grade_of(site, first) == 1
    undo(site, newer)
    assert (grade_of(site, first), grade_of(site, twin)) == (0.5, 0.5)


def test_a_page_left_open_does_not_replace_ones_own_mark_for_one_student(site):
    attempt = site.place_quiz().submit("student-1", OFF_TOPIC)
    mark(site, attempt, 1, personal=True)
    with pytest.raises(Conflict):
        mark(site, attempt, 0, seen_marks={})
    assert grade_of(site, attempt) == 1

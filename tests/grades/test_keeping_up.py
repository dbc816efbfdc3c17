"""What the workers and the marking screen cost must not depend on the size of the class."""

from uuid import uuid4

import pytest
from sqlalchemy import select, update

from lti_app.core.clock import now
from lti_app.grades.attempts import add_attempt
from lti_app.grades.grading import grade_next
from lti_app.grades.learning import learn_next, request_learning
from lti_app.grades.marks import give_mark, undo_mark
from lti_app.models import Answer, Mark, Participant, Person, Question, Quiz, Wording
from lti_app.models.courses import UNMATCHED_PREFIX
from tests.marking.classes import UNSURE, Said, seed, start_marking
from tests.support.assessing import finish_learning
from tests.support.queries import before_the_lock, statements
from tests.support.site import ICE, OFF_TOPIC
from tests.support.staff import actor


def question_of_its_own():
    """So that no class learns from another's marks."""
    return f"{ICE[0]} ({uuid4().hex[:4]})", *ICE[1:]


def texts(count):
    return [f"It has {number} bubbles." for number in range(count)]


def mark_answers(site, answer_ids, share=0.5):
    with site.database.begin() as session:
        for answer in [session.get(Answer, each) for each in answer_ids]:
            seen = {answer.id: answer.mark_id}
            give_mark(session, actor(session), [answer], share, seen_marks=seen)


def marked_class(site, size):
    """A third are marked. Every stored assessment differs from what the grader will say."""
    quiz = site.place_quiz(question_of_its_own())
    ids = seed(quiz, *(Said(text, 0.25, UNSURE) for text in texts(size)))
    with site.database.begin() as session:
        for answer_id in ids[::2]:
            session.get(Answer, answer_id).attempt.seen_at = now()
    finish_learning(site)
    mark_answers(site, ids[: size // 3])
    return quiz, ids


def model_versions(site, answer_ids):
    with site.database() as session:
        return {session.get(Answer, each).latest.model_version for each in answer_ids}


def test_a_learning_pass_takes_as_many_queries_for_a_larger_class_with_more_marks(site):
    counts = []
    for size in (6, 18):
        _, ids = marked_class(site, size)
        with statements(site) as sent:
            assert learn_next(site.database)
        assert "none" not in model_versions(site, ids[size // 3 :])
        counts.append(len(sent))
    assert counts[0] == counts[1]


def test_a_grading_batch_takes_as_many_queries_for_more_answers_after_more_marks(site):
    counts = []
    for size, batch in ((3, 2), (12, 16)):
        quiz, _ = marked_class(site, size)
        with site.database.begin() as session:
            row = session.get(Quiz, quiz.id)
            for number in range(batch):
                # Half are known only from an imported file, and have no place in the gradebook.
                lms_id = UNMATCHED_PREFIX * (number % 2) + uuid4().hex
                student = Person(institution_id=row.course.institution_id, lms_id=lms_id)
                session.add(participant := Participant(quiz=row, student=student))
                answers = [(row.questions[0].wording, [ICE[1], f"No {number}."][number > 0])]
                add_attempt(session, participant, answers, submission_key="1")
        with statements(site) as sent:
            assert grade_next(site.database)
        assert not grade_next(site.database)
        counts.append(len(sent))
    assert counts[0] == counts[1]


def test_marking_takes_as_many_queries_for_a_larger_class_with_more_marks(site):
    counts = []
    for size in (24, 60):
        quiz, _ = marked_class(site, size)
        marker = start_marking(quiz)
        moves = []
        # Some moves draw a random check, which takes a little more.
        for _ in range(4):
            [form] = marker.page.soup.select("form#marking")
            fields = {f["name"]: f["value"] for f in form.select("[type=hidden], [checked]")}
            with statements(site) as sent:
                page = marker.post(form["action"], fields | {"share": "1"})
            assert page.status == 200
            moves.append(len(sent))
        counts.append(moves)
    assert max(counts[1]) <= max(counts[0])


def test_a_mark_during_a_pass_keeps_its_work_and_is_learnt_by_the_next(site):
    _, (_, second, third) = marked_class(site, 3)
    with before_the_lock(site, lambda: mark_answers(site, [second])):
        learn_next(site.database)
    assert model_versions(site, [second]) == {"none"} != model_versions(site, [third])

    def marks_to_learn():
        with site.database() as session:
            return session.scalar(select(Question.revision - Question.learnt_revision))

    assert marks_to_learn() == 1
    assert learn_next(site.database)
    assert (marks_to_learn(), learn_next(site.database)) == (0, False)


def undo(site):
    with site.database.begin() as session:
        undo_mark(session, actor(session), session.get(Mark, 1))


def edit(site):
    with site.database.begin() as session:
        question = session.get(Question, 1)
        question.wordings.append(Wording(prompt=ICE[0], references=[OFF_TOPIC]))
        request_learning(session, question)


@pytest.mark.parametrize("change", [undo, edit])
def test_nothing_is_stored_that_rests_on_an_undone_mark_or_an_old_wording(site, change):
    _, ids = marked_class(site, 3)
    with before_the_lock(site, lambda: change(site)):
        learn_next(site.database)
    assert model_versions(site, ids) == {"none"}
    learn_next(site.database)
    assert "none" not in model_versions(site, ids[1:])


def test_a_slow_pass_does_not_overwrite_one_that_began_later(site):
    _, ids = marked_class(site, 4)
    newer = []

    def said():
        with site.database() as session:
            return session.execute(select(Answer.latest_id, Answer.expected_error)).all()

    def overtake():
        mark_answers(site, ids[1:3], 1)
        learn_next(site.database)
        newer.extend(said())

    with before_the_lock(site, overtake):
        learn_next(site.database)
    assert said() == newer


def test_the_question_just_marked_is_learnt_before_one_that_was_due_earlier(site):
    _, waiting = marked_class(site, 2)
    _, marked = marked_class(site, 3)
    with site.database.begin() as session:
        earlier = session.get(Question, 2).quiz.created_at
        session.execute(update(Question).filter_by(id=1).values(learning_due_at=earlier))
    learn_next(site.database)
    assert model_versions(site, waiting) == {"none"} != model_versions(site, marked[1:])

from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import select

from lti_app.core.clock import now
from lti_app.models import Participant, Quiz, Terms, Wording
from tests.support.assessing import assess, deliver
from tests.support.site import ICE, LEAVES, PlacedQuiz

RIGHT = ICE[1]


def opened(site, activity, user_id="teacher"):
    """Open a copied activity, and return who opened it and the newest quiz."""
    user = site.user().launch(site.lms.launch_url(activity.id, user_id))
    with site.database() as session:
        quiz_id = session.scalars(select(Quiz.id).order_by(Quiz.id.desc())).first()
    return user, PlacedQuiz(site, quiz_id, activity)


def copy_course(site, course_id=1):
    (activity,) = site.lms.activities(site.lms.copy_course(course_id))
    site.lms.enrol("student-2", activity.course_id)
    return activity


@pytest.mark.both_manners
def test_a_copied_course_gets_the_questions_and_nothing_else_once_confirmed(site):
    old = site.place_quiz(terms=Terms(due_at=now() + timedelta(days=1), attempts=2))
    old.submit("student-1", RIGHT)
    site.work()
    activity = copy_course(site)
    assert "not open yet" in opened(site, activity, "student-2")[0].page.text

    teacher, new = opened(site, activity)
    assert new.id != old.id
    assert "not open yet" in new.launch("student-2").page.text
    assert ICE[0] not in new.launch("student-2").page.text
    assert "Ada Acorn" not in teacher.submit("Confirm and open the quiz").text
    assert ICE[0] in new.launch("student-2").page.text

    new.submit("student-2", RIGHT)
    site.work()
    assert (new.score("student-2"), old.score("student-2"), old.score("student-1")) == (2, None, 2)
    with site.database() as session:
        copy = session.get(Quiz, new.id)
        assert copy.terms == Terms(attempts=2)
        assert copy.course.copied_from_id == session.get(Quiz, old.id).course_id
        assert len(session.scalars(select(Participant).filter_by(quiz=copy)).all()) == 1


@pytest.mark.both_manners
def test_a_copy_of_a_copy_has_last_terms_edits(site):
    site.place_quiz()
    second = copy_course(site)
    _, quiz = opened(site, second)
    with site.database.begin() as session:
        edited = Wording(prompt="Why do icebergs float?", references=[RIGHT])
        question = session.get(Quiz, quiz.id).questions[0]
        question.wordings.append(edited)
    teacher, third = opened(site, copy_course(site, second.course_id))
    teacher.submit("Confirm and open the quiz")
    assert "icebergs" in third.launch("student-2").page.text


def test_a_dropped_question_stays_dropped_in_a_copied_course(site):
    teacher = site.place_quiz(ICE, LEAVES).launch("teacher")
    teacher.visit("/questions/2/scoring?scoring=dropped&points=3")
    teacher.submit("Apply")
    teacher, new = opened(site, copy_course(site))
    assert "Question 2 is dropped, as in the original" in teacher.page.text
    teacher.submit("Confirm and open the quiz")
    assess(site, new.submit("student-2", "a", "b"), 1, 0)
    deliver(new, {"student-2": 5})


def with_an_unplaced_quiz(site):
    quiz = site.place_quiz()
    quiz.launch("teacher").send(f"/quizzes/{quiz.id}/copy")
    return quiz


@pytest.mark.both_manners
def test_quizzes_with_no_activity_are_offered_to_a_copied_course_once(site):
    with_an_unplaced_quiz(site)
    teacher, new = opened(site, copy_course(site))
    assert "1 quiz was not copied" in teacher.submit("Confirm and open the quiz").text
    other_tab = new.launch("teacher")

    page = teacher.submit("Copy to this course")
    assert "Copy of Week 1 1 question" in page.text
    assert "not copied" not in page.text
    assert other_tab.submit("Copy to this course").status == 409
    assert "not copied" not in new.launch("teacher").page.text


def test_a_copied_course_with_no_activity_at_all_is_offered_them_too(site):
    site.lms.update_tool(custom={"course_history": "$Context.id.history"})
    site.lms.delete_activity(with_an_unplaced_quiz(site).activity.id)
    teacher = site.user().launch(site.lms.add_quiz_url("teacher", site.lms.copy_course()))
    assert "Copy of Week 1" in teacher.visit("/quizzes").text
    assert "Copy of Week 1" not in teacher.submit("Leave behind").text


def test_someone_who_did_not_teach_the_earlier_course_is_told_but_cannot_copy_them(site):
    with_an_unplaced_quiz(site)
    designer, new = opened(site, copy_course(site), "designer")
    text = designer.visit("/quizzes").text
    assert "1 quiz was not copied" in text
    assert "Copy of Week 1" not in text
    assert designer.send("/imports/left-behind/copy").status == 403
    assert "Copy of Week 1" in new.launch("teacher").visit("/quizzes").text


def test_a_student_cannot_copy_a_quiz_into_a_course_that_they_teach(site):
    quiz = site.place_quiz()
    quiz.launch("student-1")
    activity = copy_course(site)
    site.lms.enrol("student-1", activity.course_id)
    teaching = ["http://purl.imsglobal.org/vocab/lis/v2/membership#Instructor"]
    site.lms.spoil_next_launch({"https://purl.imsglobal.org/spec/lti/claim/roles": teaching})
    user, newest = opened(site, activity, "student-1")
    assert (user.page.status, newest.id) == (403, quiz.id)


@pytest.mark.both_manners
def test_an_activity_that_replaces_a_deleted_one_can_take_over_its_scores(site):
    quiz = site.place_quiz()
    quiz.submit("student-1", RIGHT)
    site.work()
    site.lms.delete_activity(quiz.activity.id)
    again = site.lms.add_activity("Again", 2, custom=quiz.activity.custom)
    teacher, _ = opened(site, again)
    teacher.submit("Use the original quiz here")
    site.work()
    assert site.lms.grade(again.id, "student-1").score == 2
    assert opened(site, again)[0].page.url.endswith(f"/quizzes/{quiz.id}/results")


@pytest.mark.parametrize("manner", ["moodle"])
def test_choosing_other_content_in_moodle_hands_the_column_on_without_clobbering_it(site):
    first = site.place_quiz()
    first.submit("student-1", RIGHT)
    site.work()
    second = site.place_quiz(("Name a noble gas.", "Neon.", 2), replace=first.activity.id)
    assert second.activity.link_id == first.activity.link_id
    second.submit("student-1", "")
    second.submit("student-2", "Neon.")
    site.work()
    assert (second.score("student-1"), second.score("student-2")) == (2, 2)
    assert "Changed in the gradebook" in second.launch("teacher").follow("Gradebook").text


def test_canvas_dates_and_attempt_limits_come_before_the_quizs_own(site):
    due_at = datetime(2100, 1, 1, tzinfo=UTC)
    quiz = site.place_quiz(terms=Terms(due_at=due_at, attempts=1))

    def terms_and_page():
        page = quiz.launch("student-1").page
        with site.database() as session:
            return session.scalars(select(Participant.lms_terms)).one(), page

    # Deep linking gave Canvas the due date.
    assert terms_and_page()[0] == Terms(due_at=due_at)
    later = due_at + timedelta(days=3)
    site.lms.set_student_due_date(quiz.activity.id, "student-1", later)
    site.lms.update_activity(quiz.activity.id, allowed_attempts=2)
    quiz.submit("student-1", "")
    site.work()
    terms, page = terms_and_page()
    assert terms == Terms(due_at=later, attempts=2)
    assert "Try again (1 left)" in page.text

    past = now() - timedelta(hours=1)
    site.lms.set_student_due_date(quiz.activity.id, "student-1", None)
    site.lms.update_activity(quiz.activity.id, due_at=past, lock_at=past)
    assert "has closed" in quiz.launch("student-2").page.text

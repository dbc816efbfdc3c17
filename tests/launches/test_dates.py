"""A Canvas teacher's launch carries one student's or section's dates, never the class's."""

from datetime import timedelta
from importlib import import_module
from pathlib import Path

from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import delete, select

from lti_app.core.clock import now
from lti_app.grades.attempts import enter_student
from lti_app.grades.terms import is_closed_for_everyone
from lti_app.models import Draft, Launch, Participant, Person, Quiz, Terms
from tests.support.assessing import assess, deliver
from tests.support.site import ICE


def in_days(days):
    return now().replace(microsecond=0) + timedelta(days=days)


def lock_dates(site):
    with site.database() as session:
        return [p.lms_terms.locks_at for p in session.scalars(select(Participant).order_by("id"))]


def test_one_students_extension_moves_nobody_else(site):
    quiz = site.place_quiz()
    usual, extended = in_days(1), in_days(8)
    site.lms.update_activity(quiz.activity.id, lock_at=usual)
    for user_id in ("teacher", "student-1", "student-2"):
        quiz.launch(user_id)
    site.lms.set_student_lock_date(quiz.activity.id, "student-2", extended)
    teacher = quiz.launch("teacher")
    quiz.launch("student-2")
    site.deliver()
    with site.database.begin() as session:
        absent = session.scalar(select(Person.id).filter_by(name="Chloé Clover"))
        enter_student(session, session.get(Quiz, quiz.id), absent)

    assert lock_dates(site) == [usual, extended, None]
    assert extended.date().isoformat() not in teacher.visit(f"/quizzes/{quiz.id}/preview").html


def test_an_early_sections_lock_date_shows_no_reference_while_others_may_still_submit(site):
    course_id = site.lms.add_course("Small", students=2)
    quiz = site.place_quiz(course_id=course_id)
    attempt = assess(site, quiz.submit("student-1", "It is cold."), 0)

    def shows_reference():
        return ICE[1] in quiz.launch("student-1").visit(f"/attempts/{attempt}").text

    site.lms.update_activity(quiz.activity.id, lock_at=in_days(3))
    site.lms.set_student_lock_date(quiz.activity.id, "student-1", in_days(-1))
    quiz.launch("teacher")
    site.deliver()
    assert not shows_reference()

    for lock_at, is_shown in [(None, False), (in_days(-1), True)]:
        site.lms.update_activity(quiz.activity.id, lock_at=lock_at)
        quiz.launch("student-2")
        assert shows_reference() is is_shown


def test_a_teachers_later_date_keeps_the_quiz_open_for_whoever_it_belongs_to(site):
    quiz = site.place_quiz(terms=Terms(locks_at=in_days(-1)))
    for lock_at, is_closed in [(in_days(2), False), (None, True)]:
        site.lms.set_student_lock_date(quiz.activity.id, "student-2", lock_at)
        quiz.launch("teacher")
        with site.database() as session:
            assert is_closed_for_everyone(session, session.get(Quiz, quiz.id)) is is_closed


def test_a_student_cannot_get_past_the_lock_by_opening_their_submission(site):
    quiz = site.place_quiz(terms=Terms(attempts=2))
    assess(site, quiz.submit("student-1", "It is cold."), 0.5)
    deliver(quiz, {"student-1": 1})
    site.lms.update_activity(quiz.activity.id, lock_at=in_days(-1))

    activity_url = site.lms.launch_url(quiz.activity.id, "student-1")
    student = site.user().launch(activity_url.replace("/launch", "/submissions/student-1/launch"))
    assert "It is cold." in student.page.text
    assert student.send(f"/quizzes/{quiz.id}/take", number=2, **{"answer-1": "Late."}).status == 404


def test_migrating_forgets_copied_dates_and_ends_administrators_launches(site):
    quiz = site.place_quiz()
    teachers, own = in_days(8), in_days(1)
    site.lms.update_activity(quiz.activity.id, lock_at=teachers)
    for number in (1, 2, 3):
        quiz.launch(f"student-{number}")
    quiz.submit("student-5", "Density.")
    with site.database.begin() as session:
        session.execute(delete(Launch))
        _, other, drafting, _ = session.scalars(select(Participant).order_by("id"))
        other.lms_terms = Terms(locks_at=own)
        session.add(Draft(participant=drafting, number=1))
    present, admin = quiz.launch("student-4"), quiz.launch("admin")

    (file,) = Path(__file__).parents[2].glob("migrations/versions/*_forget_teachers_dates.py")
    with (
        site.database.begin() as session,
        Operations.context(MigrationContext.configure(session.connection())),
    ):
        import_module(f"migrations.versions.{file.stem}").upgrade()
    assert lock_dates(site) == [None, own, teachers, teachers, teachers]
    assert (present.reload().status, admin.reload().status) == (200, 401)

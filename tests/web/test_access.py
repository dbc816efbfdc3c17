"""Walks every route, so that a new one is covered on the day that it is written."""

import re

import pytest
from sqlalchemy import select

from lti_app.core.roles import Permission, Role
from lti_app.models import (
    Appeal,
    Attempt,
    Base,
    Image,
    ImportedStudent,
    QuestionCheck,
    Rehearsal,
    StudentGroup,
    Trial,
    Upload,
    UploadKind,
    UploadState,
)
from lti_app.quizzes.bank import stock_question
from lti_app.quizzes.values import QuestionValues
from lti_app.web.access import TOKEN_HEADER, model_named
from tests.support.staff import mark

OPEN_TO_ALL = re.compile(r"/(static/.*|probe/.*|healthz|readyz|metrics|lti/.*|admin/sign-in)?")
TITLE, REFERENCE, ANSWER, NAME = "Quokka quiz", "Wombats dig.", "Numbats climb.", "Ada Acorn"
IMAGE_KEY = "ab" * 12
# What visitors may change of their own: a notice, a request for the roster, their settings.
BOOKKEEPING = {"launches", "courses", "course_training", "marker_preferences"}

# Pages that hold fixed words and nothing else.
NOTICES = {"courses.notice", "courses.directions"}


@pytest.fixture
def private(site):
    """A course with one row of each kind that a route can reach."""
    quiz = site.place_quiz(("Who digs?", REFERENCE, 2), title=TITLE)
    attempt_id = quiz.submit("student-1", ANSWER)
    mark(site, attempt_id, 0.5)
    with site.database.begin() as session:
        attempt = session.get(Attempt, attempt_id)
        course_id, teacher_id = attempt.course_id, attempt.answers[0].mark.marker_id
        wording = QuestionValues.of(attempt.answers[0].question).wording_columns()
        identifiers = dict.fromkeys(["canvas_id", "sis_id", "email", "username", "section"], "")
        stock_question(session, attempt.answers[0].question)
        session.add_all(
            [
                Appeal(answer=attempt.answers[0], message=ANSWER),
                QuestionCheck(
                    wording_id=attempt.answers[0].wording_id,
                    due_at=None,
                    report={"answer": REFERENCE},
                ),
                Image(
                    course_id=course_id,
                    key=IMAGE_KEY,
                    media_type="image/png",
                    content=TITLE.encode(),
                ),
                StudentGroup(course_id=course_id, name=TITLE),
                Rehearsal(course_id=course_id, name=TITLE, file=b"", tolerance=0.05),
                Trial(
                    course_id=course_id,
                    author_id=teacher_id,
                    wording=wording,
                    points=1,
                    text=ANSWER,
                ),
                Upload(
                    course_id=course_id,
                    uploader_id=teacher_id,
                    kind=UploadKind.ANSWERS,
                    state=UploadState.READING,
                    name=TITLE,
                ),
                ImportedStudent(
                    quiz_id=quiz.id, participant=attempt.participant, name=NAME, **identifiers
                ),
            ]
        )
    return quiz


def routes(site, prefix):
    """Each method and rule, and its address with the ids of the first rows: the private ones."""
    with site.database() as session:

        def first_id(match):
            if match[1] != "row":
                return IMAGE_KEY if match[1] == "string" else "1"
            model = model_named(match[2])
            row_id = session.scalar(select(model.id).order_by(model.id).limit(1))
            assert row_id, f"Add a {model.__name__} to the private course"
            return str(row_id)

        return [
            (method, rule, re.sub(r"<(\w+)[^:>]*:(\w+)>", first_id, rule.rule))
            for rule in site.app.url_map.iter_rules()
            if rule.rule.startswith(prefix)
            for method in rule.methods - {"HEAD", "OPTIONS"}
        ]


def walk(site, user):
    client = site.app.test_client()
    for method, rule, path in routes(site, "/l/"):
        address = path.replace("<launch_key>", user.key)
        reply = client.open(address, method=method, headers={TOKEN_HEADER: user.token})
        yield f"{method} {rule.rule}", rule, reply


def names_a_row(rule):
    return re.search(r"<row:|:(course|quiz|attempt)_id>|<string:key>", rule.rule)


def stored(site):
    with site.database() as session:
        tables = [t for t in Base.metadata.tables.values() if t.name not in BOOKKEEPING]
        return {(t.name, repr(row)) for t in tables for row in session.execute(select(t))}


def test_every_route_is_guarded_or_plainly_public(site, private):
    client = site.app.test_client()
    key = private.launch("teacher").key
    for method, rule, path in routes(site, "/"):
        if not OPEN_TO_ALL.fullmatch(rule.rule):
            reply = client.open(path.replace("<launch_key>", key), method=method)
            assert reply.status_code == 401 or reply.location == "/admin/sign-in", rule


@pytest.mark.parametrize(
    ("where", "user_id"),
    [
        ("course", "teacher"),
        ("course", "student-2"),
        ("platform", "admin"),
        ("platform", "student-1"),
    ],
)
def test_nothing_of_a_course_can_be_reached_from_another(site, private, where, user_id):
    if where == "platform":
        elsewhere = site.beside("canvas")
        elsewhere.install()
        quiz = elsewhere.place_quiz()
    else:
        quiz = site.place_quiz(course_id=site.lms.add_course("Chemistry"))
    outsider = quiz.launch(user_id)
    # Their own bank fills at the first look.
    outsider.visit("/bank")
    before = stored(site)

    for name, rule, reply in walk(site, outsider):
        assert reply.status_code in ({403, 404} if names_a_row(rule) else range(500)), name
        assert not [word for word in (TITLE, REFERENCE, ANSWER) if word in reply.text], name
    assert before <= stored(site)


def test_a_student_reaches_nothing_of_a_classmate(site, private):
    classmate = private.launch("student-2")
    own = {f"attempts.{name}" for name in ("take", "submit", "save_draft", "discard_draft")}
    own |= {"attempts.start_from_last", "reading.take", "tries.tries"}
    own |= {"attempts.start", "attempts.clock", "images.show"}
    before = stored(site)
    for name, rule, reply in walk(site, classmate):
        assert not [word for word in (REFERENCE, ANSWER, NAME) if word in reply.text], name
        if rule.endpoint not in own:
            assert reply.status_code in {403, 404} or rule.endpoint in NOTICES, name
    assert before <= stored(site)


def test_a_confined_assistant_reaches_nothing_of_another_group(site, private):
    site.work()
    site.lms.set_groups("assistant", "Monday", restricted=True)
    site.lms.set_groups("student-2", "Monday")
    private.submit("student-2", "Bilbies burrow.")
    assistant = private.launch("assistant")
    before = stored(site)
    for name, _, reply in walk(site, assistant):
        assert reply.status_code < 500, name
        assert not [word for word in (ANSWER, NAME) if word in reply.text], name
    # Any marker may ask for the column to be read again, and delete a rehearsal.
    assert {table for table, _ in before - stored(site)} <= {"quizzes", "rehearsals"}

    for address in (
        "/questions/1/marking/together?with=1",
        "/answers/2/marking",
        "/quizzes/1/marking/next",
    ):
        assert ANSWER not in assistant.visit(address).html
    for file in ("answers.csv", "totals.csv", "board.zip"):
        reply = assistant.send("/quizzes/1/results/export", file=file)
        assert NAME not in reply.html
        assert reply.status == (403 if file == "board.zip" else 200)


def test_a_picture_is_served_to_its_courses_students_and_staff_alone(site, private):
    statuses = {
        each: private.launch(each).visit(f"/images/{IMAGE_KEY}").status
        for each in ("student-2", "assistant", "observer")
    }
    assert statuses == {"student-2": 200, "assistant": 200, "observer": 403}


@pytest.mark.parametrize("role", [Role.ASSISTANT, Role.DESIGNER, Role.OBSERVER])
def test_staff_do_only_what_their_role_allows(site, private, role):
    for name, rule, reply in walk(site, private.launch(role.value)):
        if not role.may(site.app.view_functions[rule.endpoint].permission):
            assert reply.status_code == 403, name
        assert reply.status_code < 500, name
        if not role.may(Permission.MARK):
            assert NAME not in reply.text, name


@pytest.mark.parametrize(
    ("user_id", "role"), [("teacher", Role.TEACHER), ("student-1", Role.STUDENT)]
)
def test_the_same_addresses_open_for_their_owners_and_an_empty_form_breaks_none(
    site, private, user_id, role
):
    owner, client = private.launch(user_id), site.app.test_client()
    for method, rule, path in sorted(routes(site, "/l/"), key=lambda route: route[0]):
        if role.may(site.app.view_functions[rule.endpoint].permission):
            address = path.replace("<launch_key>", owner.key)
            reply = client.open(address, method=method, headers={TOKEN_HEADER: owner.token})
            assert reply.status_code < 500, rule
            assert "That was not found in this course" not in reply.text or method == "POST", rule

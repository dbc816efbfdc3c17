import pytest

from lti_app.core.roles import Role
from lti_app.lti import names
from lti_app.lti.roles import launch_role

LIS = "http://purl.imsglobal.org/vocab/lis/v2/"
ADMIN = "institution/person#Administrator"
ASSISTANT = "membership/Instructor#TeachingAssistant"


@pytest.mark.parametrize(
    ("roles", "expected"),
    [
        (["membership#Learner", "institution/person#Instructor"], Role.STUDENT),
        (["membership#Learner", ADMIN], Role.STUDENT),
        (["membership#Mentor", "system/person#Administrator"], Role.OBSERVER),
        (["institution/person#Instructor", "system/person#User"], Role.OBSERVER),
        (["membership#Instructor", ASSISTANT], Role.ASSISTANT),
        (["membership#Instructor", "membership#Learner", ASSISTANT], Role.ASSISTANT),
        (["membership#Instructor", "membership/instructor#TeachingAssistant"], Role.ASSISTANT),
        (["membership#Instructor", "membership#Learner"], Role.TEACHER),
        (["membership#Instructor", "system/person#Administrator"], Role.ADMIN),
        (["membership#Instructor", ADMIN], Role.TEACHER),
        (["membership#Administrator"], Role.TEACHER),
        (["membership/Learner#Instructor"], Role.STUDENT),
        (["membership/Learner#GuestLearner"], Role.STUDENT),
        (["membership#Learner", ASSISTANT], Role.STUDENT),
        (["membership#Learner", "membership#TeachingAssistant"], Role.STUDENT),
        ([ASSISTANT], Role.ASSISTANT),
        (["membership/Instructor#TeachingAssistantSection"], Role.ASSISTANT),
        (["membership/Instructor#Grader"], Role.ASSISTANT),
        (["membership/Instructor#Lecturer"], Role.TEACHER),
        (["membership/Mentor#Instructor"], Role.OBSERVER),
        ([ADMIN], Role.OBSERVER),
        ([], Role.OBSERVER),
    ],
)
def test_only_principal_roles_in_this_course_count(roles, expected):
    assert launch_role([LIS + role for role in roles], []) is expected


def test_permissions_give_nothing_to_someone_who_is_no_administrator():
    everything = [names.MANAGE_GRADES, names.EDIT_ASSIGNMENTS, names.ACT_AS_USERS]
    assert launch_role([], everything) is Role.OBSERVER
    assert launch_role(["Instructor"], everything) is Role.TEACHER


def rights(quiz, user_id):
    """Which of the results, the editor, the people and the console open."""
    user = quiz.launch(user_id)
    pages = {"results": f"/quizzes/{quiz.id}/results", "edit": f"/quizzes/{quiz.id}/edit"}
    pages |= {"people": "/people", "console": "/admin"}
    return [name for name, path in pages.items() if user.visit(path).status == 200]


def test_a_course_role_wins_over_an_account_role(site):
    quiz = site.place_quiz()
    expected = {"observer": [], "student-1": [], "assistant": ["results"], "designer": ["edit"]}
    for user_id, pages in expected.items():
        for account_role in ("other-department", "root"):
            site.lms.set_account_role(user_id, account_role)
            assert rights(quiz, user_id) == pages, (user_id, account_role)


def test_only_a_full_role_in_the_root_account_opens_the_console(site, shortmark):
    quiz = site.place_quiz()
    teaching = ["results", "edit", "people"]
    assert shortmark("admin", "confirm", site.person_id(quiz.launch("teacher"))).exit_code == 0
    for account_role in ("other-department", "this-department", "root-read-only"):
        site.lms.set_account_role("teacher", account_role)
        assert rights(quiz, "teacher") == teaching, account_role
    assert "root account" in quiz.launch("teacher").visit("/admin").text
    site.lms.set_account_role("teacher", "root")
    assert rights(quiz, "teacher") == [*teaching, "console"]


def test_permissions_typed_into_a_link_reach_no_other_course(site, shortmark):
    quiz = site.place_quiz()
    site.lms.set_account_role("teacher", "other-department")
    typed = ",".join([names.MANAGE_GRADES, names.EDIT_ASSIGNMENTS, names.ACT_AS_USERS])
    site.lms.update_activity(quiz.activity.id, custom=quiz.activity.custom | {"permissions": typed})
    assert rights(quiz, "teacher") == ["results", "edit", "people"]

    teacher = quiz.launch("teacher")
    person_id = site.person_id(teacher)
    assert f"shortmark admin confirm {person_id}" in teacher.visit("/admin").text
    assert "Tess Teacher" in shortmark("admin", "confirm", person_id).output
    assert "Tess Teacher" in shortmark("admin", "confirmed").output
    confirmed = quiz.launch("teacher")
    assert confirmed.visit("/admin").status == 200
    assert shortmark("admin", "revoke", person_id).exit_code == 0
    assert confirmed.visit("/admin").status == 403
    assert "is not confirmed" in shortmark("admin", "revoke", person_id).output
    assert "There is no person" in shortmark("admin", "confirm", 2**40).output


@pytest.mark.parametrize("manner", ["moodle"])
def test_moodles_signed_role_needs_no_confirmation(site):
    quiz = site.place_quiz()
    admin = site.user().launch(site.lms.launch_url(quiz.activity.id, "admin"))
    assert admin.visit("/admin").status == 200


def test_an_administrator_who_is_not_enrolled_has_what_canvas_permits_in_this_course(site):
    quiz = site.place_quiz()
    for account_role, pages in {
        "root": ["results", "edit", "people", "console"],
        "this-department": ["results", "edit", "people"],
        "this-department-grades": ["results"],
    }.items():
        site.lms.set_account_role("admin", account_role)
        assert rights(quiz, "admin") == pages, account_role
    for account_role in ("other-department", "root-read-only"):
        site.lms.set_account_role("admin", account_role)
        user = quiz.launch("admin")
        assert (user.page.status, user.token) == (403, None)
        assert "neither its grades nor its assignments" in user.page.text


def test_a_key_that_asks_for_no_permissions_is_told_the_line_to_add(site):
    quiz = site.place_quiz()
    site.lms.update_activity(quiz.activity.id, custom={"quiz": quiz.activity.custom["quiz"]})
    assert rights(quiz, "teacher") == ["results", "edit", "people"]
    page = quiz.launch("admin").page
    assert page.status == 403

    line = next(word for word in page.text.split() if "$Canvas" in word)
    site.lms.update_tool(custom=dict([line.split("=")]))
    assert "console" in rights(quiz, "admin")

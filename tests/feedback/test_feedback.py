from dataclasses import replace
from datetime import timedelta

from sqlalchemy import event

from grader.types import Finding, Reason, Verdict
from lti_app.core.clock import now
from lti_app.feedback.explaining import Explainer
from lti_app.grades.assessments import FAILED, to_row
from lti_app.models import (
    Assessment,
    Attempt,
    Delivery,
    DeliveryState,
    Question,
    Quiz,
    ReleasePolicy,
    Scoring,
    Terms,
    Wording,
)
from tests.support.assessing import assess, deliver
from tests.support.site import ICE, LEAVES
from tests.support.staff import mark
from tests.support.students import rows

IDEAS = [
    {"text": "Leaves hold chlorophyll", "share": 0.5, "hint": "Name the pigment."},
    {"text": "Green light is reflected", "share": 0.5, "hint": "What happens to the light?"},
]
WITH_HINTS = (*LEAVES, {"ideas": IDEAS, "hint": "See chapter 2."})
HALF_RIGHT = replace(
    FAILED,
    mark=0.5,
    reasons=(),
    feedback="Partly right.",
    findings=(
        Finding(IDEAS[0]["text"], Verdict.FOUND, ((0, 14),)),
        Finding(IDEAS[1]["text"], Verdict.MISSING),
    ),
)


def assess_as_half_right(site, attempt_id):
    assess(site, attempt_id, 0.5)
    with site.database.begin() as session:
        row, said = session.get(Assessment, 1), to_row(HALF_RIGHT, 1)
        row.findings, row.feedback = said.findings, said.feedback


def polls_every(page):
    return int(page.soup.find("live-part").get("data-every", 0))


def test_feedback_credits_their_words_and_keeps_the_answer_back_until_the_quiz_closes(site):
    quiz = site.place_quiz(WITH_HINTS)
    assess_as_half_right(site, quiz.submit("student-1", "<b>Pigment</b> is in them."))
    student = quiz.launch("student-1")
    page = student.page
    assert page.soup.select_one(".answer mark.found").text == "<b>Pigment</b>"
    for shown in (
        "1.5 out of 3",
        "Provisional",
        "Marked by a program",
        "Partly right",
        "chapter 2",
    ):
        assert shown in page.text
    assert IDEAS[1]["hint"] in page.text
    for hidden in (IDEAS[0]["hint"], "chlorophyll", "reflected"):
        assert hidden not in page.html

    with site.database.begin() as session:
        session.get(Quiz, quiz.id).terms = Terms(locks_at=now())
    assert LEAVES[1] in student.reload().text
    assert f"{IDEAS[1]['text']} Missing" in student.page.text
    assert quiz.launch("student-2").visit("/attempts/1").status == 404


def test_the_graders_explanation_gives_way_to_a_different_mark(site):
    quiz = site.place_quiz(WITH_HINTS)
    assess_as_half_right(site, quiz.submit("student-1", "<b>Pigment</b> is in them."))
    mark(site, 1, 0.5)
    student = quiz.launch("student-1")
    assert "Partly right" in student.page.text

    mark(site, 1, 1, comment="Good <enough>.")
    page = student.reload()
    for shown in ("3 out of 3", "Marked by your teacher", "Good <enough>."):
        assert shown in page.text
    for hidden in ("Partly right", "Hint", "Provisional"):
        assert hidden not in page.html


def test_a_suspected_trick_is_not_told_what_worked():
    result = replace(HALF_RIGHT, reasons=(Reason.SUSPECTED_TRICK,))
    wording = Wording(references=[LEAVES[1]], ideas=IDEAS, hint="")
    feedback = Explainer("Pigment pigment", wording, 3).by_grader(to_row(result, 1))
    assert (feedback.words, feedback.explanation, feedback.hints) == (
        "Pigment pigment",
        "",
        [idea["hint"] for idea in IDEAS],
    )


def test_a_mark_is_provisional_until_ten_marks_unless_flagged_or_finalised(site):
    quiz = site.place_quiz(terms=Terms())
    sure = assess(site, quiz.submit("student-1", "Sure."), 1)
    unsure = assess(site, quiz.submit("student-1", "Unsure."), Reason.UNSURE)
    student = quiz.launch("student-1")

    def provisional():
        return [
            "may change this mark" in student.visit(f"/attempts/{a}").text for a in (sure, unsure)
        ]

    for number in range(10):
        if number == 9:
            assert provisional() == [True, True]
        mark(site, quiz.submit("student-2", f"Answer {number}"), 0)
    assert provisional() == [False, True]
    with site.database.begin() as session:
        session.get(Quiz, quiz.id).finalised_at = now()
    assert provisional() == [False, False]


def test_a_held_attempt_shows_no_grade_anywhere_until_it_is_released(site):
    quiz = site.place_quiz(WITH_HINTS, release=ReleasePolicy.AFTER_REVIEW, terms=Terms(attempts=2))
    assess_as_half_right(site, quiz.submit("student-1", "<b>Pigment</b> is in them."))
    student = quiz.launch("student-1")
    for page in (student.page, student.follow("Try again"), student.follow("Attempt 1")):
        assert not page.soup.select(".score, .figure, mark, .feedback .note")
        assert "Partly" not in page.html
    assert "when your teacher releases them" in page.text
    assert polls_every(page) >= 60_000
    assert student.visit("/answers/1/appeal").status == 409
    assert "1.5" not in student.send("/answers/1/appeal", message="Well?").text
    assert rows(site, Attempt)[0].seen_at is None

    with site.database.begin() as session:
        session.get(Attempt, 1).released_at = now()
    assert "1.5 / 3" in quiz.launch("student-1").page.text
    assert rows(site, Attempt)[0].seen_at


def test_an_answer_that_could_not_be_judged_waits_and_is_never_a_zero(site):
    quiz = site.place_quiz(ICE, LEAVES)
    attempt = quiz.submit("student-1", ICE[1], "Chlorophylle.")
    with site.database.begin() as session:
        session.get(Attempt, attempt).submitted_at -= timedelta(minutes=5)
    student = quiz.launch("student-1")
    assert "taking longer than usual" in student.page.text
    assert rows(site, Attempt)[0].seen_at is None

    assess(site, attempt, 1, Reason.OTHER_LANGUAGE)
    page = student.reload()
    assert [score.text for score in page.soup.select(".score, .figure")] == ["2 / 2"]
    assert "Your teacher will look at this" in page.soup.select_one("#answer-2").text

    for scoring, total, told in [
        (Scoring.DROPPED, "2 out of 2", "dropped this question"),
        (Scoring.CREDITED, "5 out of 5", "given everyone full marks"),
    ]:
        with site.database.begin() as session:
            session.get(Question, 2).scoring = scoring
        assert total in student.reload().text
        assert told in student.page.text


def test_the_page_says_where_the_score_is_and_polls_without_writing(site):
    quiz = site.place_quiz(terms=Terms(attempts=2))
    assess(site, quiz.submit("student-1", ICE[1]), 1)
    assess(site, quiz.submit("student-1", "No idea."), 0)
    student = quiz.launch("student-1")
    assert "Your best attempt counts, which is attempt 1" in student.page.text
    assert "on its way to the gradebook" in student.follow("Attempt 1").text
    assert polls_every(student.page)

    queries = []
    event.listen(site.database.kw["bind"], "before_cursor_execute", lambda *q: queries.append(q[2]))
    student.reload()
    assert {query.split()[0] for query in queries} == {"SELECT"}

    deliver(quiz, {"student-1": 2})
    site.lms.edit_grade(quiz.activity.id, "student-1", 0.5)
    assert "This score was sent to the gradebook on" in student.reload().text
    assert "If your teacher has changed it there, their grade counts" in student.page.text
    assert not polls_every(student.page)
    for state, told in [
        (DeliveryState.FAILED, "is not in the gradebook"),
        (DeliveryState.PAUSED, "was changed in the gradebook"),
    ]:
        with site.database.begin() as session:
            session.get(Delivery, 1).state = state
        assert told in student.reload().text


def test_a_student_far_back_in_the_line_may_leave_and_their_page_asks_late(site):
    ahead, quiz = site.place_quiz(*[ICE] * 12), site.place_quiz()
    ahead.submit("student-1", *["x" * 9900] * 12)
    quiz.submit("student-5", "y" * 1900)
    page = quiz.launch("student-5").page
    assert polls_every(page) == 30_500
    assert "you can leave and come back later" in page.text

"""What each release policy tells a student of a mark that is in doubt."""

from dataclasses import replace

import pytest

from grader.remarks import Sentence
from grader.types import Finding, Reason, Verdict
from lti_app.feedback.explaining import Explainer
from lti_app.grades.assessments import FAILED, to_row
from lti_app.models import Assessment, Attempt, Quiz, ReleasePolicy, RevealPolicy, Wording
from tests.support.assessing import assess, deliver
from tests.support.site import ICE, LEAVES
from tests.support.staff import delivery_of, grade_of, mark
from tests.support.students import rows

TEXT = "Pigment in them eats light"
IDEAS = [
    {"text": "Leaves hold chlorophyll", "share": 0.5, "hint": "Name the pigment."},
    {"text": "Green light is reflected", "share": 0.5, "hint": "What happens to the light?"},
]
WORDING = Wording(references=[LEAVES[1]], ideas=IDEAS, hint="", wrong_answers=[])
DOUBTFUL = replace(
    FAILED,
    mark=0.5,
    reasons=(Reason.UNSURE,),
    findings=(
        Finding(IDEAS[0]["text"], Verdict.FOUND, ((0, 7),), sure=False),
        Finding(IDEAS[1]["text"], Verdict.MISSING),
    ),
    remarks=(Sentence.WAITING(), Sentence.MAY_MAKE(made=1, total=2)),
)


@pytest.fixture
def coursework(site):
    return site.place_quiz(ICE, (*LEAVES, {"ideas": IDEAS}), release=ReleasePolicy.EACH_WHEN_SURE)


def scores(page):
    return [score.text for score in page.soup.select(".score, .figure")]


def test_sure_marks_show_at_once_and_the_gradebook_gets_no_guess(site, coursework):
    attempt = assess(site, coursework.submit("student-1", ICE[1], TEXT), 1, Reason.UNSURE)
    student = coursework.launch("student-1")
    assert scores(student.page) == ["2 / 2"]
    assert "1 answer waits for your teacher" in student.page.text
    for told in ("Your teacher will look at this", IDEAS[0]["hint"], IDEAS[1]["hint"]):
        assert told in student.page.soup.select_one("#answer-2").text
    site.deliver()
    assert coursework.score("student-1") is None
    assert student.visit("/answers/2/appeal").status == 409

    mark(site, attempt, 1, question=1)
    deliver(coursework, {"student-1": 5})
    assert "5 out of 5" in coursework.launch("student-1").page.text


def test_a_shown_mark_stays_while_the_grader_goes_on_learning_about_the_rest(site, coursework):
    attempt = assess(site, coursework.submit("student-1", "Light.", TEXT), 0, Reason.UNSURE)
    student = coursework.launch("student-1")
    assert student.visit("/answers/1/appeal").status == 200
    assess(site, attempt, 1, 1)
    assert [grade_of(site, attempt, question) for question in (0, 1)] == [0, 1]
    # The grader no longer stands by the first, so it is not put as a fact.
    first = student.visit(f"/attempts/{attempt}").soup.select_one("#answer-1").text
    assert "A guess" in first


def test_a_shown_mark_that_comes_into_doubt_holds_the_score_and_is_not_hidden(site, coursework):
    attempt = assess(site, coursework.submit("student-1", "Light.", TEXT), 1, Reason.UNSURE)
    student = coursework.launch("student-1")
    assess(site, attempt, Reason.UNSURE, 1)
    assert scores(student.reload()) == ["2 / 2", "3 / 3"]
    assert "1 answer waits for your teacher" in student.page.text
    assert delivery_of(site, attempt).attempt_id is None


def test_nothing_is_shown_or_frozen_until_the_whole_attempt_is_assessed(site, coursework):
    assess(site, coursework.submit("student-1", ICE[1], TEXT), 1, None)
    page = coursework.launch("student-1").page
    assert ("Marking your answers" in page.text, scores(page)) == (True, [])
    with site.database() as session:
        assert not any(answer.is_seen for answer in session.get(Attempt, 1).answers)


@pytest.mark.parametrize("release", [ReleasePolicy.WHEN_SURE, ReleasePolicy.AFTER_REVIEW])
def test_a_stricter_policy_keeps_what_was_shown_and_shows_no_more(site, coursework, release):
    attempt = assess(site, coursework.submit("student-1", ICE[1], TEXT), 1, Reason.UNSURE)
    student = coursework.launch("student-1")
    with site.database.begin() as session:
        session.get(Quiz, coursework.id).release = release
    assert (scores(student.reload()), "Hint" in student.page.text) == (["2 / 2"], False)
    assert rows(site, Attempt)[attempt - 1].seen_at is None


def test_a_guess_is_worded_as_one_and_what_follows_from_it_is_kept_back_with_it():
    explainer, row = Explainer(TEXT, WORDING, 3), to_row(DOUBTFUL, 1)
    guess, waiting = (explainer.by_grader(row, shows_guess=each) for each in (True, False))
    assert (guess.standing, guess.share) == ("guessed", 0.5)
    assert guess.explanation == "You seem to make 1 of the 2 expected points."
    assert ">Pigment</mark>" in guess.words
    assert (waiting.share, waiting.explanation, waiting.words) == (None, "", TEXT)


def test_what_the_release_stored_is_shown_and_a_doubtful_one_as_a_guess(site):
    quiz = site.place_quiz(ICE, LEAVES)
    assess(site, quiz.submit("student-1", "Light.", TEXT), 0.5, Reason.UNSURE)
    with site.database.begin() as session:
        for row in (session.get(Assessment, number) for number in (1, 2)):
            row.remarks, row.feedback = None, "Partly <right>."
            row.findings = [{"idea": "It", "verdict": "found", "spans": [[0, 5]]}]
    page = quiz.launch("student-1").page
    sure, doubtful = (page.soup.select_one(f"#answer-{number}") for number in (1, 2))
    assert (sure.mark.text, "Partly <right>." in sure.text) == ("Light", True)
    assert doubtful.mark is None
    assert doubtful.select_one(".note").text.split("\n")[1:3] == [
        "What the program guessed",
        "Partly <right>.",
    ]


@pytest.mark.parametrize(
    ("share", "hinted", "verdicts"),
    [(0, [0, 1], [None, False]), (0.75, [1], [True, False]), (1, [], [True, None])],
)
def test_a_teachers_plain_mark_keeps_the_hints_and_overrules_the_findings(
    site, share, hinted, verdicts
):
    quiz = site.place_quiz((*LEAVES, {"ideas": IDEAS}), reveal=RevealPolicy.WITH_FEEDBACK)
    attempt = assess(site, quiz.submit("student-1", TEXT), 0.5)
    findings = (replace(DOUBTFUL.findings[0], sure=True), DOUBTFUL.findings[1])
    with site.database.begin() as session:
        session.get(Assessment, 1).findings = to_row(replace(FAILED, findings=findings), 1).findings
    mark(site, attempt, share, personal=True)
    page = quiz.launch("student-1").page
    assert [at for at, idea in enumerate(IDEAS) if idea["hint"] in page.text] == hinted
    words = {True: "Says this Pigment", False: "Missing", None: "Compare this one yourself"}
    cells = [cell.get_text(" ", strip=True) for cell in page.soup.select(".by-idea td")]
    assert cells == [words[each] for each in verdicts]
